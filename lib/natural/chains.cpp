#include <algorithm>
#include <cmath>
#include <numeric>

#include "natural/outposts.hpp"
#include "natural/records.hpp"
#include "natural/sampler.hpp"
#include "natural/walkers.hpp"

namespace barron::natural {
namespace {

constexpr double kTargetAcceptance = 0.8;
/// The effective share of samples that flattening u² may leave.
constexpr double kEffectiveShare = 0.6;
/// A guide serves until log u has moved this far from it, as a standard deviation.
constexpr double kGuideTolerance = 0.18;
/// Leaps may take this share of what a sample costs to use.
constexpr double kLeapShare = 0.15;
constexpr std::size_t kSettlingMoves = 3;

/// Tails and barriers are seldom visited under u², and so badly fitted; a flatter power helps.
double flattened_power(double deviation_of_log_density) {
  constexpr double kLeastPower = 0.3;
  return std::max(kLeastPower,
                  1 - std::sqrt(-std::log(kEffectiveShare)) / deviation_of_log_density);
}

/// The walkers follow an earlier, smaller network, and weights make up the difference: a move
/// needs many gradients, and the latest terms change u very little.
class Chains final : public Sampler {
 public:
  Chains(const Network& logarithm, std::size_t size, Random random, Communicator ranks)
      : size_(size),
        power_(flattened_power(std::sqrt(static_cast<double>(logarithm.dimension())))),
        random_(random),
        ranks_(ranks),
        step_size_(std::pow(static_cast<double>(logarithm.dimension()), -0.25)) {
    Points points;
    random.stream(3).uniform(0, logarithm.dimension(), ranks.share(size), points);
    map_to_marginals(logarithm.basis(), points, {});
    place(logarithm, std::move(points));
  }

  Batch draw(const Network& /*logarithm*/, Purpose purpose) override {
    move(purpose == Purpose::kTrain);
    if (purpose == Purpose::kMeasure) {
      walkers_.reflect(random_, moves_);
      // Mirrored values are equal only to rounding, and a resume evaluates them anew.
      place(walkers_.guide(), walkers_.points());
    }
    Batch batch{walkers_.points(), {}, walkers_.share().first, 1};
    batch.guide.assign(walkers_.logarithm().begin(), walkers_.logarithm().end());
    for (const double value : walkers_.logarithm()) {
      batch.log_density.push_back(2 * power_ * value);
    }
    return batch;
  }

  /// A stray starts again where its nearest sound neighbour is.
  void recall(std::span<const std::size_t> strays) override {
    const std::size_t count = walkers_.points().columns();
    if (strays.empty() || strays.size() == count) {
      return;
    }
    std::vector<std::size_t> sources(count);
    std::ranges::iota(sources, 0);
    for (const std::size_t k : strays) {
      while (std::ranges::binary_search(strays, sources[k])) {
        sources[k] = (sources[k] + 1) % count;
      }
    }
    place(walkers_.guide(), select_columns(walkers_.points(), sources));
  }

  Batch outposts(const Network& logarithm) override {
    const Range share = ranks_.share(outpost_count(logarithm));
    return {has_unvisited_tails(logarithm.basis())
                ? thrown_out(logarithm, walkers_.points(), share, random_, moves_)
                : along_diagonal(logarithm.basis(), share, random_, moves_),
            AlignedVector<double>(share.count)};
  }

  [[nodiscard]] std::size_t outpost_count(const Network& logarithm) const override {
    const bool needed =
        logarithm.wiring().particles.count > 0 || has_unvisited_tails(logarithm.basis());
    return needed ? size_ / 8 : 0;
  }

  void follow(const Network& logarithm, double sample_cost) override {
    constexpr double kFewestLeaps = 3;
    constexpr double kMostLeaps = 16;
    const Spread change = spread(log_weights(logarithm, 0.5, 0.5));
    const bool stale = !(change.deviation < kGuideTolerance);
    Network guide = walkers_.guide();
    guide.offset += change.mean;
    if (stale || logarithm.wiring().cost <= guide.wiring().cost) {
      guide = logarithm;
    }
    const double power = flattened_power(spread(log_weights(guide, 1, 0)).deviation);
    const bool unsettled = stale || std::abs(power - power_) > (1 - power_) / 4;
    Points points = walkers_.points();
    if (unsettled) {
      points = resample(points, log_weights(guide, power, power_), size_, ranks_).points;
      power_ = power;
    }
    place(guide, std::move(points));
    leaps_ = static_cast<std::size_t>(
        std::clamp(kLeapShare * sample_cost / leap_cost(), kFewestLeaps, kMostLeaps));
    for (std::size_t settling = 0;
         (unsettled || moves_ < kSettlingMoves) && settling < kSettlingMoves; ++settling) {
      move(true);
    }
  }

  Points typical_points(const Network& /*logarithm*/, std::size_t count) override {
    return resample(walkers_.points(), log_weights(walkers_.guide(), 1, power_), count, ranks_)
        .points;
  }

  [[nodiscard]] Network guide(const Network& /*logarithm*/) const override {
    return walkers_.guide();
  }
  [[nodiscard]] std::size_t size() const override { return size_; }
  [[nodiscard]] double cost(const Network& /*logarithm*/) const override {
    return static_cast<double>(leaps_ + 1) * leap_cost();
  }
  [[nodiscard]] bool covers_window() const override { return false; }

  [[nodiscard]] std::unique_ptr<Sampler> clone() const override {
    return std::make_unique<Chains>(*this);
  }

  [[nodiscard]] Record save() const override {
    Record record;
    record.set_child("guide", walkers_.guide().to_record());
    record.set_matrix("walkers", gather(walkers_.points(), {0, size_}, ranks_));
    record.set("power", power_);
    record.set("step_size", step_size_);
    set_count(record, "leaps", leaps_);
    set_count(record, "moves", moves_);
    return record;
  }

  void load(const Record& record) override {
    const Points all = record.matrix("walkers");
    require_stored(all.rows() == walkers_.points().rows() && all.columns() >= kSets, "walkers");
    size_ = all.columns();
    power_ = record.real("power");
    place(Network(walkers_.guide().shared_basis(), record.child("guide")), scatter(all, ranks_));
    step_size_ = record.real("step_size");
    leaps_ = count_in(record, "leaps");
    moves_ = count_in(record, "moves");
  }

 private:
  void place(const Network& guide, Points points) {
    walkers_ = Walkers(guide, power_, std::move(points), ranks_.share(size_).first);
  }

  [[nodiscard]] double leap_cost() const {
    return walkers_.guide().wiring().cost + 30 * static_cast<double>(walkers_.points().rows());
  }

  /// From the guide's u^(2·old_power) to another network's u^(2·new_power).
  [[nodiscard]] std::vector<double> log_weights(const Network& logarithm, double new_power,
                                                double old_power) const {
    Jet jet;
    evaluate_logarithm(logarithm, walkers_.points(), Derivatives::kGradient, jet);
    std::vector<double> result(walkers_.points().columns());
    std::ranges::transform(
        walkers_.logarithm(), jet.value, result.begin(),
        [&](double old, double now) { return 2 * (new_power * now - old_power * old); });
    return result;
  }

  struct Spread {
    double mean;
    double deviation;
  };

  [[nodiscard]] Spread spread(std::span<const double> values) const {
    std::array<double, 2> moments{};
    for (const double value : values) {
      moments[0] += value / static_cast<double>(size_);
      moments[1] += value * value / static_cast<double>(size_);
    }
    ranks_.sum(moments);
    return {moments[0], std::sqrt(std::abs(moments[1] - moments[0] * moments[0]))};
  }

  void move(bool adapt) {
    constexpr double kLongestStep = 1.5;
    const Basis& basis = walkers_.guide().basis();
    Stride stride{{}, leaps_, true};
    for (std::size_t site = 0; site < basis.dimension(); ++site) {
      stride.lengths.push_back(step_size_ * basis.axis(site).spread());
    }
    double accepted = walkers_.move(stride, random_, moves_++);
    if (adapt) {
      ranks_.sum({&accepted, 1});
      const double excess = accepted / static_cast<double>(size_) - kTargetAcceptance;
      step_size_ = std::min(step_size_ * std::exp(excess), kLongestStep);
    }
  }

  std::size_t size_;
  double power_;
  Random random_;
  Communicator ranks_;
  Walkers walkers_;
  double step_size_;  ///< In units of each marginal's spread.
  std::size_t leaps_ = 4;
  std::size_t moves_ = 0;
};

}  // namespace

std::unique_ptr<Sampler> make_chains(const Network& logarithm, std::size_t size, Random random,
                                     Communicator ranks) {
  return std::make_unique<Chains>(logarithm, size, random, ranks);
}

}  // namespace barron::natural
