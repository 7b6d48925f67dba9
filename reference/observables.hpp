#pragma once

#include <vector>

#include "problem/problem.hpp"
#include "run/result.hpp"
#include "solution/grid.hpp"

namespace barron::reference {

/// ∫ O u² in the product of the factors' first functions and the lowest free modes, by Gauss's
/// rule. Its accuracy comes from `alternatives`, other estimates of the factors, from other rules,
/// and from `doubt`, a relative error of u that the alternatives may share. Not collective.
[[nodiscard]] Quantity expectation(const Observable& observable, const Domain& domain,
                                   const std::vector<GridFunctions>& factors,
                                   const std::vector<GridFunctions>& alternatives, double doubt);

/// Throws InputError if one of the observable's terms couples too many coordinates for that.
void check_observable(const Observable& observable);

}  // namespace barron::reference
