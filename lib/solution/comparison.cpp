#include "solution/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace barron {
namespace {

constexpr std::size_t kBlock = 256;
/// Far from the streams on which methods train.
constexpr std::uint64_t kStream = 1U << 30U;
/// With fewer points on the state than this, a scale factor would fit them whatever the error.
constexpr double kFewestEffectivePoints = 8;
/// Uniform points will do if this share of them is on the state.
constexpr double kGoodShare = 0.01;

double dot(const std::vector<double>& left, const std::vector<double>& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

void remove_mean(std::vector<double>& values) {
  const double mean =
      std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  for (double& value : values) value -= mean;
}

void normalise(std::vector<double>& values) {
  double largest = 0;  // Divided out first, so that the squares neither overflow nor vanish.
  for (const double value : values) largest = std::max(largest, std::abs(value));
  for (double& value : values) value /= largest;
  const double norm = std::sqrt(dot(values, values));
  for (double& value : values) value /= norm;
}

/// (Σv²)² / Σv⁴, for v of unit norm.
double effective_points(const std::vector<double>& values) {
  double fourth_powers = 0;
  for (const double value : values) fourth_powers += value * value * value * value;
  return 1 / fourth_powers;
}

/// ‖u - sign·v‖ / ‖v‖, from the differences: through ⟨u, v⟩ it would lose half the digits.
double relative_distance(const std::vector<double>& u, const std::vector<double>& v, double sign) {
  double squares = 0;
  for (std::size_t i = 0; i < u.size(); ++i) squares += std::pow(u[i] - sign * v[i], 2);
  return std::sqrt(squares / dot(v, v));
}

}  // namespace

std::optional<KnownSolution> exact_solution(const Problem& problem) {
  if (!problem.exact) return std::nullopt;
  KnownSolution known;
  known.values = [exact = *problem.exact](const Points& points, std::span<double> values) {
    exact.evaluate(points, values);
  };
  if (problem.domain.boundary != Boundary::kOpen) known.extent = problem.domain.box;
  return known;
}

Comparison::Comparison(const Problem& problem, KnownSolution known, std::size_t points,
                       Communicator ranks)
    : equation_(problem.equation),
      free_constant_(equation_ == Equation::kPoisson &&
                     problem.domain.boundary != Boundary::kDirichlet),
      known_(std::move(known)),
      points_(points),
      ranks_(ranks),
      sobol_(problem.domain.dimension(), Random(0, 0).stream(kStream)) {}

std::vector<double> Comparison::sample(const Field::Batch& function,
                                       const ProductDensity& density) const {
  const Range mine = ranks_.share(points_);
  std::vector<double> own(mine.count);
  ranks_.together([&] {
    Points block;
    std::vector<double> factors(kBlock);
    for (std::size_t done = 0; done < mine.count; done += kBlock) {
      sobol_.fill(0, {mine.first + done, std::min(kBlock, mine.count - done)}, block);
      density.place(block, factors);
      function(block, std::span(own).subspan(done, block.columns()));
      for (std::size_t p = 0; p < block.columns(); ++p) own[done + p] *= factors[p];
    }
  });
  std::vector<double> values = ranks_.concatenate(own);
  if (free_constant_) remove_mean(values);
  if (equation_ == Equation::kEigenvalue) normalise(values);
  return values;
}

void Comparison::choose_points(std::vector<Interval> box) {
  density_ = ProductDensity(std::move(box));
  truth_ = sample(known_.values, density_);
  if (equation_ == Equation::kPoisson) return;
  const double uniform = effective_points(truth_);
  if (uniform >= kGoodShare * static_cast<double>(points_)) return;
  ProductDensity fitted = density_;
  ranks_.together([&] { fitted.fit(known_.values); });
  std::vector<double> truth = sample(known_.values, fitted);
  if (effective_points(truth) <= uniform) return;
  density_ = std::move(fitted);
  truth_ = std::move(truth);
}

double Comparison::l2_error(const Solution& solution) {
  const bool eigenfunction = equation_ == Equation::kEigenvalue;
  if (auto box = known_.extent.empty() ? solution.extent() : known_.extent; box != density_.box()) {
    choose_points(std::move(box));
  }
  if (eigenfunction && !(effective_points(truth_) >= kFewestEffectivePoints)) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  const std::vector<double> u =
      sample([&](const Points& points,
                 std::span<double> values) { solution.evaluate(0, points, values, nullptr); },
             density_);
  return relative_distance(u, truth_, eigenfunction && dot(u, truth_) < 0 ? -1 : 1);
}

}  // namespace barron
