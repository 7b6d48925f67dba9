#pragma once

#include <span>
#include <vector>

#include "problem/problem.hpp"

namespace barron {

/// A probability density on a box: a product of step functions, one a coordinate.
class ProductDensity {
 public:
  /// Uniform.
  explicit ProductDensity(std::vector<Interval> box = {});

  /// Follows v² along the lines through a peak of |v|. For a product state that is v² itself.
  void fit(const Field::Batch& v);

  /// Maps uniform points of the unit cube to points with this density, and writes for each
  /// √(uniform density / this one): the factor on a function that keeps its L² norm.
  void place(Points& points, std::span<double> factors) const;

  [[nodiscard]] const std::vector<Interval>& box() const { return box_; }

 private:
  std::vector<Interval> box_;
  /// For each coordinate, the distribution function at the edges of equal bins.
  std::vector<std::vector<double>> distributions_;
};

}  // namespace barron
