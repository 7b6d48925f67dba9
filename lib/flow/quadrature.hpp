#pragma once

#include <cstddef>
#include <cstdint>

#include "flow/kernel.hpp"
#include "flow/sampler.hpp"
#include "parallel/communicator.hpp"
#include "stats/estimate.hpp"

namespace barron::flow {

/// What the quadrature finds, in the kernels' units.
struct Findings {
  Estimate energy;
  Estimate kinetic;
  Estimate potential;
  double flat_energy = 0;  ///< That of the best constant u.
  double mean_square = 0;
  // The rest is for an eigenfunction.
  double filling = 0;        ///< (∫u²)²/∫u⁴
  double minor_sign = 0;     ///< The share of ∫u² where u has its less common sign.
  Estimate sharpening_gain;  ///< The energy of u less that of |u|^(3/2).
  double points = 0;
};

/// Integrates over independently shifted Sobol points, a slice at a time. Their spread gives the
/// errors. The shifts are never those of training.
class Quadrature {
 public:
  /// Aims at about `points` in all. Each `label` has its own shifts.
  Quadrature(Particles<double> particles, std::uint64_t label, double points);

  /// Adds a slice. Collective. Throws InputError where W or f is not finite.
  void advance(Sampler& sampler, Communicator ranks);

  [[nodiscard]] bool complete() const { return done_ >= goal_; }
  /// True when the points are a power of two a shift, and so evenly spread.
  [[nodiscard]] bool even() const;
  [[nodiscard]] Findings findings(Equation equation) const;

 private:
  void add(const Sampler& sampler, const Batch& batch, Matrix<double>& sums, std::size_t shift);

  double operations_;  ///< Of the network at one point.
  Evaluator evaluator_;
  std::uint64_t first_shift_;
  std::size_t goal_;      ///< Points a shift.
  std::size_t done_ = 0;  ///< Points a shift.
  Matrix<double> sums_;   ///< A row an integral, a column a shift.
};

}  // namespace barron::flow
