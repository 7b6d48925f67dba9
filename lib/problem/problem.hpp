#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "problem/field.hpp"

namespace barron {

enum class Equation { kEigenvalue, kPoisson };
enum class Boundary { kNeumann, kDirichlet, kPeriodic, kOpen };

struct Interval {
  double low = 0;
  double high = 1;
  [[nodiscard]] double length() const { return high - low; }
  [[nodiscard]] double middle() const { return (low + high) / 2; }
  bool operator==(const Interval&) const = default;
};

struct Domain {
  /// One range a coordinate. With open walls only the count matters.
  std::vector<Interval> box;
  Boundary boundary = Boundary::kNeumann;
  [[nodiscard]] std::size_t dimension() const { return box.size(); }
};

struct Observable {
  std::string name;
  Field field;
};

/// What is solved:  -Σ κ_i ∂_i² u + W u = λ u,  or  -Σ κ_i ∂_i² u = f.
struct Problem {
  Equation equation = Equation::kEigenvalue;
  Domain domain;
  std::vector<double> kinetic;  ///< κ, one a coordinate.
  Field potential;
  /// With Neumann or periodic walls its mean is zero up to the error of quadrature, which the
  /// solvers project out; then ∫u = 0.
  Field source;
  std::optional<Field> exact;
  std::size_t states = 1;
  std::vector<Observable> observables;
};

}  // namespace barron
