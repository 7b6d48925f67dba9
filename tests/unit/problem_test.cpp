#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "problem/limits.hpp"
#include "problem_testing.hpp"

namespace barron::test {
namespace {

using testing::HasSubstr;
using Coordinates = std::vector<std::size_t>;
using Supports = std::vector<Coordinates>;

constexpr const char* kAccepted = "(accepted)";

Field potential(std::size_t dimension, std::string Statement::* option, const std::string& text) {
  return make_problem(stating(dimension, option, text)).potential;
}

Statement with(Statement statement, std::string Statement::* option, std::string text) {
  statement.*option = std::move(text);
  return statement;
}

Statement poisson(std::size_t dimension, const std::string& source) {
  Statement statement = stating(dimension, &Statement::source, source);
  statement.equation = Equation::kPoisson;
  return statement;
}

/// The pattern for each of `count` coordinates {0}, and their successors {1}.
std::string spelt_out(const std::string& pattern, const std::string& joint, std::size_t count) {
  std::string text;
  for (std::size_t k = 1; k <= count; ++k) {
    text += (k == 1 ? "" : joint) + fmt::format(fmt::runtime(pattern), k, k + 1);
  }
  return text;
}

TEST(Field, OpensSumsThroughDefinitionsSignsAndFactors) {
  Statement statement = stating(6, &Statement::potential, "7 - 2*(s + 1)/4 + 0*x5 + x6 - x6");
  statement.definitions = {"s=cos(x1-x2) - x2*x3 + x3^2"};
  const Field field = make_problem(statement).potential;
  EXPECT_EQ(field.couplings().supports, (Supports{{0, 1}, {1, 2}, {2}}));
  EXPECT_FALSE(field.couplings().all_pairs);
  EXPECT_EQ(field.constant(), 6.5);
}

TEST(Field, ASpeltOutChainIsTheBond) {
  const std::size_t d = kMostDimensions;
  const Field bond = potential(d, &Statement::bond, "-20*cos(pi*(x-y))");
  const Field chain =
      potential(d, &Statement::potential, spelt_out("-20*cos(pi*(x{0}-x{1}))", "", d - 1));
  EXPECT_EQ(chain.couplings().supports, bond.couplings().supports);
  EXPECT_EQ(chain.couplings().supports.size(), d - 1);
  const Points x = unit_points(d, 3);
  EXPECT_THAT(values_of(chain, x),
              testing::Pointwise(testing::DoubleNear(1e-8), values_of(bond, x)));
  EXPECT_LT(chain.restricted(Coordinates{1500, 1501}).cost(), 30);
}

TEST(Field, ReportsOnlyTrueCouplings) {
  for (const char* text : {"x^2+cos(y)", "0*x*y+x+y", "j*x-i*y+i*j"}) {
    const Couplings couplings = potential(3, &Statement::pair, text).couplings();
    EXPECT_FALSE(couplings.all_pairs) << text;
    EXPECT_THAT(couplings.supports, testing::Each(testing::SizeIs(1))) << text;
  }
  EXPECT_EQ(potential(3, &Statement::bond, "x+y^2").couplings().supports,
            (Supports{{0}, {1}, {2}}));
  EXPECT_EQ(potential(4, &Statement::bond, "mod(i,2)*x*y").couplings().supports,
            (Supports{{0, 1}, {2, 3}}));
  const Couplings ladder = potential(4, &Statement::pair, "j==i+2 ? cos(x-y) : 0").couplings();
  EXPECT_EQ(ladder.supports, (Supports{{0, 2}, {1, 3}}));
  EXPECT_FALSE(ladder.all_pairs);
  EXPECT_TRUE(potential(4, &Statement::pair, "x*y/(j-i)").couplings().all_pairs);
}

TEST(Field, ARestrictionKeepsItsTermsAndTheirIndices) {
  Statement statement = stating(9, &Statement::site, "i*x+1");
  statement.bond = "i*x*y^2";
  statement.pair = "x^2*y*i/j";
  const Field three = make_problem(statement)
                          .potential.restricted(Coordinates{1, 4, 5, 8})
                          .restricted(Coordinates{0, 1, 2});
  const Points x = unit_points(3, 1);
  const double a = x(0, 0);
  const double b = x(1, 0);
  const double c = x(2, 0);
  EXPECT_NEAR(
      values_of(three, x)[0],
      2 * a + 5 * b + 6 * c + 5 * b * c * c + a * a * (b * 2 / 5 + c * 2 / 6) + b * b * c * 5 / 6,
      1e-13);
  EXPECT_EQ(three.couplings().supports, (Supports{{0}, {1}, {1, 2}, {2}}));
}

TEST(Field, ManyIndexFactorsNeedNoTables) {
  const std::size_t d = kMostDimensions;
  const Field field =
      potential(d, &Statement::pair, "x*y/(j-i) + x*y/(j-i+1) - (j-i+0.5)*x*y*2/((j-i)*(j-i+1))");
  EXPECT_NEAR(values_of(field, unit_points(d, 1))[0], 0, 1e-8);
}

TEST(Field, ACompiledFunctionCouplesEverything) {
  const Field product(2, "mine", [](const Points& x, std::span<double> values) {
    for (std::size_t p = 0; p < values.size(); ++p) values[p] = x(0, p) * x(1, p);
  });
  const Field sum = product + potential(2, &Statement::potential, "x1+3");
  const Points x = unit_points(2, 1);
  EXPECT_DOUBLE_EQ(values_of(sum, x)[0], x(0, 0) * x(1, 0) + x(0, 0) + 3);
  EXPECT_EQ(sum.couplings().supports, (Supports{{0}, {0, 1}}));
  EXPECT_EQ(values_of(sum.restricted(Coordinates{0}), unit_points(1, 1))[0], x(0, 0));
}

TEST(Field, AValueThatIsNotFiniteNamesTheOptionAndThePoint) {
  const Field field =
      make_problem(with(stating(500, &Statement::site, "1/(x-2)"), &Statement::bond, "x*y"))
          .potential;
  std::vector<double> values(20);
  Points x = unit_points(500, values.size());
  x(321, 17) = 2;
  EXPECT_EQ(refusal_of([&] { field.evaluate(x, values); }), "--site is not finite at x322 = 2");
  Points one(1, values.size());
  one(0, 3) = 2;
  EXPECT_EQ(refusal_of([&] { field.restricted(Coordinates{41}).evaluate(one, values); }),
            "--site is not finite at x42 = 2");
}

TEST(Scan, FindsWhatIsNotFiniteBeforeTheRun) {
  for (const char* text : {"log(x7-0.01)", "1/x7", "1/(x7-0.5)", "1/x7^12-1/x7^6", "exp(800*x7)"}) {
    EXPECT_THAT(refusal(stating(2000, &Statement::potential, text)),
                HasSubstr("--potential is not finite at x7 = "));
  }
  EXPECT_THAT(refusal(stating(40, &Statement::pair, "1/abs(x-y)")),
              HasSubstr("--pair is not finite"));
  EXPECT_THAT(refusal(stating(2, &Statement::exact, "sqrt(x1-x2)")),
              HasSubstr("--exact is not finite"));
  EXPECT_THAT(
      refusal(with(stating(1, &Statement::potential, "sqrt(x1)"), &Statement::boundary, "open")),
      HasSubstr("x1 = -"));
}

TEST(Scan, AllowsHardWallsPointsLimitsAndDistantStates) {
  const auto walls = [](const char* kind, const char* text) {
    return refusal(with(stating(3, &Statement::potential, text), &Statement::boundary, kind));
  };
  EXPECT_EQ(walls("dirichlet", "2/x1^2+1/(1-x2)^12"), kAccepted);
  EXPECT_THAT(walls("dirichlet", "1/(x1-0.5)^2"), HasSubstr("x1 = 0.5"));
  EXPECT_EQ(walls("open", "-1/hypot(x1,x2,x3)"), kAccepted);
  EXPECT_EQ(walls("open", "exp(-2*(x1-1000))-2*exp(-(x1-1000))"), kAccepted);
  EXPECT_EQ(walls("open", "cosh(2000*x1)"), kAccepted);
  EXPECT_EQ(walls("neumann", "sin(x1)/x1+x2*log(x2)"), kAccepted);
}

TEST(Source, AZeroMeanIsNeverRefused) {
  const std::vector<std::string> sources{
      spelt_out("cos(pi*x{0})*cos(pi*x{1})", "+", 99),
      spelt_out("2*x{0}", "*", 60) + "-1",
      "exp(" + spelt_out("x{0}", "+", 40) + ")/(e-1)^40-1",
      "abs(" + spelt_out("x{0}", "+", 30) + "-15)*(x1+x2+x30-1.5)",
      "(x1<0.3)-0.3",
      "abs(x1-x2)-1/3",
      "(x1^2+x2^2+x3^2<1)-pi/6",
      "sqrt(x1)-2/3",
      "x1^2-0.333333333",
      "exp(-((x1-0.4)^2+(x2-0.7)^2)/1e-6)/(1e-6*pi)-1",
      "cos(200*pi*x1)",
      "0"};
  for (const std::string& source : sources)
    EXPECT_EQ(refusal(poisson(100, source)), kAccepted) << source;
}

TEST(Source, AnotherMeanIsRefusedOrSubtracted) {
  EXPECT_THAT(refusal(poisson(8, "x1*x8")),
              testing::AllOf(HasSubstr("mean 0.25,"), HasSubstr("--subtract-mean")));
  EXPECT_THAT(refusal(poisson(50, spelt_out("cos(pi*x{0})*cos(pi*x{1})", "+", 49) + "+1e-4")),
              HasSubstr("mean 0.0001,"));
  Statement statement = with(poisson(2, "sin(x1+x2)^2*x1"), &Statement::box, "0:pi");
  EXPECT_THAT(refusal(with(statement, &Statement::boundary, "periodic")), HasSubstr("periodic"));
  EXPECT_EQ(refusal(with(statement, &Statement::boundary, "dirichlet")), kAccepted);
  statement.subtract_mean = true;
  EXPECT_NEAR(make_problem(statement).source.constant(), -std::numbers::pi / 4, 1e-12);
}

TEST(Statement, ReadsBoxesAndMasses) {
  Statement statement =
      with(stating(2, &Statement::box, "-L:L, 0:max(1,2)*pi"), &Statement::kinetic, "1/2,L");
  statement.definitions = {"L=3"};
  statement.boundary = "Periodic";
  statement.dimension.reset();
  const Problem problem = make_problem(statement);
  EXPECT_EQ(problem.domain.box, (std::vector<Interval>{{-3, 3}, {0, 2 * std::numbers::pi}}));
  EXPECT_EQ(problem.domain.boundary, Boundary::kPeriodic);
  EXPECT_EQ(problem.kinetic, (std::vector{0.5, 3.0}));
  statement = {};
  statement.definitions = {"s=x5"};
  statement.potential = "s";
  EXPECT_EQ(make_domain(statement).dimension(), 5U);
}

TEST(Statement, NonsenseIsRefusedByOption) {
  const auto changed = [](Statement statement, const auto& change) {
    change(statement);
    return statement;
  };
  const Statement plain = stating(3, &Statement::potential, "x1");
  const std::vector<std::pair<Statement, std::string>> cases{
      {with(plain, &Statement::box, "1:0"), "--box: '1:0' does not have LO below HI"},
      {with(plain, &Statement::box, "0:1,0:1"), "--box has 2"},
      {with(plain, &Statement::box, "5"), "LO:HI"},
      {with(plain, &Statement::box, "0:x1"), "--box cannot use"},
      {with(plain, &Statement::box, "0:1e300"), "--box"},
      {with(plain, &Statement::box, "1e12:1e12+1"), "too short"},
      {with(with(plain, &Statement::box, "0:1"), &Statement::boundary, "open"), "--box is not for"},
      {with(plain, &Statement::boundary, "dirichelt"), "did you mean dirichlet?"},
      {with(plain, &Statement::kinetic, "0"), "--kinetic must be positive"},
      {with(plain, &Statement::site, "x*y"), "--site: y belongs to"},
      {with(plain, &Statement::pair, "x*x1"), "--pair cannot use"},
      {with(plain, &Statement::source, "x1"), "--source is for Poisson"},
      {with(plain, &Statement::plugin, "absent.so"), "--plugin"},
      {with(poisson(2, "0"), &Statement::site, "x"), "--site is for eigenvalue"},
      {with(poisson(2, "0"), &Statement::boundary, "open"), "--boundary open"},
      {poisson(2, ""), "needs a --source"},
      {Statement(), "no problem is stated"},
      {stating(kMostDimensions + 1, &Statement::site, "x"), "--dim"},
      {changed(stating(1, &Statement::site, "x"), [](Statement& s) { s.dimension.reset(); }),
       "--site needs --dim"},
      {changed(stating(2, &Statement::site, "x"), [](Statement& s) { s.definitions = {"x=1"}; }),
       "needs the name x"},
      {changed(plain, [](Statement& s) { s.observables = {"x1<=0.5"}; }),
       "--observe: 'x1<=0.5' is not NAME=EXPR"},
      {changed(plain, [](Statement& s) { s.observables = {"kinetic_energy=1"}; }),
       "always measured"}};
  for (const auto& [statement, cause] : cases) EXPECT_THAT(refusal(statement), HasSubstr(cause));
}

TEST(Statement, SurvivesARecordAndItsDomainLoadsNoPlugin) {
  Statement statement = with(poisson(4, "a+b"), &Statement::plugin, "absent.so");
  statement.definitions = {"a=x1\n+1", "b=2"};
  statement.subtract_mean = true;
  const Statement back = statement_from(to_record(statement));
  EXPECT_EQ(to_record(back), to_record(statement));
  EXPECT_EQ(back.definitions, (std::vector<std::string>{"a=x1 +1", "b=2"}));
  EXPECT_TRUE(back.subtract_mean && back.equation == Equation::kPoisson);
  EXPECT_EQ(make_domain(back).dimension(), 4U);
}

}  // namespace
}  // namespace barron::test
