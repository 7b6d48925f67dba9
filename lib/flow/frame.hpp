#pragma once

#include <cstddef>
#include <vector>

#include "problem/problem.hpp"

namespace barron::flow {

/// How the box becomes the network's inputs: y = (t - centre) / width, where t runs from 0 to 1
/// along each coordinate that the network sees. The paper has centre 0 and width 1.
struct Frame {
  std::vector<Interval> box;
  std::vector<std::size_t> coordinates;  ///< Ascending, counted from 0.
  double centre = 0;
  double width = 1;  ///< From a hat's peak to its foot, in sides of the box.

  [[nodiscard]] std::size_t inputs() const { return coordinates.size(); }
  [[nodiscard]] const Interval& side(std::size_t input) const { return box[coordinates[input]]; }
  [[nodiscard]] double input_at(double t) const { return (t - centre) * (1 / width); }
  /// dx/dy
  [[nodiscard]] double length(std::size_t input) const { return side(input).length() * width; }

  [[nodiscard]] double volume() const {
    double product = 1;
    for (const Interval& range : box) product *= range.length();
    return product;
  }
};

/// The kernels work with numbers of order one, whatever the size and offset of W or f.
struct Units {
  double offset = 0;  ///< Taken from W, besides its constant term.
  double energy = 1;  ///< Of W and of κ/length².
  double value = 1;   ///< Of u, in Poisson's equation.
};

}  // namespace barron::flow
