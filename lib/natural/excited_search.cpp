#include "natural/excited_search.hpp"

#include <algorithm>
#include <cmath>

#include "natural/proposals.hpp"
#include "natural/reach.hpp"
#include "natural/records.hpp"

namespace barron::natural {
namespace {

constexpr std::size_t kSpareLevels = 2;
constexpr std::size_t kMostRestarts = 10;

/// The same features with no symmetry imposed, since levels come in every symmetry.
std::shared_ptr<const Basis> untied(const Basis& basis) {
  Basis result{{}, {}, basis.kinetic};
  for (std::size_t site = 0; site < basis.dimension(); ++site) {
    result.axes.push_back(basis.axis(site));
  }
  return std::make_shared<const Basis>(std::move(result));
}

bool enclosed(const Trial& trial) {
  return trial.envelope.parameters.empty();
}

bool same_windows(const Basis& left, const Basis& right) {
  return std::ranges::equal(left.axes, right.axes, [](const Axis& a, const Axis& b) {
    return a.frame().window == b.frame().window && std::ranges::equal(a.masses(), b.masses());
  });
}

}  // namespace

ExcitedSearch::ExcitedSearch(const Terrain& terrain, const Trainer& ground, std::size_t levels,
                             Random random)
    : terrain_(&terrain),
      random_(random),
      trainer_(start(ground.workshop(),
                     ground.workshop().part.dimension() <= 2 ? enclosure(ground, levels)
                                                             : ground.trial().envelope,
                     levels, ground.trial().energies[0])) {}

ExcitedSearch::ExcitedSearch(const Workshop& workshop, const Terrain& terrain, Random random,
                             const Record& state)
    : terrain_(&terrain),
      random_(random),
      restarts_(count_in(state, "restarts")),
      trainer_(workshop, state, random) {}

Record ExcitedSearch::save() const {
  Record state = trainer_.save();
  set_count(state, "restarts", restarts_);
  return state;
}

Network ExcitedSearch::enclosure(const Trainer& ground, std::size_t levels) const {
  const Part& part = ground.workshop().part;
  const Basis& basis = ground.trial().envelope.basis();
  const std::vector<Well>& wells = terrain_->survey.wells;
  std::vector<Interval> cores;
  std::vector<Interval> windows;
  for (std::size_t site = 0; site < part.dimension(); ++site) {
    constexpr double kReach = 9;
    Interval core{basis.axis(site).mean() - basis.axis(site).spread(),
                  basis.axis(site).mean() + basis.axis(site).spread()};
    Interval window = basis.frame(site).window;
    for (const Well& well : std::span(wells).first(std::min(wells.size(), 2 * levels))) {
      core = hull(core, {well.centre[site], well.centre[site]});
      window = hull(window, around(well, site, kReach));
    }
    cores.push_back(core);
    windows.push_back(window);
  }
  // An oscillator's levels are four times its kinetic energy apart. If that is too low, widen()
  // acts.
  const auto dimension = static_cast<double>(part.dimension());
  const double highest =
      ground.trial().energies[0] + 4 * ground.ledger().kinetic / dimension *
                                       std::pow(static_cast<double>(levels), 1 / dimension);
  return Network(frame_enclosure(part, *terrain_, tunnelling_reach(part, cores, windows, highest)));
}

Trainer ExcitedSearch::start(const Workshop& workshop, Network envelope, std::size_t levels,
                             double lowest) const {
  const std::size_t kept = levels + kSpareLevels;
  const std::shared_ptr<const Basis> basis = untied(envelope.basis());
  const std::size_t fewest =
      envelope.parameters.empty() ? 16 * basis->dimension() * basis->dimension() : 0;
  std::vector<Term> terms = first_terms(*basis, workshop.couplings, fewest + 4 * kept);
  terms.insert(terms.begin(), Term());
  Trial trial{
      Trial::Role::kExcited, std::move(envelope), {}, std::vector(kept, lowest), levels, 1, lowest};
  Network constant(basis, std::move(terms));
  constant.parameters[0] = 1;
  trial.factors.assign(kept, constant);
  Trainer trainer(workshop, std::move(trial), random_, restarts_);
  trainer.allow_growth();
  return trainer;
}

double ExcitedSearch::step(const Trainer& ground, std::optional<double> allowance) {
  const Trial& trial = trainer_.trial();
  const Network& envelope = ground.trial().envelope;
  if (trainer_.between_rounds() && !enclosed(trial) && trainer_.ledger().check_is_next == 0) {
    const bool few = ground.workshop().part.few();
    if (!same_windows(envelope.basis(), trial.envelope.basis()) || (few && overlooks_a_well())) {
      const bool enclose = few && overlooks_a_well();
      ++restarts_;
      trainer_ = start(ground.workshop(), enclose ? enclosure(ground, trial.wanted) : envelope,
                       trial.wanted, ground.trial().energies[0]);
    } else {
      trainer_.replace_envelope(envelope);
    }
  }
  const Trainer::Outcome outcome = trainer_.step(allowance);
  const Ledger& ledger = trainer_.ledger();
  if (outcome.marginals && enclosed(trainer_.trial()) && restarts_ < kMostRestarts &&
      ledger.truncation > std::max(30 * trainer_.bias(), 1e-11 * trainer_.energy_scale())) {
    widen(*outcome.marginals);
  }
  return outcome.work;
}

void ExcitedSearch::widen(const Marginals& marginals) {
  const Workshop& workshop = trainer_.workshop();
  const bool squeezed = trainer_.ledger().truncation > 1e-4 * trainer_.energy_scale();
  const Trial& trial = trainer_.trial();
  std::vector<Interval> cores;
  std::vector<Interval> windows;
  for (std::size_t site = 0; site < workshop.part.dimension(); ++site) {
    const Interval window = marginals.basis().frame(site).window;
    const double more = (squeezed ? 0.6 : 0.25) * window.length();
    cores.push_back({marginals.quantile(site, 0, 0.02), marginals.quantile(site, 1, 0.02)});
    windows.push_back({window.low - more, window.high + more});
  }
  windows = tunnelling_reach(workshop.part, cores, windows, trial.energies[trial.wanted - 1]);
  const std::shared_ptr<const Basis> basis = frame_enclosure(workshop.part, *terrain_, windows);
  if (least_ratio(marginals.basis(), *basis) < kWorthWidening) {
    ++restarts_;
    trainer_ = start(workshop, Network(basis), trial.wanted, trial.floor);
  }
}

bool ExcitedSearch::overlooks_a_well() const {
  const Trial& trial = trainer_.trial();
  const Part& part = trainer_.workshop().part;
  const double vanishing = -5 - std::sqrt(static_cast<double>(part.dimension()));
  const double excess = std::max(0.0, terrain_->survey.wells.front().energy - trial.energies[0]);
  return std::ranges::any_of(terrain_->survey.wells, [&](const Well& well) {
    return std::max(well.floor, well.energy - excess) < trial.energies[trial.wanted - 1] &&
           logarithm_at(part, trial.envelope, well.centre) < vanishing;
  });
}

std::string ExcitedSearch::failure() const {
  const Trial& trial = trainer_.trial();
  const double highest = trial.energies[trial.wanted - 1] - trial.energies[0];
  if (trainer_.ledger().rounds == 0) {
    return "";
  }
  if (overlooks_a_well()) {
    return "a level may lie in a well that the ground state does not reach, and be missing";
  }
  const double spacing = trial.energies.back() - trial.energies[trial.wanted - 1];
  const bool spent = restarts_ >= kMostRestarts || !enclosed(trial);
  // An enclosure that is too small has levels of its own, which lie close together.
  const double scale = enclosed(trial) ? std::min(highest, spacing) : 10 * highest;
  const bool squeezed = trainer_.ledger().truncation > 1e-2 * scale + 1e-9 * highest;
  if (trial.energies[trial.wanted - 1] >= terrain_->threshold ||
      (trainer_.workshop().part.open() && spent && squeezed)) {
    return "fewer bound states were found than --states asks for";
  }
  return "";
}

}  // namespace barron::natural
