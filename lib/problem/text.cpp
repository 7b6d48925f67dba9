#include "problem/text.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <limits>

#include "simd/matrix.hpp"

namespace barron {
namespace {

/// Insertions, deletions, replacements and swaps of neighbours that turn one text into the other.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  Matrix<std::size_t> edits(from.size() + 1, to.size() + 1);
  for (std::size_t a = 0; a <= from.size(); ++a) {
    for (std::size_t b = 0; b <= to.size(); ++b) {
      if (a == 0 || b == 0) {
        edits(a, b) = a + b;
        continue;
      }
      edits(a, b) = std::min({edits(a - 1, b) + 1, edits(a, b - 1) + 1,
                              edits(a - 1, b - 1) + (from[a - 1] == to[b - 1] ? 0 : 1)});
      if (a > 1 && b > 1 && from[a - 1] == to[b - 2] && from[a - 2] == to[b - 1]) {
        edits(a, b) = std::min(edits(a, b), edits(a - 2, b - 2) + 1);
      }
    }
  }
  return edits(from.size(), to.size());
}

/// As edit_distance(), but an abbreviation or an extension of a name counts as one edit.
std::size_t remoteness(std::string_view typed, std::string_view name) {
  const bool extends = std::min(typed.size(), name.size()) >= 3 &&
                       (name.starts_with(typed) || typed.starts_with(name));
  return extends && typed != name ? 1 : edit_distance(typed, name);
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  const auto is_blank = [](char letter) {
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
  };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return lower;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  if (!text.contains(from)) return text;
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, done)) {
    result.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  return result.append(text, done);
}

std::vector<std::string_view> split_outside_brackets(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(') ++depth;
    if (text[at] == ')') --depth;
    if (text[at] != separator || depth > 0) continue;
    pieces.push_back(trimmed(text.substr(start, at - start)));
    start = at + 1;
  }
  pieces.push_back(trimmed(text.substr(start)));
  return pieces;
}

std::optional<std::size_t> coordinate_number(std::string_view name) {
  if (!name.starts_with('x') && !name.starts_with('X')) return std::nullopt;
  name.remove_prefix(name.substr(1).starts_with('_') ? 2 : 1);
  std::size_t number = std::numeric_limits<std::size_t>::max();  // Stays if it overflows.
  const char* end = std::from_chars(name.data(), name.data() + name.size(), number).ptr;
  if (name.empty() || end != name.data() + name.size()) return std::nullopt;
  return number;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  const auto continues_a_character = [](char byte) { return (byte & 0xC0) == 0x80; };
  std::size_t length = std::min(text.size(), kLongest);
  while (length > 0 && length < text.size() && continues_a_character(text[length])) --length;
  std::string shown(text.substr(0, length));
  std::ranges::replace_if(
      shown, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
  return "'" + shown + (length < text.size() ? "...'" : "'");
}

std::string suggestion(std::string_view typed, std::span<const std::string> known,
                       std::string_view prefix) {
  constexpr std::size_t kLongestName = 100;
  const std::string lower = lower_case(typed.substr(0, kLongestName));
  const std::string* nearest = nullptr;
  std::size_t least = (lower.size() + 1) / 3 + 1;
  for (const std::string& name : known) {
    const std::size_t edits = remoteness(lower, lower_case(name));
    if (edits < least) {
      least = edits;
      nearest = &name;
    }
  }
  return nearest == nullptr ? "" : "; did you mean " + std::string(prefix) + *nearest + "?";
}

}  // namespace barron
