#include "point_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "problem/text.hpp"

namespace barron::app {
namespace {

/// In order of precedence: a file with semicolons or tabs may have decimal commas.
constexpr std::string_view kDelimiters = ";\t|, ";

char likeliest_delimiter(std::string_view line) {
  const auto* found = std::ranges::find_first_of(kDelimiters, line);
  return found == kDelimiters.end() ? ' ' : *found;
}

Fields fields_of(std::string_view line) {
  Fields fields;
  split_fields(line, likeliest_delimiter(line), fields);
  return fields;
}

/// A spreadsheet's #N/A starts no comment.
bool is_remark(std::string_view line) {
  return line.starts_with('#') &&
         !resembles_number(line.substr(0, line.find_first_of(kDelimiters)));
}

/// Whether the fields are 0, 1, 2, …, as pandas heads columns that have no names.
bool count_up(std::span<const std::string_view> fields) {
  for (std::size_t k = 0; k < fields.size(); ++k) {
    if (fields[k] != std::to_string(k)) return false;
  }
  return true;
}

}  // namespace

double inside(const Domain& domain, std::size_t coordinate, double x) {
  constexpr double kRounding = 1e-6;
  const Interval range = domain.box[coordinate];
  const double nearest = std::clamp(x, range.low, range.high);
  if (domain.boundary == Boundary::kOpen) return x;
  if (std::abs(x - nearest) <= kRounding * range.length()) return nearest;
  throw InputError(fmt::format("x{} = {} is outside the box, which spans {}:{}", coordinate + 1, x,
                               range.low, range.high));
}

PointReader::PointReader(const std::string& path, Domain domain)
    : lines_("--points", path), domain_(std::move(domain)), point_(domain_.dimension()) {}

Points PointReader::next(std::size_t most) {
  Points points(point_.size(), most);
  std::size_t count = 0;
  while (count < most) {
    const auto line = next_row();
    if (!line) break;
    if (!layout_ && !is_first_point(*line)) continue;
    if (const auto fault = read_row(*line, *layout_)) throw lines_.error_in_line(*fault);
    for (std::size_t k = 0; k < point_.size(); ++k) points(k, count) = inside_box(k);
    ++count;
  }
  if (!layout_) throw lines_.error_in_file("it holds no points");
  if (count == most) return points;
  Points fewer(points.rows(), count);
  for (std::size_t k = 0; k < points.rows(); ++k) std::copy_n(points.data(k), count, fewer.data(k));
  return fewer;
}

std::optional<std::string_view> PointReader::next_row() {
  while (const auto line = lines_.next()) {
    const std::string_view text = trimmed(*line);
    if (text.find_first_not_of(" \t,;|\"\x1A") == std::string_view::npos) continue;
    if (!is_remark(text)) return line->substr(0, line->find(" # "));
    // NumPy writes its header as a comment.
    const std::string_view comment = trimmed(text.substr(1));
    if (!layout_ && !named_columns(fields_of(comment), point_.size()).empty()) header_ = comment;
  }
  return std::nullopt;
}

bool PointReader::is_first_point(std::string_view line) {
  if (is_heading(line)) {
    // A title may come before the header, and a row of units after it.
    if (named_columns(fields_of(header_), point_.size()).empty()) header_ = line;
    return false;
  }
  for (const char delimiter : kDelimiters) {
    Layout layout = layout_for(line, delimiter);
    const bool fits = !read_row(line, layout);
    decimal_mark_ = 0;
    // A lone 0,5 may as well be two numbers, unless a header says that there is one column.
    const bool is_ambiguous = point_.size() == 1 && !line.contains(delimiter) &&
                              fields_of(line).size() > 1 && fields_of(header_).size() != 1;
    if (!fits || is_ambiguous) continue;
    layout_ = std::move(layout);
    break;
  }
  if (!layout_) layout_ = layout_for(line, likeliest_delimiter(line));
  const Fields header = fields_of(header_);
  if (header.size() == layout_->most_fields && named_columns(header, point_.size()).empty() &&
      names_another_order(header, layout_->columns[0])) {
    throw lines_.error_in_line(fmt::format("the header {} does not name x1 to x{} once each",
                                           in_quotes(header_), point_.size()));
  }
  return true;
}

bool PointReader::is_heading(std::string_view line) {
  const Fields fields = fields_of(line);
  if (fields.empty()) return true;
  const std::size_t dimension = point_.size();
  if (header_.empty() && fields.size() == dimension + 1 && fields[0].empty() &&
      count_up(std::span(fields).subspan(1))) {
    return true;
  }
  if (header_.empty() && fields.size() == dimension && count_up(fields)) {
    const auto last = static_cast<double>(dimension - 1);
    return domain_.boundary != Boundary::kOpen && last > domain_.box.back().high;
  }
  // A damaged first point must not pass for a title, and be lost.
  const auto numbers = static_cast<std::size_t>(std::ranges::count_if(fields, resembles_number));
  const bool is_prose = likeliest_delimiter(line) == ' ' && fields.size() != dimension;
  return numbers == 0 || (!resembles_number(fields[0]) && numbers < dimension &&
                          (is_prose || fields.size() < dimension));
}

PointReader::Layout PointReader::layout_for(std::string_view line, char delimiter) {
  const Fields header = fields_of(header_);
  Layout layout{delimiter, named_columns(header, point_.size()), header.size()};
  if (!layout.columns.empty()) return layout;
  // Columns without a heading come first: empty ones, or the row labels of pandas and R.
  split_fields(line, delimiter, fields_);
  const Fields& top = header.size() == fields_.size() ? header : fields_;
  const auto first = std::ranges::find_if_not(top, &std::string_view::empty) - top.begin();
  const std::size_t skipped = top.size() > point_.size() ? static_cast<std::size_t>(first) : 0;
  layout.columns.resize(point_.size());
  std::ranges::iota(layout.columns, skipped);
  layout.most_fields = skipped + point_.size();
  return layout;
}

std::optional<std::string> PointReader::read_row(std::string_view line, const Layout& layout) {
  split_fields(line, layout.delimiter, fields_);
  if (fields_.size() > layout.most_fields || fields_.size() <= std::ranges::max(layout.columns)) {
    return fmt::format("{} has {} column{}, not {}, for a problem in {} dimension{}",
                       in_quotes(line), fields_.size(), fields_.size() == 1 ? "" : "s",
                       layout.most_fields, point_.size(), point_.size() == 1 ? "" : "s");
  }
  for (std::size_t k = 0; k < point_.size(); ++k) {
    const std::string_view field = fields_[layout.columns[k]];
    const auto value = number_in_field(field);
    if (field.empty()) return fmt::format("x{} is missing", k + 1);
    if (!value) return fmt::format("x{} = {} is not a finite number", k + 1, in_quotes(field));
    if (auto fault = check_decimal_mark(field)) return fault;
    point_[k] = *value;
  }
  return std::nullopt;
}

std::optional<std::string> PointReader::check_decimal_mark(std::string_view field) {
  const auto* mark = std::ranges::find_if(field, [](char c) { return c == '.' || c == ','; });
  if (mark == field.end()) return std::nullopt;
  if (decimal_mark_ == 0) decimal_mark_ = *mark;
  if (*mark == decimal_mark_) return std::nullopt;
  return fmt::format("{} is ambiguous, since earlier numbers have a decimal {}", in_quotes(field),
                     decimal_mark_ == '.' ? "point" : "comma");
}

double PointReader::inside_box(std::size_t coordinate) const {
  try {
    return inside(domain_, coordinate, point_[coordinate]);
  } catch (const InputError& error) {
    throw lines_.error_in_line(error.what());
  }
}

}  // namespace barron::app
