#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "problem/problem.hpp"
#include "solution/grid_axis.hpp"

namespace barron::reference {

using Coordinates = std::vector<std::size_t>;

/// The sets of coordinates that the field's terms link, each sorted. Throws InputError, calling
/// the field `name`, if one is too large for a grid.
[[nodiscard]] std::vector<Coordinates> linked_coordinates(const Field& field,
                                                          const std::string& name);

/// Throws InputError unless a grid can span the coordinates. `cause` begins the message.
void require_few(const Coordinates& coordinates, const std::string& cause);

/// The part of a problem that lives in a few coordinates; the vectors have one entry for each.
struct Group {
  Group(const Problem& problem, const Field& whole, const Coordinates& chosen);

  [[nodiscard]] std::size_t dimension() const { return coordinates.size(); }
  /// Equal cells over the box.
  [[nodiscard]] Grid uniform_grid(std::size_t cells) const;

  Coordinates coordinates;
  std::vector<Interval> box;
  Boundary boundary;
  std::vector<double> kinetic;
  Field field;  ///< W or f in these coordinates, without its constant.
};

/// "x1, x2".
[[nodiscard]] std::string names_of(const Coordinates& coordinates);

}  // namespace barron::reference
