#include <fmt/core.h>
#include <gmock/gmock.h>
#include <muParser.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "problem/limits.hpp"
#include "problem/sums.hpp"
#include "problem_testing.hpp"
#include "simd/elementwise.hpp"
#include "simd/targets.hpp"

namespace barron::test {
namespace {

using formula::Formulas;
using simd::InstructionSet;
using testing::HasSubstr;
using Texts = std::vector<std::string>;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Field compiled(const std::string& text, std::size_t dimension = 3, const Texts& definitions = {}) {
  Formulas formulas(dimension, definitions);
  return formula::plain_field(formulas, "--potential", text);
}

std::string formula_refusal(const std::string& text, const Texts& definitions = {}) {
  return refusal_of([&] { compiled(text, 3, definitions); });
}

double at(const std::string& text, double x1, const Texts& definitions = {}) {
  Points point(1, 1);
  point(0, 0) = x1;
  return values_of(compiled(text, 1, definitions), point)[0];
}

std::string repeated(const std::string& text, std::size_t count) {
  std::string result;
  for (std::size_t k = 0; k < count; ++k) result += text;
  return result;
}

/// Random formulas that are well conditioned, so that two evaluations agree closely.
class FormulaMaker {
 public:
  FormulaMaker(unsigned seed, Texts variables) : random_(seed), leaves_(std::move(variables)) {
    const Texts numbers{"0", "1", "3.7e-1"};

    leaves_.insert(leaves_.end(), numbers.begin(), numbers.end());
  }

  std::string make(int depth) {
    static const Texts kShapes{"@+@",
                               "@-@",
                               "@*@",
                               "(@)*(@)",
                               "(@+@)",
                               "(@-@)/3",
                               "2.5*(@)",
                               "(-(@))",
                               "(@)/(2+sin(@))",
                               "(@)^2",
                               "tanh(@)^3",
                               "(1+abs(@))^-2",
                               "(1+abs(@))^1.5",
                               "(1+abs(@))^cos(@)",
                               "sin(@)",
                               "cos(@)",
                               "exp(-(@)^2)",
                               "ln(1+(@)^2)",
                               "sqrt(1+abs(@))",
                               "atan(@)",
                               "min(@,@)",
                               "max(@,@,@)",
                               "avg(@,@)",
                               "(@<0.4321 ? @ : @)",
                               "(@>=0.5432)*(@)",
                               "(@>0.321 && @<=0.789)",
                               "(@<0.123 || @>0.876)",
                               "atan2(@,1+abs(@))"};
    if (depth == 0) return pick(leaves_);
    std::string text;
    for (const char letter : pick(kShapes)) {
      text += letter == '@' ? make(depth - 1) : std::string(1, letter);
    }
    return text;
  }

 private:
  const std::string& pick(const Texts& texts) { return texts[random_() % texts.size()]; }

  std::mt19937 random_;
  Texts leaves_;
};

/// muparser's own evaluation, one point at a time.
class ScalarFormula {
 public:
  ScalarFormula(const std::string& text, const Texts& names) : values_(names.size()) {
    parser_.EnableOptimizer(false);
    for (std::size_t k = 0; k < names.size(); ++k) parser_.DefineVar(names[k], &values_[k]);
    parser_.SetExpr(text);
  }
  double operator()(std::initializer_list<double> values) {
    std::ranges::copy(values, values_.begin());
    return parser_.Eval();
  }

 private:
  std::vector<double> values_;
  mu::Parser parser_;
};

void expect_close(double value, double expected, const std::string& text) {
  EXPECT_NEAR(value, expected, 1e-9 * (1 + std::abs(expected))) << text;
}

class EachInstructionSet : public testing::TestWithParam<InstructionSet> {
  void SetUp() override { simd::limit_instruction_set(GetParam()); }
  void TearDown() override {
    simd::limit_instruction_set(InstructionSet::kAvx512);
    simd::detail::limit_from_environment();
  }
};

INSTANTIATE_TEST_SUITE_P(Formula, EachInstructionSet,
                         testing::Values(InstructionSet::kBaseline, InstructionSet::kAvx2,
                                         InstructionSet::kAvx512));

TEST_P(EachInstructionSet, IsNotExceeded) {
  const Texts names{"baseline", "avx2", "avx512"};
  EXPECT_LE(std::ranges::find(names, simd::instruction_set()) - names.begin(),
            static_cast<int>(GetParam()));
}

TEST_P(EachInstructionSet, RandomFormulasAgreeWithMuparser) {
  const Texts names{"x1", "x2", "x3"};
  FormulaMaker maker(1, names);
  for (int trial = 0; trial < 150; ++trial) {
    const std::string text = maker.make(1 + trial % 5);
    const Points x = unit_points(3, trial % 50 == 0 ? 1100 : 1 + trial % 19);
    const std::vector<double> values = values_of(compiled(text), x);
    ScalarFormula scalar(text, names);
    for (std::size_t p = 0; p < x.columns(); ++p) {
      expect_close(values[p], scalar({x(0, p), x(1, p), x(2, p)}), text);
    }
  }
}

TEST_P(EachInstructionSet, RandomPairSumsAgreeWithMuparser) {
  const Texts names{"x", "y", "i", "j"};
  FormulaMaker maker(2, names);
  for (std::size_t trial = 0; trial < 100; ++trial) {
    const std::string text = maker.make(1 + static_cast<int>(trial % 3));
    const std::size_t dimension = trial % 20 == 0 ? 70 : 1 + trial % 7;
    const Points x = unit_points(dimension, trial % 20 == 1 ? 600 : 1 + trial % 27);
    Formulas formulas(dimension, {});
    const std::vector<double> values = values_of(formula::pair_field(formulas, text), x);
    ScalarFormula scalar(text, names);
    for (std::size_t p = 0; p < x.columns(); ++p) {
      double sum = 0;
      for (std::size_t j = 0; j < dimension; ++j) {
        for (std::size_t i = 0; i < j; ++i) {
          sum += scalar({x(i, p), x(j, p), static_cast<double>(i + 1), static_cast<double>(j + 1)});
        }
      }
      expect_close(values[p], sum, text);
    }
  }
}

TEST_P(EachInstructionSet, FunctionsFollowTheCLibraryAlsoOutsideTheirDomains) {
  using Plain = double (*)(double);
  const std::vector<std::pair<std::string, Plain>> functions{
      {"exp", std::exp},     {"expm1", std::expm1}, {"log", std::log},     {"log1p", std::log1p},
      {"log2", std::log2},   {"log10", std::log10}, {"sin", std::sin},     {"cos", std::cos},
      {"tan", std::tan},     {"asin", std::asin},   {"acos", std::acos},   {"atan", std::atan},
      {"sinh", std::sinh},   {"cosh", std::cosh},   {"tanh", std::tanh},   {"asinh", std::asinh},
      {"acosh", std::acosh}, {"atanh", std::atanh}, {"erf", std::erf},     {"erfc", std::erfc},
      {"sqrt", std::sqrt},   {"cbrt", std::cbrt},   {"floor", std::floor}, {"ceil", std::ceil}};
  for (const auto& [name, plain] : functions) {
    for (const double x : {0.0, 0.3, -0.7, 1.0, -1.0, 2.5, -40.0, 705.0, -705.0, 29000.1, 1e10,
                           -1e10, kInfinity, -kInfinity, std::nan("")}) {
      EXPECT_THAT(at(name + "(x1)", x),
                  testing::NanSensitiveDoubleNear(
                      plain(x), std::isfinite(plain(x)) ? 4e-15 * std::abs(plain(x)) : 0))
          << name << ' ' << x;
    }
  }
}

TEST_P(EachInstructionSet, ExpIsRightToThreeUlpOverItsRange) {
  std::vector<double> x;
  for (int k = -20'000; k <= 20'000; ++k) x.push_back(k * 0.0354);
  std::vector<double> values(x.size());
  simd::exp(x, values);
  for (std::size_t k = 0; k < x.size(); ++k) {
    ASSERT_NEAR(values[k] / std::exp(x[k]), 1, 3 * std::numeric_limits<double>::epsilon()) << x[k];
  }
}

TEST_P(EachInstructionSet, NoOperationHidesANan) {
  for (const char* text : {"min(x1,1)", "min(1,x1)", "max(x1,1)", "max(1,x1)", "x1<1", "x1>=1",
                           "x1==1", "x1!=1", "x1 ? 1 : 2", "sign(x1)", "step(x1)"}) {
    EXPECT_TRUE(std::isnan(at(text, std::nan("")))) << text;
  }
  EXPECT_EQ(at("x1>0 ? log(x1) : 7", -1), 7);
}

TEST_P(EachInstructionSet, ElementwiseTakesAnyLengthAndAlignment) {
  std::vector<double> values(700, 1.0);
  const std::span<double> middle = std::span(values).subspan(1, 531);
  simd::exp(middle, middle);
  EXPECT_THAT(middle, testing::Each(testing::DoubleEq(std::numbers::e)));
  EXPECT_EQ(std::ranges::count(values, 1.0), 700 - 531);
}

TEST(Formula, SitesAndBondsAgreeWithMuparser) {
  const Texts names{"x", "i", "y"};
  FormulaMaker sites(3, {"x", "i"});
  FormulaMaker bonds(4, names);
  for (std::size_t trial = 0; trial < 60; ++trial) {
    const std::size_t dimension = 1 + trial % 6;
    const bool is_bond = trial % 4 != 0;
    const std::string text = (is_bond ? bonds : sites).make(3);
    const Points x = unit_points(dimension, 1);
    Formulas formulas(dimension, {});
    const Field field = (is_bond ? formula::bond_field : formula::site_field)(formulas, text);
    ScalarFormula scalar(text, names);
    double sum = 0;
    for (std::size_t i = 0; i + (is_bond ? 1 : 0) < dimension; ++i) {
      sum += scalar({x(i, 0), static_cast<double>(i + 1), is_bond ? x(i + 1, 0) : 0});
    }
    expect_close(values_of(field, x)[0], sum, text);
  }
}

TEST(Formula, ReadsWhatPeopleWrite) {
  const double pi = std::numbers::pi;
  const std::vector<std::pair<std::string, double>> cases{{"x1**2", 4},
                                                          {"−x1²", -4},
                                                          {"3×x1·π", 6 * pi},
                                                          {"Pi+PI+_pi", 3 * pi},
                                                          {"Sqrt (8*X1)", 4},
                                                          {"x_1^3^2", 512},
                                                          {"2^-x1", 0.25},
                                                          {"log(e^x1)", 2},
                                                          {"+x1\n+d", 3},
                                                          {"mod(-x1, 3)", 1},
                                                          {"sech(x1)*cosh(x1)", 1},
                                                          {"hypot(x1, 1.5)", 2.5},
                                                          {"round(x1*0.8)", 2},
                                                          {"gamma(x1+3)", 24},
                                                          {"step(x1-2)+sign(-x1)", 0},
                                                          {"(-x1)^3", -8},
                                                          {"cot(x1)*tan(x1)", 1},
                                                          {"pow(x1, -1.5)", std::pow(2, -1.5)}};
  for (const auto& [text, value] : cases) EXPECT_NEAR(at(text, 2), value, 1e-14) << text;
}

TEST(Formula, AnInfiniteIntermediateIsFine) {
  EXPECT_EQ(at("100*exp(-((4*(x1-0.5))^2-1)^(-2))", 0.25), 0);
}

TEST(Formula, MistakesAreNamed) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"0,5", "decimals take a point"},
      {"2*(0,5)", "decimals take a point"},
      {"x1=0", "cannot assign"},
      {"0.2<=(x1)<0.8 ? 1 : 0", "do not chain"},
      {"2x1", "needs a *"},
      {"x1(1-x1)", "needs a *"},
      {"sqr(x1)", "did you mean sqrt?"},
      {"cos(x1", "closing bracket"},
      {"x1)", "opening bracket"},
      {"x1+", "ends too early"},
      {"x0", "count from x1"},
      {"x4", "x4 is beyond --dim 3"},
      {"x", "write x1, x2"},
      {"omega*x1", "unknown name 'omega'"},
      {"cos(x1,x2)", "takes 1 argument"},
      {"x[1]", "cannot contain"},
      {"x1>0 ? 1", "CONDITION ? A : B"},
      {" ", "empty"},
      {"1e999", "1e999"},
      {"1/0", "not finite"},
      {"min()", "missing"}};
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(formula_refusal(text),
                testing::AllOf(testing::StartsWith("--potential"), HasSubstr(cause)));
  }
}

TEST(Formula, DefinitionsComeInAnyOrder) {
  EXPECT_EQ(at("a+gamma", 2, {"a = b*x", "x=x1", "b=gamma+1", "gamma=2"}), 8);
  EXPECT_THAT(formula_refusal("1", {"a=b", "b=a+1"}), HasSubstr("in terms of itself"));
  EXPECT_THAT(formula_refusal("1", {"a=1", "a=2"}), HasSubstr("twice"));
  EXPECT_THAT(formula_refusal("1", {"a=cos(q)"}), HasSubstr("--define a: unknown name 'q'"));
  EXPECT_THAT(formula_refusal("omgea", {"omega=1"}), HasSubstr("did you mean omega?"));
  for (const char* definition : {"pi=3", "d=2", "x2=1"}) {
    EXPECT_THAT(formula_refusal("1", {definition}), HasSubstr("built in"));
  }
  EXPECT_THAT(formula_refusal("1", {"f(x)=x"}), HasSubstr("NAME=EXPR"));
}

TEST(Formula, ASharedDefinitionIsEvaluatedOnce) {
  Texts definitions{"a0=x1"};
  for (int k = 1; k <= 200; ++k) {
    definitions.push_back(fmt::format("a{0}=(a{1}+abs(a{1}))/2", k, k - 1));
  }
  EXPECT_DOUBLE_EQ(at("a200", 0.75, definitions), 0.75);
  EXPECT_LT(compiled("a200", 1, definitions).cost(), 1000);
}

TEST(Formula, ALongSumPassesMuparsersLimit) {
  EXPECT_NEAR(at(repeated("1e-1*x1 - -x1^2-2^-1+", 3000) + "0", 2), 3000 * 3.7, 1e-7);
  EXPECT_EQ(at(repeated("x1+", 1000) + "0 > 1999+0", 2), 1);
}

TEST(Formula, LimitsAreRefusedByName) {
  const auto nested = [](std::size_t depth) {
    return repeated("abs(", depth) + "x1" + repeated(")", depth);
  };
  EXPECT_EQ(at(nested(kMostNesting), -2), 2);
  EXPECT_THAT(formula_refusal(nested(kMostNesting + 1)), HasSubstr("nested more than"));
  EXPECT_THAT(formula_refusal(repeated("1+", kMostFormulaLength) + "1"), HasSubstr("longer than"));
  EXPECT_THAT(formula_refusal(repeated("x1*", 7000) + "1"), HasSubstr("--define"));
  for (const int direction : {1, -1}) {
    Texts chain{fmt::format("a{}=x1", 5000 + direction * 600)};
    for (int k = 0; k < 600; ++k) {
      chain.push_back(fmt::format("a{}=a{}+1", 5000 + direction * k, 5000 + direction * (k + 1)));
    }
    EXPECT_THAT(formula_refusal("1", chain), HasSubstr("nested more than"));
  }
  EXPECT_THAT(refusal(stating(kMostDimensions, &Statement::site,
                              repeated("cos(", 400) + "x" + repeated(")", 400))),
              HasSubstr("--site: written out"));
}

TEST(Formula, FuzzedTextIsReadAsMuparserReadsItOrRefused) {
  const Texts pieces{"x1", "x1", "2", "0.5",  "1e",   ".", "+",  "-",    "*",
                     "/",  "(",  ")", "(",    ")",    ",", "?",  ":",    "<",
                     "=",  "&&", "!", "min(", "sin(", " ", "\"", "\xE2", "^2"};
  std::mt19937 random(5);
  int accepted = 0;
  for (int trial = 0; trial < 8000; ++trial) {
    std::string text;
    for (auto count = 1 + random() % 7; count > 0; --count)
      text += pieces[random() % pieces.size()];
    double value = 0;
    if (refusal_of([&] { value = at(text, 0.3); }) != "(accepted)" || !std::isfinite(value))
      continue;
    ++accepted;
    expect_close(value, ScalarFormula(text, {"x1"})({0.3}), text);
  }
  EXPECT_GT(accepted, 200);
}

}  // namespace
}  // namespace barron::test
