#include "natural/outposts.hpp"

#include <algorithm>
#include <cmath>

#include "natural/kernel.hpp"
#include "natural/walkers.hpp"

namespace barron::natural {
namespace {

/// The points after a few steps uphill. A false peak draws them from far around.
Points climbed(const Network& logarithm, Points points) {
  const Basis& basis = logarithm.basis();
  Jet jet;
  for (const double length : {1.5, 1.0, 0.5}) {  // In spreads of a marginal.
    evaluate(logarithm, points, Derivatives::kGradient, jet);
    std::vector<double> steepest(points.columns(), 1e-300);
    for (std::size_t site = 0; site < basis.dimension(); ++site) {
      const double spread = basis.axis(site).spread();
      for (std::size_t k = 0; k < points.columns(); ++k) {
        steepest[k] = std::max(steepest[k], spread * std::abs(jet.gradient(site, k)));
      }
    }
    for (std::size_t site = 0; site < basis.dimension(); ++site) {
      const double square = std::pow(basis.axis(site).spread(), 2);
      const auto [low, high] = basis.frame(site).window;
      for (std::size_t k = 0; k < points.columns(); ++k) {
        const double move = length * square * jet.gradient(site, k) / steepest[k];
        double& x = points(site, k);
        // Short of the ends, where coordinates would coincide and W might have a pole.
        x += std::isnan(move)
                 ? 0
                 : std::clamp(move, 0.9 * (std::min(low, x) - x), 0.9 * (std::max(high, x) - x));
      }
    }
  }
  return points;
}

}  // namespace

bool has_unvisited_tails(const Basis& basis) {
  return std::ranges::any_of(basis.axes, [](const Axis& axis) {
    const double rare = 2e-4 * std::ranges::max(axis.masses());
    const auto cells = std::ranges::count_if(axis.masses(), [&](double m) { return m < rare; });
    return static_cast<std::size_t>(cells) > kCells / 10;
  });
}

Points along_diagonal(const Basis& basis, Range share, Random random, std::uint64_t step) {
  Points points;
  Matrix<double> common;
  random.stream(4).uniform(step, basis.dimension(), share, points);
  random.stream(5).uniform(step, 2, share, common);
  for (std::size_t site = 0; site < basis.dimension(); ++site) {
    for (std::size_t k = 0; k < share.count; ++k) {
      points(site, k) = common(0, k) + common(1, k) * (points(site, k) - 0.5);
    }
  }
  map_to_edges(basis, points);
  return points;
}

Points thrown_out(const Network& logarithm, const Points& walkers, Range share, Random random,
                  std::uint64_t step) {
  const std::size_t dimension = logarithm.dimension();
  Points points;
  Matrix<double> coins;
  random.stream(4).uniform(step, dimension, share, points);
  random.stream(5).uniform(step, dimension + 1, share, coins);
  map_to_edges(logarithm.basis(), points);
  for (std::size_t k = 0; k < share.count; ++k) {
    // From one or two coordinates up to all, evenly on a logarithmic scale.
    const double chance = std::pow(1.5 / static_cast<double>(dimension), coins(dimension, k));
    for (std::size_t site = 0; site < dimension; ++site) {
      points(site, k) = coins(site, k) < chance ? points(site, k) : walkers(site, k);
    }
  }
  const Points higher = climbed(logarithm, points);
  for (std::size_t site = 0; site < dimension; ++site) {
    for (std::size_t k = share.first % 2; k < share.count; k += 2) {
      points(site, k) = higher(site, k);
    }
  }
  return points;
}

void draw_together(const Network& logarithm, Range share, Random random, std::uint64_t step,
                   Points& points) {
  const std::vector<Radial>& radials = logarithm.wiring().radials;
  Matrix<double> coins;
  random.uniform(step, 3, share, coins);
  for (std::size_t k = 3 - share.first % 4; !radials.empty() && k < share.count; k += 4) {
    const auto pick = [&](std::size_t row, std::size_t count) {
      return static_cast<std::size_t>(coins(row, k) * static_cast<double>(count));
    };
    const Radial& radial = radials[pick(0, radials.size())];
    const std::size_t first = pick(1, radial.distances()) * radial.components;
    for (const Leg& leg : std::span(radial.legs).subspan(first, radial.components)) {
      double& x = points(leg.site, k);
      const double moved =
          std::lerp(leg.paired() ? points(leg.partner, k) : leg.centre, x, coins(2, k));
      const auto [low, high] = logarithm.basis().frame(leg.site).window;
      x = low < moved && moved < high ? moved : x;
    }
  }
}

std::vector<double> ceilings(const Basis& basis, const Sample& outposts, const Typical& typical) {
  const Points& points = outposts.batch.points;
  std::vector<double> rarest(points.columns(), 1);
  std::vector<double> fall(points.columns());  // Of log u, outwards along that coordinate.
  for (std::size_t site = 0; site < basis.dimension(); ++site) {
    const Axis& axis = basis.axis(site);
    const double peak = std::ranges::max(axis.masses());
    for (std::size_t k = 0; k < points.columns(); ++k) {
      const double cell = (axis.frame().to_unit(points(site, k)) + 1) / 2 * kCells;
      const auto index = static_cast<std::size_t>(std::clamp(cell, 0.0, kCells - 1.0));
      if (axis.masses()[index] < rarest[k] * peak) {
        rarest[k] = axis.masses()[index] / peak;
        fall[k] = std::copysign(axis.spread(), axis.mean() - points(site, k)) *
                  outposts.envelope.gradient(site, k);
      }
    }
  }
  const auto dimension = static_cast<double>(basis.dimension());
  constexpr double kTailRoom = 20;
  std::vector<double> found;
  for (std::size_t k = 0; k < points.columns(); ++k) {
    // A Gaussian's log u peaks d/4 above its mean, but with one coordinate far out the others are
    // still typical. The ceiling falls twice as fast as the marginal implies, since a false peak
    // that only reaches the true level still traps walkers.
    const double room =
        std::min(dimension / 3, rarest[k] < 1e-3 ? std::sqrt(dimension) / 2 : dimension);
    const double barrier = std::max(0.0, outposts.field[k] - typical.energy) / typical.kinetic;
    const double ceiling =
        typical.logarithm + room + std::min(std::log(rarest[k]), -2 * std::log1p(barrier));
    // A tail that is falling may well be longer than the marginal knows.
    const bool tail = fall[k] > 0.3 && rarest[k] < 1e-2;
    found.push_back(tail ? std::max(ceiling, outposts.envelope.value[k] + kTailRoom) : ceiling);
  }
  return found;
}

}  // namespace barron::natural
