#include "solution/density.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "solution/annealing.hpp"
#include "solution/grid_axis.hpp"
#include "stats/sobol.hpp"

namespace barron {
namespace {

constexpr std::size_t kLines = 2048;
constexpr std::size_t kLinesAtOnce = 16;
/// Lines through evenly spread points serve if this share of them carries the state.
constexpr double kLeastShare = 0.15;
/// Below this share of its peak a density does not show in a plot.
constexpr double kVisible = 1e-4;

double trapezoid_sum(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) - (values.front() + values.back()) / 2;
}

std::vector<double> evenly_spaced(Interval range, std::size_t count) {
  std::vector<double> positions(count);
  for (std::size_t j = 0; j < count; ++j) {
    positions[j] = std::lerp(range.low, range.high, j / (count - 1.0));
  }
  return positions;
}

/// Evenly spaced values, interpolated to kDensityPositions and scaled to an integral of one.
std::vector<double> refined(const std::vector<double>& values, Interval range) {
  const GridAxis axis{0, {-0.5, values.size() - 0.5}, values.size()};
  std::vector<double> result = evenly_spaced({0, values.size() - 1.0}, kDensityPositions);
  for (double& entry : result) {
    const Stencil stencil = stencil_at(axis, Ends::kFree, entry);
    double sum = 0;
    for (std::size_t s = 0; s < kStencilNodes; ++s)
      sum += stencil.weights[s] * values[stencil.nodes[s]];
    entry = std::max(sum, 0.0);
  }
  const double integral = trapezoid_sum(result) * range.length() / (kDensityPositions - 1);
  for (double& entry : result) entry /= integral;
  return result;
}

/// The mean of u² along lines in one coordinate, each through one of the points. For points
/// `drawn` from u² each line counts alike, and for uniform points by its weight. Unlike a
/// histogram, the result is smooth.
struct Lines {
  const Solution& solution;
  std::size_t state;
  std::size_t coordinate;
  const Points& through;
  bool drawn;

  /// From every `stride`th line, with `count` values on each.
  [[nodiscard]] std::vector<double> mean(Interval range, std::size_t count,
                                         std::size_t stride) const {
    const std::vector<double> positions = evenly_spaced(range, count);
    std::vector<double> sum(count);
    std::vector<double> u;
    Points batch;
    for (std::size_t first = 0; first < through.columns(); first += kLinesAtOnce * stride) {
      const std::size_t lines =
          std::min(kLinesAtOnce, (through.columns() - first - 1) / stride + 1);
      batch.reset(through.rows(), lines * count);
      for (std::size_t i = 0; i < batch.rows(); ++i) {
        for (std::size_t p = 0; p < batch.columns(); ++p) {
          batch(i, p) =
              i == coordinate ? positions[p % count] : through(i, first + p / count * stride);
        }
      }
      u.resize(batch.columns());
      solution.evaluate(state, batch, u, nullptr);
      for (std::size_t line = 0; line < lines; ++line)
        add(std::span(u).subspan(line * count, count), sum);
    }
    return refined(sum, range);
  }

  void add(std::span<double> u, std::vector<double>& sum) const {
    const double peak = std::ranges::max(u, {}, [](double value) { return std::abs(value); });
    if (peak == 0) return;
    for (double& value : u) value = std::pow(drawn ? value / peak : value, 2);
    const double weight = drawn ? 1 / trapezoid_sum(u) : 1;
    for (std::size_t j = 0; j < u.size(); ++j) sum[j] += weight * u[j];
  }

  /// The fewest values on a line that give the same picture as all, judged on a few lines.
  [[nodiscard]] std::size_t values_needed(Interval range) const {
    const std::size_t stride = through.columns() / kLinesAtOnce + 1;
    const std::vector<double> full = mean(range, kDensityPositions, stride);
    const double allowed = (drawn ? 10 : 1) * kVisible * std::ranges::max(full);
    const auto near = [&](double one, double other) { return std::abs(one - other) < allowed; };
    std::size_t count = (kDensityPositions - 1) / 8 + 1;
    while (count < kDensityPositions &&
           !std::ranges::equal(mean(range, count, stride), full, near)) {
      count = 2 * count - 1;
    }
    return count;
  }

  /// Closes in on the density for as long as it fills less than half of the range.
  [[nodiscard]] Density density(Interval range) const {
    for (;;) {
      Density result{evenly_spaced(range, kDensityPositions), mean(range, values_needed(range), 1)};
      const double least = kVisible * std::ranges::max(result.values);
      std::size_t first = 0;
      std::size_t last = kDensityPositions - 1;
      while (first + 2 < last && result.values[first + 1] < least) ++first;
      while (first + 2 < last && result.values[last - 1] < least) --last;
      if (2 * (last - first) > kDensityPositions) return result;
      range = {result.positions[first], result.positions[last]};
    }
  }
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
  const std::size_t walkers = std::clamp<std::size_t>(32 * kLines / box.size(), 512, 2 * kLines);
  const Points points = uniform ? *uniform : draw_from_state(solution, state, walkers);
  std::vector<Density> result;
  result.reserve(coordinates.size());
  for (const std::size_t i : coordinates) {
    result.push_back(Lines{solution, state, i, points, !uniform}.density(box[i]));
  }
  return result;
}

}  // namespace barron
