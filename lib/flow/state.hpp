#pragma once

#include <cstdint>

#include "flow/motion.hpp"
#include "flow/network.hpp"
#include "flow/plan.hpp"
#include "io/record.hpp"

namespace barron::flow {

/// Running means over the last eighth of the run, or the last thousand steps: for the history.
struct Trend {
  double energy = 0;
  double weight = 1;  ///< What the energy is divided by: ∫u², or 1 for Poisson's equation.
  double mean = 0;    ///< ∫u
};

/// All that changes as the flow runs, in the kernels' units.
struct State {
  explicit State(const Particles<double>& start)
      : particles(converted<float>(start)), momentum(particles) {}

  Particles<float> particles;
  Momentum momentum;
  Trend trend;
  std::int64_t steps = 0;
  double first_energy = 0;
};

/// Holds the plan's frame, units and batch too: they may depend on --init and on the ranks.
[[nodiscard]] Record to_record(const State& state, const Plan& plan);
/// Restores those parts of the plan. Throws InputError.
[[nodiscard]] State state_from(const Record& record, Plan& plan);

}  // namespace barron::flow
