#include "natural/marginals.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace barron::natural {
namespace {

constexpr std::size_t kBins = 256;
/// Estimates that divide by the density take this many bins as one.
constexpr std::size_t kMerged = 8;
/// Of coordinates that share a histogram, this many give enough samples.
constexpr std::size_t kMostSitesEach = 32;

}  // namespace

Marginals::Marginals(const Trial& trial)
    : basis_(trial.envelope.shared_basis()),
      levels_(trial.wanted),
      bins_(basis_->axes.size(), kBins),
      residuals_(bins_) {}

void Marginals::add(const Sample& sample) {
  std::vector<double> weights(sample.size());
  for (std::size_t level = 0; level < levels_; ++level) {
    for (std::size_t k = 0; k < sample.size(); ++k) {
      weights[k] += sample.weight[k] * std::pow(sample.amplitude(level, k), 2);
    }
  }
  const std::size_t dimension = basis_->dimension();
  const std::size_t stride = bins_.rows() == 1 ? 1 + dimension / kMostSitesEach : 1;
  for (std::size_t site = 0; site < dimension; site += stride) {
    const Frame& frame = basis_->frame(site);
    const double low = frame.stretch(frame.window.low);
    const double scale = kBins / (frame.stretch(frame.window.high) - low);
    const std::size_t axis = basis_->symmetry.class_of(site, dimension);
    for (std::size_t k = 0; k < sample.size(); ++k) {
      const double position = (frame.stretch(sample.batch.points(site, k)) - low) * scale;
      const auto bin = static_cast<std::size_t>(std::clamp(position, 0.0, kBins - 1.0));
      bins_(axis, bin) += weights[k];
      residuals_(axis, bin) += weights[k] * sample.residual(0, k);
    }
  }
  std::vector<double> order(sample.size());
  for (std::size_t site = 0; basis_->symmetry.mirror && site < dimension; ++site) {
    std::ranges::transform(
        order, sample.batch.points.row(site), order.begin(),
        [&](double sum, double x) { return sum + x - basis_->symmetry.centres[site]; });
  }
  for (std::size_t k = 0; k < sample.size(); ++k) {
    const double square = order[k] * order[k];
    order_ = {order_[0] + weights[k], order_[1] + weights[k] * square,
              order_[2] + weights[k] * square * square};
  }
}

void Marginals::reduce(Communicator ranks) {
  ranks.sum(bins_.storage());
  ranks.sum(residuals_.storage());
  ranks.sum(order_);
  for (std::size_t axis = 0; axis < bins_.rows(); ++axis) {
    for (const std::span<double> row : {bins_.row(axis), residuals_.row(axis)}) {
      for (std::size_t bin = 0; basis_->symmetry.mirrored(axis) && bin < kBins / 2; ++bin) {
        row[bin] = row[kBins - 1 - bin] += row[bin];
      }
    }
    const double total = std::reduce(bins_.data(axis), bins_.data(axis) + kBins);
    const double mean = std::reduce(residuals_.data(axis), residuals_.data(axis) + kBins) / total;
    const bool sound = total > 0 && std::isfinite(total);
    for (std::size_t bin = 0; bin < kBins; ++bin) {
      bins_(axis, bin) = sound ? bins_(axis, bin) / total : 1.0 / kBins;
      residuals_(axis, bin) = residuals_(axis, bin) / total - mean * bins_(axis, bin);
    }
  }
}

double Marginals::edge(std::size_t axis, std::size_t bin) const {
  return basis_->axes[axis].frame().from_unit(2 * static_cast<double>(bin) / kBins - 1);
}

double Marginals::below(std::size_t axis, double x) const {
  const double t = basis_->axes[axis].frame().to_unit(x);
  const double position = std::clamp((t + 1) / 2 * kBins, 0.0, static_cast<double>(kBins));
  const std::size_t bin = std::min(static_cast<std::size_t>(position), kBins - 1);
  return std::reduce(bins_.data(axis), bins_.data(axis) + bin) +
         (position - static_cast<double>(bin)) * bins_(axis, bin);
}

double Marginals::quantile(std::size_t axis, std::size_t side, double mass) const {
  std::size_t passed = 0;
  const auto bin = [&] { return side == 0 ? passed : kBins - 1 - passed; };
  for (; passed + 1 < kBins && mass > bins_(axis, bin()); ++passed) {
    mass -= bins_(axis, bin());
  }
  return std::lerp(edge(axis, bin() + side), edge(axis, bin() + 1 - side),
                   std::min(1.0, mass / bins_(axis, bin())));
}

double Marginals::edge_mass(std::size_t axis, std::size_t side) const {
  constexpr std::size_t kEdgeBins = kBins / 32;
  const double* first = bins_.data(axis) + side * (kBins - kEdgeBins);
  return std::reduce(first, first + kEdgeBins);
}

double Marginals::slow_bias() const {
  std::vector<double> each(bins_.rows());
  for (std::size_t axis = 0; axis < bins_.rows(); ++axis) {
    // With the flux J = ∫ρr below x, it is ∫ J²/(κρ) dx; but behind a barrier, a well that is too
    // high by Δ costs no more than its weight times Δ, about |J|.
    double flux = 0;
    double open = 0;
    double blocked = 0;
    for (std::size_t bin = 0; bin < kBins; bin += kMerged) {
      const double mass = std::reduce(bins_.data(axis) + bin, bins_.data(axis) + bin + kMerged);
      const double gain =
          std::reduce(residuals_.data(axis) + bin, residuals_.data(axis) + bin + kMerged);
      const double middle = std::abs(flux + gain / 2);
      const double cost = std::pow(middle * (edge(axis, bin + kMerged) - edge(axis, bin)), 2) /
                          basis_->kinetic[axis];
      if (cost < middle * mass / 4) {
        open += cost / mass;
      } else {
        blocked = std::max(blocked, 2 * middle);
      }
      flux += gain;
    }
    each[axis] = open + blocked;
  }
  double sum = 0;
  for (std::size_t site = 0; site < basis_->dimension(); ++site) {
    sum += each[basis_->symmetry.class_of(site, basis_->dimension())];
  }
  return sum;
}

bool Marginals::two_wells() const {
  constexpr double kFlatKurtosis = 2.2;  // A Gaussian has 3, and two sharp peaks have 1.
  return order_[2] * order_[0] < kFlatKurtosis * order_[1] * order_[1];
}

double Marginals::gap() const {
  constexpr double kLeastMass = 1e-12;
  constexpr double kTailMass = 2e-3;  // Stray samples beyond an empty bin are no second well.
  double slowest = 0;
  for (std::size_t axis = 0; axis < bins_.rows(); ++axis) {
    // The mean time to relax is ∫ F(1 - F) / (κρ) dx, for a density ρ with distribution F.
    const double fold = basis_->symmetry.mirrored(axis) ? 2 : 1;
    double time = 0;
    double passed = 0;
    for (std::size_t bin = 0; static_cast<double>(bin) < kBins / fold; bin += kMerged) {
      const double mass =
          fold * std::reduce(&bins_.data(axis)[bin], &bins_.data(axis)[bin + kMerged]);
      const double middle = passed + mass / 2;
      const double width = edge(axis, bin + kMerged) - edge(axis, bin);
      time +=
          std::max(0.0, middle * (1 - middle) - kTailMass) * width * width / (mass + kLeastMass);
      passed += mass;
    }
    slowest = std::max(slowest, time / basis_->kinetic[axis]);
  }
  return 1 / std::max(slowest, std::numeric_limits<double>::min());
}

}  // namespace barron::natural
