#pragma once

#include <span>
#include <vector>

#include "natural/part.hpp"

namespace barron::natural {

/// How far a state of the given energy can reach beyond the box `core`, in few coordinates: to
/// where ∫√((W - E)/κ) dx, with W at its least over the other coordinates, makes u² negligible.
/// This depends on W alone, so it is safer than a young network's tails. An end that this leaves
/// open comes from `guess`, which also says where to look for the least W.
[[nodiscard]] std::vector<Interval> tunnelling_reach(const Part& part,
                                                     std::span<const Interval> core,
                                                     std::span<const Interval> guess,
                                                     double energy);

}  // namespace barron::natural
