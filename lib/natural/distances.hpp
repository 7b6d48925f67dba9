#pragma once

#include <vector>

#include "natural/radial.hpp"
#include "natural/survey.hpp"

namespace barron::natural {

/// Finds the terms of W that depend on one distance, between two particles or from a fixed point,
/// by comparing their values. Products of features would need a high degree for those. There are
/// none between Neumann or periodic walls, which such units would not respect. Not collective.
[[nodiscard]] std::vector<Radial> find_distances(const Part& part, const Well& well, Random random);

}  // namespace barron::natural
