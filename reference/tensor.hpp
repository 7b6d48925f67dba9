#pragma once

#include <cstddef>
#include <vector>

#include "problem/field.hpp"
#include "solution/grid.hpp"

/// Values on products of one-dimensional sets of points, row-major. Nothing here is collective.
namespace barron::reference {

using Values = std::vector<double>;

/// A list of numbers an axis, such as the positions whose product makes the points.
using PerAxis = std::vector<Values>;

[[nodiscard]] PerAxis nodes_of(const Grid& grid);

/// Counts through a tensor's entries, the last axis fastest.
class TensorIndex {
 public:
  explicit TensorIndex(const PerAxis& axes, std::size_t flat = 0);
  [[nodiscard]] std::size_t operator[](std::size_t axis) const { return index_[axis]; }
  void operator++() {
    for (std::size_t a = index_.size(); a-- > 0;) {
      if (++index_[a] < shape_[a]) return;
      index_[a] = 0;
    }
  }

 private:
  std::vector<std::size_t> shape_;
  std::vector<std::size_t> index_;
};

[[nodiscard]] Values outer_product(const PerAxis& factors);
[[nodiscard]] Values cell_volumes(const Grid& grid);

/// Σ weights·left·right, summed in extended precision.
[[nodiscard]] double inner_product(const Values& weights, const Values& left, const Values& right);

/// sum += factor·term.
void add_multiple(double factor, const Values& term, Values& sum);

/// The field at each point. Throws InputError where it is not finite, except that with open walls
/// it may overflow to +∞.
[[nodiscard]] Values sample(const Field& field, const PerAxis& positions, Boundary boundary);

/// How to carry a grid's solution to another grid. It meets the condition at a true wall only to
/// second order, so imposing that would spoil the extrapolation.
[[nodiscard]] Ends ends_between_grids(Boundary boundary);

/// Interpolation from a grid's nodes to another product of points, one axis at a time.
class Resampler {
 public:
  Resampler(const Grid& grid, Ends ends, const PerAxis& positions);
  [[nodiscard]] Values operator()(Values values) const;

 private:
  Grid grid_;
  std::vector<std::vector<Stencil>> stencils_;
};

}  // namespace barron::reference
