#pragma once

#include "parallel/communicator.hpp"
#include "problem/problem.hpp"
#include "run/result.hpp"
#include "settings.hpp"
#include "solution/grid.hpp"

/// Finite differences with Richardson's extrapolation: the check on barron's networks.
/// Both solvers are collective, need a SolverSession, and throw InputError for a problem that no
/// grid can hold.
namespace barron::reference {

struct Result {
  Measurement measurement;
  GridStates states;
};

/// Each group of up to three coordinates that the potential couples gets its own grid.
[[nodiscard]] Result solve_eigenproblem(const Problem& problem, const Settings& settings,
                                        Communicator ranks);

[[nodiscard]] Result solve_poisson(const Problem& problem, const Settings& settings,
                                   Communicator ranks);

}  // namespace barron::reference
