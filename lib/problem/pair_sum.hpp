#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "problem/graph.hpp"
#include "problem/part.hpp"

namespace barron::formula {

[[nodiscard]] constexpr std::size_t pair_count(std::size_t coordinates) {
  return coordinates * (coordinates - 1) / 2;
}

/// The values of a formula in i and j for all pairs of `coordinates` (sorted, counted from 0):
/// first those of neighbours in the list, then those two apart, and so on.
[[nodiscard]] std::vector<double> index_table(const Graph& graph, NodeId node,
                                              std::span<const std::size_t> coordinates);

/// The sum of formulas in x, y, i and j over all pairs of `coordinates`; null if it is empty.
[[nodiscard]] std::shared_ptr<const FieldPart> pair_sum(std::shared_ptr<const Graph> graph,
                                                        std::vector<Term> terms,
                                                        std::vector<std::size_t> coordinates);

}  // namespace barron::formula
