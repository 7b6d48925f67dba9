#pragma once

#include <vector>

#include "natural/part.hpp"
#include "natural/survey.hpp"

namespace barron::natural {

/// A point on its way down W, with the length of its next step in each coordinate.
struct Descent {
  std::vector<double> point;
  std::vector<double> reach;
  double value = 0;
};

/// Evaluations of W that one iteration of descend() takes.
[[nodiscard]] inline double descent_evaluations(const Part& part) {
  return 2 * static_cast<double>(part.dimension()) + 8;
}

/// Diagonal Newton steps on a stencil that adapts its size, so that no derivative of W is needed.
void descend(const Part& part, std::size_t iterations, Descent& descent);

/// The Gaussian state at a minimum. Unless `each_width`, all coordinates get the same width, which
/// takes a number of evaluations that does not grow with the dimension.
[[nodiscard]] Well fit_well(const Part& part, const Descent& lowest, bool each_width,
                            Random random);

/// The best Gaussian at the origin that has one width in all coordinates.
[[nodiscard]] Well round_well(const Part& part, Random random);

}  // namespace barron::natural
