#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "line_reader.hpp"
#include "point_fields.hpp"
#include "problem/problem.hpp"

namespace barron::app {

/// Streams a file of points, one a row, as spreadsheets, NumPy, pandas and R save them. Its first
/// point settles the delimiter and the columns. Everything throws InputError, with the line number.
class PointReader {
 public:
  PointReader(const std::string& path, Domain domain);

  /// The next points, at most `most` of them; none at the end of the file.
  [[nodiscard]] Points next(std::size_t most);

 private:
  struct Layout {
    char delimiter = ',';
    std::vector<std::size_t> columns;  ///< Of each coordinate.
    std::size_t most_fields = 0;
  };

  [[nodiscard]] std::optional<std::string_view> next_row();
  [[nodiscard]] bool is_first_point(std::string_view line);
  [[nodiscard]] bool is_heading(std::string_view line);
  [[nodiscard]] Layout layout_for(std::string_view line, char delimiter);
  [[nodiscard]] std::optional<std::string> read_row(std::string_view line, const Layout& layout);
  [[nodiscard]] std::optional<std::string> check_decimal_mark(std::string_view field);
  [[nodiscard]] double inside_box(std::size_t coordinate) const;

  LineReader lines_;
  Domain domain_;
  std::string header_;
  std::optional<Layout> layout_;
  char decimal_mark_ = 0;
  Fields fields_;
  std::vector<double> point_;
};

/// `x`, moved onto the wall if rounding has left it just outside. Throws InputError if it is
/// further out than that.
[[nodiscard]] double inside(const Domain& domain, std::size_t coordinate, double x);

}  // namespace barron::app
