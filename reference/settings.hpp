#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "solution/grid_axis.hpp"

namespace barron::reference {

/// One grid's result, for the history and for progress lines.
struct Rung {
  const Grid& grid;
  double energy;                   ///< On this grid alone, and in its coordinates alone.
  std::optional<double> accuracy;  ///< Of the extrapolation so far.
};

struct Settings {
  /// Report the result on this many cells a side, and do not extrapolate it.
  std::optional<std::size_t> grid;
  /// Absent: the default. Zero: refine as far as the limit on cells.
  std::optional<double> tolerance;
  /// Called on every rank.
  std::function<void(const Rung&)> progress = [](const Rung&) {};
};

}  // namespace barron::reference
