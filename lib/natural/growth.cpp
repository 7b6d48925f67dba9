#include "natural/growth.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace barron::natural {
namespace {

/// How much a level counts that is kept only in case it overtakes.
constexpr double kSpareLevelShare = 0.02;

std::vector<Term> joined(std::vector<Term> first, const std::vector<Term>& second) {
  first.append_range(second);
  return first;
}

}  // namespace

Audition::Audition(const Trial& trial, const std::vector<Term>& candidates)
    : trial_(trial),
      terms_(trial.trained().shared_basis(), joined(trial.trained().terms(), candidates)),
      sums_(1 + trial.energies.size() + kSquareRows, terms_.terms().size()) {}

void Audition::add(const Sample& sample) {
  // Against T: w, then w r for each level. Against T²: w, then Σ (w r)², for the sums' noise.
  const std::size_t levels = trial_.energies.size();
  Matrix<double> weights(sums_.rows(), sample.size());
  std::ranges::copy(sample.weight, weights.data(0));
  std::ranges::copy(sample.weight, weights.data(levels + 1));
  for (std::size_t level = 0; level < levels; ++level) {
    const double root_share = level < trial_.wanted ? 1 : std::sqrt(kSpareLevelShare);
    for (std::size_t k = 0; k < sample.size(); ++k) {
      weights(level + 1, k) = root_share * sample.weight[k] * sample.residual(level, k);
      weights(levels + 2, k) += std::pow(weights(level + 1, k), 2);
    }
  }
  correlate_terms(terms_, sample.batch.points, sample.envelope, weights, sums_);
}

void Audition::reduce(const Moments& moments, Communicator ranks) {
  ranks.sum(sums_.storage());
  const std::size_t own = trial_.trained().terms().size();
  const std::size_t levels = trial_.energies.size();
  double explained = 0;
  double saved = 0;
  for (std::size_t p = 0; p < sums_.columns(); ++p) {
    const double mean = trial_.free_constant() ? sums_(0, p) / moments.mass() : 0;
    const double variance = sums_(levels + 1, p) / moments.mass() - mean * mean;
    const double stiffness = terms_.basis().stiffness(terms_.terms()[p]);
    double squares = 0;
    for (std::size_t level = 0; level < levels; ++level) {
      const Network& network = trial_.factors.empty() ? trial_.envelope : trial_.factors[level];
      const double covariance =
          sums_(level + 1, p) / moments.mass() - mean * moments.mean_residual(level);
      squares += std::pow(p < own ? network.parameters[p] : covariance, 2);
    }
    // A term with long tails scores by chance on a single sample, so its noise counts against it.
    const double noise = sums_(levels + 2, p) / std::pow(moments.mass(), 2);
    const double projection = (squares - 2 * noise) / variance;
    const double saving = p < own ? squares * variance * stiffness : projection / stiffness;
    savings_.push_back(std::isfinite(saving) ? saving : 0);
    if (p >= own && projection > 0) {
      // Squares favour the candidates that stand out.
      explained += projection * projection;
      saved += projection * projection / stiffness;
    }
  }
  excitation_ = saved > 0 && std::isfinite(explained) ? explained / saved : 0;
  ranks.broadcast(savings_);
}

Trial Audition::grown(double negligible, std::size_t terms) const {
  const std::size_t own = trial_.trained().terms().size();
  std::vector<std::size_t> kept;
  for (std::size_t p = 0; p < own; ++p) {
    if (savings_[p] >= negligible || terms_.terms()[p].order <= 1) {
      kept.push_back(p);
    }
  }
  std::vector<std::size_t> ranking(savings_.size() - own);
  std::ranges::iota(ranking, own);
  std::ranges::stable_sort(ranking, std::greater(), [&](std::size_t p) { return savings_[p]; });
  std::vector<Term> added;
  for (std::size_t k = 0; k < ranking.size() && kept.size() + k < terms && savings_[ranking[k]] > 0;
       ++k) {
    added.push_back(terms_.terms()[ranking[k]]);
  }
  Trial next = trial_;
  for (Network& network : next.factors.empty() ? std::span(&next.envelope, 1) : next.factors) {
    network = network.only(kept).extended(added, network.wiring().particles);
  }
  return next;
}

}  // namespace barron::natural
