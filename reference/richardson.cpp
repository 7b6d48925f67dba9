#include "richardson.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace barron::reference {

void Richardson::add(const Grid& grid) {
  squares_.push_back(std::pow(static_cast<double>(grid.front().cells), -2));
}

Richardson::Weights Richardson::weights(std::size_t order, std::size_t skipped) const {
  Weights result(squares_.size());
  const std::size_t end = squares_.size() - skipped;
  const std::size_t first = end - order - 1;
  for (std::size_t l = first; l < end; ++l) {
    result[l] = 1;
    for (std::size_t other = first; other < end; ++other) {
      if (other != l) result[l] *= squares_[other] / (squares_[other] - squares_[l]);
    }
  }
  return result;
}

double Richardson::error(std::size_t order, const Distance& distance, bool smooth) const {
  const double last = distance(weights(order), weights(order, 1));
  const double earlier = distance(weights(order, 1), weights(order, 2));
  // The last change may be small by chance, but not smaller than the series predicts.
  const std::size_t second = squares_.size() - 2;
  const double decay = smooth ? squares_[second] / squares_[second - order - 1] : 1;
  // Where the changes shrink slowly, many more of them are still to come.
  const double to_come = last < earlier ? 4 * last / (earlier - last) : 12;
  return std::max(last, decay * earlier) * std::clamp(to_come, 4.0, 12.0);
}

std::size_t Richardson::best_order(const Distance& distance, bool smooth) const {
  const std::size_t highest = std::min<std::size_t>(squares_.size() - kLeastGrids, smooth ? 5 : 1);
  std::vector<double> errors;
  for (std::size_t order = 0; order <= highest; ++order) {
    errors.push_back(error(order, distance, smooth));
  }
  return static_cast<std::size_t>(std::ranges::min_element(errors) - errors.begin());
}

double combine(const Richardson::Weights& weights, const std::vector<double>& values) {
  return std::inner_product(weights.begin(), weights.end(), values.begin(), 0.0);
}

}  // namespace barron::reference
