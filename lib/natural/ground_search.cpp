#include "natural/ground_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "natural/records.hpp"
#include "natural/start.hpp"

namespace barron::natural {
namespace {

/// Each widening at least doubles a window that the state leans on.
constexpr std::size_t kMostFramings = 14;
constexpr std::size_t kMostContenders = 2;

double energy(const Trainer& trainer) {
  return trainer.trial().energies[0];
}

/// How far a trainer's energy may still fall, generously.
double leeway(const Trainer& trainer) {
  const Ledger& ledger = trainer.ledger();
  return ledger.growing == 0 ? std::numeric_limits<double>::infinity()
                             : 10 * trainer.bias() + 4 * ledger.noise + ledger.truncation;
}

bool leans_on_window(const Trainer& trainer, double share) {
  return trainer.ledger().truncation > share * trainer.ledger().kinetic;
}

bool neglects(const Trainer& trainer, const Well& well) {
  const Part& part = trainer.workshop().part;
  const double typical = part.few() ? 0 : -std::sqrt(static_cast<double>(part.dimension()));
  return logarithm_at(part, trainer.trial().envelope, well.centre) < typical - 2.5;
}

/// A network that is much worse than a plain Gaussian says nothing of where the state lies.
bool credible(const Trainer& trainer, std::span<const Well> wells) {
  return std::ranges::any_of(
      wells, [&](const Well& well) { return energy(trainer) < well.energy + 2 * well.kinetic; });
}

/// Roughly what a state in one of two mirror wells would gain by sharing both.
double tunnelling(const Trainer& trainer, const Symmetry& symmetry) {
  const Network& envelope = trainer.trial().envelope;
  std::vector<double> core;
  std::vector<double> barrier;
  for (std::size_t site = 0; site < envelope.dimension(); ++site) {
    core.push_back(envelope.basis().axis(site).mean());
    barrier.push_back(symmetry.mirrored(site) ? symmetry.centres[site] : core.back());
  }
  const Part& part = trainer.workshop().part;
  const double fall = logarithm_at(part, envelope, core) - logarithm_at(part, envelope, barrier);
  return trainer.ledger().kinetic * std::exp(-std::max(0.0, fall));
}

/// Whether two bases were fitted to much the same marginals.
bool alike(const Basis& left, const Basis& right) {
  for (std::size_t site = 0; site < left.dimension(); ++site) {
    const Axis& a = left.axis(site);
    const Axis& b = right.axis(site);
    if (std::abs(a.mean() - b.mean()) + std::abs(a.spread() - b.spread()) >
        std::min(a.spread(), b.spread()) / 3) {
      return false;
    }
  }
  return true;
}

/// Whether a state with the first symmetry can be the ground state under the second.
bool holds_under(const Symmetry& assumed, const Symmetry& actual, std::size_t dimension) {
  bool holds = assumed.permutations == actual.permutations && (!assumed.ring || actual.ring) &&
               (!assumed.reversal || actual.reversal) && (!assumed.mirror || actual.mirror);
  for (std::size_t site = 0; site < dimension; ++site) {
    holds = holds && (!assumed.alone_mirrored(site) || actual.alone_mirrored(site)) &&
            (!assumed.mirrored(site) || assumed.centres == actual.centres);
  }
  return holds;
}

/// The trainer's energy or, where a state can drift off to a threshold, the survey's if plainly
/// lower.
double least_known(const Trainer& trainer, const Terrain& terrain) {
  const Well& well = terrain.survey.wells.front();
  const double margin = std::min(well.kinetic, std::abs(terrain.threshold - well.energy)) / 3;
  const bool lower = std::isfinite(terrain.threshold) && well.energy + margin < energy(trainer);
  return lower ? well.energy : energy(trainer);
}

}  // namespace

double logarithm_at(const Part& part, const Network& envelope, std::span<const double> point) {
  Points points(part.dimension(), 1);
  for (std::size_t site = 0; site < part.dimension(); ++site) {
    const Interval window = envelope.basis().frame(site).window;
    const double x =
        part.periodic()
            ? wrap(point[site], {window.low, window.low + part.domain.box[site].length()})
            : point[site];
    if (x < window.low || x > window.high) {
      return -std::numeric_limits<double>::infinity();
    }
    points(site, 0) = x;
  }
  // Hard walls are left out, since a well's lowest point may lie on one.
  Jet jet;
  evaluate(envelope, points, Derivatives::kGradient, jet);
  return jet.value[0];
}

GroundSearch::GroundSearch(const Workshop& workshop, const Terrain& terrain, Random random)
    : workshop_(&workshop), terrain_(&terrain), random_(random) {
  contenders_.push_back({fresh_trainer(frame_all_wells(workshop.part, terrain))});
}

GroundSearch::GroundSearch(const Workshop& workshop, const Terrain& terrain, Random random,
                           const Record& state)
    : workshop_(&workshop),
      terrain_(&terrain),
      random_(random),
      trainers_made_(count_in(state, "trainers_made")),
      next_well_(count_in(state, "next_well")) {
  for (const Record* contender : list_in(state, "contenders")) {
    contenders_.push_back(
        {Trainer(workshop, *contender, random), count_in(*contender, "framings")});
  }
  require_stored(!contenders_.empty(), "contenders");
}

Record GroundSearch::save() const {
  Record state;
  set_count(state, "trainers_made", trainers_made_);
  set_count(state, "next_well", next_well_);
  set_list(state, "contenders", contenders_, [](const Contender& contender) {
    Record record = contender.trainer.save();
    set_count(record, "framings", contender.framings);
    return record;
  });
  return state;
}

void GroundSearch::start_from(const Trial& earlier) {
  const Part& part = workshop_->part;
  Basis basis = earlier.envelope.basis();
  bool fits =
      holds_under(basis.symmetry, terrain_->symmetry, part.dimension()) &&
      std::ranges::equal(earlier.envelope.wiring().radials, terrain_->radials,
                         [](const Radial& old, const Radial& now) {
                           return std::abs(old.pole - now.pole) <= 1e-6 * std::abs(now.pole) &&
                                  old.cusp == now.cusp && old.edge == now.edge &&
                                  same_legs(old.legs, now.legs, now.width);
                         });
  for (std::size_t site = 0; site < part.dimension(); ++site) {
    fits = fits && basis.frame(site).powers == terrain_->powers[site] &&
           part.kinetic[site] == part.kinetic[basis.symmetry.class_of(site, part.dimension())];
  }
  if (fits) {
    basis.kinetic = part.kinetic;
    Trial trial;
    trial.envelope =
        Network(std::make_shared<const Basis>(std::move(basis)), earlier.envelope.to_record());
    contenders_.front() = {Trainer(*workshop_, std::move(trial), random_, trainers_made_++), 1};
  }
}

Trainer GroundSearch::fresh_trainer(const std::shared_ptr<const Basis>& basis,
                                    const Network* earlier) {
  Trial trial;
  trial.envelope = first_network(basis, workshop_->couplings, terrain_->radials);
  if (earlier != nullptr) {
    imitate(*earlier, trial.envelope);
    workshop_->ranks.broadcast(trial.envelope.parameters);
  }
  return {*workshop_, std::move(trial), random_, trainers_made_++};
}

double GroundSearch::step(std::optional<double> allowance) {
  // The one that has most left to gain goes next, so that rivals are compared on equal terms.
  Contender& contender = *std::ranges::max_element(contenders_, {}, [](const Contender& each) {
    return std::pair(!each.trainer.exhausted(), leeway(each.trainer));
  });
  if (allowance) {
    *allowance /= static_cast<double>(contenders_.size());
  }
  const Trainer::Outcome outcome = contender.trainer.step(allowance);
  if (outcome.marginals) {
    reframe(contender, *outcome.marginals);
    drop_beaten();
    try_next_well();
  } else if (contender.trainer.beyond_repair() && contender.framings < kMostFramings) {
    contender = {fresh_trainer(contender.trainer.trial().envelope.shared_basis()),
                 contender.framings + 1};
  }
  return outcome.work;
}

void GroundSearch::wrap_up() {
  for (Contender& contender : contenders_) {
    contender.trainer.wrap_up();
  }
}

void GroundSearch::reframe(Contender& contender, const Marginals& marginals) {
  Trainer& trainer = contender.trainer;
  const bool pilot = trainer.ledger().growing == 0;
  // A pilot's tails are rough. Later, a cut must not be what limits the accuracy.
  const bool leans =
      pilot ? leans_on_window(trainer, 1e-6)
            : leans_on_window(trainer, 1e-11) && trainer.ledger().truncation > trainer.bias();
  const bool splits = wants_two_images(workshop_->part, marginals);
  if ((pilot || leans || splits) &&
      (credible(trainer, terrain_->survey.wells) || !workshop_->part.few()) &&
      contender.framings < kMostFramings) {
    const std::shared_ptr<const Basis> basis =
        frame_marginals(workshop_->part, *terrain_, marginals, least_known(trainer, *terrain_));
    // In many coordinates a new pilot starts from nothing, which pays only if the features were
    // off.
    const bool first =
        contender.framings == 0 && (workshop_->part.few() || !alike(*basis, marginals.basis()));
    if (first || (leans && least_ratio(marginals.basis(), *basis) < kWorthWidening) || splits ||
        (least_ratio(*basis, marginals.basis()) < 0.4 && 2 * contender.framings < kMostFramings)) {
      const bool same_period = !workshop_->part.periodic() ||
                               basis->frame(0).periodic() == marginals.basis().frame(0).periodic();
      const bool keeps = workshop_->part.few() && same_period;
      contender = {fresh_trainer(basis, keeps ? &trainer.trial().envelope : nullptr),
                   contender.framings + 1};
      return;
    }
  }
  trainer.allow_growth();
}

void GroundSearch::drop_beaten() {
  if (contenders_.size() < 2 || !settled()) {
    return;
  }
  const Trainer& older = contenders_.front().trainer;
  const Trainer& newer = contenders_.back().trainer;
  const auto beats = [](const Trainer& winner, const Trainer& loser) {
    return energy(loser) - leeway(loser) > energy(winner) + 4 * winner.ledger().noise;
  };
  // If both have found one state, the newer has nothing to add unless it resolves that better.
  const bool same_wells =
      workshop_->part.few() && std::ranges::all_of(terrain_->survey.wells, [&](const Well& well) {
        return neglects(older, well) == neglects(newer, well);
      });
  const bool redundant =
      (same_wells || alike(older.trial().envelope.basis(), newer.trial().envelope.basis())) &&
      energy(newer) > energy(older) - 4 * std::hypot(older.ledger().noise, newer.ledger().noise);
  const bool tied = older.exhausted() && newer.exhausted();
  const bool newer_loses = beats(older, newer) || redundant || (tied && &best() == &older);
  if (beats(newer, older) || (tied && !newer_loses)) {
    contenders_.erase(contenders_.begin());
  } else if (newer_loses) {
    contenders_.pop_back();
  }
}

std::optional<double> GroundSearch::promise(const Well& well) const {
  const Trainer& leader = best();
  const Part& part = workshop_->part;
  // A Gaussian overestimates this well about as much as it does the best one, and some more.
  const double excess =
      std::clamp(terrain_->survey.wells.front().energy - energy(leader), 0.0, well.kinetic / 2);
  const double margin = 0.3 * well.kinetic / std::sqrt(static_cast<double>(part.dimension()));
  const double lowest = std::max(well.floor, well.energy - excess - margin);
  const bool plainly_lower = well.energy + margin < energy(leader);
  // Behind a high barrier, a state confined to the better well is easier to get right.
  const bool walled_off = part.few() && !leader.trial().envelope.basis().symmetry.two_images &&
                          leader.ledger().gap < 1e-2 * leader.ledger().kinetic;
  if (lowest < energy(leader) && (plainly_lower || walled_off || neglects(leader, well))) {
    return lowest;
  }
  return std::nullopt;
}

void GroundSearch::try_next_well() {
  const std::vector<Well>& wells = terrain_->survey.wells;
  while (best().ledger().growing > 0 && contenders_.size() < kMostContenders &&
         next_well_ < wells.size()) {
    const Well& well = wells[next_well_++];
    if (promise(well)) {
      contenders_.push_back({fresh_trainer(frame_well(workshop_->part, *terrain_, well))});
    }
  }
}

const Trainer& GroundSearch::best() const {
  return std::ranges::min_element(contenders_, {},
                                  [](const Contender& contender) {
                                    const Trainer& trainer = contender.trainer;
                                    return std::pair(trainer.ledger().growing == 0,
                                                     energy(trainer) + 3 * trainer.ledger().noise +
                                                         trainer.ledger().truncation);
                                  })
      ->trainer;
}

bool GroundSearch::settled() const {
  return std::ranges::all_of(contenders_, [](const Contender& contender) {
    return contender.trainer.ledger().growing > 0;
  });
}

bool GroundSearch::exhausted() const {
  return !failure().empty() || std::ranges::all_of(contenders_, [](const Contender& contender) {
    return contender.trainer.exhausted();
  });
}

double GroundSearch::doubt() const {
  const std::vector<Well>& wells = terrain_->survey.wells;
  double lowest = least_known(best(), *terrain_);
  for (std::size_t index = next_well_; index < wells.size(); ++index) {
    const auto covers = [&](const Contender& contender) {
      return !neglects(contender.trainer, wells[index]);
    };
    if (std::ranges::none_of(contenders_, covers)) {
      lowest = std::min(lowest, promise(wells[index]).value_or(lowest));
    }
  }
  for (const Contender& contender : contenders_) {
    const Trainer& rival = contender.trainer;
    if (&rival != &best()) {
      const double fall =
          rival.ledger().growing > 0 ? leeway(rival) / 3 : std::sqrt(rival.ledger().variance);
      lowest = std::min(lowest, energy(rival) - fall);
    }
  }
  // Walkers can settle in a false basin, where all else looks well.
  if (!workshop_->part.few() && !credible(best(), wells)) {
    lowest = std::min(lowest, wells.front().floor);
  }
  if (!workshop_->part.few() && breaks_symmetry()) {
    lowest = std::min(lowest, energy(best()) - tunnelling(best(), terrain_->symmetry));
  }
  return energy(best()) - lowest;
}

bool GroundSearch::breaks_symmetry() const {
  const Symmetry& symmetry = terrain_->symmetry;
  const Basis& basis = best().trial().envelope.basis();
  for (std::size_t site = 0; site < basis.dimension(); ++site) {
    if (symmetry.mirrored(site) && std::abs(basis.axis(site).mean() - symmetry.centres[site]) >
                                       basis.axis(site).spread() / 4) {
      return true;
    }
  }
  return false;
}

std::string GroundSearch::failure() const {
  const bool lost = std::ranges::any_of(contenders_, [&](const Contender& contender) {
    return &contender.trainer == &best() && contender.framings >= kMostFramings &&
           leans_on_window(contender.trainer, 1e-3);
  });
  const bool free = best().exhausted() && energy(best()) >= terrain_->threshold;
  if (terrain_->survey.unbound || free || (lost && workshop_->part.open())) {
    return "no bound state was found: the potential does not confine it, or falls without limit";
  }
  for (const auto& powers : terrain_->powers) {
    if (std::min(powers[0], powers[1]) < 0) {
      return "the potential falls so steeply at a wall that the energy has no lower bound";
    }
  }
  return lost ? "the state keeps leaving the region that the network covers" : "";
}

}  // namespace barron::natural
