#include "natural/trainer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "natural/framing.hpp"
#include "natural/knob.hpp"
#include "natural/proposals.hpp"
#include "natural/records.hpp"
#include "natural/validation.hpp"

namespace barron::natural {
namespace {

using Role = Trial::Role;

enum Stream : std::uint64_t { kSampler, kCandidates, kParticles };

constexpr double kMostOversampling = 400;
constexpr double kMostIdleChecks = 12;
/// A check this much worse than the best one means that a step went wrong unseen.
constexpr double kSetback = 30;
/// Operations of the cost model for one multiply-add in a matrix product, and for P³ of a solve.
constexpr double kProductCost = 0.9;
constexpr double kSolveCost = 1.5;

double parameter_count(const Trial& trial) {
  return static_cast<double>(trial.trained().parameters.size());
}

double most_parameters(const Trial& trial) {
  if (trial.role == Role::kExcited) {
    return 2400;
  }
  return std::max(3200.0, 40 * static_cast<double>(trial.trained().basis().axes.size()));
}

double mean_stiffness(const Network& network) {
  double sum = 0;
  for (const Term& term : network.terms()) {
    sum += network.basis().stiffness(term);
  }
  return sum / static_cast<double>(network.terms().size());
}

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

ParticleShape particle_shape(const Workshop& workshop, const Trial& trial, double parameters) {
  const Basis& basis = trial.trained().basis();
  const std::size_t dimension = basis.dimension();
  const bool pooled = basis.symmetry.permutations || basis.symmetry.ring;
  const std::size_t features = pooled ? 12 : dimension <= 16 ? static_cast<std::size_t>(knob("PF", 8)) : dimension <= 48 ? 4 : 2;
  ParticleShape shape{0, features, pooled};
  const bool wide = has_wide_term(workshop.couplings, dimension);
  if (trial.role == Role::kExcited) {
    return shape;
  }
  const double share = knob("PSHARE", wide ? (pooled ? 0.85 : 0.6) : 0);
  shape.count = workshop.settings.particles.value_or(
      std::max<std::size_t>(share > 0 ? (pooled ? knob("PMIN", 10) : 6) : 0, static_cast<std::size_t>(share * parameters) / shape.parameters_each(dimension)));
  shape.count = std::max(shape.count, trial.trained().wiring().particles.count);
  return shape;
}

}  // namespace

Trainer::Trainer(const Workshop& workshop, Trial trial, Random random, std::size_t number)
    : workshop_(&workshop), number_(number), random_(random.stream(number)), trial_(std::move(trial)), sampler_(make_sampler(trial_)) {
  ledger_.oversampling = knob("OVER", 20);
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
  // A step should be short, yet give each rank some points. Sobol points like a power of two, but
  // rows of that length share cache sets, which hurts in many coordinates.
  const double usual = !part.few() ? 528 : part.dimension() == 1 ? 512 : 2048;
  const double affordable = std::clamp(1.5e9 / (part.field.cost() + 3000 * static_cast<double>(part.dimension())), 64.0, usual);
  const auto each_rank = static_cast<std::size_t>(affordable) / 4;
  const std::size_t size = std::max(
      2 * kSets, workshop_->settings.batch.value_or(
                     each_rank * std::max<std::size_t>(4, static_cast<std::size_t>(workshop_->ranks.size()))));
  return (quadrature ? make_quadrature : make_chains)(trial.envelope, size, random_.stream(kSampler),
                                                      workshop_->ranks);
}

bool Trainer::exact() const {
  return ledger_.checks > 0 && std::sqrt(ledger_.variance) <= 2e-11 * energy_scale();
}

bool Trainer::exhausted() const {
  return ledger_.growing > 0 && (exact() || ledger_.idle_checks >= kMostIdleChecks ||
                                 ledger_.oversampling > kMostOversampling);
}

double Trainer::energy_scale() const {
  const Network& network = trial_.trained();
  return std::abs(trial_.energies[trial_.wanted - 1]) + ledger_.kinetic +
         network.basis().stiffness(Term().with(0, 0));
}

double Trainer::sample_cost() const {
  return sampler_->cost(trial_.envelope) + workshop_->part.field.cost() + trial_.cost();
}

double Trainer::samples_wanted(double parameters) const {
  const bool blocks = block_size(trial_, static_cast<std::size_t>(parameters)) < static_cast<std::size_t>(parameters);
  // Sobol points are cheap, and many of them have little weight.
  const bool few = workshop_->part.few();
  const double fewest = std::min(few ? 4096.0 : sample_cost() > 5e5 ? 1024.0 : 2048.0, 4 * static_cast<double>(sampler_->size()));
  return std::max({(blocks ? 0.25 : trial_.trained().wiring().particles.count > 0 ? (trial_.trained().wiring().particles.pooled ? 1.5 : knob("POVER", 0.4)) : std::clamp(0.3 / ledger_.efficiency, 1.0, 3.0)) * ledger_.oversampling * parameters, fewest, 512.0});
}

/// For one sample, if the network had that many parameters.
double Trainer::fit_cost(double parameters) const {
  const auto block = static_cast<double>(block_size(trial_, static_cast<std::size_t>(parameters)));
  const double share = std::min(1.0, block < std::floor(parameters) ? 16 * block / samples_wanted(parameters) : 1);
  const double products = trial_.role == Role::kExcited ? 2 : workshop_->part.few() ? 1 : 0.5;
  const double growth = parameters / parameter_count(trial_);
  return sample_cost() + (2 * growth - 1) * trial_.cost() +
         parameters * (60 + products * kProductCost * block * share);
}

double Trainer::round_cost(double parameters) const {
  const auto block = static_cast<double>(block_size(trial_, static_cast<std::size_t>(parameters)));
  const double samples = samples_wanted(parameters) + static_cast<double>(sampler_->size()) / 2;
  return samples * fit_cost(parameters) +
         kSolveCost * parameters * block * block * workshop_->ranks.size();
}

Damping Trainer::damping() const {
  const auto dimension = static_cast<double>(workshop_->part.dimension());
  // Far from the state, a step changes log u by about 1 for every few coordinates.
  const double inertia = std::sqrt(ledger_.variance / std::max(1.0, dimension / knob("INERTIA", 4)));
  return {inertia,
          knob("NU", 2) * mean_stiffness(trial_.trained()), ledger_.kinetic + trial_.trained().basis().stiffness(Term().with(0, 0)), sampler_->covers_window() || trial_.role != Role::kGround ? 0 : knob("FLAT", 0.5), knob("OUTL", 5) * std::sqrt(ledger_.variance), sampler_->covers_window()};
}

Sample Trainer::assessed(Batch batch) const {
  std::optional<Sample> sample;
  workshop_->ranks.together([&] { sample.emplace(workshop_->part, std::move(batch), trial_); });
  return std::move(sample).value();
}

Sample Trainer::draw(Sampler::Purpose purpose) {
  return assessed(sampler_->draw(trial_.envelope, purpose));
}

std::size_t Trainer::outpost_count() const {
  return trial_.role == Role::kGround ? sampler_->outpost_count(trial_.envelope) : 0;
}

std::vector<Sample> Trainer::draw_for_validation(std::vector<Sample>* outposts) {
  constexpr std::array<std::size_t, kFewCoordinates + 1> kPoints{1024, 4096, 16384, 1024};
  const std::size_t wanted = std::max(kPoints[std::min(workshop_->part.dimension(), kPoints.size()) - 1],
                                      2 * trial_.trained().parameters.size());
  const bool costly = sample_cost() > 5e5;
  std::vector<Sample> samples;
  do {
    samples.push_back(draw(Sampler::Purpose::kMeasure));
    if (outposts != nullptr && outpost_count() > 0) {
      outposts->push_back(assessed(sampler_->outposts(trial_.envelope)));
    }
  } while (samples.size() * sampler_->size() < (costly ? wanted / 4 : wanted));
  return samples;
}

void Trainer::begin_round() {
  round_.emplace(Round{sampler_->clone(), Moments(trial_), nullptr, std::nullopt, std::nullopt});
  if (ledger_.check_is_next == 0) {
    round_->fit = trial_.role == Role::kExcited ? make_ritz_fit(trial_, damping())
                                                : make_newton_fit(trial_, damping());
    return;
  }
  const double work = std::max(knob("CAND", 0.5) * fit_cost(1.5 * parameter_count(trial_)), 1e5);
  const Random random = random_.stream(kCandidates).stream(static_cast<std::uint64_t>(ledger_.rounds));
  round_->audition.emplace(trial_, ledger_.growing > 0
                                       ? candidate_terms(trial_, workshop_->couplings, work, random)
                                       : std::vector<Term>());
  round_->marginals.emplace(trial_);
}

Trainer::Outcome Trainer::step(std::optional<double> allowance) {
  const double parameters = parameter_count(trial_);
  if (!round_) {
    // A check is of use only if a fit can follow it.
    const double needed = (ledger_.check_is_next > 0 ? 1.4 : 0.6) * round_cost(parameters);
    if (allowance && *allowance < needed) {
      return {};
    }
    begin_round();
  }
  const Sample sample = draw(Sampler::Purpose::kTrain);
  round_->moments.add(sample);
  std::array totals{static_cast<double>(sample.size()), std::reduce(sample.weight.begin(), sample.weight.end())};
  workshop_->ranks.sum(totals);
  const auto [count, mass] = totals;
  if (round_->fit) {
    round_->fit->add(sample, round_->samples, mass / count);
  } else {
    round_->audition->add(sample);
    round_->marginals->add(sample);
  }
  if (round_->fit && outpost_count() > 0) {
    restrain_tails(mass);
  }
  round_->samples += count;
  ++round_->steps;

  Outcome outcome;
  const auto drawn = static_cast<double>(sampler_->size());
  outcome.work = (round_->fit ? static_cast<double>(outpost_count()) * fit_cost(parameters) : 0) + (drawn - count) * sampler_->cost(trial_.envelope) +
                 count * (round_->fit ? fit_cost(parameters) : sample_cost() + round_->audition->cost());
  constexpr double kMostThinning = 200;
  const double wanted = samples_wanted(parameters);
  if (round_->samples < wanted && static_cast<double>(round_->steps) * drawn < kMostThinning * wanted) {
    return outcome;
  }
  if (round_->fit) {
    outcome.work += std::max(0.0, round_cost(parameters) - (wanted + drawn / 2) * fit_cost(parameters)) +
                    4 * drawn * sample_cost();
    finish_fit();
  } else {
    finish_check(allowance);
    outcome.marginals = std::move(round_->marginals);
  }
  ++ledger_.rounds;
  round_.reset();
  return outcome;
}

/// The outposts together count about as much as the batch, whose weights sum to `mass`.
void Trainer::restrain_tails(double mass) {
  const Sample outposts = assessed(sampler_->outposts(trial_.envelope));
  const auto count = static_cast<double>(outpost_count());
  const double least = std::sqrt(ledger_.variance) + 1e-14 * energy_scale();
  double logarithm = 0;
  for (const double residual : outposts.residual.row(0)) {
    logarithm += std::log(std::abs(residual) + least) / count;
  }
  workshop_->ranks.sum({&logarithm, 1});
  const double share = sampler_->covers_window() ? knob("QTAIL", 0.3) : knob("TAIL", 3);
  round_->fit->restrain(outposts, share * ledger_.variance * mass / count, knob("TSCALE", 5) * std::exp(logarithm));
}

void Trainer::wrap_up() {
  if (round_ && round_->fit && round_->samples >= 0.5 * samples_wanted(parameter_count(trial_))) {
    finish_fit();
    ++ledger_.rounds;
  }
  round_.reset();
}

void Trainer::replace_envelope(const Network& envelope) {
  trial_.envelope = envelope;
  sampler_->follow(trial_.envelope, fit_cost(parameter_count(trial_)));
}

void Trainer::adopt(Trial next, std::vector<Sample>& samples) {
  trial_ = std::move(next);
  const Moments moments = level_and_assess(trial_, samples, workshop_->ranks);
  for (std::size_t level = 0; trial_.role != Role::kPoisson && level < trial_.energies.size(); ++level) {
    trial_.energies[level] += moments.correction(level);
  }
  ledger_.variance = moments.variance();
  ledger_.kinetic = moments.kinetic();
  ledger_.norm = moments.norm(0);
  ledger_.poisson_energy = trial_.poisson_energy(moments.correction(0) * moments.norm(0), moments.field());
  ledger_.noise = std::sqrt(ledger_.variance / moments.effective_count());
}

bool Trainer::recover(const Moments& moments) {
  const bool frozen = trial_.role == Role::kGround &&
                      !consistent(trial_.energies[0] + moments.correction(0), moments.bounded_energy(),
                                  moments.kinetic() + std::sqrt(moments.variance()));
  const bool collapsed = moments.effective_count() < 0.02 * ledger_.efficiency * moments.count();
  if (!fallback_ || trial_.role == Role::kExcited ||
      (!frozen && !collapsed && moments.variance() < kSetback * ledger_.best_variance)) {
    return false;
  }
  if (knob("TRACE", 0) > 0) std::fprintf(stderr, "setback frozen %d var %.1e\n", frozen, moments.variance());
  trial_ = fallback_->trial;
  sampler_ = fallback_->sampler->clone();
  // Other random numbers than last time, by way of a few moves.
  for (double round = ledger_.setbacks++; round >= 0; --round) {
    sampler_->follow(trial_.envelope, fit_cost(parameter_count(trial_)));
    static_cast<void>(sampler_->draw(trial_.envelope, Sampler::Purpose::kTrain));
  }
  ledger_.variance = ledger_.best_variance *= 1.5;
  ledger_.caution *= 10;
  ledger_.oversampling = std::min(1.3 * ledger_.oversampling, kMostOversampling);
  ledger_.check_is_next = 1;
  ++ledger_.idle_checks;
  return true;
}

bool Trainer::consistent(double energy, double bounded_energy, double scale) const {
  const double least = trial_.trained().basis().stiffness(Term().with(0, 0));
  return sampler_->covers_window() || std::abs(energy - bounded_energy) < 0.7 * (scale + least);
}

void Trainer::finish_fit() {
  const Communicator ranks = workshop_->ranks;
  round_->moments.reduce(ranks);
  if (recover(round_->moments)) {
    return;
  }
  round_->fit->reduce(round_->moments, ranks);
  const Damping used = damping();
  const double before = round_->moments.variance();
  const double ridge = std::max(knob("RIDGE", 1e-2) * ledger_.caution * before / used.crossover, 1e-14 * used.crossover);
  // The error should fall as a power of the size, which tells what one more term is worth.
  const bool prunes = ledger_.growing > 0 && ledger_.fits_since_check == 0 && !workshop_->part.few();
  const double negligible = prunes ? knob("OBS", 3) * before * (1 / ledger_.excitation + 1 / used.crossover) / round_->moments.effective_count() : 0;
  std::vector<Sample> outposts;
  std::vector<Sample> samples = draw_for_validation(&outposts);
  const std::optional<Validation::Step> step =
      Validation(trial_, samples, outposts, used, ranks).best_step(*round_->fit, ridge, negligible);
  const int retreats = step ? step->retreats : 4;
  ledger_.caution = std::clamp(ledger_.caution * (retreats == 0 ? 0.2 : std::pow(3, std::min(retreats, 3))), 1e-2, knob("CMAX", 1e3));
  adopt(step ? without_zero_terms(step->trial) : trial_, samples);
  if (step && step->gain > 0.25 && step->gain * before > ledger_.variance / 4) {
    ledger_.variance = std::max(ledger_.variance, before * step->gain);  // From more samples.
  }
  ledger_.fitted_samples = round_->moments.effective_count();
  sampler_->follow(trial_.envelope, fit_cost(parameter_count(trial_)));

  const bool improved = ledger_.fits_since_check++ == 0 || ledger_.variance < 0.9 * ledger_.cycle_variance;
  ledger_.cycle_variance = improved ? ledger_.variance : ledger_.cycle_variance;
  ledger_.idle_fits = improved ? 0 : ledger_.idle_fits + 1;
  const bool particles = trial_.trained().wiring().particles.count > 0;
  const bool blocks = block_size(trial_, trial_.trained().parameters.size()) < trial_.trained().parameters.size();
  const bool pilot = ledger_.growing == 0;
  const bool drifting = step && used.inertia * step->change > (pilot ? 0.1 : 0.03) * std::sqrt(before);
  const bool unsettled = retreats > 0 || drifting || particles || blocks ||
                         (trial_.role == Role::kGround && step->gain < (pilot ? 0.6 : 0.02));
  const double patience = pilot ? 4 : particles ? knob("PAT", 4) : 1;
  const double most_fits = 30 + 2 * std::sqrt(static_cast<double>(workshop_->part.dimension()));
  const bool goes_on = unsettled && ledger_.idle_fits < patience && ledger_.fits_since_check < most_fits &&
                       std::sqrt(ledger_.variance) > 1e-11 * energy_scale();
  ledger_.check_is_next = goes_on ? 0 : 1;
  if (knob("TRACE", 0) > 1 && ranks.rank() == 0)
    std::fprintf(stderr, "  fit P=%zu N=%.0f/%.0f var %.2e -> %.2e gain %.2f change %.1e retreats %d caution %.0e E=%.10f\n", trial_.trained().parameters.size(), round_->moments.effective_count(), round_->samples, before, ledger_.variance, step ? step->gain : -1, step ? step->change : -1, retreats, ledger_.caution, trial_.energies[trial_.wanted - 1]);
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
  if (knob("TRACE", 0) > 0 && ranks.rank() == 0)
    std::fprintf(stderr, "check t=%.2f P=%zu var %.2e exc %.1f bias %.1e E=%.10f ess %.0f/%.0f cost %.0f cand %.0f sampler %.0f feat %zu over %.0f\n", clock() * 1e-6, trial_.trained().parameters.size(), variance, round_->audition->excitation(), variance / round_->audition->excitation(), trial_.energies[trial_.wanted - 1] + moments.correction(trial_.wanted - 1), moments.effective_count(), moments.count(), trial_.cost(), round_->audition->cost(), sampler_->cost(trial_.envelope), std::max(trial_.trained().wiring().site_features, trial_.trained().wiring().pooled_features), ledger_.oversampling);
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
    const bool improved = !fallback_ || variance < 0.9 * ledger_.best_variance;
    ledger_.idle_checks = improved ? 0 : ledger_.idle_checks + 1;
    if (improved) {
      ledger_.best_variance = variance;
      fallback_ = {trial_, sampler_->clone()};
    }
    if (!exact()) {
      grow(allowance);
    }
    ledger_.check_is_next = 0;
  }
  for (std::size_t level = 0; trial_.role != Role::kPoisson && level < trial_.energies.size(); ++level) {
    trial_.energies[level] += moments.correction(level);
  }
  sampler_->follow(trial_.envelope, fit_cost(parameter_count(trial_)));
}

/// Half as many parameters again; or, near the end of a budget, as many as the last round can fit.
double Trainer::next_size(std::optional<double> allowance) const {
  const double now = parameter_count(trial_);
  const double most = std::max(now, most_parameters(trial_));
  double size = std::min(knob("GROW", 1.5) * now + 8, most);
  const double fits = trial_.trained().wiring().particles.count > 0 ? 6 : 1;
  if (allowance && *allowance < fits * (1.5 * round_cost(size) + round_cost(1.2 * size))) {
    size = std::min(2.2 * now + 8, most);
    while (size > now && fits * round_cost(size) > 0.95 * *allowance) {
      size *= 0.97;
    }
  }
  return std::max(size, now);
}

void Trainer::grow(std::optional<double> allowance) {
  const std::size_t before = trial_.trained().parameters.size();
  const double size = next_size(allowance);
  const ParticleShape shape = particle_shape(*workshop_, trial_, size);
  const std::size_t taken = shape.count * shape.parameters_each(workshop_->part.dimension());
  const std::size_t terms = std::max(static_cast<std::size_t>(size), taken) - taken;
  // Below this, a term's coefficient is mostly the noise of the fit.
  const double negligible = workshop_->part.few() ? 0 : bias() / ledger_.fitted_samples;
  const bool fixed_width = workshop_->settings.particles.has_value();
  const std::size_t own = trial_.trained().terms().size();
  trial_ = round_->audition->grown(negligible, fixed_width ? std::max(terms, std::min(own + own / 4, std::size_t{2000})) : terms);
  if (ledger_.size_before == 0 && trial_.role != Role::kExcited && !trial_.trained().basis().symmetry.permutations) {
    trial_.trained() = trial_.trained().extended(coupled_pairs(trial_.trained().basis(), workshop_->couplings),
                                                 trial_.trained().wiring().particles);
  }
  if (shape.count > trial_.trained().wiring().particles.count) {
    trial_.trained() = with_particles(trial_.trained(), shape, random_.stream(kParticles));
  }
  // Terms that were added only to be pruned show that noise is choosing them.
  const double kept_share = (static_cast<double>(before) - ledger_.size_before) / ledger_.terms_added;
  if (ledger_.terms_added < 1 || kept_share < knob("KEPT", 0.5)) {
    ledger_.oversampling *= ledger_.checks > 1 && ledger_.oversampling <= kMostOversampling ? 1.3 : 1;
  } else if (kept_share > knob("KEPT", 0.5) + 0.2) {
    ledger_.oversampling = std::max(ledger_.oversampling / 1.2, knob("OVER", 20));
  }
  ledger_.size_before = static_cast<double>(before);
  ledger_.terms_added = parameter_count(trial_) - ledger_.size_before;
}

}  // namespace barron::natural
