#pragma once

#include <algorithm>
#include <vector>

#include "natural/part.hpp"
#include "stats/random.hpp"

namespace barron::natural {

/// A local minimum of W, and the best Gaussian state there.
struct Well {
  std::vector<double> centre;
  /// The standard deviations of the Gaussian's u².
  std::vector<double> widths;
  /// How far W keeps its curvature: small for a dimple, a kink or a pole. Zero where not known.
  std::vector<double> radii;
  double floor = 0;    ///< W at the centre.
  double energy = 0;   ///< The Gaussian's, so nearly an upper bound of λ₀.
  double kinetic = 0;  ///< Its kinetic part.
};

/// That many widths to each side of a well's centre.
[[nodiscard]] inline Interval around(const Well& well, std::size_t site, double widths) {
  return {well.centre[site] - widths * well.widths[site],
          well.centre[site] + widths * well.widths[site]};
}

[[nodiscard]] inline Interval hull(Interval a, Interval b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

/// What a search of W finds before any training.
struct Survey {
  /// Distinct, in order of rising energy, and never none.
  std::vector<Well> wells;
  /// Bounds the points where W is below the lowest well's energy.
  std::vector<Interval> allowed;
  /// W falls without limit, or has no well at all, in an open domain.
  bool unbound = false;

  [[nodiscard]] std::vector<double> pack() const;
  [[nodiscard]] static Survey unpack(std::span<const double> numbers, std::size_t dimension);
};

/// Scans a fine grid in up to three coordinates and Sobol points beyond, descends from the best
/// points, and fits a Gaussian in each well. Not collective.
[[nodiscard]] Survey survey(const Part& part, Random random);

}  // namespace barron::natural
