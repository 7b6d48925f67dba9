#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "io/record.hpp"
#include "problem/problem.hpp"

namespace barron {

/// Computed eigenfunctions, or the solution of Poisson's equation. Nothing here is collective.
class Solution {
 public:
  Solution() = default;
  virtual ~Solution() = default;
  Solution(const Solution&) = delete;
  Solution& operator=(const Solution&) = delete;

  [[nodiscard]] virtual std::size_t states() const = 0;

  /// A box that holds all but a negligible part of the states: where to plot and compare them.
  [[nodiscard]] virtual std::vector<Interval> extent() const = 0;

  /// Writes u at each point, and resets `gradient` to d × n and fills it unless it is null.
  /// Until normalise() is called an eigenfunction has an arbitrary scale; the ground state is
  /// positive.
  virtual void evaluate(std::size_t state, const Points& points, std::span<double> values,
                        Points* gradient) const = 0;

  /// Scales an eigenfunction to ‖u‖ = 1 over the domain, and returns the relative standard error
  /// of that norm. Not for Poisson's equation.
  virtual double normalise(std::size_t state) = 0;

  /// The file's /solution group. Its text entry "kind" is "flow", "natural" or "grid".
  [[nodiscard]] virtual Record to_record() const = 0;
};

}  // namespace barron
