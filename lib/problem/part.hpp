#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "problem/field.hpp"

namespace barron {

/// One summand of a Field. Coordinates are those of the points that it is given.
class FieldPart {
 public:
  FieldPart() = default;
  virtual ~FieldPart() = default;
  FieldPart(const FieldPart&) = delete;
  FieldPart& operator=(const FieldPart&) = delete;

  /// `totals` is aligned, and padded like a row of the points.
  virtual void add_to(std::span<double> totals, const Points& points) const = 0;
  /// Appends its supports, which may repeat.
  virtual void add_to(Couplings& couplings) const = 0;
  /// As Field::restricted(), for some but not all coordinates. Null if no term is left.
  [[nodiscard]] virtual std::shared_ptr<const FieldPart> restricted(
      std::span<const std::size_t> coordinates) const = 0;
  /// Its terms apart, if it is a sum that can be opened: only those in all of its coordinates.
  [[nodiscard]] virtual std::optional<std::vector<std::shared_ptr<const FieldPart>>> widest_terms()
      const {
    return std::nullopt;
  }
  [[nodiscard]] virtual double cost() const = 0;
};

/// The chosen entries of `values`.
[[nodiscard]] std::vector<std::size_t> picked(std::span<const std::size_t> values,
                                              std::span<const std::size_t> chosen);
/// 0, 1, …, dimension - 1.
[[nodiscard]] std::vector<std::size_t> all_coordinates(std::size_t dimension);

}  // namespace barron
