#pragma once

#include <span>
#include <vector>

#include "natural/kernel.hpp"
#include "parallel/communicator.hpp"
#include "stats/random.hpp"

namespace barron::natural {

/// How far one move of Hamiltonian Monte Carlo goes.
struct Stride {
  /// The length of a leap at unit momentum, in each coordinate.
  std::vector<double> lengths;
  std::size_t leaps = 1;
  /// Whether each walker scales the lengths at random, which frees those that are stuck.
  bool jitter = true;
};

/// This rank's share of a population distributed as u^(2·power), for a guide network's u. Walkers
/// bounce off the ends of the windows, or go round periodic ones. Nothing here is collective.
class Walkers {
 public:
  Walkers() = default;
  /// `first` is the global number of the first point.
  Walkers(Network guide, double power, Points points, std::size_t first);

  /// One move of every walker, with the random numbers of `step`. Returns the sum of the chances of
  /// acceptance.
  double move(const Stride& stride, const Random& random, std::uint64_t step);
  /// Applies each of the guide's mirrors to a random half of the walkers.
  void reflect(const Random& random, std::uint64_t step);

  [[nodiscard]] const Network& guide() const { return guide_; }
  [[nodiscard]] const Points& points() const { return points_; }
  [[nodiscard]] Range share() const { return {first_, points_.columns()}; }
  /// The guide's log u at the walkers.
  [[nodiscard]] std::span<const double> logarithm() const {
    return {jet_.value.data(), points_.columns()};
  }

 private:
  double move_block(Range block, const Stride& stride, const Random& random, std::uint64_t step);

  Network guide_;
  double power_ = 1;
  Points points_;
  std::size_t first_ = 0;
  Jet jet_;
};

/// Independent points from the product of the basis's marginals, given uniform ones. Adds the
/// logarithm of their density to `log_density`, unless that is empty.
void map_to_marginals(const Basis& basis, Points& points, std::span<double> log_density);

/// Maps uniform points to the windows, evenly in t, and adds the logarithm of their density.
void map_to_windows(const Basis& basis, Points& points, std::span<double> log_density);

/// Maps uniform points to the windows with Chebyshev's density, which is highest at the ends.
void map_to_edges(const Basis& basis, Points& points);

[[nodiscard]] Points select_columns(const Points& points, std::span<const std::size_t> columns);

/// The part `wanted` of all ranks' points, in order. Collective.
[[nodiscard]] Points gather(const Points& points, Range wanted, Communicator ranks);

/// This rank's share of all the points.
[[nodiscard]] Points scatter(const Points& all, Communicator ranks);

struct Resampled {
  Points points;               ///< This rank's share.
  double log_mean_weight = 0;  ///< Over all ranks.
};

/// `count` points over all ranks, by systematic resampling. Collective.
[[nodiscard]] Resampled resample(const Points& points, std::span<const double> log_weights,
                                 std::size_t count, Communicator ranks);

}  // namespace barron::natural
