#pragma once

#include <vector>

#include "natural/network.hpp"
#include "parallel/communicator.hpp"
#include "stats/random.hpp"

/// Where walkers seldom go, nothing keeps a polynomial from rising to a false peak, and sooner or
/// later a walker falls in. Outposts are points that look for such peaks first. Nothing here is
/// collective.
namespace barron::natural {

/// Whether some coordinate's window is much wider than the state.
[[nodiscard]] bool has_unvisited_tails(const Basis& basis);

/// Points near the diagonal, where sums over coordinates are extreme.
[[nodiscard]] Points along_diagonal(const Basis& basis, Range share, Random random,
                                    std::uint64_t step);

/// Walkers with some of their coordinates thrown anywhere in the windows. Every other one has then
/// climbed the network.
[[nodiscard]] Points thrown_out(const Network& logarithm, const Points& walkers, Range share,
                                Random random, std::uint64_t step);

/// How high log u should be at most, going by each point's rarest coordinate. `typical` is its mean
/// under u².
[[nodiscard]] std::vector<double> ceilings(const Basis& basis, const Points& points,
                                           double typical);

}  // namespace barron::natural
