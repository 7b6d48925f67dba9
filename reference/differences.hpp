#pragma once

#include <cstddef>
#include <functional>

#include "group.hpp"
#include "tensor.hpp"

namespace barron::reference {

/// -Σ κ_a ∂_a² by second-order differences between cell centres. Acting on v = √volume · u it is
/// a symmetric matrix, and its error is a series in even powers of the cell width.
class Differences {
 public:
  Differences(const Group& group, const Grid& grid);

  [[nodiscard]] std::size_t dimension() const { return widths_.size(); }
  [[nodiscard]] const Values& volumes() const { return volumes_; }
  /// max Σ κ_a / h_a²: a quarter of the matrix's norm.
  [[nodiscard]] double stiffness() const { return stiffness_; }

  /// Calls `add(column, value)` for the row's entries; those of one column are to be summed.
  void row(std::size_t cell, const std::function<void(std::size_t, double)>& add) const;

  /// ∫ κ_a (∂_a u)² for each axis. Summed over faces, it has none of the matrix's cancellation.
  [[nodiscard]] Values kinetic_energies(const Values& u) const;
  /// ∮ κ_a (∂_a u)² over the axis's two hard walls: how fast λ falls as they move outwards.
  [[nodiscard]] double wall_pressure(std::size_t axis, const Values& u) const;

 private:
  /// The cell across the face below (side 0) or above (side 1); the cell itself at a wall.
  [[nodiscard]] std::size_t neighbour(std::size_t cell, std::size_t axis, std::size_t j,
                                      std::size_t side) const;

  bool periodic_;
  PerAxis widths_;
  PerAxis conductances_;  ///< κ/h at each face: doubled at a hard wall, and 0 at a Neumann one.
  std::vector<std::size_t> strides_;
  Values volumes_;
  double stiffness_ = 0;
};

}  // namespace barron::reference
