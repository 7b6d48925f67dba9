#include "config_file.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "line_reader.hpp"
#include "problem/text.hpp"

// Boost's own reader keeps quotes and the byte-order mark, cuts a value at any #, and gives no line
// numbers.

namespace barron::app {
namespace {

bool is_comment(std::string_view text) {
  return text.starts_with('#') || text.starts_with(';');
}

std::string_view before_comment(std::string_view text) {
  return trimmed(text.substr(0, std::min(text.find(" #"), text.find("\t#"))));
}

std::string value_of(std::string_view text) {
  constexpr auto kQuotes = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"\"", "\""}, {"'", "'"}, {"“", "”"}, {"‘", "’"}});
  const std::string_view value = trimmed(text);
  for (const auto& [opening, closing] : kQuotes) {
    if (!value.starts_with(opening)) continue;
    const std::size_t end = value.find(closing, opening.size());
    if (end == std::string_view::npos) throw InputError("a closing quote is missing");
    const std::string_view after = trimmed(value.substr(end + closing.size()));
    if (!after.empty() && !is_comment(after)) {
      throw InputError(in_quotes(after) + " follows the closing quote");
    }
    return std::string(value.substr(opening.size(), end - opening.size()));
  }
  return std::string(before_comment(text));
}

void read_setting(std::string_view line, const Setting& set) {
  if (line.starts_with("--")) line.remove_prefix(2);
  const std::size_t equals = before_comment(line).find('=');
  std::string name = lower_case(before_comment(line.substr(0, equals)));
  if (name.empty() || name.find_first_of(" \t:") != std::string::npos) {
    throw InputError(in_quotes(line) + " is not name = value");
  }
  std::ranges::replace(name, '_', '-');
  if (equals == std::string_view::npos) return set(name, std::nullopt);
  set(name, value_of(line.substr(equals + 1)));
}

}  // namespace

void read_config_file(const std::string& path, const Setting& set) {
  LineReader lines("--config", path);
  std::string joined;
  bool is_empty = true;
  while (const auto raw = lines.next()) {
    const std::string text = replaced(std::string(*raw), kFixedBlank, " ");
    const std::string_view line = trimmed(text);
    const bool is_heading = line.starts_with('[') && before_comment(line).ends_with(']');
    if (is_comment(line) || (joined.empty() && (line.empty() || is_heading))) continue;
    const bool continues = before_comment(line).ends_with('\\');
    joined += continues ? before_comment(line) : line;
    if (joined.size() > LineReader::kLongestLine)
      throw lines.error_in_line("the value is too long");
    if (continues) {
      joined.back() = ' ';
      continue;
    }
    is_empty = false;
    try {
      read_setting(std::exchange(joined, {}), set);
    } catch (const InputError& error) {
      throw lines.error_in_line(error.what());
    }
  }
  if (!joined.empty()) throw lines.error_in_line("no line follows the \\");
  if (is_empty) throw lines.error_in_file("it sets no option");
}

}  // namespace barron::app
