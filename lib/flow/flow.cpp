#include "flow/flow.hpp"

#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>
#include <utility>

#include "flow/quadrature.hpp"
#include "flow/sampler.hpp"
#include "flow/start.hpp"
#include "flow/state.hpp"
#include "flow/verdict.hpp"

namespace barron::flow {
namespace {

enum Stream : std::uint64_t { kSurvey, kParticles, kPoints };

/// The share of the time, and roughly of the points, that goes to measuring.
constexpr double kMeasuringShare = 0.08;
constexpr double kFewestMeasured = 32768;
/// Ranks on different processors round differently, so this often they take rank 0's particles.
constexpr std::int64_t kStepsBetweenCopies = 1024;

class Flow final : public Method {
 public:
  Flow(const Problem& problem, const Settings& settings, Random random, Communicator ranks)
      : problem_(problem),
        settings_(settings),
        random_(random),
        ranks_(ranks),
        plan_(make_plan(problem, settings, random.stream(kSurvey), ranks)),
        sampler_(make_sampler()),
        kernel_(problem.equation, sampler_.kinetic()),
        state_(settled(random_network(plan_, problem.equation, random.stream(kParticles)))),
        dynamics_(dynamics_of(plan_, problem.equation)) {}

  Next step(const Outlook& outlook) override {
    quadrature_.reset();
    timed_ = outlook.deadline.has_value();
    const double progress = progress_at(outlook);
    exhausted_ = progress >= 1 || !sum_gradients();
    if (exhausted_) return Next::kMeasure;
    follow_trend();
    move(dynamics_, state_.steps, std::pow(1 - progress, plan_.decay), plan_.batch, sums_,
         state_.momentum, state_.particles);
    if (++state_.steps % kStepsBetweenCopies == 0) copy_from_first_rank();
    exhausted_ = progress_at(outlook) >= 1;
    return exhausted_ ? Next::kMeasure : Next::kStep;
  }

  std::optional<Measurement> measure(const Outlook& outlook) override {
    const Training training{static_cast<double>(plan_.batch), static_cast<double>(state_.steps),
                            state_.first_energy};
    if (!quadrature_) {
      const double points = 2 * kMeasuringShare * training.steps * training.batch;
      quadrature_.emplace(converted<double>(state_.particles), state_.steps + 1,
                          std::max(points, kFewestMeasured));
      measuring_since_ = outlook.seconds;
    }
    quadrature_->advance(sampler_, ranks_);
    if (!quadrature_->complete() && !out_of_time(outlook, quadrature_->even())) return std::nullopt;
    const Findings found = quadrature_->findings(problem_.equation);
    quadrature_.reset();
    // The flow has no accuracy to aim at, so a measurement ends its run.
    exhausted_ = true;
    return judge(found, training, sampler_);
  }

  [[nodiscard]] Record save() const override { return to_record(state_, plan_); }

  void load(const Record& state) override {
    state_ = state_from(state, plan_);
    follow_plan();
  }

  void start_from(const Record& solution) override {
    Network network = inherited_network(solution, plan_, settings_);
    if (poisson()) network.scale(1 / plan_.units.value);
    plan_.adopt(network);
    follow_plan();
    state_ = settled(std::move(network));
  }

  [[nodiscard]] std::int64_t steps() const override { return state_.steps; }
  [[nodiscard]] std::optional<std::int64_t> planned_steps() const override {
    if (timed_) return std::nullopt;
    return default_steps(plan_, sampler_.cost());
  }
  [[nodiscard]] bool exhausted() const override { return exhausted_; }
  [[nodiscard]] double measuring_seconds(double budget) const override {
    return kMeasuringShare * budget;
  }

  [[nodiscard]] std::map<std::string, double> figures() const override {
    const auto energy = [&](double value) {
      return sampler_.energy_origin() + sampler_.energy_unit() * value;
    };
    const double multiplier = state_.momentum.multiplier;
    const double speed = state_.momentum.speed * plan_.units.energy * plan_.units.value;
    return {{"energy", energy(state_.trend.energy / state_.trend.weight)},
            {"multiplier", poisson() ? plan_.units.value * multiplier : energy(multiplier)},
            {"velocity", state_.steps > 0 ? speed : std::numeric_limits<double>::quiet_NaN()}};
  }

  [[nodiscard]] std::unique_ptr<Solution> solution() const override {
    Network network{plan_.frame, converted<double>(state_.particles)};
    network.scale(poisson() ? plan_.units.value : std::copysign(1.0, state_.trend.mean));
    return make_solution(std::move(network));
  }

 private:
  [[nodiscard]] bool poisson() const { return problem_.equation == Equation::kPoisson; }

  [[nodiscard]] Sampler make_sampler() const {
    return {problem_, plan_.frame, plan_.units, random_.stream(kPoints)};
  }

  void follow_plan() {
    sampler_ = make_sampler();
    kernel_ = GradientKernel(problem_.equation, sampler_.kinetic());
    dynamics_ = dynamics_of(plan_, problem_.equation);
    quadrature_.reset();
    exhausted_ = false;
  }

  /// The state at step 0: an eigenfunction is normalised, and the multiplier starts at its energy.
  [[nodiscard]] State settled(Network network) {
    ranks_.broadcast(network.particles.parameters.storage());
    Quadrature quadrature(network.particles, 0, 0);
    quadrature.advance(sampler_, ranks_);
    const Findings found = quadrature.findings(problem_.equation);
    if (!poisson() && found.mean_square > kNegligibleSquare) {
      network.scale(1 / std::sqrt(found.mean_square));
    }
    State state(network.particles);
    state.first_energy = state.trend.energy = found.energy.value;
    if (!poisson()) state.momentum.multiplier = found.energy.value;
    return state;
  }

  /// From 0 to 1, towards whichever limit is nearer.
  [[nodiscard]] double progress_at(const Outlook& outlook) const {
    const std::optional<std::int64_t> last =
        outlook.step_limit ? outlook.step_limit : planned_steps();
    if (last && state_.steps >= *last) return 1;
    if (timed_ && outlook.seconds >= *outlook.deadline) return 1;
    return std::max(last ? static_cast<double>(state_.steps) / static_cast<double>(*last) : 0,
                    timed_ ? outlook.seconds / *outlook.deadline : 0);
  }

  /// Measuring stops at an even count of points if there is no time to double it.
  [[nodiscard]] bool out_of_time(const Outlook& outlook, bool even) const {
    const double doubling = even ? 2 * (outlook.seconds - measuring_since_) : 0;
    return outlook.deadline && outlook.seconds + doubling >= *outlook.deadline;
  }

  [[nodiscard]] const Batch& training_points(Range points) {
    const auto step = static_cast<std::size_t>(state_.steps);
    if (plan_.dataset == 0) {
      return sampler_.quasi_random(0, {step * plan_.batch + points.first, points.count});
    }
    const std::size_t batch = step % (plan_.dataset / plan_.batch);
    return sampler_.independent({batch * plan_.batch + points.first, points.count});
  }

  /// Fills sums_ for this step's batch, with the step's one allreduce. False if u has diverged.
  [[nodiscard]] bool sum_gradients() {
    kernel_.start(state_.particles, sums_);
    std::exception_ptr failure;
    try {
      in_chunks(ranks_.share(plan_.batch), [&](Range points) {
        kernel_.add(state_.particles, training_points(points), sums_);
      });
    } catch (const std::exception&) {
      failure = std::current_exception();
      sums_.failures() = 1;
    }
    kernel_.finish(state_.particles, sums_);
    ranks_.sum(sums_.all());
    if (sums_.failures() != 0) {
      ranks_.together([&] {
        if (failure) std::rethrow_exception(failure);
      });
    }
    return std::isfinite(sums_.integral(kKinetic) + sums_.integral(kField));
  }

  void follow_trend() {
    const auto mean = [&](Integral integral) {
      return sums_.integral(integral) / static_cast<double>(plan_.batch);
    };
    const double fresh = std::clamp(8 / static_cast<double>(state_.steps + 1), 1e-3, 1.0);
    Trend& trend = state_.trend;
    trend.energy += fresh * ((poisson() ? 0.5 : 1) * mean(kKinetic) + mean(kField) - trend.energy);
    if (!poisson()) trend.weight += fresh * (mean(kSquare) - trend.weight);
    trend.mean += fresh * (mean(kValue) - trend.mean);
  }

  void copy_from_first_rank() {
    if (ranks_.size() == 1) return;
    Matrix<double> parameters = converted<double>(state_.particles.parameters);
    ranks_.broadcast(parameters.storage());
    state_.particles.parameters = converted<float>(parameters);
  }

  Problem problem_;
  Settings settings_;
  Random random_;
  Communicator ranks_;
  Plan plan_;
  Sampler sampler_;
  GradientKernel kernel_;
  State state_;
  Dynamics dynamics_;
  GradientSums sums_;
  std::optional<Quadrature> quadrature_;
  double measuring_since_ = 0;
  bool timed_ = false;
  bool exhausted_ = false;
};

}  // namespace

std::unique_ptr<Method> make_method(const Problem& problem, const Settings& settings, Random random,
                                    Communicator ranks) {
  return std::make_unique<Flow>(problem, settings, random, ranks);
}

}  // namespace barron::flow
