#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "flow/hat.hpp"
#include "flow/kernel.hpp"

/// The flow's kernel written plainly, in double precision, straight from the paper's formulas.
namespace barron::flow::oracle {

/// A value with its first two derivatives.
using Jet = std::array<double, 3>;

/// σ_τ, equation 6.
inline Jet smoothed_relu(double y, double tau) {
  static const hat::Spline spline = hat::excess();
  constexpr double kPieces = hat::kPieces;
  const Jet relu{std::max(y, 0.0), y > 0 ? 1.0 : 0.0, 0};
  const double t = kPieces * (1 - tau * std::abs(y)) - 0.5;
  if (t <= -0.5) return relu;
  const auto piece = static_cast<std::size_t>(std::min(t + 0.5, kPieces - 1));
  const auto c = [&](std::size_t power) { return spline[power][piece]; };
  const double rate = y > 0 ? -kPieces : kPieces;
  return {relu[0] + (c(0) + c(1) * t + c(2) * t * t + c(3) * t * t * t) / tau,
          relu[1] + (c(1) + 2 * c(2) * t + 3 * c(3) * t * t) * rate,
          (2 * c(2) + 6 * c(3) * t) * rate * rate * tau};
}

/// Equation 7.
inline Jet smoothed_hat(double z, double tau) {
  const Jet left = smoothed_relu(z + 1, tau);
  const Jet middle = smoothed_relu(2 * z, tau);
  const Jet right = smoothed_relu(z - 1, tau);
  return {left[0] - middle[0] + right[0], left[1] - 2 * middle[1] + right[1],
          left[2] - 4 * middle[2] + right[2]};
}

struct AtPoint {
  std::vector<Jet> hats;
  std::vector<double> gradient;
  double u = 0;
};

inline AtPoint network_at(const Particles<double>& particles, const Batch& batch, std::size_t j) {
  const std::size_t d = particles.dimension();
  const Matrix<double>& theta = particles.parameters;
  AtPoint at{{}, std::vector<double>(d)};
  for (std::size_t k = 0; k < particles.count(); ++k) {
    double z = theta(d, k);
    for (std::size_t i = 0; i < d; ++i) z += theta(i, k) * batch(i, j);
    const Jet& hat = at.hats.emplace_back(smoothed_hat(z, particles.tau));
    at.u += theta(d + 1, k) * hat[0];
    for (std::size_t i = 0; i < d; ++i) at.gradient[i] += theta(d + 1, k) * hat[1] * theta(i, k);
  }
  return at;
}

/// Sums over the points. The gradients are by (w, b, c), with their factor c.
struct Sums {
  std::array<double, kIntegrals> integrals{};
  Matrix<double> energy;
  Matrix<double> constraint;
};

inline Sums sums(Equation equation, const std::vector<double>& kappa,
                 const Particles<double>& particles, const Batch& batch) {
  const std::size_t d = particles.dimension();
  const Matrix<double>& theta = particles.parameters;
  Sums total{{}, {d + 2, particles.count()}, {d + 2, particles.count()}};
  for (std::size_t j = 0; j < batch.columns(); ++j) {
    const auto [hats, gradient, u] = network_at(particles, batch, j);
    const double field = batch(d + 1, j) * (equation == Equation::kPoisson ? -1 : u);
    const double weight = equation == Equation::kPoisson ? 1 : u;
    for (std::size_t i = 0; i < d; ++i)
      total.integrals[kKinetic] += kappa[i] * std::pow(gradient[i], 2);
    total.integrals[kField] += field * u;
    total.integrals[kSquare] += u * u;
    total.integrals[kValue] += u;
    for (std::size_t k = 0; k < particles.count(); ++k) {
      const auto [value, slope, curvature] = hats[k];
      const double c = theta(d + 1, k);
      double along = 0;
      for (std::size_t i = 0; i < d; ++i) along += kappa[i] * gradient[i] * theta(i, k);
      for (std::size_t i = 0; i <= d; ++i) {
        const double flux = i < d ? kappa[i] * gradient[i] : 0;
        total.energy(i, k) +=
            c * ((curvature * along + slope * field) * batch(i, j) + slope * flux);
        total.constraint(i, k) += c * slope * weight * batch(i, j);
      }
      total.energy(d + 1, k) += slope * along + value * field;
      total.constraint(d + 1, k) += value * weight;
    }
  }
  return total;
}

}  // namespace barron::flow::oracle
