#include "run/run.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "io/result_file.hpp"
#include "parallel/errors.hpp"
#include "run/history.hpp"
#include "run/report.hpp"
#include "scratch.hpp"

namespace barron {
namespace {

using testing::HasSubstr;
using Curve = std::function<double(double)>;

Field::Batch batch_of(const Curve& curve) {
  return [curve](const Points& points, std::span<double> values) {
    for (std::size_t p = 0; p < values.size(); ++p) values[p] = curve(points(0, p));
  };
}

class GivenSolution final : public Solution {
 public:
  explicit GivenSolution(Field::Batch values) : values_(std::move(values)) {}
  [[nodiscard]] std::size_t states() const override { return 1; }
  [[nodiscard]] std::vector<Interval> extent() const override { return {{}}; }
  void evaluate(std::size_t /*state*/, const Points& points, std::span<double> values,
                Points* /*gradient*/) const override {
    values_(points, values);
  }
  double normalise(std::size_t /*state*/) override { return 0; }
  [[nodiscard]] Record to_record() const override { return {}; }

 private:
  Field::Batch values_;
};

/// Its energy is the replica's index plus 1/steps. Every 100 steps it asks to be measured, which
/// takes three calls. Each step is collective, so ranks that disagree would hang.
class Countdown final : public Method {
 public:
  Countdown(std::uint32_t replica, Communicator ranks) : replica_(replica), ranks_(ranks) {}

  Next step(const Outlook& /*outlook*/) override {
    std::vector<double> value = {0};
    ranks_.sum(value);
    if (replica_ == 4) throw InputError("the fifth fails");
    slices_ = 0;
    return ++steps_ % 100 == 0 ? Next::kMeasure : Next::kStep;
  }
  std::optional<Measurement> measure(const Outlook& outlook) override {
    if (++slices_ < 3) return std::nullopt;
    Measurement measurement;
    measurement.energies = {{{energy(), 0}, energy() - replica_}};
    measurement.converged = energy() - replica_ <= outlook.tolerance.value_or(0);
    return measurement;
  }
  [[nodiscard]] Record save() const override {
    Record state;
    state.set_integer("steps", steps_);
    return state;
  }
  void load(const Record& state) override { steps_ = state.integer("steps"); }
  void start_from(const Record& /*solution*/) override {}
  [[nodiscard]] std::int64_t steps() const override { return steps_; }
  [[nodiscard]] bool exhausted() const override { return false; }
  [[nodiscard]] double measuring_seconds(double budget) const override { return budget / 10; }
  [[nodiscard]] std::map<std::string, double> figures() const override {
    return {{"energy", energy()}};
  }
  [[nodiscard]] std::unique_ptr<Solution> solution() const override {
    return std::make_unique<GivenSolution>(batch_of([](double /*x*/) { return 1; }));
  }

 private:
  [[nodiscard]] double energy() const { return replica_ + 1 / static_cast<double>(steps_); }

  std::uint32_t replica_;
  Communicator ranks_;
  std::int64_t steps_ = 0;
  int slices_ = 0;
};

Job countdown(Limits limits, std::size_t replicas = 1) {
  Job job;
  job.problem.domain.box = {{}};
  job.limits = limits;
  job.replicas = replicas;
  job.make_method = [](std::uint32_t replica, Communicator ranks) {
    return std::make_unique<Countdown>(replica, ranks);
  };
  return job;
}

Record run_on_all(const Job& job, const Controls& controls = {}) {
  return run(job, controls, Communicator::world());
}

TEST(Run, TrainsOnUntilAMeasurementMeetsTheTolerance) {
  const Report report = report_in(run_on_all(countdown({{}, {}, 1.0 / 250})));
  EXPECT_EQ(report.status, Status::kConverged);
  EXPECT_EQ(report.steps, 300);
}

TEST(Run, EndsExactlyAtTheStepLimitWithAShortHistory) {
  const Record contents = run_on_all(countdown({5001, {}, {}}));
  EXPECT_EQ(report_in(contents).status, Status::kFinished);
  const auto rows = rows_of(contents.child("history"));
  EXPECT_EQ(rows.rbegin()->first, 5001);
  EXPECT_LT(rows.size(), 160U);
  for (const auto& [step, row] : rows) EXPECT_EQ(row.at("energy"), 1 / static_cast<double>(step));
}

TEST(Run, ABudgetIsSharedOutSoThatEveryReplicaIsMeasured) {
  const Report report = report_in(run_on_all(countdown({{}, 0.1, {}}, 3)));
  EXPECT_EQ(report.status, Status::kFinished);
  ASSERT_EQ(report.replicas.size(), 3U);
  for (const Report& replica : report.replicas) EXPECT_EQ(replica.measurement.energies.size(), 1U);
}

TEST(Run, ReportsMeanAndSpreadOfReplicas) {
  const Record contents = run_on_all(countdown({40, {}, {}}, 3));
  const Record& result = contents.child("result");
  EXPECT_DOUBLE_EQ(result.real("energy"), 1.025);
  EXPECT_DOUBLE_EQ(result.real("energy_spread"), 1);
  EXPECT_DOUBLE_EQ(result.real("error"), 1 / std::numbers::sqrt3);
  const auto rows = rows_of(contents.child("history"));
  EXPECT_DOUBLE_EQ(rows.at(2).at("energy"), 1.5);
  EXPECT_DOUBLE_EQ(rows.at(2).at("energy_spread"), 1);
}

TEST(Run, AFailureInOneTeamEndsAllRanks) {
  EXPECT_THAT([] { std::ignore = run_on_all(countdown({10, {}, {}}, 5)); },
              testing::ThrowsMessage<InputError>(HasSubstr("the fifth fails")));
}

TEST(Run, StopsThatOneRankAsksForChangeNothing) {
  const Communicator ranks = Communicator::world();
  for (const std::size_t replicas : {1U, 2U}) {
    const Scratch scratch;
    Job job = countdown({{}, {}, 1.0 / 150}, replicas);
    const Record unbroken = run_on_all(job);
    Controls controls;
    controls.output = scratch.shared("run.h5");
    controls.existing = Existing::kReplace;
    int polls = 0;
    controls.stop_requested = [&] { return ranks.rank() == ranks.size() - 1 && ++polls > 8; };
    int invocations = 0;
    do {
      polls = 0;
      std::ignore = run_on_all(job, controls);
      job.contents = read_result_file(controls.output, ranks);
      ASSERT_LT(++invocations, 500);
    } while (report_in(job.contents).status == Status::kStopped);
    EXPECT_GT(invocations, 1);
    EXPECT_EQ(job.contents.child("result").real("energy"), unbroken.child("result").real("energy"));
    EXPECT_EQ(job.contents.child("history").reals("energy"),
              unbroken.child("history").reals("energy"));
  }
}

double wave(double x) {
  return std::numbers::sqrt2 * std::cos(2 * std::numbers::pi * x);
}

double l2_error(Equation equation, Boundary walls, const Curve& u, const Curve& truth) {
  Problem problem;
  problem.equation = equation;
  problem.domain = {{{}}, walls};
  return Comparison(problem, {batch_of(truth), {{}}, {}}, 4096, Communicator::world())
      .l2_error(GivenSolution(batch_of(u)));
}

TEST(Comparison, IgnoresScaleAndSignOfAnEigenfunctionAndResolvesTinyErrors) {
  const auto u = [](double x) { return -1e200 * (1 + 1e-9 * wave(x)); };
  EXPECT_NEAR(l2_error(Equation::kEigenvalue, Boundary::kNeumann, u, [](double) { return 3; }),
              1e-9, 1e-12);
}

TEST(Comparison, IgnoresOnlyAFreeConstantOfAPoissonSolution) {
  const auto u = [](double x) { return 1.1 * wave(x) + 0.2; };
  EXPECT_NEAR(l2_error(Equation::kPoisson, Boundary::kNeumann, u, wave), 0.1, 1e-4);
  EXPECT_NEAR(l2_error(Equation::kPoisson, Boundary::kDirichlet, u, wave), std::hypot(0.1, 0.2),
              1e-4);
}

TEST(Comparison, FollowsAStateThatUniformPointsMiss) {
  constexpr std::size_t kDimension = 60;
  constexpr double kShift = 0.01;
  const auto gaussian = [](double centre) {
    return [centre](const Points& x, std::span<double> values) {
      std::ranges::fill(values, 1.0);
      for (std::size_t i = 0; i < x.rows(); ++i) {
        for (std::size_t p = 0; p < x.columns(); ++p)
          values[p] *= std::exp(-std::pow(x(i, p) - centre, 2) / 2);
      }
    };
  };
  Problem problem;
  problem.domain.box.assign(kDimension, {-5, 7});
  Comparison comparison(problem, {gaussian(0), problem.domain.box, {}}, 4096,
                        Communicator::world());
  const double exact = std::sqrt(2 - 2 * std::exp(-kShift * kShift * kDimension / 4));
  EXPECT_NEAR(comparison.l2_error(GivenSolution(gaussian(kShift))), exact, 0.05 * exact);
}

TEST(Comparison, GivesNoFigureWhereThePointsMissTheState) {
  const auto spike = [](double x) { return 1 / (1e-60 + std::pow(x - 0.3, 8)); };
  EXPECT_TRUE(std::isnan(l2_error(Equation::kEigenvalue, Boundary::kNeumann, spike, spike)));
}

}  // namespace
}  // namespace barron
