#pragma once

#include <cstdint>

#include "flow/flow.hpp"
#include "flow/kernel.hpp"
#include "flow/particles.hpp"

namespace barron::flow {

/// How gradients become a step, in the kernels' units.
struct Dynamics {
  Equation equation = Equation::kEigenvalue;
  Mobility mobility = Mobility::kAdaptive;
  double inner_rate = 0;  ///< For w and b.
  double outer_rate = 0;  ///< For c.
  double memory = 0;      ///< The weight of earlier steps in the running means.
};

/// What the flow remembers of earlier steps.
struct Momentum {
  explicit Momentum(const Particles<float>& particles);

  Matrix<float> energy;      ///< The running mean of ∇V, laid out like the particles.
  Matrix<float> constraint;  ///< The same for ∇C.
  /// Running means of |∇V - s∇C|² for each particle's w, b and c, a row each.
  Matrix<float> squares;
  double multiplier = 0;  ///< s. For Poisson's equation it is -∫u.
  double speed = 0;       ///< ‖∇V - s∇C‖ in L²(μ): the size of the theorem's velocity.
};

/// Moves the particles by -pace · M(∇V - s∇C), with both gradients tangent to the sphere and
/// s = ⟨∇V, M∇C⟩/⟨∇C, M∇C⟩; then restores |w| = 1 and ‖u‖ = 1. Poisson's equation has no
/// constraint.
///
/// `sums` are over all ranks' `points`, and are used up. `step` counts from 0.
void move(const Dynamics& dynamics, std::int64_t step, double pace, std::size_t points,
          GradientSums& sums, Momentum& momentum, Particles<float>& particles);

}  // namespace barron::flow
