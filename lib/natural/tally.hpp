#pragma once

#include <optional>
#include <vector>

#include "natural/relaxation.hpp"
#include "run/result.hpp"

namespace barron::natural {

/// One level of one part, as measured.
struct Level {
  Estimate energy;
  double variance = 0;
  /// How far the energy is likely to be too high.
  double bias = 0;
  /// What else it may be off by: cuts, rounding, wells that disagree.
  double allowance = 0;
};

/// Measures a trainer's trial on new samples, a batch at a time. Collective, but for the accessors.
class Tally {
 public:
  /// The trainer must not step while this lives. `work` is roughly what there is to spend.
  Tally(const Trainer& trainer, double work);
  Tally(const Trainer& trainer, const Record& state);
  [[nodiscard]] Record save() const;

  /// Returns the work done.
  double advance();
  /// Whether there are enough samples for the accessors below.
  [[nodiscard]] bool ready() const;

  [[nodiscard]] Level level(std::size_t index) const;
  /// Means in the ground state: of W, then of the part's observables. The accuracy bounds the
  /// first-order bias by Cauchy–Schwarz.
  [[nodiscard]] Quantity mean(std::size_t index) const;
  [[nodiscard]] Quantity kinetic_energy() const;
  /// ½∫κ|∇u|² - ∫fu for each unit of volume, with the relative L² error of u as its accuracy.
  [[nodiscard]] Quantity poisson_energy() const;
  /// Whether single samples rule the variance, so that no error can be given.
  [[nodiscard]] bool wild() const;
  /// Whether the walkers fail to follow u².
  [[nodiscard]] bool frozen() const;

 private:
  /// Rows of the sums. After these come three for each level, then two for each mean.
  enum Row : std::size_t { kMass, kCount, kKinetic, kLevels };
  enum LevelRow : std::size_t { kNorm, kOverlap, kSquare, kLevelRows };

  [[nodiscard]] static std::size_t level_row(std::size_t index, LevelRow row) {
    return kLevels + index * kLevelRows + row;
  }
  [[nodiscard]] std::size_t mean_row(std::size_t index) const;
  [[nodiscard]] Estimate ratio(std::size_t numerator, std::size_t denominator) const;
  [[nodiscard]] Quantity with_bias(Estimate estimate, double variance) const;
  void add(const Sample& sample, Matrix<double>& sums);
  double relax();
  /// Returns the work done.
  double find_slow_bias();

  const Trainer* trainer_;
  std::unique_ptr<Sampler> sampler_;
  double relaxation_samples_;
  std::optional<Relaxation> relaxation_;
  std::vector<Relaxation::Memory> memories_;
  double slow_bias_ = 0;
  std::size_t batches_ = 0;
  /// A column an independent set of samples.
  Matrix<double> sums_;
  /// The largest single term in the lowest level's sum of squares.
  double largest_ = 0;
};

}  // namespace barron::natural
