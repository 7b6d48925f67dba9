#pragma once

#include <cstddef>
#include <vector>

#include "level.hpp"
#include "richardson.hpp"
#include "roughness.hpp"
#include "run/result.hpp"

namespace barron::reference {

/// Rotates the first `count` states so that all but the first have zero integral, and makes the
/// first positive. Of equal wells that barely tunnel, this is the true ground state.
void make_ground_state_positive(const Values& volumes, std::size_t count,
                                std::vector<Values>& states);

/// The limit of a group's levels as the cells shrink. Nothing here is collective.
///
/// Levels may cross or mix from one grid to the next, so what is extrapolated is the Hamiltonian
/// within the space of the states, in the basis nearest to the finest grid's.
class Extrapolation {
 public:
  /// At least Richardson::kLeastGrids levels, coarsest first, of which the lowest `wanted` states
  /// matter. It refers to `levels` for as long as it lives.
  Extrapolation(const std::vector<Level>& levels, const std::vector<Roughness>& roughness,
                std::size_t wanted, Boundary boundary);

  [[nodiscard]] const Values& energies() const { return energies_; }
  [[nodiscard]] const Values& accuracies() const { return accuracies_; }
  /// The ground state's kinetic energy.
  [[nodiscard]] Quantity kinetic_energy() const;
  /// How many of the lowest levels cannot be told apart.
  [[nodiscard]] std::size_t unresolved_levels() const;

  /// The states at the finest grid's nodes, from all but the `skipped` finest grids.
  [[nodiscard]] std::vector<Values> states(std::size_t skipped) const;

 private:
  /// Square, and row-major.
  using Square = Values;

  /// The eigenvalues of the combined Hamiltonian; its eigenvectors go into `vectors`' columns.
  [[nodiscard]] Values diagonalise(const Richardson::Weights& weights,
                                   const std::vector<Values>& energies, Square& vectors) const;
  /// Extrapolates these energies, a list a grid, and keeps the result if it is the best so far.
  /// Returns the order that it chose.
  std::size_t consider(const std::vector<Values>& energies, const Values& doubts, bool smooth);

  const std::vector<Level>& levels_;
  std::size_t wanted_;
  std::size_t count_;
  Ends ends_;
  Richardson richardson_;
  std::vector<Values> plain_energies_;
  std::vector<Square> rotations_;  ///< For each grid, (its state, the finest grid's state).
  std::size_t order_ = 0;
  Values energies_;
  Values accuracies_;
};

}  // namespace barron::reference
