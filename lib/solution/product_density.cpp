#include "solution/product_density.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace barron {
namespace {

constexpr std::size_t kBins = 64;
/// The least density, relative to the peak's, so that no part of the box is left out.
constexpr double kFloor = 1e-4;

std::vector<double> distribution_of_squares(const std::vector<double>& values, double peak) {
  std::vector<double> distribution = {0};
  for (const double value : values) {
    distribution.push_back(distribution.back() + kFloor + std::pow(value / peak, 2));
  }
  for (const double total = distribution.back(); double& part : distribution) part /= total;
  return distribution;
}

}  // namespace

ProductDensity::ProductDensity(std::vector<Interval> box)
    : box_(std::move(box)), distributions_(box_.size(), {0, 1}) {}

void ProductDensity::fit(const Field::Batch& v) {
  Points line(box_.size(), kBins);
  for (std::size_t i = 0; i < box_.size(); ++i) std::ranges::fill(line.row(i), box_[i].middle());
  std::vector<double> values(kBins);
  // The first sweep climbs to the peak, and the second sees the lines through it.
  for (std::size_t turn = 0; turn < 2 * box_.size(); ++turn) {
    const std::size_t i = turn % box_.size();
    for (std::size_t bin = 0; bin < kBins; ++bin) {
      line(i, bin) = box_[i].low + box_[i].length() * (static_cast<double>(bin) + 0.5) / kBins;
    }
    v(line, values);
    const auto peak = std::ranges::max_element(values, {}, [](double x) { return std::abs(x); });
    const double best = line(i, static_cast<std::size_t>(peak - values.begin()));
    std::ranges::fill(line.row(i), *peak != 0 ? best : box_[i].middle());
    if (*peak != 0) distributions_[i] = distribution_of_squares(values, *peak);
  }
}

void ProductDensity::place(Points& points, std::span<double> factors) const {
  std::ranges::fill(factors, 1.0);
  for (std::size_t i = 0; i < box_.size(); ++i) {
    const std::vector<double>& distribution = distributions_[i];
    const auto bins = static_cast<double>(distribution.size() - 1);
    for (std::size_t p = 0; p < points.columns(); ++p) {
      double& x = points(i, p);
      if (bins > 1) {
        const auto edge = std::ranges::upper_bound(distribution, x) - 1;
        const double mass = edge[1] - edge[0];
        x = (static_cast<double>(edge - distribution.begin()) + (x - edge[0]) / mass) / bins;
        factors[p] /= std::sqrt(mass * bins);
      }
      x = box_[i].low + x * box_[i].length();
    }
  }
}

}  // namespace barron
