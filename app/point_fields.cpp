#include "point_fields.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "number.hpp"
#include "problem/text.hpp"

namespace barron::app {
namespace {

constexpr std::string_view kMinus = "−";

/// The heading without a unit, as in "x1 (nm)".
std::string name_in(std::string_view heading) {
  return lower_case(heading.substr(0, heading.find_first_of(" ([/")));
}

/// The coordinate, counted from 0, that each heading names. A header with x0 counts from 0 too.
std::vector<std::optional<std::size_t>> coordinates_named(const Fields& header) {
  std::vector<std::optional<std::size_t>> named;
  for (const std::string_view heading : header)
    named.push_back(coordinate_number(name_in(heading)));
  if (std::ranges::any_of(named, [](const auto& number) { return number.has_value(); })) {
    const std::size_t first = std::ranges::contains(named, std::optional<std::size_t>(0)) ? 0 : 1;
    for (auto& number : named) {
      if (number) *number -= first;
    }
    return named;
  }
  for (std::size_t column = 0; column < header.size(); ++column) {
    const std::string name = name_in(header[column]);
    if (name == "x" || name == "y" || name == "z") named[column] = name[0] - 'x';
  }
  return named;
}

}  // namespace

void split_fields(std::string_view line, char delimiter, Fields& fields) {
  fields.clear();
  while (!line.empty()) {
    line.remove_prefix(
        std::min(line.find_first_not_of(delimiter == ' ' ? " \t" : " "), line.size()));
    const std::size_t closing = line.starts_with('"') ? line.find('"', 1) : 0;
    const std::size_t from = closing == std::string_view::npos ? 0 : closing;
    const std::size_t end =
        delimiter == ' ' ? line.find_first_of(" \t", from) : line.find(delimiter, from);
    std::string_view field = trimmed(line.substr(0, end));
    if (field.size() >= 2 && field.front() == '"' && field.back() == '"') {
      field = trimmed(field.substr(1, field.size() - 2));
    }
    fields.push_back(field);
    line.remove_prefix(end == std::string_view::npos ? line.size() : end + 1);
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

std::optional<double> number_in_field(std::string_view field) {
  if (const auto plain = number_in<double>(field)) return plain;
  std::string text = lower_case(field);
  for (const auto& [from, to] :
       {std::pair{kMinus, "-"}, {kFixedBlank, " "}, {",", "."}, {"d", "e"}}) {
    text = replaced(std::move(text), from, to);
  }
  return number_in<double>(text);
}

bool resembles_number(std::string_view field) {
  constexpr auto kMissing =
      std::to_array<std::string_view>({"nan", "inf", "na", "n/a", "null", "none", "#n/a", "#name?",
                                       "#div/0!", "#num!", "#ref!", "#value!"});
  if (field.starts_with(kMinus)) field.remove_prefix(kMinus.size());
  field.remove_prefix(std::min(field.find_first_not_of("+-.,[("), field.size()));
  if (field.empty()) return false;
  return std::isdigit(static_cast<unsigned char>(field[0])) != 0 ||
         std::ranges::contains(kMissing, lower_case(field));
}

std::vector<std::size_t> named_columns(const Fields& header, std::size_t dimension) {
  const auto named = coordinates_named(header);
  std::vector<std::size_t> columns(dimension, header.size());
  for (std::size_t column = 0; column < named.size(); ++column) {
    if (!named[column]) continue;
    if (*named[column] >= dimension || columns[*named[column]] != header.size()) return {};
    columns[*named[column]] = column;
  }
  if (std::ranges::contains(columns, header.size())) return {};
  return columns;
}

bool names_another_order(const Fields& header, std::size_t first_column) {
  const auto named = coordinates_named(header);
  for (std::size_t column = 0; column < named.size(); ++column) {
    if (named[column] && *named[column] + first_column != column) return true;
  }
  return false;
}

}  // namespace barron::app
