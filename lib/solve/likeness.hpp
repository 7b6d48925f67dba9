#pragma once

#include <span>
#include <vector>

#include "problem/problem.hpp"

/// Whether two problems are the same, judged by values: one function has many formulas.
namespace barron {

/// W, or f, at fixed points of `box`, which may have more coordinates than the problem.
[[nodiscard]] std::vector<double> fingerprint(const Problem& problem,
                                              const std::vector<Interval>& box);

/// Equal up to rounding, which differs between formulas and between processors.
[[nodiscard]] bool alike(std::span<const double> left, std::span<const double> right);

}  // namespace barron
