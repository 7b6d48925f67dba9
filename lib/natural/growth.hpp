#pragma once

#include <vector>

#include "natural/trial.hpp"

namespace barron::natural {

/// Scores terms by the energy that each would save alone, cov(r, T)² / κ⟨|∇T|²⟩, on samples that
/// the trial was not fitted to, and so decides how the network grows.
class Audition {
 public:
  Audition(const Trial& trial, const std::vector<Term>& candidates);

  /// Not collective.
  void add(const Sample& sample);
  /// Collective.
  void reduce(const Moments& moments, Communicator ranks);

  /// Arithmetic operations a sample.
  [[nodiscard]] double cost() const { return terms_.wiring().cost / 2; }
  /// The typical excitation energy in the residual, or zero if there was no candidate.
  [[nodiscard]] double excitation() const { return excitation_; }

  /// The trial without the terms that save less than `negligible`, and with the best candidates, up
  /// to `terms` in all.
  [[nodiscard]] Trial grown(double negligible, std::size_t terms) const;

 private:
  Trial trial_;
  Network terms_;  ///< The trial's own, then the candidates.
  Matrix<double> sums_;
  std::vector<double> savings_;
  double excitation_ = 0;
};

}  // namespace barron::natural
