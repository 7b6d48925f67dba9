// How a trainer keeps its network from going astray, and returns when it has.

#include <algorithm>
#include <cmath>

#include "natural/outposts.hpp"
#include "natural/trainer.hpp"

namespace barron::natural {
namespace {

using Role = Trial::Role;

/// A check this much worse than the best one means that a step went wrong unseen.
constexpr double kSetback = 30;
/// What it costs to move log u to its ceiling at every outpost, against the present error.
constexpr double kHoldingCost = 30;
/// Against the usual size of a residual.
constexpr double kStrayMargin = 10;

}  // namespace

Sample Trainer::draw_outposts() {
  Batch batch = sampler_->outposts(trial_.envelope);
  draw_together(trial_.envelope, workshop_->ranks.share(outpost_count()),
                random_.stream(kOutposts).stream(static_cast<std::uint64_t>(ledger_.rounds)),
                round_->steps, batch.points);
  return assessed(std::move(batch));
}

/// The outposts together count about as much as the batch, whose weights sum to `mass`.
void Trainer::restrain_tails(double mass, double typical) {
  const Sample outposts = draw_outposts();
  const auto count = static_cast<double>(outpost_count());
  const double least = std::sqrt(ledger_.variance) + 1e-14 * energy_scale();
  double logarithm = 0;
  for (const double residual : outposts.residual.row(0)) {
    logarithm += std::log(std::abs(residual) + least) / count;
  }
  workshop_->ranks.sum({&logarithm, 1});
  const double share = sampler_->covers_window() ? 0.3 : 3;
  round_->fit->restrain(outposts, share * ledger_.variance * mass / count, 5 * std::exp(logarithm));
  const Basis& basis = trial_.envelope.basis();
  // Radial units reach into the window's corners, where even Sobol points are too few.
  const bool unseen = !sampler_->covers_window() || !trial_.envelope.wiring().radials.empty();
  if (unseen && has_unvisited_tails(basis)) {
    // Far from the state the variance is huge, and in proportion to it no step could be taken.
    const double variance =
        std::min(ledger_.variance, static_cast<double>(basis.dimension()) *
                                       std::pow(basis.least_stiffness(), 2) / 10);
    round_->fit->hold_down(
        outposts,
        ceilings(basis, outposts,
                 {typical, trial_.energies[0], ledger_.kinetic + basis.least_stiffness()}),
        kHoldingCost * variance / plan().damping().crossover * mass / count);
  }
}

void Trainer::set_stray_margin(const std::vector<Sample>& samples) {
  if (trial_.role == Role::kPoisson || sampler_->covers_window() || ledger_.rounds == 0) {
    return;
  }
  // Beside a step in W, a sound network has the curvature of the other side too.
  double farthest = 0;
  for (const Sample& sample : samples) {
    for (std::size_t k = 0; k < sample.size(); ++k) {
      const double distance = std::abs(sample.field[k] - trial_.energies[0]);
      farthest = std::max(farthest, sample.weight[k] > 0 ? distance : 0);
    }
  }
  workshop_->ranks.max({&farthest, 1});
  const double usual =
      ledger_.kinetic / std::sqrt(static_cast<double>(trial_.envelope.dimension())) +
      std::min(std::sqrt(ledger_.variance), ledger_.kinetic);
  trial_.stray_margin = std::max(kStrayMargin * usual, 0.7 * farthest);
}

void Trainer::keep_as_fallback(const Moments& moments) {
  ledger_.best_variance = moments.variance();
  fallback_ = {trial_, sampler_->clone()};
  fallback_->trial.energies[0] += trial_.role == Role::kGround ? moments.correction(0) : 0;
}

bool Trainer::exploring() const {
  return ledger_.size_before == 0 && sampler_->covers_window();
}

bool Trainer::fell(const Moments& moments) const {
  const bool ground = trial_.role == Role::kGround;
  const double energy = trial_.energies[0] + moments.correction(0);
  // In a false peak the residual may be small, but one of the energies is far too high.
  const double highest = fallback_->trial.energies[0] + 3 * std::sqrt(ledger_.best_variance) +
                         kRoundingResidual * energy_scale();
  const bool risen =
      ground && std::max(energy, moments.bounded_energy() - moments.kinetic() / 3) > highest;
  const bool frozen = ground && !consistent(energy, moments.bounded_energy(),
                                            moments.kinetic() + std::sqrt(moments.variance()));
  const bool collapsed = moments.effective_count() < 0.02 * ledger_.efficiency * moments.count();
  return risen || (!exploring() && (frozen || collapsed));
}

bool Trainer::recover(const Moments& moments) {
  if (!fallback_ || trial_.role == Role::kExcited) {
    return false;
  }
  ledger_.falls = fell(moments) ? ledger_.falls + 1 : 0;
  if (ledger_.falls == 0 &&
      (exploring() || moments.variance() < kSetback * ledger_.best_variance)) {
    return false;
  }
  trial_ = fallback_->trial;
  sampler_ = fallback_->sampler->clone();
  // Other random numbers than last time, by way of a few moves.
  for (auto round = static_cast<int>(ledger_.setbacks); round >= 0; --round) {
    follow();
    static_cast<void>(draw(Sampler::Purpose::kTrain));
  }
  ledger_.note_setback();
  return true;
}

bool Trainer::consistent(double energy, double bounded_energy, double scale) const {
  const double least = trial_.trained().basis().least_stiffness();
  return std::abs(energy - bounded_energy) < 0.7 * (scale + least);
}

}  // namespace barron::natural
