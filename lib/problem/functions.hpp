#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "problem/graph.hpp"

namespace barron::formula {

/// A function or an operator of formulas, in terms of the vector machine's operations.
struct Function {
  static constexpr std::size_t kAnyNumber = 0;

  std::string_view name;
  std::size_t arguments;
  NodeId (*build)(Graph&, std::span<const NodeId>);
};

/// Those that are called by name.
[[nodiscard]] std::span<const Function> named_functions();

/// A named function, or an operator by its symbol: "(-)" is the sign, and "?" the choice.
/// Null if there is none.
[[nodiscard]] const Function* find_function(std::string_view name);

}  // namespace barron::formula
