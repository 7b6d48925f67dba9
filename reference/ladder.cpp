#include "ladder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "parallel/errors.hpp"

namespace barron::reference {
namespace {

/// The eigensolver needs five cells for each vector that it iterates.
std::size_t least_cells(std::size_t functions) {
  return 5 * (functions + 2);
}

Grid with_cells(Grid grid, std::size_t cells) {
  for (GridAxis& axis : grid) axis.cells = cells;
  return grid;
}

}  // namespace

std::vector<Grid> automatic_ladder(const Grid& shape, const Values& detail, std::size_t functions) {
  constexpr std::array<double, kMaxGridAxes> kMostCells = {7e4, 3e5, 1e6};
  constexpr std::size_t kLeastRungs = 5;
  const bool cube = shape.size() == kMaxGridAxes;
  const double most = kMostCells.at(shape.size() - 1) *
                      std::min(1.0, (shape.size() == 1 ? 32.0 : 8.0) / (functions + 2));
  // In three coordinates a finer grid costs so much that the steps are kept small.
  const auto steps = cube ? std::vector<std::size_t>{4, 5, 6} : std::vector<std::size_t>{2, 3};

  double mean = 1;
  for (const double part : detail) mean *= std::pow(part, 1.0 / static_cast<double>(detail.size()));
  Grid unit = shape;
  for (std::size_t a = 0; a < unit.size(); ++a) {
    // Even counts keep the middle between two nodes on every grid.
    const double ratio = std::clamp(detail[a] / mean, 0.5, 4.0);
    unit[a].cells = 2 * static_cast<std::size_t>(std::lround(ratio * (cube ? 2 : 4)));
  }

  std::vector<Grid> ladder;
  for (std::size_t rung = 0;; ++rung) {
    Grid grid = unit;
    for (GridAxis& axis : grid) axis.cells *= steps[rung % steps.size()] << rung / steps.size();
    const std::size_t cells = cell_count(grid);
    if (static_cast<double>(cells) > most && ladder.size() >= kLeastRungs) return ladder;
    if (cells >= least_cells(functions)) ladder.push_back(grid);
  }
}

std::vector<Grid> ladder_around(const Grid& shape, std::size_t cells, std::size_t functions) {
  const auto fits = [&](std::size_t side) {
    return side >= kStencilNodes && cell_count(with_cells(shape, side)) >= least_cells(functions);
  };
  if (!fits(cells)) {
    throw InputError(fmt::format("--grid {} is too coarse for these --states", cells));
  }
  // Coarser grids cost next to nothing, and so do finer ones when there are no coarser.
  const Values factors = fits(cells / 4) ? Values{0.25, 0.375, 0.5, 0.75} : Values{1.5, 2, 3, 4};
  std::vector<Grid> ladder = {with_cells(shape, cells)};
  for (const double factor : factors) {
    ladder.push_back(with_cells(shape, 2 * static_cast<std::size_t>(factor * cells / 2)));
  }
  std::ranges::sort(ladder, {}, cell_count);
  return ladder;
}

void check_grid_size(std::size_t dimension, std::size_t cells, std::size_t functions) {
  // In one coordinate the limit is rounding, and otherwise memory.
  constexpr std::array<double, kMaxGridAxes> kMostCells = {0x1p17, 0x1p22, 0x1p23};
  const double most = std::min(kMostCells.at(dimension - 1), 0x1p25 / (functions + 2));
  const double side = std::floor(std::pow(most, 1.0 / static_cast<double>(dimension)) + 1e-6);
  if (static_cast<double>(cells) > side) {
    throw InputError(
        fmt::format("--grid {} is too large: this problem allows {} cells a side", cells, side));
  }
}

}  // namespace barron::reference
