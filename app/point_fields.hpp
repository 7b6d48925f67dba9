#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// The fields of one line of a point file, and what they mean.
namespace barron::app {

using Fields = std::vector<std::string_view>;

/// Splits at the delimiter, or with ' ' at runs of blanks. Quotes, blanks around a field, and empty
/// fields at the end are dropped.
void split_fields(std::string_view line, char delimiter, Fields& fields);

/// Also reads a decimal comma, a typeset minus sign and Fortran's 1d-3.
[[nodiscard]] std::optional<double> number_in_field(std::string_view field);

/// Whether a field was meant as a number, even a damaged or missing one.
[[nodiscard]] bool resembles_number(std::string_view field);

/// For each coordinate, the column that a header gives it by name (x1, x2, … or x, y, z).
/// Empty unless the header names every coordinate once, and no further one.
[[nodiscard]] std::vector<std::size_t> named_columns(const Fields& header, std::size_t dimension);

/// Whether a header gives some column the name of a coordinate other than its own.
[[nodiscard]] bool names_another_order(const Fields& header, std::size_t first_column);

}  // namespace barron::app
