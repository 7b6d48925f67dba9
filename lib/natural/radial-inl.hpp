// The radial units at one vector of points. Highway compiles this once for each target.

#if defined(BARRON_NATURAL_RADIAL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BARRON_NATURAL_RADIAL_INL
#undef BARRON_NATURAL_RADIAL_INL
#else
#define BARRON_NATURAL_RADIAL_INL
#endif

#include "natural/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace barron::natural::HWY_NAMESPACE {

HWY_INLINE Curve plus(const Curve& curve, double scale, const Curve& other) {
  return {hn::MulAdd(all(scale), other.value, curve.value),
          hn::MulAdd(all(scale), other.slope, curve.slope),
          hn::MulAdd(all(scale), other.curvature, curve.curvature)};
}

/// One distance, as R = √(ρ² + width²), or ρ at a cusp.
class Radius {
 public:
  HWY_INLINE Radius(const Radial& radial, std::size_t index, const Basis& basis,
                    const Points& points, std::size_t column)
      : legs(std::span(radial.legs).subspan(index * radial.components, radial.components)),
        radial_(radial),
        points_(points),
        column_(column) {
    // The padding's points may coincide.
    Vec square = all(radial.width * radial.width * (radial.cusp ? 1e-30 : 1));
    Vec weighted = all(0);
    double kinetic_sum = 0;
    for (const Leg& leg : legs) {
      const double kinetic =
          basis.kinetic[leg.site] + (leg.paired() ? basis.kinetic[leg.partner] : 0);
      const Vec y = along(leg);
      square = hn::MulAdd(y, y, square);
      weighted = hn::MulAdd(all(kinetic) * y, y, weighted);
      kinetic_sum += kinetic;
    }
    const Vec length = hn::Sqrt(square);
    inverse = all(1) / length;
    squared_gradient = weighted * inverse * inverse;
    laplacian = (all(kinetic_sum) - squared_gradient) * inverse;

    q_ = radial.cusp ? length + all(radial.width) : length;
    const Vec reciprocal = radial.cusp ? all(1) / q_ : inverse;
    const Vec ratio = all(2 * radial.width) * reciprocal;
    t_ = {ratio - all(1), hn::Neg(ratio * reciprocal), all(2) * ratio * reciprocal * reciprocal};
    const auto components = static_cast<double>(radial.components);
    cusp_ = radial.pole != 0
                ? -radial.width / 2 * radial.pole * components / (components - 1) / kinetic_sum
                : 0;
  }

  /// The part of the sum that no parameter changes.
  [[nodiscard]] HWY_INLINE Curve fixed() const { return plus({all(0), all(0), all(0)}, cusp_, t_); }

  /// The leg's component, which over R is the derivative of R by its site.
  [[nodiscard]] HWY_INLINE Vec along(const Leg& leg) const {
    return load(points_.data(leg.site) + column_) -
           (leg.paired() ? load(points_.data(leg.partner) + column_) : all(leg.centre));
  }

  /// Calls visit(k, unit) with each unit as a function of R.
  template <class Visit>
  HWY_INLINE void each_unit(Visit visit) const {
    const double flattening = radial_.cusp ? 1 : 0;
    const Vec scale = all(1 / radial_.width);
    visit(0, plus({q_ * scale, scale, all(0)}, flattening / 2, t_));
    const Curve twice = plus(t_, 1, t_);
    Curve earlier{all(1), all(0), all(0)};
    Curve last = t_;
    const std::size_t smooth = Radial::kUnits - (radial_.edge > 0 ? Radial::kEdgeUnits : 0);
    for (std::size_t k = 1; k < smooth; ++k) {
      const Curve next{
          twice.value * last.value - earlier.value,
          twice.value * last.slope + (twice.slope * last.value - earlier.slope),
          twice.value * last.curvature + (all(2) * twice.slope * last.slope +
                                          (twice.curvature * last.value - earlier.curvature))};
      visit(k, radial_.cusp ? plus(next, -static_cast<double>((k + 1) * (k + 1)), t_) : last);
      earlier = last;
      last = next;
    }
    if (smooth == Radial::kUnits) {
      return;
    }
    const double outer = std::hypot(radial_.edge, radial_.width);
    const double rate = 1 / (radial_.width - outer);
    const Vec s = (q_ - all(outer)) * all(rate);
    Vec power = hn::IfThenElseZero(s > all(0), all(1));
    for (std::size_t k = smooth; k < Radial::kUnits; ++k, power *= s) {
      const auto degree = static_cast<double>(k - smooth + 2);
      visit(k, Curve{power * s * s, all(degree * rate) * power * s,
                     all(degree * (degree - 1) * rate * rate) * power});
    }
  }

  const std::span<const Leg> legs;
  Vec inverse;           ///< 1/R
  Vec squared_gradient;  ///< Γ(R, R)
  Vec laplacian;         ///< Σ κ_i ∂_i² R

 private:
  const Radial& radial_;
  const Points& points_;
  std::size_t column_;
  Vec q_;
  Curve t_;
  double cusp_;
};

}  // namespace barron::natural::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
