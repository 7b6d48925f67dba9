#include "natural/natural.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "natural/part.hpp"
#include "natural/product_state.hpp"
#include "natural/survey.hpp"
#include "natural/symmetry.hpp"
#include "problem_testing.hpp"

namespace barron::natural {
namespace {

using test::stating;
using testing::ElementsAre;
using Sites = std::vector<std::size_t>;

Statement potential(std::size_t dimension, const std::string& formula) {
  return stating(dimension, &Statement::potential, formula);
}

Statement chain(std::size_t dimension) {
  return stating(dimension, &Statement::bond, "-20*cos(pi*(x-y))");
}

Symmetry symmetry_of(const Statement& statement) {
  const Part part = independent_parts(make_problem(statement)).at(0);
  return find_symmetry(part, survey(part, Random(0, 0)), Random(1, 0));
}

TEST(NaturalSymmetry, FindsAChainHoweverItIsSpelt) {
  std::string terms;
  for (int i = 1; i < 10; ++i) {
    terms += "-20*cos(pi*(x" + std::to_string(i) + "-x" + std::to_string(i + 1) + "))";
  }
  for (const Statement& statement : {chain(10), potential(10, terms)}) {
    const Symmetry found = symmetry_of(statement);
    EXPECT_TRUE(found.translations && found.reversal && found.mirror);
    EXPECT_FALSE(found.ring || found.permutations || found.alone_mirrored(0));
  }
}

TEST(NaturalSymmetry, TellsARingFromIdenticalParticles) {
  Statement ring = chain(5);
  ring.potential = "-20*cos(pi*(x5-x1))";
  const Symmetry found = symmetry_of(ring);
  EXPECT_TRUE(found.ring);
  EXPECT_FALSE(found.permutations);
  EXPECT_TRUE(symmetry_of(stating(5, &Statement::pair, "(x-y)^2")).permutations);
}

TEST(NaturalSymmetry, UnequalMassesBreakAnExchange) {
  Statement statement = chain(2);
  EXPECT_TRUE(symmetry_of(statement).reversal);
  statement.kinetic = "1,2";
  EXPECT_FALSE(symmetry_of(statement).reversal);
}

TEST(NaturalSymmetry, ANarrowWellOffCentreBreaksTheMirror) {
  EXPECT_TRUE(symmetry_of(potential(1, "cos(2*pi*x1)-1e4*exp(-((x1-0.5)/1e-3)^2)")).mirror);
  EXPECT_FALSE(symmetry_of(potential(1, "cos(2*pi*x1)-1e4*exp(-((x1-0.83)/1e-3)^2)")).mirror);
}

TEST(NaturalSymmetry, FindsTheCoordinatesThatHaveAMirrorOfTheirOwn) {
  const Symmetry found = symmetry_of(potential(2, "x1*cos(2*pi*x2)"));
  EXPECT_FALSE(found.mirrored(0));
  EXPECT_TRUE(found.alone_mirrored(1));
}

std::set<std::vector<Sites>> copies_in(const Statement& statement) {
  std::set<std::vector<Sites>> copies;
  for (const Part& part : independent_parts(make_problem(statement))) copies.insert(part.copies);
  return copies;
}

TEST(NaturalParts, EqualGroupsAreCopiesOfOnePart) {
  const std::set<std::vector<Sites>> expected{{{0, 2}, {1, 4}}, {{3}}, {{5}, {6}}};
  EXPECT_EQ(copies_in(potential(7, "x1*x3+x2*x5+x4^2+3")), expected);
}

TEST(NaturalParts, ASmallDifferenceOrAnotherMassMakesAnotherPart) {
  EXPECT_EQ(copies_in(potential(2, "x1^2+x2^2")).size(), 1U);
  EXPECT_EQ(copies_in(potential(2, "x1^2+1.000001*x2^2")).size(), 2U);
  Statement masses = potential(2, "x1^2+x2^2");
  masses.kinetic = "1,2";
  EXPECT_EQ(copies_in(masses).size(), 2U);
}

TEST(NaturalParts, AnObservableKeepsItsCoordinatesTogether) {
  Statement statement = potential(2, "x1^2+x2^2");
  statement.observables = {"both=x1*x2"};
  EXPECT_THAT(copies_in(statement), ElementsAre(ElementsAre(Sites{0, 1})));
}

TEST(NaturalParts, TheLowestOccupationsRepeatALevelOnceACopy) {
  const std::vector<std::vector<double>> levels{{-1, 0, 9}, {4, 5.5, 6.25}};
  std::vector<double> gaps;
  std::set<std::set<Sites>> distinct;
  for (const Occupation& state : lowest_occupations(levels, Sites{2, 1}, 8)) {
    std::set<Sites> excitations;
    gaps.push_back(0);
    for (const auto [part, copy, level] : state) {
      gaps.back() += levels[part][level] - levels[part][0];
      excitations.insert({part, copy, level});
    }
    distinct.insert(excitations);
  }
  EXPECT_THAT(gaps, ElementsAre(0, 1, 1, 1.5, 2, 2.25, 2.5, 2.5));
  EXPECT_EQ(distinct.size(), gaps.size());
}

/// Alone unless told otherwise: allreduces are slow when ranks share a core.
std::unique_ptr<Method> start(const Statement& statement, const Settings& settings = {},
                              Communicator ranks = Communicator::alone()) {
  return make_method(make_problem(statement), settings, Random(0, 0), ranks);
}

constexpr Outlook kHundredSteps{.step_limit = 100, .deadline = {}, .tolerance = 0};

void train_until(Method& method, std::int64_t steps) {
  for (std::int64_t step = method.steps(); step < steps; ++step) method.step(kHundredSteps);
}

TEST(Natural, ReachesTheLevelOfMathieusEquation) {
  constexpr double kExact = -58.25378330266;
  const auto method = start(potential(8, "100*cos(2*pi*x5)"));
  train_until(*method, 100);
  std::optional<Measurement> result;
  while (!result) result = method->measure(kHundredSteps);
  const Quantity level = result->energies.at(0);
  EXPECT_EQ(result->unreliable, "");
  EXPECT_NEAR(level.estimate.value, kExact, 1e-6);
  EXPECT_NEAR(level.estimate.value, kExact, level.accuracy.value_or(0) + 1e-9);
}

TEST(Natural, GoesOnFromASavedStateWithTheSameBits) {
  for (const Statement& statement : {chain(2), chain(5)}) {
    const auto whole = start(statement);
    train_until(*whole, 17);
    const auto resumed = start(statement);
    resumed->load(whole->save());
    train_until(*whole, 30);
    train_until(*resumed, 30);
    EXPECT_EQ(resumed->figures().at("energy"), whole->figures().at("energy"));
    EXPECT_TRUE(resumed->solution()->to_record() == whole->solution()->to_record());
  }
}

TEST(Natural, TenStepsAgreeOnAnyNumberOfRanks) {
  for (const Statement& statement : {chain(2), chain(5)}) {
    const auto energy_on = [&](Communicator ranks) {
      const auto method = start(statement, {std::nullopt, 250}, ranks);
      train_until(*method, 10);
      return method->figures().at("energy");
    };
    EXPECT_NEAR(energy_on(Communicator::world()) / energy_on(Communicator::alone()), 1, 1e-5);
  }
}

}  // namespace
}  // namespace barron::natural
