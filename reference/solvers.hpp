#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "differences.hpp"
#include "parallel/communicator.hpp"

/// The algebra on one grid, by PETSc and SLEPc. Calls are collective, and their arguments and
/// results are whole on every rank. Large grids are solved with the rows shared among the ranks.
namespace barron::reference {

/// Starts PETSc and SLEPc with these options, and ends them. It lives within an MpiSession.
class SolverSession {
 public:
  explicit SolverSession(std::span<const std::string> options);
  ~SolverSession();
  SolverSession(const SolverSession&) = delete;
  SolverSession& operator=(const SolverSession&) = delete;

 private:
  std::vector<std::string> arguments_;  // PETSc keeps pointers to them.
  std::vector<char*> pointers_;
};

/// What is known of the states before they are solved for.
struct Guess {
  double energy = 0;  ///< Of the ground state.
  double scale = 1;   ///< Its kinetic energy, roughly: the unit of the solver's tolerance.
  std::vector<Values> states;
};

struct Eigenvectors {
  std::vector<Values> states;  ///< u, of unit norm, by ascending energy.
  double residual = 0;         ///< ‖Hu - λu‖ if the iteration stalled, and otherwise 0.
};

/// The `count` lowest states of the differences plus the potential.
[[nodiscard]] Eigenvectors lowest_eigenvectors(const Differences& differences,
                                               const Values& potential, std::size_t count,
                                               const Guess& guess, Communicator ranks);

/// The solution for each source. If constants are `singular`, sources and solutions lose their
/// means.
[[nodiscard]] std::vector<Values> solve_linear(const Differences& differences, bool singular,
                                               const std::vector<Values>& sources,
                                               Communicator ranks);

}  // namespace barron::reference
