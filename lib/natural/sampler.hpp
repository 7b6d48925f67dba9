#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "natural/network.hpp"
#include "parallel/communicator.hpp"
#include "stats/random.hpp"

namespace barron::natural {

/// Samples fall into this many independent sets, whose scatter gives a standard error that allows
/// for autocorrelation.
inline constexpr std::size_t kSets = 32;

/// This rank's share of some points.
struct Batch {
  Points points;
  /// The logarithm of the density that they come from, up to a constant.
  AlignedVector<double> log_density;
  /// Point k belongs to set (first_set + k · set_stride) mod kSets.
  std::size_t first_set = 0;
  std::size_t set_stride = 0;
  /// log u of the guide that the walkers followed. Empty if there is none to compare with.
  AlignedVector<double> guide = {};
};

/// A source of points that, once weighted, are distributed as u² for a given log u. Collective.
class Sampler {
 public:
  virtual ~Sampler() = default;

  enum class Purpose { kTrain, kMeasure };
  [[nodiscard]] virtual Batch draw(const Network& logarithm, Purpose purpose) = 0;
  /// Takes back this rank's points of the last batch that went where u counts as zero. Not
  /// collective.
  virtual void recall(std::span<const std::size_t> /*strays*/) {}
  /// Points that seek out the window's edges and corners, where polynomials stray. They carry no
  /// weight in any mean. There may be none.
  [[nodiscard]] virtual Batch outposts(const Network& logarithm) = 0;
  [[nodiscard]] virtual std::size_t outpost_count(const Network& logarithm) const = 0;
  /// Makes later batches independent of earlier ones, and suits them to a new network, of which
  /// each sample will cost `sample_cost` operations.
  virtual void follow(const Network& logarithm, double sample_cost) = 0;
  /// About `count` points over all ranks, distributed as u² without weights.
  [[nodiscard]] virtual Points typical_points(const Network& logarithm, std::size_t count) = 0;
  /// A network near `logarithm` that is cheap to evaluate.
  [[nodiscard]] virtual Network guide(const Network& logarithm) const = 0;

  /// Points a batch over all ranks, before any are thinned out.
  [[nodiscard]] virtual std::size_t size() const = 0;
  /// Arithmetic operations to draw one of them.
  [[nodiscard]] virtual double cost(const Network& logarithm) const = 0;
  /// Whether a batch covers the whole window, however little of u lies there.
  [[nodiscard]] virtual bool covers_window() const = 0;

  [[nodiscard]] virtual std::unique_ptr<Sampler> clone() const = 0;
  [[nodiscard]] virtual Record save() const = 0;
  virtual void load(const Record& record) = 0;
};

/// Sobol points over the window, with weights.
[[nodiscard]] std::unique_ptr<Sampler> make_quadrature(const Network& logarithm, std::size_t size,
                                                       Random random, Communicator ranks);

/// Walkers that persist between steps and move by Hamiltonian Monte Carlo.
[[nodiscard]] std::unique_ptr<Sampler> make_chains(const Network& logarithm, std::size_t size,
                                                   Random random, Communicator ranks);

}  // namespace barron::natural
