#pragma once

#include <optional>
#include <vector>

#include "natural/fit.hpp"

namespace barron::natural {

/// Judges steps away from a trial, on samples that the fit has not seen. Collective.
class Validation {
 public:
  Validation(const Trial& trial, std::vector<Sample>& samples, const std::vector<Sample>& outposts,
             Damping damping, Communicator ranks);

  struct Step {
    Trial trial;
    /// The variance after the step over that before, under the old weights.
    double gain = 1;
    /// The standard deviation of the change in log u.
    double change = 0;
    /// How many shorter or more damped steps it took to find this one.
    int retreats = 0;
  };

  /// The boldest step of the fit that does no harm, if there is one.
  [[nodiscard]] std::optional<Step> best_step(const Fit& fit, double ridge, double negligible);

 private:
  [[nodiscard]] std::optional<Step> judge(Trial next);
  /// Whether u rises at some outpost much faster than imaginary time would raise it.
  [[nodiscard]] bool strays(const Trial& next, double shift);

  const Trial& trial_;
  std::vector<Sample>& samples_;
  const std::vector<Sample>& outposts_;
  Damping damping_;
  Communicator ranks_;
  Moments before_;
  /// The same under the fit's weights, which are kept here.
  Moments flattened_;
  std::vector<std::vector<double>> old_weights_;
  std::vector<AlignedVector<double>> old_logarithms_;
};

/// Lowers the envelope until its largest value at the samples is zero, so that weights stay within
/// range, then assesses the trial at all of them. Collective.
[[nodiscard]] Moments level_and_assess(Trial& trial, std::vector<Sample>& samples,
                                       Communicator ranks);

}  // namespace barron::natural
