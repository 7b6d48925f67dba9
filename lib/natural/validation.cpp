#include "natural/validation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace barron::natural {
namespace {

constexpr int kRidgeAttempts = 3;
constexpr double kRidgeGrowth = 30;

Moments moments_of(const Trial& trial, const std::vector<Sample>& samples, Communicator ranks) {
  Moments moments(trial);
  for (const Sample& sample : samples) {
    moments.add(sample);
  }
  moments.reduce(ranks);
  return moments;
}

Trial part_way(const Trial& from, Trial to, double share) {
  std::vector<double>& parameters = to.trained().parameters;
  std::ranges::transform(from.trained().parameters, parameters, parameters.begin(),
                         [&](double old, double now) { return std::lerp(old, now, share); });
  return to;
}

/// Processors of different kinds round differently, and all ranks must hold one network.
void agree_on(Trial& trial, Communicator ranks) {
  for (Network& network : trial.factors.empty() ? std::span(&trial.envelope, 1) : trial.factors) {
    ranks.broadcast(network.parameters);
  }
  ranks.broadcast(trial.energies);
}

}  // namespace

Moments level_and_assess(Trial& trial, std::vector<Sample>& samples, Communicator ranks) {
  double peak = -std::numeric_limits<double>::max();
  for (Sample& sample : samples) {
    sample.assess(trial);
    for (std::size_t k = 0; k < sample.size(); ++k) {
      if (!std::ranges::binary_search(sample.strays, k)) {
        peak = std::max(peak, sample.envelope.value[k]);
      }
    }
  }
  ranks.max({&peak, 1});
  if (trial.role == Trial::Role::kGround) {
    trial.envelope.offset -= peak;
    for (Sample& sample : samples) {
      sample.lower_envelope(peak);
    }
  }
  return moments_of(trial, samples, ranks);
}

Validation::Validation(const Trial& trial, std::vector<Sample>& samples,
                       const std::vector<Sample>& outposts, Damping damping, Communicator ranks)
    : trial_(trial),
      samples_(samples),
      outposts_(outposts),
      damping_(damping),
      ranks_(ranks),
      before_(moments_of(trial, samples, ranks)),
      flattened_(trial) {
  for (const Sample& sample : samples) {
    std::vector<double>& weights = old_weights_.emplace_back();
    for (std::size_t k = 0; k < sample.size(); ++k) {
      weights.push_back(damping.weight(sample, k, before_.mass() / before_.count()));
    }
    old_logarithms_.push_back(sample.envelope.value);
    flattened_.add(sample, old_weights_.back());
  }
  flattened_.reduce(ranks);
}

std::optional<Validation::Step> Validation::best_step(const Fit& fit, double ridge,
                                                      double negligible) {
  const bool linear = trial_.trained().wiring().particles.count == 0;
  // An eigenvector has no shorter step, and particles do better with more damping.
  const int halvings = linear && trial_.role != Trial::Role::kExcited ? 3 : 1;
  int retreats = 0;
  for (int attempt = 0; attempt < (linear ? 1 : 2) * kRidgeAttempts; ++attempt) {
    Trial full = fit.solve(ridge, attempt == 0 ? negligible : 0);
    agree_on(full, ranks_);
    for (int halving = 0; halving < halvings; ++halving, ++retreats) {
      if (auto step =
              judge(halving == 0 ? full : part_way(trial_, full, std::ldexp(1, -halving)))) {
        step->retreats = retreats;
        return step;
      }
    }
    ridge *= linear ? kRidgeGrowth : std::sqrt(kRidgeGrowth);
  }
  return std::nullopt;
}

bool Validation::strays(const Trial& next, double shift) {
  constexpr double kLargestRise = 3;
  double excess = 0;
  Jet jet;
  for (const Sample& outposts : outposts_) {
    evaluate_logarithm(next.envelope, outposts.batch.points, Derivatives::kGradient, jet);
    for (std::size_t k = 0; k < outposts.size(); ++k) {
      // Far down, u may come up by half of its depth.
      const double old = outposts.envelope.value[k];
      excess = std::max(excess, jet.value[k] - shift - kLargestRise - std::max(old, old / 2));
    }
  }
  ranks_.max({&excess, 1});
  return excess > 0;
}

std::optional<Validation::Step> Validation::judge(Trial next) {
  const Moments after = level_and_assess(next, samples_, ranks_);
  Moments fixed(next);
  std::array<double, 2> change{};
  for (std::size_t index = 0; index < samples_.size(); ++index) {
    fixed.add(samples_[index], old_weights_[index]);
    for (std::size_t k = 0; k < samples_[index].size(); ++k) {
      const double difference = samples_[index].envelope.value[k] - old_logarithms_[index][k];
      change[0] += old_weights_[index][k] * difference / flattened_.mass();
      change[1] += old_weights_[index][k] * difference * difference / flattened_.mass();
    }
  }
  fixed.reduce(ranks_);
  ranks_.sum(change);

  // Under fixed weights a short step always lowers the variance; the slack is for noise. New Ritz
  // vectors may be other states than the old, and worse for having just been found.
  const bool excited = next.role == Trial::Role::kExcited;
  const double slack = excited ? 30 : next.trained().wiring().particles.count > 0 ? 1.2 : 1.5;
  const double gain = fixed.variance() / flattened_.variance();
  bool harmless = gain <= slack || (excited && trial_.energies.front() == trial_.energies.back() &&
                                    std::isfinite(fixed.variance()));
  if (damping_.whole_window && next.role == Trial::Role::kGround) {
    // A new peak of u must pay for itself: it is a well being found, or else an artefact.
    const double fall = before_.bounded_energy() - after.bounded_energy();
    harmless =
        harmless && !strays(next, change[0]) &&
        (after.variance() <= 4 * before_.variance() || fall > 0.1 * std::sqrt(before_.variance()));
  } else if (next.role == Trial::Role::kGround) {
    // Weights that grow far more unequal than the step's size explains show a false peak.
    const double expected = std::exp(-8 * std::abs(change[1] - change[0] * change[0]));
    harmless = harmless && after.effective_count() > 0.2 * expected * before_.effective_count();
  }
  if (!harmless) {
    return std::nullopt;
  }
  return Step{std::move(next), gain, std::sqrt(std::abs(change[1] - change[0] * change[0]))};
}

}  // namespace barron::natural
