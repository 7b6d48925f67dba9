#pragma once

#include <span>

#include "problem/graph.hpp"
#include "problem/problem.hpp"

namespace barron::formula {

struct Mean {
  double value = 0;
  /// False if the quadrature's error, or rounding in the formula's constants, could explain it.
  bool differs_from_zero = false;
};

/// The mean over the box of a formula in the coordinates. Each term, and each independent factor of
/// a term, is integrated over its own coordinates, so the dimension hardly matters.
[[nodiscard]] Mean mean_over_box(Graph& graph, NodeId root, std::span<const Interval> box);

}  // namespace barron::formula
