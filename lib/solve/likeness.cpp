#include "solve/likeness.hpp"

#include <algorithm>
#include <cmath>

#include "stats/sobol.hpp"

namespace barron {

std::vector<double> fingerprint(const Problem& problem, const std::vector<Interval>& box) {
  constexpr std::size_t kPoints = 256;
  Points unit;
  Sobol(box.size(), Random(0, 0)).fill(0, {0, kPoints}, unit);
  Points points(problem.domain.dimension(), kPoints);
  for (std::size_t i = 0; i < points.rows(); ++i) {
    for (std::size_t p = 0; p < kPoints; ++p) {
      points(i, p) = box[i].low + unit(i, p) * box[i].length();
    }
  }
  const bool poisson = problem.equation == Equation::kPoisson;
  std::vector<double> values(kPoints);
  (poisson ? problem.source : problem.potential).probe(points, values);
  if (poisson && problem.domain.boundary != Boundary::kDirichlet) {
    // The source's mean is projected out, and is known only to the error of a quadrature.
    for (const double first = values[0]; double& value : values) value -= first;
  }
  return values;
}

bool alike(std::span<const double> left, std::span<const double> right) {
  constexpr double kRounding = 1e-10;
  double scale = 0;
  for (const double value : left) scale += std::isfinite(value) ? std::abs(value) : 0;
  scale /= static_cast<double>(left.size());
  return std::equal(left.begin(), left.end(), right.begin(), right.end(), [&](double a, double b) {
    if (!std::isfinite(a)) return !std::isfinite(b);
    return std::abs(a - b) <= kRounding * (std::abs(a) + scale);
  });
}

}  // namespace barron
