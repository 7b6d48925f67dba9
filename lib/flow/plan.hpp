#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "flow/flow.hpp"
#include "flow/frame.hpp"
#include "flow/motion.hpp"
#include "flow/network.hpp"

namespace barron::flow {

/// The settings, with the choices made.
struct Plan {
  Frame frame;
  Units units;
  std::size_t particles = 0;
  std::size_t batch = 0;
  std::size_t dataset = 0;
  double tau = 0;
  Start start = Start::kBox;
  Mobility mobility = Mobility::kAdaptive;
  // Where absent these follow the particles and τ, which --init may still change.
  std::optional<double> rate;
  std::optional<double> amplitude_mobility;
  double memory = 0;
  double decay = 0;

  /// Takes the shape of a network that was planned elsewhere.
  void adopt(const Network& network) {
    frame = network.frame;
    particles = network.particles.count();
    tau = network.particles.tau;
  }
};

/// Collective. Throws InputError for what the flow cannot solve, and for settings out of range.
[[nodiscard]] Plan make_plan(const Problem& problem, const Settings& given, Random random,
                             Communicator ranks);

/// Throws InputError if a network of this size is past the limits.
void check_size(std::size_t particles, std::size_t inputs);

/// For a run that is given no limit: a few seconds of one core, unless the problem is large.
[[nodiscard]] std::int64_t default_steps(const Plan& plan, double field_cost);

[[nodiscard]] Dynamics dynamics_of(const Plan& plan, Equation equation);

}  // namespace barron::flow
