#pragma once

#include <optional>

#include "natural/fit.hpp"
#include "natural/ledger.hpp"
#include "natural/workshop.hpp"

namespace barron::natural {

/// Every choice that a user would otherwise tune: sizes, sample counts and damping, from what a
/// trainer has seen so far. Costs are arithmetic operations over all ranks, by a model. It is a
/// view, made for the moment.
class Plan {
 public:
  Plan(const Workshop& workshop, const Trial& trial, const Ledger& ledger, const Sampler& sampler);

  /// To draw and assess one sample.
  [[nodiscard]] double sample_cost() const;
  /// For one sample of a fit, if the network had that many parameters.
  [[nodiscard]] double fit_cost(double parameters) const;
  [[nodiscard]] double solve_cost(double parameters) const;
  [[nodiscard]] double round_cost(double parameters) const;

  [[nodiscard]] double parameters() const;
  [[nodiscard]] bool in_blocks(double parameters) const;
  [[nodiscard]] double round_samples(double parameters) const;
  [[nodiscard]] std::size_t validation_samples() const;
  [[nodiscard]] Damping damping() const;

  /// Half as many parameters again; or, near the end of a budget, as many as the last round can
  /// fit.
  [[nodiscard]] double next_size(std::optional<double> allowance) const;
  /// The particles of a network with that many parameters.
  [[nodiscard]] ParticleShape particles(double parameters) const;

 private:
  [[nodiscard]] bool costly() const;

  const Workshop& workshop_;
  const Trial& trial_;
  const Ledger& ledger_;
  const Sampler& sampler_;
  const ParticleShape& particles_;
};

/// Points a step over all ranks. Throws InputError if the settings would not fit in memory.
[[nodiscard]] std::size_t batch_size(const Workshop& workshop);

[[nodiscard]] double mean_stiffness(const Network& network);

}  // namespace barron::natural
