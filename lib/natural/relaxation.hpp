#pragma once

#include "natural/trainer.hpp"
#include "natural/walkers.hpp"

namespace barron::natural {

/// Follows the residual r along the diffusion dX = 2κ∇f dt + √(2κ) dB. To second order an energy is
/// too high by ∫₀^∞ cov(r(X₀), r(X_t)) dt, which is the variance of ∫ r dt over twice the time.
/// Collective.
class Relaxation {
 public:
  /// Takes about `evaluations` samples in all.
  Relaxation(const Trainer& trainer, Sampler& sampler, double evaluations);

  /// One step of every walker. Returns the work done.
  double advance();
  [[nodiscard]] std::size_t steps() const { return steps_; }
  [[nodiscard]] bool complete() const { return steps_ == length_; }

  struct Memory {
    /// The integral above over the variance of r.
    double time = 0;
    /// The standard deviation of the part of r that did not decay, where that is significant: the
    /// walkers then disagree, as in two wells of unequal energy.
    double lasting = 0;
  };

  /// One for each wanted level.
  [[nodiscard]] std::vector<Memory> memories() const;

 private:
  double move();
  /// At the walkers, a row a level.
  [[nodiscard]] Matrix<double> residuals() const;

  const Trainer* trainer_;
  std::size_t length_;
  std::size_t count_;
  Walkers walkers_;
  double time_step_;
  std::size_t moves_ = 0;
  std::size_t steps_ = 0;
  double time_ = 0;
  /// Each walker's sums of r over the first and the second half, two rows a level.
  Matrix<double> halves_;
  std::vector<double> squares_;
};

}  // namespace barron::natural
