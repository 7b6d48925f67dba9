#pragma once

#include <vector>

#include "natural/trial.hpp"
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

/// Shortens one of the network's distances at every fourth point, since a repulsive core may be as
/// unvisited as a tail.
void draw_together(const Network& logarithm, Range share, Random random, std::uint64_t step,
                   Points& points);

/// Means under u².
struct Typical {
  double logarithm;
  double energy;
  double kinetic;
};

/// How high log u should be at most, going by each point's rarest coordinate and by W.
[[nodiscard]] std::vector<double> ceilings(const Basis& basis, const Sample& outposts,
                                           const Typical& typical);

}  // namespace barron::natural
