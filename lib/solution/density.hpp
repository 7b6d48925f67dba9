#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "solution/solution.hpp"

namespace barron {

/// u² integrated over all coordinates but one, at evenly spaced positions. Its integral is 1.
struct Density {
  std::vector<double> positions;
  std::vector<double> values;
};

inline constexpr std::size_t kDensityPositions = 161;

/// The density of each of `coordinates`, over the part of the extent where it is visible.
/// Repeatable, and not collective.
[[nodiscard]] std::vector<Density> densities(const Solution& solution, std::size_t state,
                                             std::span<const std::size_t> coordinates);

}  // namespace barron
