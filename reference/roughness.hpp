#pragma once

#include <cstddef>
#include <vector>

#include "level.hpp"
#include "wells.hpp"

/// What a grid's nodes miss of W or f. Extrapolation cannot tell: a step near a cell's edge, or a
/// well between the nodes, looks the same on every grid. Nothing here is collective.
namespace barron::reference {

/// The field on a copy of the grid that is shifted within the cells.
struct ShiftedSample {
  PerAxis positions;
  Values values;
  Values surprise;  ///< The values, less what interpolation between the nodes expects.
};

/// Evenly spread shifts of a grid, many on a coarse grid and few on a fine one.
class Shifts {
 public:
  Shifts(const Group& group, const Grid& grid);

  [[nodiscard]] std::size_t count() const { return fractions_.columns(); }
  /// How far a mean over the shifts may be off, as a share of the range of its terms.
  [[nodiscard]] double uncertainty() const;
  /// `nodal` holds the field at the nodes.
  [[nodiscard]] ShiftedSample sample(std::size_t shift, const Values& nodal) const;

 private:
  const Group& group_;
  const Grid& grid_;
  Points fractions_;
};

/// To first order, what each level of a grid lacks, and how well that is known.
struct Roughness {
  Values corrections;
  Values uncertainties;  ///< With the effect of an open window's edges.
  Values sizes;  ///< The corrections as root mean squares over the shifts, where nothing cancels.
  /// How far below the highest level a well reaches that the nodes do not see; 0 without one.
  double hidden_depth = 0;
};

/// `wells` gains the deepest dip between the nodes, so that finer grids must resolve it too.
[[nodiscard]] Roughness measure_roughness(const Group& group, const Level& level,
                                          std::vector<Well>& wells);

}  // namespace barron::reference
