#pragma once

#include <charconv>
#include <cmath>
#include <optional>
#include <string_view>

#include "problem/text.hpp"

namespace barron::app {

/// The finite number that the whole text spells, blanks aside, in any locale.
template <class Number>
[[nodiscard]] std::optional<Number> number_in(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (status != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace barron::app
