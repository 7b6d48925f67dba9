#pragma once

#include <vector>

#include "natural/symmetry.hpp"

namespace barron::natural {

/// For each coordinate, the values at which the part's field has a step or a kink whatever the
/// other coordinates are. They are found from its values, best near the well. In a periodic box
/// they include their images in the next periods. Not collective.
[[nodiscard]] std::vector<std::vector<double>> find_knots(const Part& part, const Well& well,
                                                          const Symmetry& symmetry, Random random);

}  // namespace barron::natural
