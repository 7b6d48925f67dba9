#include "natural/relaxation.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace barron::natural {
namespace {

constexpr std::uint64_t kStream = 100;
constexpr std::size_t kTuningMoves = 6;
constexpr double kStepInRelaxationTimes = 0.5;
constexpr double kLeastAcceptance = 0.8;
/// A step should renew this share of the residual.
constexpr double kLeastRenewal = 0.25;

/// One minus the correlation of two lists that have one distribution. Collective.
double renewal(std::span<const double> before, std::span<const double> after, Communicator ranks) {
  std::array<double, 4> sums{};
  for (std::size_t k = 0; k < before.size(); ++k) {
    sums[0] += 2;
    sums[1] += before[k] + after[k];
    sums[2] += before[k] * before[k] + after[k] * after[k];
    sums[3] += std::pow(after[k] - before[k], 2);
  }
  ranks.sum(sums);
  return sums[3] / (sums[2] - sums[1] * sums[1] / sums[0]);
}

}  // namespace

Relaxation::Relaxation(const Trainer& trainer, Sampler& sampler, double evaluations)
    : trainer_(&trainer),
      length_(2 * static_cast<std::size_t>(std::clamp(evaluations / 512, 12.0, 48.0))),
      count_(static_cast<std::size_t>(
          std::clamp(evaluations / static_cast<double>(length_), 64.0, 512.0))),
      walkers_(sampler.guide(trainer.trial().envelope), 1,
               sampler.typical_points(trainer.trial().envelope, count_),
               trainer.workshop().ranks.share(count_).first),
      time_step_(kStepInRelaxationTimes / trainer.ledger().excitation),
      halves_(2 * trainer.trial().wanted, walkers_.points().columns()),
      squares_(trainer.trial().wanted) {
  Matrix<double> before = residuals();
  for (std::size_t tuning = 0; tuning < kTuningMoves; ++tuning) {
    const double acceptance = move();
    Matrix<double> after = residuals();
    // The trainer's excitation may come from a few stiff terms, and the residual be much slower.
    const std::size_t level = trainer.trial().wanted - 1;
    const double wanted =
        kLeastRenewal / renewal(before.row(level), after.row(level), trainer.workshop().ranks);
    const double allowed = acceptance < kLeastAcceptance
                               ? std::pow(acceptance / kLeastAcceptance, 2)
                               : std::sqrt((1 - kLeastAcceptance) / (1 - acceptance + 1e-9));
    time_step_ *= std::clamp(std::min(wanted > 1 ? wanted : 1, allowed), 0.2, 3.0);
    before = std::move(after);
  }
}

Matrix<double> Relaxation::residuals() const {
  Batch batch{walkers_.points(), {}};
  for (const double value : walkers_.logarithm()) {
    batch.log_density.push_back(2 * value);
  }
  Matrix<double> found;
  trainer_->workshop().ranks.together([&] {
    Sample sample(trainer_->workshop().part, std::move(batch), trainer_->trial());
    found = std::move(sample.residual);
    for (std::size_t level = 0; level < found.rows(); ++level) {
      for (const std::size_t k : sample.strays) {
        found(level, k) = 0;
      }
    }
  });
  return found;
}

/// A Metropolis-adjusted Langevin step. Returns the mean acceptance.
double Relaxation::move() {
  Stride stride{{}, 1, false};
  for (const double kinetic : trainer_->workshop().part.kinetic) {
    stride.lengths.push_back(std::sqrt(2 * kinetic * time_step_));
  }
  const Random random = trainer_->random().stream(kStream);
  double accepted = walkers_.move(stride, random, moves_++);
  trainer_->workshop().ranks.sum({&accepted, 1});
  return accepted / static_cast<double>(count_);
}

double Relaxation::advance() {
  time_ += move() * time_step_;
  const Matrix<double> now = residuals();
  for (std::size_t level = 0; level < squares_.size(); ++level) {
    const std::span<double> half = halves_.row(2 * level + 2 * steps_ / length_);
    for (std::size_t k = 0; k < now.columns(); ++k) {
      half[k] += now(level, k);
      squares_[level] += std::pow(now(level, k), 2);
    }
  }
  ++steps_;
  return static_cast<double>(count_) *
         (trainer_->workshop().part.field.cost() + trainer_->trial().cost() +
          2 * walkers_.guide().wiring().cost);
}

std::vector<Relaxation::Memory> Relaxation::memories() const {
  constexpr double kSignificance = 2.5;
  const auto count = static_cast<double>(count_);
  const auto half_length = static_cast<double>(length_) / 2;
  std::vector<Memory> found;
  for (std::size_t level = 0; level < squares_.size(); ++level) {
    enum : std::size_t { kMean, kSquare, kProduct, kProductSquare, kStepSquare, kSums };
    std::array<double, kSums> sums{};
    sums[kStepSquare] = squares_[level] / (2 * half_length * count);
    for (std::size_t k = 0; k < halves_.columns(); ++k) {
      sums[kMean] +=
          (halves_(2 * level, k) + halves_(2 * level + 1, k)) / (2 * half_length * count);
    }
    trainer_->workshop().ranks.sum(std::span(sums).first(1));
    for (std::size_t k = 0; k < halves_.columns(); ++k) {
      const double early = halves_(2 * level, k) / half_length - sums[kMean];
      const double late = halves_(2 * level + 1, k) / half_length - sums[kMean];
      sums[kSquare] += std::pow((early + late) / 2, 2) / (count - 1);
      sums[kProduct] += early * late / count;
      sums[kProductSquare] += std::pow(early * late, 2) / count;
    }
    trainer_->workshop().ranks.sum(std::span(sums).subspan(1));
    const double variance = sums[kStepSquare] - sums[kMean] * sums[kMean];
    const bool lasts = sums[kProduct] > kSignificance * std::sqrt(sums[kProductSquare] / count) &&
                       sums[kProduct] > 0.7 * sums[kSquare];
    found.push_back({variance > 0 ? sums[kSquare] * time_ / 2 / variance : 0,
                     lasts ? std::sqrt(sums[kProduct]) : 0});
  }
  return found;
}

}  // namespace barron::natural
