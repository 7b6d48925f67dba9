#include "natural/reach.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace barron::natural {
namespace {

/// u² falls by the exponential of twice this.
constexpr double kAction = 16;
constexpr int kMostSteps = 300;
constexpr double kStepGrowth = 1.025;

/// A grid over all coordinates but one.
Points section(std::span<const Interval> box, std::size_t site) {
  constexpr std::array<std::size_t, kFewCoordinates> kSides{1, 129, 25};
  const std::size_t side = kSides[box.size() - 1];
  Points points(box.size(), box.size() == 3 ? side * side : side);
  for (std::size_t k = 0; k < points.columns(); ++k) {
    std::size_t digits = k;
    for (std::size_t other = 0; other < box.size(); ++other) {
      if (other != site) {
        const double share = (static_cast<double>(digits % side) + 0.5) / static_cast<double>(side);
        points(other, k) = box[other].low + share * box[other].length();
        digits /= side;
      }
    }
  }
  return points;
}

std::optional<double> walk(const Part& part, Points points, std::size_t site, double x, double step,
                           double energy) {
  const Interval box = part.domain.box[site];
  const double start = x;
  double action = 0;
  for (int count = 0; count < kMostSteps; ++count, step *= kStepGrowth) {
    x += step;
    const bool outside =
        part.periodic() ? std::abs(x - start) > box.length() : x <= box.low || x >= box.high;
    if (!part.open() && outside) {
      return x;
    }
    std::ranges::fill(points.row(site), x);
    const double excess = std::ranges::min(part.probe(points)) - energy;
    action = excess > 0 ? action + std::sqrt(excess / part.kinetic[site]) * std::abs(step) : 0;
    if (action > kAction) {
      return x + step;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Interval> tunnelling_reach(const Part& part, std::span<const Interval> core,
                                       std::span<const Interval> guess, double energy) {
  std::vector<Interval> windows(std::from_range, guess);
  for (std::size_t site = 0; part.few() && site < part.dimension(); ++site) {
    const Points points = section(guess, site);
    const double step = std::min(guess[site].length() / 200,
                                 std::max(core[site].length() / 16, guess[site].length() / 2000));
    // Where the section's least W stays low, the walk goes much too far: the rest is zero-point
    // energy.
    const double farthest = 3 * guess[site].length();
    if (const auto low = walk(part, points, site, core[site].low, -step, energy);
        low && *low > guess[site].low - farthest) {
      windows[site].low = *low;
    }
    if (const auto high = walk(part, points, site, core[site].high, step, energy);
        high && *high < guess[site].high + farthest) {
      windows[site].high = *high;
    }
  }
  return windows;
}

}  // namespace barron::natural
