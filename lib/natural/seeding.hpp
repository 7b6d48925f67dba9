#pragma once

#include "natural/network.hpp"
#include "stats/random.hpp"

namespace barron::natural {

/// The same function with more particles, of zero amplitude, up to `shape`. They start along the
/// directions in which the network already varies, with their bends spread over its range.
[[nodiscard]] Network with_particles(const Network& network, ParticleShape shape, Random random);

}  // namespace barron::natural
