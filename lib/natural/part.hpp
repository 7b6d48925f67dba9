#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "problem/problem.hpp"

namespace barron::natural {

/// Up to this many coordinates, a quadrature sees the whole window; beyond it, walkers take over.
inline constexpr std::size_t kFewCoordinates = 3;

/// A group of coordinates that nothing couples to the others, as a problem of its own. States of
/// the whole are products of the parts' states, and energies add.
struct Part {
  /// The problem's coordinates in each of the groups that pose this same problem.
  std::vector<std::vector<std::size_t>> copies;
  Domain domain;
  std::vector<double> kinetic;
  /// The potential without its constant, or Poisson's source.
  Field field;
  std::vector<Field> observables;

  [[nodiscard]] std::size_t dimension() const { return kinetic.size(); }
  [[nodiscard]] bool open() const { return domain.boundary == Boundary::kOpen; }
  [[nodiscard]] bool periodic() const { return domain.boundary == Boundary::kPeriodic; }
  [[nodiscard]] bool few() const { return dimension() <= kFewCoordinates; }

  /// Field::evaluate, for points that may lie in another period of a periodic box.
  void evaluate(const Field& function, const Points& points, std::span<double> values) const;
  /// The field at any points, which are first brought into the domain by reflection or by whole
  /// periods. NaN becomes +∞.
  [[nodiscard]] std::vector<double> probe(Points& points) const;
};

/// x, moved by whole periods into the interval.
[[nodiscard]] double wrap(double x, Interval period);

/// The parts of an eigenvalue problem. Coordinates that an observable joins stay together.
[[nodiscard]] std::vector<Part> independent_parts(const Problem& problem);

/// The coordinates on which the solution of Poisson's equation depends.
[[nodiscard]] Part poisson_part(const Problem& problem);

/// Whether two lists of a function's values agree up to rounding.
[[nodiscard]] bool same_values(std::span<const double> left, std::span<const double> right);

}  // namespace barron::natural
