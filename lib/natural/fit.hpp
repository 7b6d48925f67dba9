#pragma once

#include <memory>
#include <optional>
#include <span>

#include "natural/trial.hpp"

namespace barron::natural {

/// How cautious a step is.
struct Damping {
  /// μ: the step spans an imaginary time of 1/μ.
  double inertia = 0;
  /// ν: residuals of higher energy are fitted by least squares, and lower ones by Galerkin's rule.
  double crossover = 1;
  /// The state's kinetic energy: a scale for the spacing of levels.
  double kinetic = 1;
  /// The share of the mean weight that each walker gets on top of its own, in the least-squares
  /// part. Under u² alone, a false hole in u has no weight, and so is never filled.
  double flattening = 0;
  /// A residual far beyond this gets less of that extra weight, so that it cannot rule a step.
  double outlier = 1;
  /// Whether the points cover the whole window, so that a step must be tame all over it.
  bool whole_window = false;

  /// Point k's weight in the least-squares part.
  [[nodiscard]] double weight(const Sample& sample, std::size_t k, double mean_weight) const {
    const double excess = flattening > 0 && outlier > 0 ? sample.residual(0, k) / outlier : 0;
    return sample.weight[k] + flattening * mean_weight / (1 + excess * excess);
  }
};

/// The linear system of one step, summed over batches.
class Fit {
 public:
  virtual ~Fit() = default;

  /// `earlier` counts the samples so far over all ranks. Not collective.
  virtual void add(const Sample& sample, double earlier, double mean_weight) = 0;
  /// Keeps the step from worsening the residual at points that have no weight of their own. Each
  /// adds at most `cost` to the weighted sum of squares, and does so if its residual is well beyond
  /// `scale`. Not collective.
  virtual void restrain(const Sample& /*outposts*/, double /*cost*/, double /*scale*/) {}
  /// Keeps the step from lifting log u to its ceiling at such points, and pulls it down where it is
  /// above. Each costs about `cost` in energy if log u moves by its distance from the ceiling.
  virtual void hold_down(const Sample& /*outposts*/, std::span<const double> /*ceilings*/,
                         double /*cost*/) {}
  /// Sums over the ranks, once all samples are in. Collective.
  virtual void reduce(const Moments& moments, Communicator ranks) = 0;
  /// The trial after a full step, in which changing the network by 1 anywhere costs about `ridge`
  /// in energy. Terms that save less than `negligible` may get a coefficient of zero. Not
  /// collective.
  [[nodiscard]] virtual Trial solve(double ridge, double negligible) const = 0;
};

/// A damped Newton step in the energy metric, for a ground state or Poisson's equation.
[[nodiscard]] std::unique_ptr<Fit> make_newton_fit(const Trial& trial, Damping damping);

/// The lowest states in the span of the factors' terms.
[[nodiscard]] std::unique_ptr<Fit> make_ritz_fit(const Trial& trial, Damping damping);

/// Blocks are only a preconditioner, so this many samples a parameter of a block suffice.
inline constexpr double kBlockOversampling = 16;

/// How many parameters of a network with `parameters` in all are solved for together.
[[nodiscard]] std::size_t block_size(const Trial& trial, std::size_t parameters);

/// Each parameter's weight in the ridge: the mean square of its unit over the window, or a milder
/// power of that where the far corners are never seen.
[[nodiscard]] std::vector<double> ridge_weights(const Network& network, bool whole_window);

/// Splits a sample's columns into pieces whose Jacobians stay in cache.
[[nodiscard]] std::vector<Range> jacobian_chunks(std::size_t columns);

}  // namespace barron::natural
