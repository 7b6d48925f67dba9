#pragma once

#include <cstddef>
#include <vector>

#include "options.hpp"
#include "parallel/communicator.hpp"
#include "problem/problem.hpp"

namespace barron::app {

/// The one to three coordinates of --axes, counted from 0; by default the first two.
[[nodiscard]] std::vector<std::size_t> axes_of(const Options& options, std::size_t dimension);

/// A regular grid over up to three coordinates, ends included, with the others held fixed.
class Slice {
 public:
  static constexpr std::size_t kMostAxes = 3;
  static constexpr std::size_t kMostPoints = 1'000'000'000;

  /// From --grid, --axes and --at. Throws InputError.
  Slice(const Options& options, const Domain& domain, const std::vector<Interval>& extent);

  /// The coordinates that vary, counted from 0.
  [[nodiscard]] const std::vector<std::size_t>& axes() const { return axes_; }
  [[nodiscard]] std::size_t side() const { return side_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] double node(std::size_t axis, std::size_t index) const;

  /// The first axis varies fastest.
  [[nodiscard]] Points points(Range range) const;

 private:
  std::vector<Interval> extent_;
  std::vector<std::size_t> axes_;
  std::vector<double> fixed_;
  std::size_t side_;
  std::size_t size_ = 1;
};

}  // namespace barron::app
