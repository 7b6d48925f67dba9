#pragma once

#include "flow/quadrature.hpp"
#include "flow/sampler.hpp"
#include "run/result.hpp"

namespace barron::flow {

/// What a result is judged against.
struct Training {
  double batch = 0;
  double steps = 0;
  double first_energy = 0;  ///< In the kernels' units.
};

/// The findings in the user's units, with the reason if they cannot be trusted.
[[nodiscard]] Measurement judge(const Findings& found, const Training& training,
                                const Sampler& sampler);

}  // namespace barron::flow
