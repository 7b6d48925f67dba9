#pragma once

#include <optional>

#include "natural/survey.hpp"

namespace barron::natural {

/// A well may be too shallow to hold a Gaussian, yet hold a state with a small core and a long
/// tail. This looks for the best state that depends only on the distance from the well near
/// `centre`, and returns none if that is not bound. Only for open domains.
[[nodiscard]] std::optional<Well> shallow_well(const Part& part, std::vector<double> centre,
                                               Random random);

}  // namespace barron::natural
