#pragma once

#include <span>

namespace barron {

/// A mean with its standard error.
struct Estimate {
  double value = 0;
  double error = 0;
};

/// Σ numerators / Σ denominators over independent groups of samples (at least two).
[[nodiscard]] Estimate ratio_of_sums(std::span<const double> numerators,
                                     std::span<const double> denominators);

}  // namespace barron
