#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "io/record.hpp"
#include "solution/grid_axis.hpp"
#include "solution/solution.hpp"

namespace barron {

/// The most coordinates that one grid spans.
inline constexpr std::size_t kMaxGridAxes = 3;

/// Functions of a few coordinates, by their values at a grid's nodes.
struct GridFunctions {
  Grid grid;
  std::vector<std::vector<double>> values;
};

/// States that are products of functions on grids over disjoint coordinates, and of a free
/// particle's modes in the remaining ones.
struct GridStates {
  Domain domain;
  /// Eigenfunctions have unit norm over their grid's coordinates.
  std::vector<GridFunctions> factors;
  /// states × d. For a coordinate on a grid, which of that grid's functions the state takes; for
  /// any other, which mode.
  std::vector<std::vector<std::size_t>> levels;
};

/// The `level`th eigenfunction of -d²/dx² between two walls, scaled to a mean square of one:
/// amplitude · cos(wavenumber · (x - low) - phase).
struct FreeMode {
  FreeMode(Boundary boundary, Interval range, std::size_t level);
  double amplitude = 1;
  double wavenumber = 0;
  double phase = 0;
};

/// Interpolates the states to eighth order, with the wall conditions met exactly.
[[nodiscard]] std::unique_ptr<Solution> make_grid_solution(GridStates states);

/// Reads a /solution group of kind "grid". Throws InputError if it is inconsistent.
[[nodiscard]] std::unique_ptr<Solution> load_grid_solution(const Record& record);

}  // namespace barron
