#include "solution/grid_axis.hpp"

#include <algorithm>
#include <cmath>

namespace barron {
namespace {

/// The variable in which the cells are equal.
double even_variable(const GridAxis& axis, double position) {
  return axis.stretch > 0 ? std::asinh((position - axis.centre) / axis.stretch) : position;
}

/// dx by the even variable.
double slope_of(const GridAxis& axis, double position) {
  return axis.stretch > 0 ? std::hypot(axis.stretch, position - axis.centre) : 1;
}

Interval even_range(const GridAxis& axis) {
  return {even_variable(axis, axis.range.low), even_variable(axis, axis.range.high)};
}

/// A function's value and slope at one point.
struct Jet {
  double value = 1;
  double slope = 0;
  Jet operator*(const Jet& other) const {
    return {value * other.value, slope * other.value + value * other.slope};
  }
};

/// Lagrange's polynomials for the nodes 0, 1, …, and the polynomial that vanishes at them all.
struct Lagrange {
  std::array<Jet, kStencilNodes> basis;
  Jet vanishing;
};

Lagrange lagrange_at(double t) {
  // 1 / Π_{k≠j} (j - k)
  constexpr std::array<double, kStencilNodes> kScales = {
      -1.0 / 5040, 1.0 / 720, -1.0 / 240, 1.0 / 144, -1.0 / 144, 1.0 / 240, -1.0 / 720, 1.0 / 5040};
  Lagrange result;
  for (std::size_t j = 0; j < kStencilNodes; ++j) {
    result.basis[j] = result.vanishing * Jet{kScales[j], 0};
    result.vanishing = result.vanishing * Jet{t - static_cast<double>(j), 1};
  }
  Jet later;
  for (std::size_t j = kStencilNodes; j-- > 0;) {
    result.basis[j] = result.basis[j] * later;
    later = later * Jet{t - static_cast<double>(j), 1};
  }
  return result;
}

/// Adds the multiple of the vanishing polynomial that meets the condition at `wall`. Mirroring
/// the values instead would also force a zero third (or second) derivative there.
void impose(Ends ends, double wall, Lagrange& polynomials) {
  const Lagrange there = lagrange_at(wall);
  const auto part = ends == Ends::kZero ? &Jet::value : &Jet::slope;
  for (std::size_t j = 0; j < kStencilNodes; ++j) {
    const double multiple = there.basis[j].*part / there.vanishing.*part;
    polynomials.basis[j].value -= multiple * polynomials.vanishing.value;
    polynomials.basis[j].slope -= multiple * polynomials.vanishing.slope;
  }
}

}  // namespace

double GridAxis::position(double index) const {
  const Interval even = even_range(*this);
  const double variable = even.low + even.length() * index / static_cast<double>(cells);
  return stretch > 0 ? centre + stretch * std::sinh(variable) : variable;
}

double GridAxis::index(double position) const {
  const Interval even = even_range(*this);
  return (even_variable(*this, position) - even.low) / even.length() * static_cast<double>(cells);
}

double GridAxis::spacing(double index) const {
  return even_range(*this).length() / static_cast<double>(cells) * slope_of(*this, position(index));
}

std::vector<double> GridAxis::nodes(double fraction) const {
  std::vector<double> result(cells);
  for (std::size_t j = 0; j < cells; ++j) result[j] = position(static_cast<double>(j) + fraction);
  return result;
}

std::size_t cell_count(const Grid& grid) {
  std::size_t count = 1;
  for (const GridAxis& axis : grid) count *= axis.cells;
  return count;
}

Ends ends_at(Boundary boundary) {
  if (boundary == Boundary::kNeumann) return Ends::kFlat;
  return boundary == Boundary::kPeriodic ? Ends::kPeriodic : Ends::kZero;
}

Stencil stencil_at(const GridAxis& axis, Ends ends, double position) {
  constexpr auto kWidth = static_cast<double>(kStencilNodes);
  const auto cells = static_cast<double>(axis.cells);
  const bool periodic = ends == Ends::kPeriodic;
  const Interval even = even_range(axis);
  const double unbounded = (even_variable(axis, position) - even.low) / even.length() * cells;
  const double index = periodic ? unbounded - cells * std::floor(unbounded / cells)
                                : std::clamp(unbounded, 0.0, cells);
  double first = std::floor(index + 0.5) - kWidth / 2;
  if (!periodic) first = std::clamp(first, 0.0, cells - kWidth);

  Lagrange polynomials = lagrange_at(index - 0.5 - first);
  const double wall = index < cells / 2 ? 0 : cells;
  if ((ends == Ends::kFlat || ends == Ends::kZero) && (first == wall || first + kWidth == wall)) {
    impose(ends, wall - 0.5 - first, polynomials);
  }

  Stencil stencil;
  const bool on_zero_wall = ends == Ends::kZero && index == wall;
  const double spacing = even.length() / cells * slope_of(axis, position);
  const double per_length = periodic || index == unbounded ? 1 / spacing : 0;
  std::size_t node = static_cast<std::size_t>(first + cells) % axis.cells;
  for (std::size_t j = 0; j < kStencilNodes; ++j) {
    stencil.nodes[j] = node;
    stencil.weights[j] = on_zero_wall ? 0 : polynomials.basis[j].value;
    stencil.slopes[j] = polynomials.basis[j].slope * per_length;
    if (++node == axis.cells) node = 0;
  }
  return stencil;
}

}  // namespace barron
