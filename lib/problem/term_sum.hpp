#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "problem/field.hpp"
#include "problem/graph.hpp"

namespace barron::formula {

/// A sum of formulas in the coordinates, as a field that messages call `name`.
[[nodiscard]] Field field_of(const std::shared_ptr<const Graph>& graph, const Sum& sum,
                             std::size_t dimension, const std::string& name);

}  // namespace barron::formula
