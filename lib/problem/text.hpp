#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// Handling of what users type, and of the messages about it.
namespace barron {

/// The no-break space, which comes along with text pasted from a web page.
inline constexpr std::string_view kFixedBlank = "\u00A0";

[[nodiscard]] std::string_view trimmed(std::string_view text);
[[nodiscard]] std::string lower_case(std::string_view text);
[[nodiscard]] std::string replaced(std::string text, std::string_view from, std::string_view to);

/// The trimmed pieces between those separators that stand outside round brackets.
[[nodiscard]] std::vector<std::string_view> split_outside_brackets(std::string_view text,
                                                                   char separator);

/// 7 for x7, X7 and x_7.
[[nodiscard]] std::optional<std::size_t> coordinate_number(std::string_view name);

/// The text in quotes for a one-line message: shortened, and without control characters.
[[nodiscard]] std::string in_quotes(std::string_view text);

/// "; did you mean PREFIXNAME?" for the known name nearest to `typed`, or nothing if none is near.
[[nodiscard]] std::string suggestion(std::string_view typed, std::span<const std::string> known,
                                     std::string_view prefix = "");

}  // namespace barron
