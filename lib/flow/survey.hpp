#pragma once

#include <cstddef>
#include <vector>

#include "flow/frame.hpp"
#include "parallel/communicator.hpp"
#include "problem/problem.hpp"
#include "stats/random.hpp"

namespace barron::flow {

/// What a few thousand values of W or f say about the solution.
struct Survey {
  Units units;
  /// ‖∇u‖/‖u‖ in the unit cube.
  double wavenumber = 0;
  /// The share of the box that u² fills, (∫u²)²/∫u⁴.
  double filling = 1;
};

/// A ground state is guessed as the best exp(-βW), which is exact in a round harmonic well, and a
/// Poisson solution as a multiple of f. Collective. Throws InputError where W or f is not finite.
[[nodiscard]] Survey survey(const Problem& problem, const std::vector<std::size_t>& coordinates,
                            Random random, Communicator ranks);

}  // namespace barron::flow
