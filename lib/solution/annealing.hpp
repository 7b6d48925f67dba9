#pragma once

#include <cstddef>
#include <span>

#include "solution/solution.hpp"

namespace barron {

/// (Σw)² / (n Σw²): the share of n weighted points that count.
[[nodiscard]] double effective_share(std::span<const double> weights);

/// `count` points drawn from a state's u², however concentrated it is, with nothing known but
/// values and gradients. They start uniform in the solution's extent and are annealed through
/// |u|^2β, β from 0 to 1, by resampling and Hamiltonian moves, so that separate wells keep their
/// weights. Repeatable, and not collective.
[[nodiscard]] Points draw_from_state(const Solution& solution, std::size_t state,
                                     std::size_t count);

}  // namespace barron
