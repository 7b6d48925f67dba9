#pragma once

#include <cstddef>
#include <vector>

#include "group.hpp"
#include "solvers.hpp"

namespace barron::reference {

/// The lowest eigenpairs on one grid.
struct Level {
  Grid grid;
  Differences differences;
  Values potential;
  std::vector<Values> states;
  Values energies;
  std::vector<Values> kinetic;  ///< Each state's kinetic energy along each axis.
  double residual = 0;          ///< If the eigensolver stalled, a bound on its error.
  /// The ground state's kinetic energy, but at least that of half a wave across the grid.
  double scale = 0;

  [[nodiscard]] double kinetic_energy() const;
  /// A bound on how much the hard ends of an axis raise a state's level, if W confines it there.
  [[nodiscard]] double wall_rise(std::size_t state, std::size_t axis) const;
  /// These states as a start on another grid.
  [[nodiscard]] Guess guess_for(const Grid& other) const;
};

/// Collective.
[[nodiscard]] Level solve_level(const Group& group, const Grid& grid, std::size_t count,
                                const Guess& guess, Communicator ranks);

}  // namespace barron::reference
