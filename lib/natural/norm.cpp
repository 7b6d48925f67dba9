#include "natural/norm.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "natural/algebra.hpp"
#include "natural/walkers.hpp"
#include "stats/sobol.hpp"

namespace barron::natural {
namespace {

constexpr std::size_t kRepeats = 8;
/// Arithmetic operations for an integral: a few tenths of a second.
constexpr double kWork = 6e9;

double log_mean_exp(std::span<const double> logarithms) {
  const double largest = std::ranges::max(logarithms);
  double sum = 0;
  for (const double value : logarithms) {
    sum += std::exp(value - largest);
  }
  return largest + std::log(sum / static_cast<double>(logarithms.size()));
}

/// From independent estimates of one logarithm.
Estimate combined(std::span<const double> logarithms) {
  const double mean = log_mean_exp(logarithms);
  std::vector<double> ratios;
  for (const double value : logarithms) {
    ratios.push_back(std::exp(value - mean));
  }
  return {mean, ratio_of_sums(ratios, std::vector<double>(ratios.size(), 1)).error};
}

/// Adds log g² at each point.
void add_factor(const Trial& trial, std::size_t level, const Points& points,
                std::span<double> sums) {
  if (!trial.factors.empty()) {
    Jet jet;
    evaluate(trial.factors[level], points, Derivatives::kGradient, jet);
    std::ranges::transform(sums, jet.value, sums.begin(),
                           [](double sum, double g) { return sum + std::log(g * g); });
  }
}

std::size_t affordable_points(double cost, double most) {
  return std::size_t{1} << static_cast<int>(std::log2(std::clamp(kWork / cost, 256.0, most)));
}

/// Sobol points, even in few coordinates, and from the product of the marginals in many.
Estimate by_quadrature(const Trial& trial, std::size_t level) {
  const Basis& basis = trial.envelope.basis();
  const std::size_t dimension = basis.dimension();
  const double cost = kRepeats * (trial.cost() + 1000 * static_cast<double>(dimension));
  const std::size_t count = affordable_points(cost, dimension == 1 ? 2048 : 65536);
  const Sobol sobol(dimension, Random(0, 0));
  std::vector<double> estimates;
  for (std::size_t repeat = 0; repeat < kRepeats; ++repeat) {
    Points points;
    sobol.fill(repeat, {0, count}, points);
    std::vector<double> terms(count);
    (dimension <= kFewCoordinates ? map_to_windows : map_to_marginals)(basis, points, terms);
    Jet jet;
    evaluate_envelope(trial, points, jet);
    std::ranges::transform(terms, jet.value, terms.begin(),
                           [](double density, double value) { return 2 * value - density; });
    add_factor(trial, level, points, terms);
    estimates.push_back(log_mean_exp(terms));
  }
  return combined(estimates);
}

/// Sequential Monte Carlo from a uniform density through rising powers of u².
double by_annealing(const Trial& trial, std::size_t level, Random random) {
  constexpr std::size_t kWalkers = 128;
  constexpr double kWeightSpread = 0.4;
  const Basis& basis = trial.envelope.basis();
  Points points;
  random.stream(9).uniform(0, basis.dimension(), {0, kWalkers}, points);
  double logarithm = 0;
  Stride stride{{}, 4, true};
  for (std::size_t site = 0; site < basis.dimension(); ++site) {
    const Interval window = basis.frame(site).window;
    logarithm += std::log(window.length());
    stride.lengths.push_back(window.length() / 8);
    std::ranges::transform(points.row(site), points.data(site),
                           [&](double x) { return window.low + x * window.length(); });
  }
  const Network& guide = trial.guide ? *trial.guide : trial.envelope;
  Walkers walkers(guide, 0, std::move(points), 0);
  std::uint64_t step = 0;
  for (double power = 0; power < 1;) {
    std::vector<double> terms(std::from_range, walkers.logarithm());
    const double mean = std::reduce(terms.begin(), terms.end()) / kWalkers;
    const double spread = std::sqrt(std::abs(dot(terms, terms) / kWalkers - mean * mean));
    const double rise = std::min(1 - power, kWeightSpread / (2 * spread));
    power = rise < 1 - power ? power + rise : 1;
    std::ranges::transform(terms, terms.begin(), [&](double value) { return 2 * rise * value; });
    Resampled next = resample(walkers.points(), terms, kWalkers, Communicator::alone());
    logarithm += next.log_mean_weight;
    walkers = Walkers(guide, power, std::move(next.points), 0);
    const double factor = std::exp(walkers.move(stride, random, step++) / kWalkers - 0.8);
    std::ranges::transform(stride.lengths, stride.lengths.begin(),
                           [&](double length) { return factor * length; });
  }
  Jet jet;
  evaluate_envelope(trial, walkers.points(), jet);
  std::vector<double> factors(kWalkers);
  std::ranges::transform(walkers.logarithm(), jet.value, factors.begin(),
                         [](double followed, double own) { return 2 * (own - followed); });
  add_factor(trial, level, walkers.points(), factors);
  return logarithm + log_mean_exp(factors);
}

}  // namespace

Estimate log_square_norm(const Trial& trial, std::size_t level) {
  // Past this, a few points carry the integral and its error is itself in doubt.
  constexpr double kTrustedError = 0.03;
  const Estimate direct = by_quadrature(trial, level);
  if (direct.error < kTrustedError) {
    return direct;
  }
  std::vector<double> estimates;
  estimates.reserve(kRepeats);
  for (std::uint32_t repeat = 0; repeat < kRepeats; ++repeat) {
    estimates.push_back(by_annealing(trial, level, Random(0, repeat)));
  }
  return combined(estimates);
}

double mean_value(const Network& network, Communicator ranks) {
  constexpr std::size_t kAtOnce = 4096;
  // Features have mean zero, and so have their products over distinct coordinates.
  std::vector<Term> pooled;
  std::ranges::copy_if(network.terms(), std::back_inserter(pooled),
                       [](const Term& term) { return term.kind == Term::Kind::kPooled; });
  if (pooled.empty() && network.wiring().particles.count == 0) {
    return network.offset;
  }
  Network rest = network;
  for (std::size_t p = 0; p < network.terms().size(); ++p) {
    rest.parameters[p] = network.terms()[p].kind == Term::Kind::kPooled ? rest.parameters[p] : 0;
  }
  const std::size_t count = round_up(affordable_points(network.wiring().cost, 1 << 20), kAtOnce);
  const Sobol sobol(network.dimension(), Random(0, 0));
  const Range share = ranks.share(count / kAtOnce);
  double sum = 0;
  for (std::size_t block = share.first; block < share.first + share.count; ++block) {
    Points points;
    sobol.fill(0, {block * kAtOnce, kAtOnce}, points);
    std::vector<double> unused(kAtOnce);
    map_to_windows(network.basis(), points, unused);
    Jet jet;
    evaluate(rest, points, Derivatives::kGradient, jet);
    sum += std::reduce(jet.value.begin(), jet.value.end());
  }
  ranks.sum({&sum, 1});
  return sum / static_cast<double>(count);
}

}  // namespace barron::natural
