#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "problem/problem.hpp"

namespace barron {

/// One coordinate of a tensor grid. Its index t runs from 0 to `cells`, with a node at the middle
/// of each cell, t = j + ½. The cells are equal in x or, if `stretch` is positive, in
/// asinh((x - centre) / stretch), so that they widen beyond that distance from the centre.
struct GridAxis {
  std::size_t coordinate = 0;
  Interval range;
  std::size_t cells = 0;
  double centre = 0;
  double stretch = 0;

  [[nodiscard]] double position(double index) const;
  [[nodiscard]] double index(double position) const;
  /// dx/dt.
  [[nodiscard]] double spacing(double index) const;
  /// One position a cell, at this fraction of its width.
  [[nodiscard]] std::vector<double> nodes(double fraction = 0.5) const;
};

/// Values on a grid are row-major: the last axis is the fastest.
using Grid = std::vector<GridAxis>;

[[nodiscard]] std::size_t cell_count(const Grid& grid);

/// What an interpolant does at the ends of an axis.
enum class Ends { kFree, kFlat, kZero, kPeriodic };

[[nodiscard]] Ends ends_at(Boundary boundary);

/// Nodes in an interpolation stencil, and so the fewest cells of an axis.
inline constexpr std::size_t kStencilNodes = 8;

/// u(x) = Σ weights·u[nodes] and u'(x) = Σ slopes·u[nodes], to eighth and seventh order.
struct Stencil {
  std::array<std::size_t, kStencilNodes> nodes{};
  std::array<double, kStencilNodes> weights{};
  std::array<double, kStencilNodes> slopes{};
};

/// Beyond a wall the interpolant keeps its value at the wall.
[[nodiscard]] Stencil stencil_at(const GridAxis& axis, Ends ends, double position);

}  // namespace barron
