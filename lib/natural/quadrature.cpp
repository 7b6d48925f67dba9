#include <algorithm>
#include <cmath>

#include "natural/kernel.hpp"
#include "natural/records.hpp"
#include "natural/sampler.hpp"
#include "natural/walkers.hpp"
#include "simd/elementwise.hpp"
#include "stats/sobol.hpp"

namespace barron::natural {
namespace {

/// Below this log-weight, a training point is kept with probability (weight/threshold)^kThinning.
constexpr double kThinningThreshold = -5;
constexpr double kThinning = 0.25;

class Quadrature final : public Sampler {
 public:
  Quadrature(std::size_t dimension, std::size_t size, Random random, Communicator ranks)
      : sobol_(dimension, random), size_(size), random_(random.stream(1)), ranks_(ranks) {}

  Batch draw(const Network& logarithm, Purpose purpose) override {
    const bool training = purpose == Purpose::kTrain;
    const std::size_t set = training ? kSets : draws_ % kSets;
    Range share = ranks_.share(size_);
    share.first += (training ? draws_ : draws_ / kSets) * size_;
    ++draws_;
    Batch batch = spread(logarithm.basis(), round_ * (kSets + 1) + set, share);
    batch.first_set = set;
    return training && !logarithm.terms().empty() ? thinned(logarithm, batch, share) : batch;
  }

  Batch outposts(const Network& logarithm) override {
    Range share = ranks_.share(outpost_count(logarithm));
    share.first += draws_ * outpost_count(logarithm);
    Batch batch{{}, AlignedVector<double>(share.count)};
    sobol_.fill(~round_, share, batch.points);
    map_to_edges(logarithm.basis(), batch.points);
    return batch;
  }

  [[nodiscard]] std::size_t outpost_count(const Network& logarithm) const override {
    return logarithm.terms().empty() ? 0 : size_ / 8;
  }

  void follow(const Network& /*logarithm*/, double /*sample_cost*/) override {
    ++round_;
    draws_ = 0;
  }

  Points typical_points(const Network& logarithm, std::size_t count) override {
    constexpr std::size_t kCandidatesEach = 64;
    follow(logarithm, 0);
    const Batch batch =
        spread(logarithm.basis(), round_ * (kSets + 1), ranks_.share(count * kCandidatesEach));
    return resample(batch.points, log_weights(logarithm, batch), count, ranks_).points;
  }

  [[nodiscard]] Network guide(const Network& logarithm) const override { return logarithm; }
  [[nodiscard]] std::size_t size() const override { return size_; }
  [[nodiscard]] double cost(const Network& logarithm) const override {
    return logarithm.wiring().cost + 200 * static_cast<double>(logarithm.dimension());
  }
  [[nodiscard]] bool covers_window() const override { return true; }

  [[nodiscard]] std::unique_ptr<Sampler> clone() const override {
    return std::make_unique<Quadrature>(*this);
  }

  [[nodiscard]] Record save() const override {
    Record record;
    set_count(record, "round", round_);
    set_count(record, "draws", draws_);
    return record;
  }

  void load(const Record& record) override {
    round_ = count_in(record, "round");
    draws_ = count_in(record, "draws");
  }

 private:
  /// Points that are even in each frame's t.
  [[nodiscard]] Batch spread(const Basis& basis, std::uint64_t shift, Range share) const {
    Batch batch;
    sobol_.fill(shift, share, batch.points);
    batch.log_density.assign(share.count, 0);
    for (std::size_t site = 0; site < basis.dimension(); ++site) {
      const Frame frame = basis.frame(site);
      const Interval stretched{frame.stretch(frame.window.low), frame.stretch(frame.window.high)};
      const std::span<double> row = batch.points.row(site);
      for (double& x : row) {
        x = stretched.low + x * stretched.length();
      }
      if (frame.focus_width == 0) {
        continue;
      }
      std::vector<double> growth(row.size());
      simd::exp(row, growth);
      for (std::size_t k = 0; k < row.size(); ++k) {
        row[k] = frame.focus + frame.focus_width * (growth[k] - 1 / growth[k]) / 2;
        growth[k] = (growth[k] + 1 / growth[k]) / 2;
      }
      simd::log(growth, growth);
      std::ranges::transform(batch.log_density, growth, batch.log_density.begin(), std::minus());
    }
    return batch;
  }

  static std::vector<double> log_weights(const Network& logarithm, const Batch& batch) {
    Jet jet;
    evaluate_logarithm(logarithm, batch.points, Derivatives::kGradient, jet);
    std::vector<double> result(batch.points.columns());
    std::ranges::transform(batch.log_density, jet.value, result.begin(),
                           [](double density, double value) { return 2 * value - density; });
    return result;
  }

  /// Drops most points of the far tails, which would cost as much in a fit as the others.
  [[nodiscard]] Batch thinned(const Network& logarithm, const Batch& batch, Range share) const {
    const std::vector<double> weights = log_weights(logarithm, batch);
    Matrix<double> coins;
    random_.uniform(round_, 1, share, coins);
    simd::log(coins.row(0), coins.row(0));
    std::vector<std::size_t> kept;
    Batch result;
    for (std::size_t k = 0; k < weights.size(); ++k) {
      const double log_chance = std::min(0.0, kThinning * (weights[k] - kThinningThreshold));
      if (coins(0, k) < log_chance) {
        kept.push_back(k);
        result.log_density.push_back(batch.log_density[k] + log_chance);
      }
    }
    result.points = select_columns(batch.points, kept);
    return result;
  }

  Sobol sobol_;
  std::size_t size_;
  Random random_;
  Communicator ranks_;
  std::size_t round_ = 0;
  std::size_t draws_ = 0;
};

}  // namespace

std::unique_ptr<Sampler> make_quadrature(const Network& logarithm, std::size_t size, Random random,
                                         Communicator ranks) {
  return std::make_unique<Quadrature>(logarithm.dimension(), size, random, ranks);
}

}  // namespace barron::natural
