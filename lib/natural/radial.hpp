#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "io/record.hpp"

namespace barron::natural {

/// One component of a distance: x_site - x_partner, or x_site - centre if the two sites are one.
struct Leg {
  std::size_t site = 0;
  std::size_t partner = 0;
  double centre = 0;

  [[nodiscard]] bool paired() const { return partner != site; }
};

/// Hidden units that are functions of a distance ρ, summed over all distances on which W depends
/// alike. With q = √(ρ² + width²) and t = 2·width/q - 1, the units are q/width and the Chebyshev
/// polynomials T_k(t) from k = 1.
///
/// Where W has a pole or a kink at ρ = 0, q = ρ + width. A fixed multiple of t then gives log u the
/// slope that cancels a pole (Kato's cusp), and T_2, T_3, … and q/width each get the multiple that
/// leaves them none.
///
/// If W has a step or a kink at ρ = edge, the last kEdgeUnits are instead s², s³, …, where s falls
/// linearly in q from 1 at ρ = 0 to 0 at the edge and beyond.
struct Radial {
  static constexpr std::size_t kUnits = 12;
  static constexpr std::size_t kEdgeUnits = 5;

  std::size_t components = 1;
  /// Those of one distance after another.
  std::vector<Leg> legs;
  double width = 1;
  /// Whether W has a pole or a kink at ρ = 0.
  bool cusp = false;
  /// The limit of ρW at ρ = 0.
  double pole = 0;
  /// Zero for none, as with a cusp.
  double edge = 0;

  [[nodiscard]] std::size_t distances() const { return legs.size() / components; }
};

/// Whether two lists of legs agree, their centres to a small share of `length`.
[[nodiscard]] bool same_legs(std::span<const Leg> left, std::span<const Leg> right, double length);

[[nodiscard]] Record to_record(const Radial& radial);
[[nodiscard]] Radial radial_from(const Record& record, std::size_t dimension);

}  // namespace barron::natural
