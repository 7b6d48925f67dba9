#include "natural/marginals.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace barron::natural {
namespace {

constexpr std::size_t kBins = 256;
/// Of coordinates that share a histogram, this many give enough samples.
constexpr std::size_t kMostSitesEach = 32;

}  // namespace

Marginals::Marginals(const Trial& trial)
    : basis_(trial.envelope.shared_basis()),
      levels_(trial.wanted),
      bins_(basis_->axes.size(), kBins) {}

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
    double* bins = bins_.data(basis_->symmetry.class_of(site, dimension));
    for (std::size_t k = 0; k < sample.size(); ++k) {
      const double position = (frame.stretch(sample.batch.points(site, k)) - low) * scale;
      bins[static_cast<std::size_t>(std::clamp(position, 0.0, kBins - 1.0))] += weights[k];
    }
  }
  std::vector<double> order(sample.size());
  for (std::size_t site = 0; basis_->symmetry.mirror && site < dimension; ++site) {
    std::ranges::transform(order, sample.batch.points.row(site), order.begin(),
                           [&](double sum, double x) { return sum + x - basis_->symmetry.centres[site]; });
  }
  for (std::size_t k = 0; k < sample.size(); ++k) {
    const double square = order[k] * order[k];
    order_ = {order_[0] + weights[k], order_[1] + weights[k] * square, order_[2] + weights[k] * square * square};
  }
}

void Marginals::reduce(Communicator ranks) {
  ranks.sum(bins_.storage());
  ranks.sum(order_);
  for (std::size_t axis = 0; axis < bins_.rows(); ++axis) {
    const std::span<double> bins = bins_.row(axis);
    for (std::size_t bin = 0; basis_->symmetry.mirrored(axis) && bin < kBins / 2; ++bin) {
      bins[bin] = bins[kBins - 1 - bin] += bins[bin];
    }
    const double total = std::reduce(bins.begin(), bins.end());
    for (double& bin : bins) {
      bin = total > 0 && std::isfinite(total) ? bin / total : 1.0 / kBins;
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

bool Marginals::two_wells() const {
  constexpr double kFlatKurtosis = 2.2;  // A Gaussian has 3, and two sharp peaks have 1.
  return order_[2] * order_[0] < kFlatKurtosis * order_[1] * order_[1];
}

double Marginals::gap() const {
  constexpr std::size_t kMerged = 8;
  constexpr double kLeastMass = 1e-12;
  constexpr double kTailMass = 2e-3;  // Stray samples beyond an empty bin are no second well.
  double slowest = 0;
  for (std::size_t axis = 0; axis < bins_.rows(); ++axis) {
    // The mean time to relax is ∫ F(1 - F) / (κρ) dx, for a density ρ with distribution F.
    const double fold = basis_->symmetry.mirrored(axis) ? 2 : 1;
    double time = 0;
    double passed = 0;
    for (std::size_t bin = 0; static_cast<double>(bin) < kBins / fold; bin += kMerged) {
      const double mass = fold * std::reduce(&bins_.data(axis)[bin], &bins_.data(axis)[bin + kMerged]);
      const double middle = passed + mass / 2;
      const double width = edge(axis, bin + kMerged) - edge(axis, bin);
      time += std::max(0.0, middle * (1 - middle) - kTailMass) * width * width / (mass + kLeastMass);
      passed += mass;
    }
    slowest = std::max(slowest, time / basis_->kinetic[axis]);
  }
  return 1 / std::max(slowest, std::numeric_limits<double>::min());
}

}  // namespace barron::natural
