#pragma once

#include <functional>
#include <span>
#include <vector>

#include "natural/symmetry.hpp"

namespace barron::natural {

/// A function of one variable, at many positions.
using Line = std::function<std::vector<double>(std::span<const double>)>;

/// Where the function has a step or a kink, to nearly full precision. The grid's spacing must vary
/// smoothly, and be under a quarter of the distance between two of them.
[[nodiscard]] std::vector<double> knots_on(const Line& line, std::span<const double> grid);

/// For each coordinate, the values at which the part's field has a step or a kink whatever the
/// other coordinates are. They are found from its values, best near the well. In a periodic box
/// they include their images in the next periods. Not collective.
[[nodiscard]] std::vector<std::vector<double>> find_knots(const Part& part, const Well& well,
                                                          const Symmetry& symmetry, Random random);

}  // namespace barron::natural
