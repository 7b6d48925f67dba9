#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "solution/grid_axis.hpp"

namespace barron::reference {

/// Richardson's extrapolation of results on ever finer grids, whose error is a series in h².
/// An estimate is a combination of the results, and is known by its weights.
class Richardson {
 public:
  using Weights = std::vector<double>;
  /// How far apart two estimates are.
  using Distance = std::function<double(const Weights&, const Weights&)>;

  /// An error needs three grids.
  static constexpr std::size_t kLeastGrids = 3;

  void add(const Grid& grid);

  /// Removes `order` terms of the series, leaving out the `skipped` finest grids.
  [[nodiscard]] Weights weights(std::size_t order, std::size_t skipped = 0) const;

  /// The error of weights(order), from how that estimate changed over the last three grids. If
  /// the results are not `smooth` in h, the earlier change is not expected to have died down.
  [[nodiscard]] double error(std::size_t order, const Distance& distance, bool smooth = true) const;
  /// The order with the least error.
  [[nodiscard]] std::size_t best_order(const Distance& distance, bool smooth = true) const;

 private:
  std::vector<double> squares_;  ///< h², up to a factor.
};

/// Σ weights·values.
[[nodiscard]] double combine(const Richardson::Weights& weights, const std::vector<double>& values);

}  // namespace barron::reference
