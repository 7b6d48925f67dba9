#include "solution/grid.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numbers>

#include "problem_testing.hpp"
#include "solution/density.hpp"

namespace barron {
namespace {

using std::numbers::pi;
using Function = std::function<double(double)>;

GridFunctions sampled(const GridAxis& axis, const Function& function) {
  GridFunctions factor{{axis}, {axis.nodes()}};
  for (double& value : factor.values[0]) value = function(value);
  return factor;
}

/// The value and the slope of a function's interpolant.
std::pair<double, double> interpolated(const GridAxis& axis, Boundary boundary,
                                       const Function& function, double x) {
  const auto solution =
      make_grid_solution({{{axis.range}, boundary}, {sampled(axis, function)}, {{0}}});
  Points point(1, 1);
  point(0, 0) = x;
  double value = 0;
  Points gradient;
  solution->evaluate(0, point, {&value, 1}, &gradient);
  return {value, gradient(0, 0)};
}

TEST(GridSolution, KeepsItsOrderAtANeumannWallWhereTheThirdDerivativeIsNotZero) {
  const Function u = [](double x) { return std::exp(x * x * (3 - 2 * x)); };
  for (const double x : {0.0, 0.003, 0.04, 0.5, 0.77, 0.999, 1.0}) {
    const auto [value, slope] = interpolated({0, {0, 1}, 64}, Boundary::kNeumann, u, x);
    EXPECT_NEAR(value, u(x), 1e-9) << x;
    EXPECT_NEAR(slope, 6 * x * (1 - x) * u(x), 1e-7) << x;
  }
}

TEST(GridSolution, MeetsTheWallsEvenIfItsValuesDoNot) {
  const Function u = [](double x) { return std::exp(x); };
  const GridAxis axis{0, {-1, 2}, 8};
  for (const double wall : {-1.0, 2.0}) {
    EXPECT_NEAR(interpolated(axis, Boundary::kNeumann, u, wall).second, 0, 1e-12);
    EXPECT_NEAR(interpolated(axis, Boundary::kDirichlet, u, wall * (1 - 1e-13)).first, 0, 1e-10);
  }
  EXPECT_EQ(interpolated(axis, Boundary::kPeriodic, u, -1),
            interpolated(axis, Boundary::kPeriodic, u, 2));
  EXPECT_EQ(interpolated(axis, Boundary::kOpen, u, 1e300), std::pair(0.0, 0.0));
}

TEST(GridSolution, InterpolatesOnAStretchedAxis) {
  const Function u = [](double x) { return std::exp(-(x - 100) * (x - 100)); };
  const GridAxis axis{0, {93, 108}, 200, 100, 0.5};
  const auto [value, slope] = interpolated(axis, Boundary::kOpen, u, 100.7);
  EXPECT_NEAR(value, u(100.7), 1e-10);
  EXPECT_NEAR(slope, -1.4 * u(100.7), 1e-8);
}

/// sin(πx1) sin(2πx3) sin(3πx4) on one grid, and the second free mode in x2 ∈ (0, 4).
GridStates hard_wall_state() {
  GridFunctions factor{{{0, {0, 1}, 24}, {2, {0, 1}, 40}, {3, {0, 1}, 56}}, {{}}};
  for (const double x : factor.grid[0].nodes()) {
    for (const double y : factor.grid[1].nodes()) {
      for (const double z : factor.grid[2].nodes()) {
        factor.values[0].push_back(std::sin(pi * x) * std::sin(2 * pi * y) * std::sin(3 * pi * z));
      }
    }
  }
  return {{{{0, 1}, {0, 4}, {0, 1}, {0, 1}}, Boundary::kDirichlet}, {factor}, {{0, 1, 0, 0}}};
}

TEST(GridSolution, MultipliesGridsAndFreeModesAfterARoundTripThroughARecord) {
  const auto solution = load_grid_solution(make_grid_solution(hard_wall_state())->to_record());
  solution->normalise(0);
  const Points points = test::unit_points(4, 50);
  std::vector<double> values(50);
  Points gradient;
  solution->evaluate(0, points, values, &gradient);
  const std::array wavenumbers = {pi, pi / 2, 2 * pi, 3 * pi};
  for (std::size_t p = 0; p < values.size(); ++p) {
    double u = std::sqrt(2.0 / 4);
    for (std::size_t i = 0; i < 4; ++i) u *= std::sin(wavenumbers[i] * points(i, p));
    EXPECT_NEAR(values[p], u, 1e-7);
    for (std::size_t i = 0; i < 4; ++i) {
      EXPECT_NEAR(gradient(i, p), u * wavenumbers[i] / std::tan(wavenumbers[i] * points(i, p)),
                  1e-5);
    }
  }
}

TEST(GridSolution, RefusesARecordWhosePartsDoNotFit) {
  Record record = make_grid_solution(hard_wall_state())->to_record();
  const auto refusal = [&] {
    return test::refusal_of([&] { static_cast<void>(load_grid_solution(record)); });
  };
  Record factor = record.child("factor_1");
  factor.set_integers("coordinates", std::vector<std::int64_t>{1, 3, 5});
  const Record whole = record;
  record.set_child("factor_1", factor);
  EXPECT_THAT(refusal(), testing::HasSubstr("coordinates"));
  record = whole;
  record.set("levels", Array<std::int64_t>{{1, 4}, {1, 0, 1, 1}});
  EXPECT_THAT(refusal(), testing::HasSubstr("levels"));
}

double normal_density(double x, double mean, double deviation) {
  return std::exp(-std::pow((x - mean) / deviation, 2) / 2) / (deviation * std::sqrt(2 * pi));
}

/// u² is a mixture of two narrow Gaussians on the cube's diagonal, weighing 1/4 and 3/4.
class TwoClouds final : public Solution {
 public:
  static constexpr std::array kCentres = {0.3, 0.6};
  static constexpr std::array kWeights = {0.25, 0.75};

  TwoClouds(std::size_t dimension, double width) : dimension_(dimension), width_(width) {}

  [[nodiscard]] double density(double x) const {
    return kWeights[0] * normal_density(x, kCentres[0], width_) +
           kWeights[1] * normal_density(x, kCentres[1], width_);
  }

  void evaluate(std::size_t /*state*/, const Points& points, std::span<double> values,
                Points* gradient) const override {
    if (gradient != nullptr) gradient->reset(dimension_, points.columns());
    for (std::size_t p = 0; p < points.columns(); ++p) {
      std::array<double, 2> parts{};
      for (std::size_t k = 0; k < 2; ++k) {
        double square = 0;
        for (std::size_t i = 0; i < dimension_; ++i)
          square += std::pow(points(i, p) - kCentres[k], 2);
        parts[k] = std::sqrt(kWeights[k]) * std::exp(-square / (4 * width_ * width_));
        for (std::size_t i = 0; gradient != nullptr && i < dimension_; ++i) {
          (*gradient)(i, p) -= parts[k] * (points(i, p) - kCentres[k]) / (2 * width_ * width_);
        }
      }
      values[p] = parts[0] + parts[1];
    }
  }

  [[nodiscard]] std::size_t states() const override { return 1; }
  [[nodiscard]] std::vector<Interval> extent() const override { return {dimension_, Interval{}}; }
  double normalise(std::size_t /*state*/) override { return 0; }
  [[nodiscard]] Record to_record() const override { return {}; }

 private:
  std::size_t dimension_;
  double width_;
};

/// ∫ |computed - true|.
double density_error(std::size_t dimension, double width) {
  const TwoClouds state(dimension, width);
  const Density density = densities(state, 0, std::array{dimension - 1}).front();
  double error = 0;
  for (std::size_t j = 0; j < density.values.size(); ++j) {
    error += std::abs(density.values[j] - state.density(density.positions[j]));
  }
  return error * (density.positions[1] - density.positions[0]);
}

TEST(Density, IsPreciseInFewCoordinates) {
  EXPECT_LT(density_error(1, 0.03), 1e-4);
  EXPECT_LT(density_error(2, 0.035), 2e-3);
}

TEST(Density, WeighsSeparateWellsThatUniformPointsMiss) {
  EXPECT_LT(density_error(16, 0.03), 0.1);
}

}  // namespace
}  // namespace barron
