#include "flow/flow.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "problem_testing.hpp"

namespace barron::flow {
namespace {

using test::refusal_of;
using test::stating;
using testing::HasSubstr;

constexpr double kPiSquared = std::numbers::pi * std::numbers::pi;
/// For W = 100 cos 2πx, from Mathieu's equation.
constexpr double kCosineLevel = -58.25378330266;

Statement potential(std::size_t dimension, const char* formula) {
  return stating(dimension, &Statement::potential, formula);
}

Statement source(std::size_t dimension, const char* formula) {
  Statement statement = stating(dimension, &Statement::source, formula);
  statement.equation = Equation::kPoisson;
  return statement;
}

Settings sized(std::size_t particles, std::size_t batch) {
  Settings settings;
  settings.particles = particles;
  settings.batch = batch;
  return settings;
}

/// Alone unless told otherwise: thousands of allreduces are slow when ranks share a core.
std::unique_ptr<Method> start(const Statement& statement, const Settings& settings = {},
                              Communicator ranks = Communicator::alone()) {
  return make_method(make_problem(statement), settings, Random(0, 0), ranks);
}

Outlook until(std::int64_t steps) {
  Outlook outlook;
  outlook.step_limit = steps;
  return outlook;
}

Measurement finish(Method& method, std::int64_t steps) {
  while (method.step(until(steps)) == Method::Next::kStep) continue;
  for (;;) {
    if (auto measurement = method.measure(until(steps))) return *measurement;
  }
}

double energy_of(const Measurement& measurement) {
  EXPECT_EQ(measurement.unreliable, "");
  return measurement.energies.at(0).estimate.value;
}

double value_at(const Solution& solution, const std::vector<double>& x,
                Points* gradient = nullptr) {
  Points point(x.size(), 1);
  for (std::size_t i = 0; i < x.size(); ++i) point(i, 0) = x[i];
  double value = 0;
  solution.evaluate(0, point, {&value, 1}, gradient);
  return value;
}

TEST(Flow, FindsTheGroundStateAndItsMultiplierTendsToTheEigenvalue) {
  const auto method = start(potential(8, "100*cos(2*pi*x5)"));
  const Measurement result = finish(*method, 2000);
  const Estimate energy = result.energies.at(0).estimate;
  EXPECT_NEAR(energy_of(result), kCosineLevel, 3e-4);
  EXPECT_GT(energy.value + 4 * energy.error, kCosineLevel);
  EXPECT_NEAR(method->figures().at("multiplier"), kCosineLevel, 0.05);
  EXPECT_NEAR(method->figures().at("energy"), kCosineLevel, 0.05);
  EXPECT_NEAR(result.observables.at(0).quantity.estimate.value +
                  result.observables.at(1).quantity.estimate.value,
              energy.value, 1e-9);
}

TEST(Flow, NeedsNoTuningForTheSizeOrOffsetOfThePotential) {
  const auto level = [](const char* formula) {
    return energy_of(finish(*start(potential(1, formula)), 1500));
  };
  EXPECT_NEAR(level("0"), 0, 1e-4);
  EXPECT_NEAR(level("1e4*cos(2*pi*x1)"), -9558.193044336, 0.02);
  EXPECT_NEAR(level("1e9+100*cos(2*pi*x1)"), 1e9 + kCosineLevel, 1e-3);
  EXPECT_NEAR(level("abs(1e9+100*cos(2*pi*x1))"), 1e9 + kCosineLevel, 1e-3);
}

TEST(Flow, TakesAnyBoxAndMasses) {
  Statement statement = potential(2, "(x2-1000.5)^2/2");
  statement.box = "0:3,994:1006";
  statement.kinetic = "7,0.5";
  const auto method = start(statement);
  EXPECT_NEAR(energy_of(finish(*method, 2000)), 0.5, 1e-4);

  const auto solution = load_solution(method->solution()->to_record());
  EXPECT_LT(solution->normalise(0), 1e-4);
  const double expected = std::exp(-0.5) / std::sqrt(3 * std::sqrt(std::numbers::pi));
  Points gradient;
  EXPECT_NEAR(value_at(*solution, {1, 1001.5}, &gradient), expected, 1e-3);
  EXPECT_EQ(gradient(0, 0), 0);
  EXPECT_NEAR(gradient(1, 0), -expected, 1e-2);
}

TEST(Flow, SolvesPoissonsEquationAtAnyScale) {
  Statement statement = source(2, "1e8*3*pi^2/4*cos(pi*x1/2)");
  statement.box = "0:2,0:5";
  statement.kinetic = "3";
  const auto method = start(statement);
  EXPECT_NEAR(energy_of(finish(*method, 2000)) / 1e16, -10 * 3 * kPiSquared / 16, 1e-3);
  EXPECT_NEAR(value_at(*method->solution(), {2.0 / 3, 1}) / 1e8, 0.5, 2e-3);
  EXPECT_EQ(energy_of(finish(*start(source(2, "0")), 0)), 0);
}

TEST(Flow, TenStepsAgreeOnAnyRanks) {
  Settings paper = sized(50, 101);
  paper.recipe = Recipe::kPaper;
  for (const Statement& statement :
       {potential(3, "-100*cos(2*pi*(x1-x2))"), source(3, "20*cos(pi*x1)*cos(pi*x3)")}) {
    for (const Settings& settings : {sized(50, 101), sized(50, 2), paper}) {
      const auto energy = [&](Communicator ranks) {
        return finish(*start(statement, settings, ranks), 10).energies.at(0).estimate.value;
      };
      const double alone = energy(Communicator::alone());
      EXPECT_NEAR(energy(Communicator::world()), alone, 1e-5 * std::abs(alone));
    }
  }
}

TEST(Flow, ResumesWithTheSameBits) {
  for (const Statement& statement : {potential(3, "30*x1*x3"), source(2, "x1-x2")}) {
    const auto unbroken = start(statement, sized(20, 31), Communicator::world());
    for (int step = 0; step < 7; ++step) unbroken->step(until(20));
    const auto resumed = start(statement, sized(20, 31), Communicator::world());
    resumed->load(unbroken->save());
    EXPECT_EQ(energy_of(finish(*resumed, 20)), energy_of(finish(*unbroken, 20)));
    EXPECT_TRUE(resumed->save() == unbroken->save());
  }
}

TEST(Flow, StartsFromAnotherRunsNetwork) {
  const auto first = start(potential(2, "100*cos(2*pi*x2)"));
  const double level = energy_of(finish(*first, 500));
  const Record solution = first->solution()->to_record();

  const auto next = start(potential(2, "100*cos(2*pi*x2)+2*x1"));
  next->start_from(solution);
  const auto resumed = start(potential(2, "100*cos(2*pi*x2)+2*x1"));
  resumed->load(next->save());
  EXPECT_NEAR(energy_of(finish(*resumed, 0)), level + 1, 0.01);

  EXPECT_THAT(refusal_of([&] { start(potential(3, "x1"))->start_from(solution); }),
              HasSubstr("2 dimensions, not 3"));
  EXPECT_THAT(refusal_of([&] { start(potential(2, "x1"), sized(7, 9))->start_from(solution); }),
              HasSubstr("--particles"));
}

TEST(Flow, RefusesARecordWithAnEntryOfTheWrongShape) {
  const auto method = start(potential(2, "x1*x2"), sized(5, 5));
  Record solution = method->solution()->to_record();
  solution.set_integers("coordinates", std::vector<std::int64_t>{1, 3});
  EXPECT_THAT(refusal_of([&] { static_cast<void>(load_solution(solution)); }),
              HasSubstr("coordinates"));
  Record state = method->save();
  state.set_matrix("energy_gradient", Matrix<double>(4, 6));
  EXPECT_THAT(refusal_of([&] { method->load(state); }), HasSubstr("energy_gradient"));
}

TEST(Flow, APointThatOneRankMeetsFailsThemAll) {
  int calls_left = -1;
  Problem problem = make_problem(potential(1, "0"));
  problem.potential = Field(1, "the test's potential", [&](const Points&, std::span<double> out) {
    std::ranges::fill(out, calls_left-- == 0 ? std::nan("") : 0);
  });
  const Communicator world = Communicator::world();
  const auto method = make_method(problem, sized(4, 9), Random(0, 0), world);
  if (world.rank() == world.size() - 1) calls_left = 2;
  EXPECT_THAT(refusal_of([&] { finish(*method, 5); }), HasSubstr("x1 = "));
  EXPECT_EQ(method->steps(), 2);
}

}  // namespace
}  // namespace barron::flow
