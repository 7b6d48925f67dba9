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

std::vector<double> Comparison::sample(const Field::Batch& function) const {
  const Range mine = ranks_.share(points_);
  std::vector<double> values(mine.count);
  ranks_.together([&] {
    Points block;
    for (std::size_t done = 0; done < mine.count; done += kBlock) {
      sobol_.fill(0, {mine.first + done, std::min(kBlock, mine.count - done)}, block);
      for (std::size_t i = 0; i < box_.size(); ++i) {
        for (double& x : block.row(i)) x = box_[i].low + x * box_[i].length();
      }
      function(block, std::span(values).subspan(done, block.columns()));
    }
  });
  return ranks_.concatenate(values);
}

double Comparison::l2_error(const Solution& solution) {
  const bool eigenfunction = equation_ == Equation::kEigenvalue;
  if (auto box = known_.extent.empty() ? solution.extent() : known_.extent; box != box_) {
    box_ = std::move(box);
    truth_ = sample(known_.values);
    if (free_constant_) remove_mean(truth_);
    if (eigenfunction) normalise(truth_);
  }
  if (eigenfunction && !(effective_points(truth_) >= kFewestEffectivePoints)) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  std::vector<double> u = sample([&](const Points& points, std::span<double> values) {
    solution.evaluate(0, points, values, nullptr);
  });
  if (free_constant_) remove_mean(u);
  if (eigenfunction) normalise(u);
  return relative_distance(u, truth_, eigenfunction && dot(u, truth_) < 0 ? -1 : 1);
}

}  // namespace barron
