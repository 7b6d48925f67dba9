#include "solution/density.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "solution/annealing.hpp"
#include "stats/sobol.hpp"

namespace barron {
namespace {

constexpr std::size_t kLines = 2048;
/// Lines through evenly spread points serve if this share of them carries the state.
constexpr double kLeastShare = 0.15;
/// Below this share of its peak a density does not show in a plot.
constexpr double kVisible = 1e-4;

double trapezoid_sum(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) - (values.front() + values.back()) / 2;
}

/// The mean of u² along lines in one coordinate, each through one of the points. For points drawn
/// from u² each line counts alike, and for uniform points by its weight. Unlike a histogram, the
/// result is smooth.
class Lines {
 public:
  Lines(const Solution& solution, std::size_t state, std::size_t coordinate)
      : solution_(solution), state_(state), coordinate_(coordinate) {}

  [[nodiscard]] Density density(const Points& through, bool drawn, Interval range) const {
    Density result{{}, std::vector<double>(kDensityPositions)};
    const double spacing = range.length() / (kDensityPositions - 1);
    for (std::size_t j = 0; j < kDensityPositions; ++j) {
      result.positions.push_back(std::min(range.low + j * spacing, range.high));
    }
    Points line(through.rows(), kDensityPositions);
    std::vector<double> u(kDensityPositions);
    for (std::size_t p = 0; p < through.columns(); ++p) {
      for (std::size_t i = 0; i < line.rows(); ++i) std::ranges::fill(line.row(i), through(i, p));
      std::ranges::copy(result.positions, line.data(coordinate_));
      solution_.evaluate(state_, line, u, nullptr);
      const double peak = std::abs(std::ranges::max(u, {}, [](double v) { return std::abs(v); }));
      if (peak == 0) continue;
      for (double& value : u) value = std::pow(drawn ? value / peak : value, 2);
      const double weight = drawn ? 1 / trapezoid_sum(u) : 1;
      for (std::size_t j = 0; j < u.size(); ++j) result.values[j] += weight * u[j];
    }
    const double integral = trapezoid_sum(result.values) * spacing;
    for (double& value : result.values) value /= integral;
    return result;
  }

  /// The same, closing in on the density for as long as it fills less than half of the range.
  [[nodiscard]] Density visible_density(const Points& through, bool drawn, Interval range) const {
    for (;;) {
      Density result = density(through, drawn, range);
      const double least = kVisible * std::ranges::max(result.values);
      std::size_t first = 0;
      std::size_t last = kDensityPositions - 1;
      while (first + 2 < last && result.values[first + 1] < least) ++first;
      while (first + 2 < last && result.values[last - 1] < least) --last;
      if (2 * (last - first) > kDensityPositions) return result;
      range = {result.positions[first], result.positions[last]};
    }
  }

 private:
  const Solution& solution_;
  std::size_t state_;
  std::size_t coordinate_;
};

/// Sobol points of the extent, unless the state is too concentrated for them.
std::optional<Points> uniform_points(const Solution& solution, std::size_t state) {
  const std::vector<Interval> box = solution.extent();
  Points points;
  Sobol(box.size(), Random(0, 0)).fill(0, {0, box.size() == 1 ? 1 : kLines}, points);
  for (std::size_t i = 0; i < box.size(); ++i) {
    for (double& x : points.row(i)) x = box[i].low + x * box[i].length();
  }
  std::vector<double> weights(points.columns());
  solution.evaluate(state, points, weights, nullptr);
  for (double& weight : weights) weight *= weight;
  // In two coordinates the lines alone make a fine grid.
  const double least = box.size() == 2 ? kLeastShare / 30 : kLeastShare;
  if (box.size() == 1 || effective_share(weights) > least) return points;
  return std::nullopt;
}

}  // namespace

std::vector<Density> densities(const Solution& solution, std::size_t state,
                               std::span<const std::size_t> coordinates) {
  const std::vector<Interval> box = solution.extent();
  const std::optional<Points> uniform = uniform_points(solution, state);
  const std::size_t walkers = std::clamp<std::size_t>(64 * kLines / box.size(), 512, 2 * kLines);
  const Points points = uniform ? *uniform : draw_from_state(solution, state, walkers);
  std::vector<Density> result;
  for (const std::size_t i : coordinates) {
    result.push_back(Lines(solution, state, i).visible_density(points, !uniform, box[i]));
  }
  return result;
}

}  // namespace barron
