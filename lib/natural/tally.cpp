#include "natural/tally.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "natural/records.hpp"

namespace barron::natural {
namespace {

using Role = Trial::Role;

constexpr double kRelaxationShare = 0.15;
constexpr double kRounding = 4e-15;

std::size_t mean_count(const Trainer& trainer) {
  return trainer.trial().role == Role::kGround ? 1 + trainer.workshop().part.observables.size() : 1;
}

}  // namespace

Tally::Tally(const Trainer& trainer, double work)
    : trainer_(&trainer),
      sampler_(trainer.sampler().clone()),
      relaxation_samples_(kRelaxationShare * work / trainer.sample_cost()),
      sums_(mean_row(mean_count(trainer)), kSets) {
  sampler_->follow(trainer.sampler().guide(trainer.trial().envelope),
                   2 * (trainer.trial().cost() + trainer.workshop().part.field.cost()));
  if (trainer.exact()) {
    memories_.assign(trainer.trial().wanted, {1 / trainer.ledger().excitation, 0});
  }
}

Tally::Tally(const Trainer& trainer, const Record& state)
    : trainer_(&trainer),
      sampler_(trainer.sampler().clone()),
      relaxation_samples_(state.real("relaxation_samples")),
      slow_bias_(state.real("slow_bias")),
      batches_(count_in(state, "batches")),
      sums_(state.matrix("sums")),
      largest_(state.real("largest")) {
  sampler_->load(state.child("sampler"));
  const std::vector<double>& memories = state.reals("memories");
  require_stored(sums_.rows() == mean_row(mean_count(trainer)) && sums_.columns() == kSets &&
                     (memories.empty() || memories.size() == 2 * trainer.trial().wanted),
                 "measurements");
  for (std::size_t index = 0; index < memories.size(); index += 2) {
    memories_.push_back({memories[index], memories[index + 1]});
  }
  for (std::size_t taken = count_in(state, "relaxation_steps"); taken > 0; --taken) {
    relax();
  }
}

Record Tally::save() const {
  std::vector<double> memories;
  for (const Relaxation::Memory memory : memories_) {
    memories.insert(memories.end(), {memory.time, memory.lasting});
  }
  Record state;
  state.set_child("sampler", sampler_->save());
  state.set("relaxation_samples", relaxation_samples_);
  set_count(state, "relaxation_steps", relaxation_ ? relaxation_->steps() : 0);
  state.set_reals("memories", memories);
  state.set("slow_bias", slow_bias_);
  set_count(state, "batches", batches_);
  state.set_matrix("sums", sums_);
  state.set("largest", largest_);
  return state;
}

std::size_t Tally::mean_row(std::size_t index) const {
  return level_row(trainer_->trial().wanted, kNorm) + 2 * index;
}

double Tally::relax() {
  if (!relaxation_) {
    relaxation_.emplace(*trainer_, *sampler_->clone(), relaxation_samples_);
  }
  const double work = relaxation_->advance();
  if (relaxation_->complete()) {
    memories_ = relaxation_->memories();
    relaxation_.reset();
    return work + find_slow_bias();
  }
  return work;
}

double Tally::find_slow_bias() {
  const Trial& trial = trainer_->trial();
  const Workshop& workshop = trainer_->workshop();
  if (trial.role != Role::kGround) {
    return 0;
  }
  constexpr double kMostPoints = 32768;
  const bool walkers = !sampler_->covers_window();
  const double wanted = walkers ? std::min(kMostPoints, relaxation_samples_ / 2) : kMostPoints;
  const std::unique_ptr<Sampler> sampler = sampler_->clone();
  Marginals whole(trial);
  double drawn = 0;
  double noisier = 0;
  for (const double share : {0.5, 1.0}) {
    Marginals half(trial);
    do {
      Batch batch = sampler->draw(trial.envelope, Sampler::Purpose::kTrain);
      workshop.ranks.together([&] {
        const Sample sample(workshop.part, std::move(batch), trial);
        sampler->recall(sample.strays);
        whole.add(sample);
        half.add(sample);
      });
      drawn += static_cast<double>(sampler->size());
    } while (drawn < share * wanted);
    half.reduce(workshop.ranks);
    noisier += half.slow_bias() / 2;
  }
  whole.reduce(workshop.ranks);
  // The walkers' noise adds to this sum of squares, and twice as much in half the samples.
  slow_bias_ = walkers ? std::max(0.0, 2 * whole.slow_bias() - noisier) : whole.slow_bias();
  return drawn * trainer_->sample_cost();
}

double Tally::advance() {
  if (memories_.empty()) {
    return relax();
  }
  const Workshop& workshop = trainer_->workshop();
  Batch batch = sampler_->draw(trainer_->trial().envelope, Sampler::Purpose::kMeasure);
  Matrix<double> sums(sums_.rows(), kSets);
  workshop.ranks.together([&] {
    const Sample sample(workshop.part, std::move(batch), trainer_->trial());
    sampler_->recall(sample.strays);
    add(sample, sums);
  });
  workshop.ranks.sum(sums.storage());
  workshop.ranks.max({&largest_, 1});
  std::ranges::transform(sums_.storage(), sums.storage(), sums_.data(), std::plus());
  ++batches_;
  return static_cast<double>(sampler_->size()) *
         (sampler_->cost(trainer_->trial().envelope) + workshop.part.field.cost() +
          trainer_->trial().cost());
}

void Tally::add(const Sample& sample, Matrix<double>& sums) {
  const Trial& trial = trainer_->trial();
  const Part& part = trainer_->workshop().part;
  const auto accumulate = [&](std::size_t row, auto term) {
    for (std::size_t k = 0; k < sample.size(); ++k) {
      sums(row, (sample.batch.first_set + k * sample.batch.set_stride) % kSets) += term(k);
    }
  };
  const std::vector<double>& weight = sample.weight;
  accumulate(kMass, [&](std::size_t k) { return weight[k]; });
  accumulate(kKinetic, [&](std::size_t k) { return weight[k] * sample.kinetic[k]; });
  accumulate(kCount, [](std::size_t /*k*/) { return 1.0; });
  for (std::size_t index = 0; index < trial.wanted; ++index) {
    const double* g = sample.amplitude.data(index);
    const double* r = sample.residual.data(index);
    accumulate(level_row(index, kNorm), [&](std::size_t k) { return weight[k] * g[k] * g[k]; });
    accumulate(level_row(index, kOverlap), [&](std::size_t k) { return weight[k] * g[k] * r[k]; });
    accumulate(level_row(index, kSquare), [&](std::size_t k) { return weight[k] * r[k] * r[k]; });
  }
  for (std::size_t k = 0; k < sample.size(); ++k) {
    largest_ = std::max(largest_, weight[k] * std::pow(sample.residual(0, k), 2));
  }
  std::vector<double> values = sample.load;
  for (std::size_t index = 0; index < mean_count(*trainer_) && sample.size() > 0; ++index) {
    if (index > 0) {
      part.evaluate(part.observables[index - 1], sample.batch.points, values);
    }
    accumulate(mean_row(index), [&](std::size_t k) { return weight[k] * values[k]; });
    accumulate(mean_row(index) + 1,
               [&](std::size_t k) { return weight[k] * values[k] * values[k]; });
  }
}

bool Tally::ready() const {
  // Sobol points are at their best when every set has had as many batches.
  return batches_ > 0 && (sampler_->covers_window() ? batches_ % kSets == 0 : batches_ >= 2);
}

Estimate Tally::ratio(std::size_t numerator, std::size_t denominator) const {
  return ratio_of_sums(sums_.row(numerator), sums_.row(denominator));
}

Level Tally::level(std::size_t index) const {
  const Trial& trial = trainer_->trial();
  const Ledger& ledger = trainer_->ledger();
  const Estimate correction = ratio(level_row(index, kOverlap), level_row(index, kNorm));
  Level found{{trial.energies[index] + correction.value, correction.error}};
  found.variance = std::abs(ratio(level_row(index, kSquare), level_row(index, kNorm)).value -
                            correction.value * correction.value);
  found.bias = found.variance * memories_[index].time + slow_bias_;
  found.allowance =
      memories_[index].lasting + ledger.truncation + kRounding * trainer_->energy_scale();
  const double deviation = std::sqrt(found.variance);
  if (ledger.growing == 0) {
    // Far from the state, the second-order estimate is no guide.
    found.allowance += std::max(2 * found.bias, deviation);
  }
  for (std::size_t other = 0; trial.role == Role::kExcited && other < trial.energies.size();
       ++other) {
    // Sampling noise in the fit mixes levels that are close.
    const double spacing = std::abs(trial.energies[other] - trial.energies[index]);
    if (other != index && spacing > 0) {
      found.allowance += std::min(spacing, 4 * found.variance / (ledger.fitted_samples * spacing));
    }
  }
  return found;
}

Quantity Tally::with_bias(Estimate estimate, double variance) const {
  // With u = u₀ + εv, the energy rises by at least ε² gap, and a mean moves by at most 2ε std.
  const Level ground = level(0);
  const double admixture = std::sqrt((ground.bias + ground.allowance) / trainer_->ledger().gap);
  return {estimate, 3 * estimate.error +
                        2 * std::sqrt(std::abs(variance)) * std::min(1.0, admixture) +
                        kRounding * std::abs(estimate.value)};
}

Quantity Tally::mean(std::size_t index) const {
  const Estimate estimate = ratio(mean_row(index), kMass);
  return with_bias(estimate,
                   ratio(mean_row(index) + 1, kMass).value - estimate.value * estimate.value);
}

Quantity Tally::kinetic_energy() const {
  const Level ground = level(0);
  const Quantity potential = mean(0);
  const double error = std::hypot(ground.energy.error, potential.estimate.error);
  return {{ground.energy.value - potential.estimate.value, error},
          potential.accuracy.value_or(0) + ground.bias + 3 * ground.energy.error};
}

Quantity Tally::poisson_energy() const {
  const Trial& trial = trainer_->trial();
  const Ledger& ledger = trainer_->ledger();
  const Part& part = trainer_->workshop().part;
  std::vector<double> sums(kSets);
  std::ranges::transform(
      sums_.row(level_row(0, kOverlap)), sums_.row(mean_row(0)), sums.begin(),
      [&](double overlap, double load) { return trial.poisson_energy(overlap, load); });
  const double residual = std::sqrt(ratio(level_row(0, kSquare), kMass).value);
  const double norm = std::sqrt(ratio(level_row(0, kNorm), kMass).value);
  // The residual relaxes in the time measured. Noise in the fit adds a slower, smooth error.
  const double smooth =
      std::sqrt(static_cast<double>(part.dimension()) / ledger.fitted_samples) / ledger.gap;
  const double error = residual * std::hypot(2.2 * memories_[0].time, smooth);
  return {ratio_of_sums(sums, sums_.row(kMass)),
          (error > 0 ? std::min(error / norm, 2.0) : 0) + 100 * kRounding};
}

bool Tally::frozen() const {
  const Level ground = level(0);
  const double kinetic = ratio(kKinetic, kMass).value;
  return !trainer_->consistent(ground.energy.value, kinetic + ratio(mean_row(0), kMass).value,
                               kinetic + std::sqrt(ground.variance));
}

bool Tally::wild() const {
  constexpr double kManySamples = 1e5;
  const auto total = [&](std::size_t row) {
    return std::reduce(sums_.row(row).begin(), sums_.row(row).end());
  };
  const Level ground = level(0);
  return !std::isfinite(ground.energy.error) ||
         (total(kCount) > kManySamples && largest_ > 0.5 * total(level_row(0, kSquare)) &&
          ground.energy.error > 1e-3 * trainer_->ledger().kinetic);
}

}  // namespace barron::natural
