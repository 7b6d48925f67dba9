#pragma once

#include <cstddef>
#include <vector>

#include "parallel/communicator.hpp"
#include "tensor.hpp"

/// Sequences of ever finer grids with the ranges and stretching of a given one.
namespace barron::reference {

/// Cells in proportion to `detail` along each axis, up to the largest grid on which `functions`
/// functions take seconds.
[[nodiscard]] std::vector<Grid> automatic_ladder(const Grid& shape, const Values& detail,
                                                 std::size_t functions);

/// The grid of `cells` a side, and enough others to tell its error. Throws InputError if it is
/// too coarse or too large for `functions` functions.
[[nodiscard]] std::vector<Grid> ladder_around(const Grid& shape, std::size_t cells,
                                              std::size_t functions);

/// Throws InputError if a grid of `cells` a side is too large.
void check_grid_size(std::size_t dimension, std::size_t cells, std::size_t functions);

/// Rank 0's decision. Ranks on different processors round differently, and must not part ways.
template <class T>
[[nodiscard]] T agreed(T decision, Communicator ranks) {
  auto number = static_cast<double>(decision);
  ranks.broadcast({&number, 1});
  return static_cast<T>(number);
}

}  // namespace barron::reference
