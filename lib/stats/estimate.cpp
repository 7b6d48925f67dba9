#include "stats/estimate.hpp"

#include <cmath>
#include <cstddef>
#include <numeric>

namespace barron {

Estimate ratio_of_sums(std::span<const double> numerators, std::span<const double> denominators) {
  const double total = std::accumulate(denominators.begin(), denominators.end(), 0.0);
  const double ratio = std::accumulate(numerators.begin(), numerators.end(), 0.0) / total;
  double squares = 0;
  for (std::size_t group = 0; group < numerators.size(); ++group) {
    const double residual = (numerators[group] - ratio * denominators[group]) / total;
    squares += residual * residual;
  }
  const auto groups = static_cast<double>(numerators.size());
  return {ratio, std::sqrt(squares * groups / (groups - 1))};
}

}  // namespace barron
