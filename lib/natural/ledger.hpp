#pragma once

#include "io/record.hpp"

namespace barron::natural {

/// What a trainer has learnt and decided so far. Counts and flags are doubles too, so that one
/// table saves them all.
struct Ledger {
  static constexpr double kLeastOversampling = 20;

  double rounds = 0;
  double checks = 0;
  double fits_since_check = 0;
  double check_is_next = 0;
  double growing = 0;

  double variance = 0;
  /// The least variance among the fits since the last check, and how many have not lowered it.
  double cycle_variance = 0;
  double idle_fits = 0;
  /// The same among the checks.
  double best_variance = 0;
  double idle_checks = 0;
  double setbacks = 0;
  /// Rounds in a row whose samples fell into a false peak.
  double falls = 0;

  double kinetic = 0;
  /// For Poisson's equation: ⟨g²⟩, and the energy for each unit of volume.
  double norm = 1;
  double poisson_energy = 0;
  /// The typical excitation energy in the residual.
  double excitation = 1;
  double gap = 1;
  /// Roughly how far the windows' artificial ends move the energy.
  double truncation = 0;
  /// The standard error of the latest energy.
  double noise = 0;
  /// How many equal samples the last fit had.
  double fitted_samples = 1;
  /// That number for each sample, at the last check.
  double efficiency = 1;

  /// Scales the ridge: it rises after a poor step and falls after a good one.
  double caution = 1;
  /// The number of parameters before the last growth, and how many that added.
  double size_before = 0;
  double terms_added = 0;
  /// Samples a parameter in a fit.
  double oversampling = kLeastOversampling;

  /// After a fit, with `variance` up to date. `retreats` counts the steps that were refused.
  void note_fit(int retreats);
  /// The numbers of parameters before and after.
  void note_growth(double before, double after);
  /// After going back to the best trial.
  void note_setback();
  /// Whether neither more terms nor more samples help any longer.
  [[nodiscard]] bool stalled() const;
};

[[nodiscard]] Record to_record(const Ledger& ledger);
[[nodiscard]] Ledger ledger_from(const Record& record);

}  // namespace barron::natural
