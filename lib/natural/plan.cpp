#include "natural/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "natural/proposals.hpp"
#include "parallel/errors.hpp"

namespace barron::natural {
namespace {

using Role = Trial::Role;

/// Operations of the model for a multiply-add in a matrix product, and for P³ of a solve.
constexpr double kProductCost = 0.9;
constexpr double kSolveCost = 1.5;

/// Coordinates of a batch on one rank, and the particles' parameters.
constexpr std::size_t kMostBatchNumbers = 50'000'000;
constexpr std::size_t kMostParticleParameters = 50'000;

double most_parameters(const Trial& trial) {
  if (trial.role == Role::kExcited) {
    return 2400;
  }
  return std::max(3200.0, 40 * static_cast<double>(trial.trained().basis().axes.size()));
}

/// Of each coordinate, for a particle that reads them all.
std::size_t particle_features(std::size_t dimension) {
  if (dimension <= 16) {
    return 8;
  }
  return dimension <= 48 ? 4 : 2;
}

}  // namespace

Plan::Plan(const Workshop& workshop, const Trial& trial, const Ledger& ledger,
           const Sampler& sampler)
    : workshop_(workshop),
      trial_(trial),
      ledger_(ledger),
      sampler_(sampler),
      particles_(trial.trained().wiring().particles) {}

double Plan::sample_cost() const {
  return sampler_.cost(trial_.envelope) + workshop_.part.field.cost() + trial_.cost();
}

bool Plan::costly() const {
  return sample_cost() > 5e5;
}

double Plan::parameters() const {
  return static_cast<double>(trial_.trained().parameters.size());
}

bool Plan::in_blocks(double parameters) const {
  const auto count = static_cast<std::size_t>(parameters);
  return block_size(trial_, count) < count;
}

double Plan::fit_cost(double parameters) const {
  const auto block = static_cast<double>(block_size(trial_, static_cast<std::size_t>(parameters)));
  const double share = in_blocks(parameters)
                           ? std::min(1.0, kBlockOversampling * block / round_samples(parameters))
                           : 1;
  const double newton_products = workshop_.part.few() ? 1 : 0.5;  // Single precision costs half.
  const double products = trial_.role == Role::kExcited ? 2 : newton_products;
  const double growth = parameters / this->parameters();
  return sample_cost() + (2 * growth - 1) * trial_.cost() +
         parameters * (60 + products * kProductCost * block * share);
}

double Plan::solve_cost(double parameters) const {
  const auto block = static_cast<double>(block_size(trial_, static_cast<std::size_t>(parameters)));
  return kSolveCost * parameters * block * block * workshop_.ranks.size();
}

double Plan::round_cost(double parameters) const {
  const double samples = round_samples(parameters) + static_cast<double>(sampler_.size()) / 2;
  return samples * fit_cost(parameters) + solve_cost(parameters);
}

double Plan::round_samples(double parameters) const {
  // Unequal weights need more samples. Blocks and particles do better with many short rounds,
  // except that pooled particles live on rare extremes of their sums.
  double share = std::clamp(0.3 / ledger_.efficiency, 1.0, 3.0);
  if (in_blocks(parameters)) {
    share = 0.25;
  } else if (particles_.count > 0) {
    share = particles_.pooled ? 1.5 : 0.4;
  }
  // Ending a round costs several batches, so a round has four, unless the ranks made them large.
  const double fewest_walkers = costly() ? 1024 : 2048;
  const double enough = workshop_.part.few() ? 4096 : fewest_walkers;
  const double batches = std::max(512.0, 4 * static_cast<double>(sampler_.size()));
  const double fewest = workshop_.settings.batch ? batches : std::min(batches, enough);
  // Every rank repeats the solve, which takes as long as the products of two samples a parameter.
  // So on many ranks a round grows, until sampling takes four times as long as that.
  const auto block = static_cast<double>(block_size(trial_, static_cast<std::size_t>(parameters)));
  const double balanced =
      8 * workshop_.ranks.size() * block / (1 + 2 * sample_cost() / (parameters * block));
  return std::max(share * std::max(ledger_.oversampling * parameters, balanced), fewest);
}

std::size_t Plan::validation_samples() const {
  constexpr std::array<std::size_t, kFewCoordinates + 1> kPoints{1024, 4096, 16384, 1024};
  const std::size_t wanted =
      std::max(kPoints[std::min(workshop_.part.dimension(), kPoints.size()) - 1],
               2 * trial_.trained().parameters.size());
  return costly() ? wanted / 4 : wanted;
}

Damping Plan::damping() const {
  const auto dimension = static_cast<double>(workshop_.part.dimension());
  const double deviation = std::sqrt(ledger_.variance);
  const bool walkers = !sampler_.covers_window() && trial_.role == Role::kGround;
  // Far from the state, this inertia lets a step change log u by about 1 for every four
  // coordinates.
  return {.inertia = deviation / std::sqrt(std::max(1.0, dimension / 4)),
          .crossover = 2 * mean_stiffness(trial_.trained()),
          .kinetic = ledger_.kinetic + trial_.trained().basis().least_stiffness(),
          .flattening = walkers ? 0.5 : 0,
          .outlier = 5 * deviation,
          .whole_window = sampler_.covers_window()};
}

double Plan::next_size(std::optional<double> allowance) const {
  const double now = parameters();
  const double most = std::max(now, most_parameters(trial_));
  double size = std::min(1.5 * now + 8, most);
  const double fits = particles_.count > 0 ? 6 : 1;
  if (allowance && *allowance < fits * (1.5 * round_cost(size) + round_cost(1.2 * size))) {
    size = std::min(2.2 * now + 8, most);
    while (size > now && fits * round_cost(size) > 0.95 * *allowance) {
      size *= 0.97;
    }
  }
  return std::max(size, now);
}

ParticleShape Plan::particles(double parameters) const {
  const Basis& basis = trial_.trained().basis();
  const std::size_t dimension = basis.dimension();
  const bool pooled = basis.symmetry.permutations || basis.symmetry.ring;
  ParticleShape shape{0, pooled ? 12 : particle_features(dimension), pooled};
  if (trial_.role == Role::kExcited) {
    return shape;
  }
  if (has_wide_term(workshop_.couplings, dimension) && trial_.trained().wiring().radials.empty()) {
    const auto share = static_cast<std::size_t>((pooled ? 0.85 : 0.6) * parameters);
    shape.count = std::max<std::size_t>(pooled ? 14 : 6, share / shape.parameters_each(dimension));
  }
  shape.count = std::max(workshop_.settings.particles.value_or(shape.count), particles_.count);
  return shape;
}

std::size_t batch_size(const Workshop& workshop) {
  const Part& part = workshop.part;
  const std::size_t dimension = part.dimension();
  const auto ranks = static_cast<std::size_t>(workshop.ranks.size());
  const std::size_t most_particles =
      kMostParticleParameters / (2 + dimension * particle_features(dimension));
  if (workshop.settings.particles > most_particles) {
    throw InputError(fmt::format("--particles: at most {} fit {} coupled coordinates",
                                 most_particles, dimension));
  }
  if (workshop.settings.batch > ranks * kMostBatchNumbers / dimension) {
    throw InputError(fmt::format("--batch: at most {} points of {} coupled coordinates fit a rank",
                                 kMostBatchNumbers / dimension, dimension));
  }
  // A step should be short, yet give each rank some points. Sobol points like a power of two, but
  // rows of that length share cache sets, which hurts in many coordinates.
  constexpr std::array<double, kFewCoordinates + 1> kUsual{512, 2048, 2048, 528};
  const double affordable =
      std::clamp(1.5e9 / (part.field.cost() + 3000 * static_cast<double>(dimension)), 64.0,
                 kUsual[std::min(dimension, kUsual.size()) - 1]);
  const std::size_t chosen =
      static_cast<std::size_t>(affordable) / 4 * std::max<std::size_t>(4, ranks);
  return std::max(2 * kSets, workshop.settings.batch.value_or(chosen));
}

double mean_stiffness(const Network& network) {
  double sum = 0;
  for (const Term& term : network.terms()) {
    sum += network.basis().stiffness(term);
  }
  return sum / static_cast<double>(network.terms().size());
}

}  // namespace barron::natural
