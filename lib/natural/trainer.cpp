#include "natural/trainer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "natural/framing.hpp"
#include "natural/proposals.hpp"
#include "natural/records.hpp"
#include "natural/seeding.hpp"
#include "natural/validation.hpp"

namespace barron::natural {
namespace {

using Role = Trial::Role;

/// With caution 1, a step may change log u anywhere by 1 at this share of the present error.
constexpr double kRidgeShare = 1e-2;
/// A round of Sobol points ends after this many draws for each point that it wanted to keep.
constexpr double kMostThinning = 200;

Trial without_zero_terms(Trial trial) {
  const Network& network = trial.trained();
  std::vector<std::size_t> kept;
  for (std::size_t p = 0; p < network.terms().size(); ++p) {
    if (network.parameters[p] != 0 || network.terms()[p].order <= 1) {
      kept.push_back(p);
    }
  }
  if (trial.role != Role::kExcited && kept.size() < network.terms().size()) {
    trial.trained() = network.only(kept);
  }
  return trial;
}

}  // namespace

Trainer::Trainer(const Workshop& workshop, Trial trial, Random random, std::size_t number)
    : workshop_(&workshop),
      number_(number),
      random_(random.stream(number)),
      trial_(std::move(trial)),
      sampler_(make_sampler(trial_)) {
  ledger_.excitation = mean_stiffness(trial_.trained());
  sampler_->follow(trial_.envelope, 0);
  std::vector<Sample> samples = draw_for_validation(nullptr);
  adopt(trial_, samples);
  adopt(trial_, samples);  // The variance was counted from a wrong energy.
}

Trainer::Trainer(const Workshop& workshop, const Record& state, Random random)
    : workshop_(&workshop),
      number_(count_in(state, "number")),
      random_(random.stream(number_)),
      trial_(trial_from(state.child("trial"))),
      ledger_(ledger_from(state.child("ledger"))) {
  require_stored(trial_.envelope.dimension() == workshop.part.dimension(), "coordinates");
  sampler_ = make_sampler(trial_);
  sampler_->load(state.child("sampler"));
  if (state.has("fallback")) {
    fallback_ = {trial_from(state.child("fallback")), sampler_->clone()};
    fallback_->sampler->load(state.child("fallback_sampler"));
  }
  for (std::size_t step_taken = count_in(state, "steps_in_round"); step_taken > 0; --step_taken) {
    step(std::nullopt);
  }
}

Record Trainer::save() const {
  Record state;
  set_count(state, "number", number_);
  state.set_child("trial", to_record(trial_));
  state.set_child("ledger", to_record(ledger_));
  state.set_child("sampler", (round_ ? round_->first_sampler : sampler_)->save());
  set_count(state, "steps_in_round", round_ ? round_->steps : 0);
  if (fallback_) {
    state.set_child("fallback", to_record(fallback_->trial));
    state.set_child("fallback_sampler", fallback_->sampler->save());
  }
  return state;
}

std::unique_ptr<Sampler> Trainer::make_sampler(const Trial& trial) const {
  const Part& part = workshop_->part;
  const bool uniform = trial.role == Role::kPoisson && trial.free_constant();
  const bool quadrature = part.few() || uniform;
  return (quadrature ? make_quadrature : make_chains)(trial.envelope, batch_size(*workshop_),
                                                      random_.stream(kSampler), workshop_->ranks);
}

Trial Trainer::finished_trial() const {
  Trial trial = trial_;
  if (!sampler_->covers_window()) {
    trial.guide = sampler_->guide(trial_.envelope);
  }
  return trial;
}

bool Trainer::exact() const {
  return ledger_.checks > 0 && std::sqrt(ledger_.variance) <= kRoundingResidual * energy_scale();
}

bool Trainer::exhausted() const {
  return ledger_.growing > 0 && (exact() || ledger_.stalled());
}

double Trainer::energy_scale() const {
  return std::abs(trial_.energies[trial_.wanted - 1]) + ledger_.kinetic +
         trial_.trained().basis().least_stiffness();
}

void Trainer::follow() {
  sampler_->follow(trial_.envelope, plan().fit_cost(plan().parameters()));
}

Sample Trainer::assessed(Batch batch) const {
  std::optional<Sample> sample;
  workshop_->ranks.together([&] { sample.emplace(workshop_->part, std::move(batch), trial_); });
  return std::move(sample).value();
}

Sample Trainer::draw(Sampler::Purpose purpose) {
  Sample sample = assessed(sampler_->draw(trial_.envelope, purpose));
  sampler_->recall(sample.strays);
  return sample;
}

std::size_t Trainer::outpost_count() const {
  return trial_.role == Role::kGround ? sampler_->outpost_count(trial_.envelope) : 0;
}

std::vector<Sample> Trainer::draw_for_validation(std::vector<Sample>* outposts) {
  std::vector<Sample> samples;
  do {
    samples.push_back(draw(Sampler::Purpose::kMeasure));
    samples.back().batch.guide.clear();  // A step may take u far from it.
    if (outposts != nullptr && outpost_count() > 0) {
      outposts->push_back(draw_outposts());
    }
  } while (samples.size() * sampler_->size() < plan().validation_samples());
  return samples;
}

void Trainer::begin_round() {
  round_.emplace(Round{sampler_->clone(), Moments(trial_), nullptr, std::nullopt, std::nullopt});
  if (ledger_.check_is_next == 0) {
    round_->fit = trial_.role == Role::kExcited ? make_ritz_fit(trial_, plan().damping())
                                                : make_newton_fit(trial_, plan().damping());
    return;
  }
  const double work = std::max(plan().fit_cost(1.5 * plan().parameters()) / 2, 1e5);
  const Random random =
      random_.stream(kCandidates).stream(static_cast<std::uint64_t>(ledger_.rounds));
  round_->audition.emplace(trial_, ledger_.growing > 0
                                       ? candidate_terms(trial_, workshop_->couplings, work, random)
                                       : std::vector<Term>());
  round_->marginals.emplace(trial_);
}

Trainer::Outcome Trainer::step(std::optional<double> allowance) {
  const double parameters = plan().parameters();
  if (!round_) {
    // A check is of use only if a fit can follow it.
    const double needed = (ledger_.check_is_next > 0 ? 1.4 : 0.6) * plan().round_cost(parameters);
    if (allowance && *allowance < needed) {
      return {};
    }
    begin_round();
  }
  Outcome outcome{add_batch(), std::nullopt};
  const auto drawn = static_cast<double>(sampler_->size());
  const double wanted = plan().round_samples(parameters);
  if (round_->samples < wanted &&
      static_cast<double>(round_->steps) * drawn < kMostThinning * wanted) {
    return outcome;
  }
  if (round_->fit) {
    outcome.work += plan().solve_cost(parameters) + 4 * drawn * sample_cost();
    finish_fit();
  } else {
    finish_check(allowance);
    outcome.marginals = std::move(round_->marginals);
  }
  ++ledger_.rounds;
  round_.reset();
  return outcome;
}

double Trainer::add_batch() {
  const Sample sample = draw(Sampler::Purpose::kTrain);
  round_->moments.add(sample);
  std::array totals{static_cast<double>(sample.size()),
                    std::reduce(sample.weight.begin(), sample.weight.end()),
                    std::inner_product(sample.weight.begin(), sample.weight.end(),
                                       sample.envelope.value.begin(), 0.0)};
  workshop_->ranks.sum(totals);
  const auto [count, mass, logarithms] = totals;
  double work = (static_cast<double>(sampler_->size()) - count) * sampler_->cost(trial_.envelope);
  if (round_->fit) {
    round_->fit->add(sample, round_->samples, mass / count);
    if (outpost_count() > 0 && mass > 0) {
      restrain_tails(mass, logarithms / mass);
    }
    work += (count + static_cast<double>(outpost_count())) * plan().fit_cost(plan().parameters());
  } else {
    round_->audition->add(sample);
    round_->marginals->add(sample);
    work += count * (sample_cost() + round_->audition->cost());
  }
  round_->samples += count;
  ++round_->steps;
  return work;
}

void Trainer::wrap_up() {
  if (round_ && round_->fit && round_->samples >= plan().round_samples(plan().parameters()) / 2) {
    finish_fit();
    ++ledger_.rounds;
  }
  round_.reset();
}

void Trainer::replace_envelope(const Network& envelope) {
  trial_.envelope = envelope;
  follow();
}

void Trainer::adopt(Trial next, std::vector<Sample>& samples) {
  trial_ = std::move(next);
  const Moments moments = level_and_assess(trial_, samples, workshop_->ranks);
  for (std::size_t level = 0; trial_.role != Role::kPoisson && level < trial_.energies.size();
       ++level) {
    trial_.energies[level] += moments.correction(level);
  }
  ledger_.variance = moments.variance();
  ledger_.kinetic = moments.kinetic();
  ledger_.norm = moments.norm(0);
  set_stray_margin(samples);
  ledger_.poisson_energy =
      trial_.poisson_energy(moments.correction(0) * moments.norm(0), moments.field());
  ledger_.noise = std::sqrt(ledger_.variance / moments.effective_count());
}

void Trainer::finish_fit() {
  const Communicator ranks = workshop_->ranks;
  round_->moments.reduce(ranks);
  if (recover(round_->moments)) {
    return;
  }
  if (ledger_.growing == 0 && trial_.role == Role::kGround &&
      (!fallback_ || round_->moments.variance() < ledger_.best_variance)) {
    // A pilot has no checks to go back to, but this round has tried it as well as one.
    keep_as_fallback(round_->moments);
  }
  round_->fit->reduce(round_->moments, ranks);
  const Damping damping = plan().damping();
  const double before = round_->moments.variance();
  const double samples = round_->moments.effective_count();
  const double ridge = std::max(kRidgeShare * ledger_.caution * before / damping.crossover,
                                1e-14 * damping.crossover);
  // A term must save three times what the noise of the fit would.
  const bool prunes =
      ledger_.growing > 0 && ledger_.fits_since_check == 0 && !workshop_->part.few();
  const double negligible =
      prunes ? 3 * before * (1 / ledger_.excitation + 1 / damping.crossover) / samples : 0;
  std::vector<Sample> outposts;
  std::vector<Sample> fresh = draw_for_validation(&outposts);
  const std::optional<Validation::Step> step = Validation(trial_, fresh, outposts, damping, ranks)
                                                   .best_step(*round_->fit, ridge, negligible);
  adopt(step ? without_zero_terms(step->trial) : trial_, fresh);
  if (step && step->gain > 0.25) {
    ledger_.variance = std::max(ledger_.variance, before * step->gain);  // From more samples.
  }
  ledger_.fitted_samples = samples;
  sampler_->recall(fresh.back().strays);
  follow();
  ledger_.note_fit(step ? step->retreats : 3);
  const bool undone =
      !step || step->retreats > 0 ||
      far_from_fitted(step->gain, damping.inertia * step->change / std::sqrt(before));
  ledger_.check_is_next = worth_another_fit(undone) ? 0 : 1;
}

/// From a step's gain in variance, and the share of the residual that only inertia held back.
bool Trainer::far_from_fitted(double gain, double held_back) const {
  const bool pilot = ledger_.growing == 0;
  return held_back > (pilot ? 0.1 : 0.03) ||
         (trial_.role == Role::kGround && gain < (pilot ? 0.6 : 0.02));
}

bool Trainer::worth_another_fit(bool undone) const {
  // Only a linear system solved whole is done in one step.
  const bool particles = trial_.trained().wiring().particles.count > 0;
  const bool iterative = particles || plan().in_blocks(plan().parameters());
  const double patience = ledger_.growing == 0 || particles ? 4 : 1;
  const double most_fits = 30 + 2 * std::sqrt(static_cast<double>(workshop_->part.dimension()));
  return (undone || iterative) && ledger_.idle_fits < patience &&
         ledger_.fits_since_check < most_fits &&
         std::sqrt(ledger_.variance) > kRoundingResidual / 2 * energy_scale();
}

void Trainer::finish_check(std::optional<double> allowance) {
  const Communicator ranks = workshop_->ranks;
  Moments& moments = round_->moments;
  moments.reduce(ranks);
  round_->audition->reduce(moments, ranks);
  round_->marginals->reduce(ranks);
  ++ledger_.checks;
  ledger_.fits_since_check = 0;
  const double variance = moments.variance();
  if (recover(moments)) {
    round_->marginals.reset();
    return;
  }
  ledger_.variance = variance;
  ledger_.noise = std::sqrt(variance / moments.effective_count());
  ledger_.kinetic = moments.kinetic();
  ledger_.efficiency = moments.effective_count() / moments.count();
  ledger_.gap = round_->marginals->gap();
  ledger_.truncation = truncation_error(workshop_->part, *round_->marginals);
  if (round_->audition->excitation() > 0) {
    ledger_.excitation = round_->audition->excitation();
  }
  if (ledger_.growing > 0) {
    const bool improved = ledger_.size_before == 0 || variance < 0.9 * ledger_.best_variance;
    ledger_.idle_checks = improved ? 0 : ledger_.idle_checks + 1;
    if (improved) {
      keep_as_fallback(moments);
    }
    if (!exact()) {
      grow(allowance);
    }
    ledger_.check_is_next = 0;
  }
  for (std::size_t level = 0; trial_.role != Role::kPoisson && level < trial_.energies.size();
       ++level) {
    trial_.energies[level] += moments.correction(level);
  }
  follow();
}

void Trainer::grow(std::optional<double> allowance) {
  const double before = plan().parameters();
  const double size = plan().next_size(allowance);
  const ParticleShape shape = plan().particles(size);
  const std::size_t taken = shape.count * shape.parameters_each(workshop_->part.dimension());
  std::size_t terms = std::max(static_cast<std::size_t>(size), taken) - taken;
  if (workshop_->settings.particles) {
    // However many particles the user asks for, the terms still grow.
    constexpr std::size_t kMostTerms = 2000;
    terms = std::max(terms, std::min(trial_.trained().terms().size() * 5 / 4, kMostTerms));
  }
  // Below this, a term's coefficient is mostly the noise of the fit.
  trial_ =
      round_->audition->grown(workshop_->part.few() ? 0 : bias() / ledger_.fitted_samples, terms);
  Network& network = trial_.trained();
  if (ledger_.size_before == 0 && trial_.role != Role::kExcited &&
      !network.basis().symmetry.permutations) {
    network = network.extended(coupled_pairs(network.basis(), workshop_->couplings),
                               network.wiring().particles);
  }
  if (shape.count > network.wiring().particles.count) {
    network = with_particles(network, shape, random_.stream(kParticles));
  }
  ledger_.note_growth(before, plan().parameters());
}

}  // namespace barron::natural
