#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "problem/functions.hpp"

namespace barron::formula {

struct Call {
  const Function* function = nullptr;
  std::size_t arguments = 0;
};

/// A number, a name, or a call on the values before it.
using Token = std::variant<double, std::string, Call>;

/// The formula in postfix order, its names not yet looked up. Throws InputError, whose message
/// does not name the option.
[[nodiscard]] std::vector<Token> parse(std::string_view text);

/// Letters, digits and underscores, starting with no digit.
[[nodiscard]] bool is_name(std::string_view text);

}  // namespace barron::formula
