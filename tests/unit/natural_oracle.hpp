#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>
#include <utility>
#include <vector>

#include "natural/network.hpp"

/// The natural method's network, one point at a time, straight from its definition. The extra
/// digits of long double leave room for finite differences.
namespace barron::natural::oracle {

using Real = long double;
using Point = std::vector<Real>;

inline Real feature(const Axis& axis, std::size_t k, Real x) {
  const Frame& frame = axis.frame();
  const auto stretch = [&](Real y) {
    return frame.focus_width > 0 ? std::asinh((y - frame.focus) / frame.focus_width) : y;
  };
  const Real low = stretch(frame.window.low);
  const Real t = 2 * (stretch(x) - low) / (stretch(frame.window.high) - low) - 1;
  Real sum = 0;
  Real chebyshev = 1;
  Real previous = t;
  for (std::size_t j = 0; j < k + Axis::kExtraPrimitives; ++j) {
    Real primitive = chebyshev;
    if (frame.periodic()) {
      const std::size_t waves = (j + 1) / 2;
      const Real angle = std::numbers::pi_v<Real> * static_cast<Real>(waves) * t;
      primitive = j % 2 == 1 ? std::sin(angle) : std::cos(angle);
    }
    sum += axis.coefficients(k)[3 * j] * primitive;
    previous = std::exchange(chebyshev, 2 * t * chebyshev - previous);
  }
  const double* rough = axis.coefficients(k) + 3 * axis.smooth_primitives();
  for (const double knot : axis.knots()) {
    const Real s = frame.periodic() ? std::remainder(t - knot, 2.0L) : t - knot;
    sum += rough[6] * (s * std::abs(s) - s * s * s / 3 - 2 * s / 3) +
           rough[9] * (std::abs(s * s * s) / 3 - s * s * s * s / 12 - s * s / 3);
    rough += 3 * Axis::kKnotPrimitives;
  }
  return sum;
}

/// The distinct products that a term sums.
inline std::set<Term> orbit(const Term& term, const Symmetry& symmetry, std::size_t dimension) {
  std::set<Term> found;
  const bool slides = symmetry.ring || term.kind == Term::Kind::kShared;
  for (std::size_t shift = 0; shift < (slides ? dimension : 1); ++shift) {
    for (const bool reverse : {false, symmetry.reversal}) {
      Term image = term;
      bool fits = true;
      for (Factor& factor : image.factors()) {
        const std::size_t site = (factor.site + shift) % dimension;
        fits = fits && (symmetry.ring || factor.site + shift < dimension);
        factor.site = static_cast<std::uint16_t>(reverse ? dimension - 1 - site : site);
      }
      std::ranges::sort(image.factors());
      if (fits) found.insert(image);
    }
  }
  return found;
}

inline Real radial_units(const Radial& radial, std::span<const double> kinetic,
                         std::span<const Real> coefficients, const Point& x) {
  Real sum = 0;
  for (std::size_t first = 0; first < radial.legs.size(); first += radial.components) {
    Real distance = 0;
    Real mean_kinetic = 0;
    for (const Leg& leg : std::span(radial.legs).subspan(first, radial.components)) {
      distance = std::hypot(distance, x[leg.site] - (leg.paired() ? x[leg.partner] : leg.centre));
      mean_kinetic += (kinetic[leg.site] + (leg.paired() ? kinetic[leg.partner] : 0)) /
                      static_cast<Real>(radial.components);
    }
    const Real q = radial.cusp ? distance + radial.width : std::hypot(distance, radial.width);
    const Real t = 2 * radial.width / q - 1;
    sum += coefficients[0] * (q / radial.width + (radial.cusp ? t / 2 : 0));
    const std::size_t smooth = Radial::kUnits - (radial.edge > 0 ? Radial::kEdgeUnits : 0);
    const Real outer = std::hypot(radial.edge, radial.width);
    for (std::size_t k = smooth; k < Radial::kUnits && distance < radial.edge; ++k) {
      sum += coefficients[k] * std::pow((outer - q) / (outer - radial.width), k - smooth + 2);
    }
    for (std::size_t k = 1; k < smooth; ++k) {
      const auto degree = static_cast<Real>(radial.cusp ? k + 1 : k);
      sum += coefficients[k] *
             (std::cos(degree * std::acos(t)) - (radial.cusp ? degree * degree * t : 0));
    }
    if (radial.pole != 0) {
      const Real slope = radial.pole / static_cast<Real>(radial.components - 1) / mean_kinetic;
      sum -= slope * radial.width / 2 * t;
    }
  }
  return sum;
}

/// A network at one point.
class Plain {
 public:
  Plain(const Network& network, const Point& x) : network_(network), x_(x), dimension_(x.size()) {
    for (std::size_t k = 0; k < network.basis().features(); ++k) {
      pooled_.push_back(0);
      for (std::size_t i = 0; i < dimension_; ++i) {
        inputs_.push_back(feature(network.basis().axis(i), k, x[i]));
        pooled_.back() += inputs_.back() / std::sqrt(static_cast<Real>(dimension_));
      }
    }
    for (const Term& term : network.terms()) terms_.push_back(value_of(term));
  }

  [[nodiscard]] Real value(const Point& parameters) const {
    Real sum = network_.offset + layer(parameters, false);
    sum += std::log(std::cosh(layer(parameters, true)));
    const std::size_t each = network_.wiring().particles.parameters_each(dimension_);
    for (std::size_t first = terms_.size(); first < network_.first_of_radial(0); first += each) {
      const auto own = std::span(parameters).subspan(first, each);
      sum += particle(own, 1) + (network_.basis().symmetry.mirror ? particle(own, -1) : 0);
    }
    for (std::size_t kind = 0; kind < network_.wiring().radials.size(); ++kind) {
      sum += radial_units(network_.wiring().radials[kind], network_.basis().kinetic,
                          std::span(parameters).subspan(network_.first_of_radial(kind)), x_);
    }
    return sum;
  }

  /// ∂F/∂θ_p for a term.
  [[nodiscard]] Real column(const Point& parameters, std::size_t p) const {
    return terms_[p] * (gated(p) ? std::tanh(layer(parameters, true)) : 1);
  }

 private:
  [[nodiscard]] bool gated(std::size_t p) const {
    return network_.basis().symmetry.two_images && network_.terms()[p].odd();
  }

  [[nodiscard]] Real layer(const Point& parameters, bool of_gated) const {
    Real sum = 0;
    for (std::size_t p = 0; p < terms_.size(); ++p) {
      sum += gated(p) == of_gated ? parameters[p] * terms_[p] : 0;
    }
    return sum;
  }

  [[nodiscard]] Real value_of(const Term& term) const {
    const bool pooled = term.kind == Term::Kind::kPooled;
    Real sum = 0;
    for (const Term& image :
         pooled ? std::set{term} : orbit(term, network_.basis().symmetry, dimension_)) {
      Real product = 1;
      for (const auto [site, k] : image.factors()) {
        product *= pooled ? pooled_[k] : inputs_[k * dimension_ + site];
      }
      sum += product;
    }
    return sum;
  }

  [[nodiscard]] Real particle(std::span<const Real> own, Real sign_of_odd) const {
    const bool pooled = network_.wiring().particles.pooled;
    Real z = own[1];
    for (std::size_t n = 0; n + 2 < own.size(); ++n) {
      const std::size_t k = pooled ? n : n / dimension_;
      z += own[n + 2] * (pooled ? pooled_[n] : inputs_[n]) * (k % 2 == 0 ? sign_of_odd : 1);
    }
    return own[0] * std::tanh(z);
  }

  const Network& network_;
  Point x_;
  std::size_t dimension_;
  Point inputs_;
  Point pooled_;
  Point terms_;
};

/// The logarithm of the hard walls' factors.
inline Real log_walls(const Basis& basis, const Point& x) {
  Real sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const Frame& frame = basis.frame(i);
    const Real angle = std::numbers::pi / 2 * (x[i] - frame.walls.low) / frame.walls.length();
    if (frame.walled()) {
      sum +=
          frame.powers[0] * std::log(std::sin(angle)) + frame.powers[1] * std::log(std::cos(angle));
    }
  }
  return sum;
}

struct Differences {
  double value = 0;
  std::vector<double> gradient;
  double laplacian = 0;  ///< Σ κ_i ∂_i².
};

template <class Function>
Differences differences(const Function& f, const Point& x, std::span<const double> kinetic) {
  constexpr Real kStep = 2e-5;
  const Real middle = f(x);
  Differences result{static_cast<double>(middle), {}, 0};
  for (std::size_t i = 0; i < x.size(); ++i) {
    Point moved = x;
    moved[i] = x[i] + kStep;
    const Real above = f(moved);
    moved[i] = x[i] - kStep;
    const Real below = f(moved);
    result.gradient.push_back(static_cast<double>((above - below) / (2 * kStep)));
    result.laplacian +=
        kinetic[i] * static_cast<double>((above - 2 * middle + below) / (kStep * kStep));
  }
  return result;
}

}  // namespace barron::natural::oracle
