#pragma once

#include <algorithm>
#include <cstddef>

#include "simd/matrix.hpp"

namespace barron::flow {

/// A mean of u² below this is the rounding of hats that miss the points, and is never scaled up.
inline constexpr double kNegligibleSquare = 1e-16;

/// The network u(y) = Σ_k c_k σ(w_k·y + b_k), with |w_k| = 1 and c = a/m.
///
/// A column is a particle: the d components of w, then b, then c. Gradients and velocities are laid
/// out alike. The padding stays zero, so that it adds nothing to u.
template <class T>
struct Particles {
  Matrix<T> parameters;
  double tau = 0;  ///< The sharpness of the hat σ.

  [[nodiscard]] std::size_t count() const { return parameters.columns(); }
  [[nodiscard]] std::size_t dimension() const { return parameters.rows() - 2; }
  [[nodiscard]] std::size_t bias_row() const { return dimension(); }
  [[nodiscard]] std::size_t amplitude_row() const { return dimension() + 1; }
};

template <class To, class From>
[[nodiscard]] Matrix<To> converted(const Matrix<From>& from) {
  Matrix<To> to(from.rows(), from.columns());
  for (std::size_t row = 0; row < from.rows(); ++row) {
    std::ranges::transform(from.row(row), to.data(row),
                           [](From value) { return static_cast<To>(value); });
  }
  return to;
}

template <class To, class From>
[[nodiscard]] Particles<To> converted(const Particles<From>& from) {
  return {converted<To>(from.parameters), from.tau};
}

}  // namespace barron::flow
