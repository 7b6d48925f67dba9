#pragma once

#include <cstddef>

namespace barron {

inline constexpr std::size_t kMostDimensions = 3000;
inline constexpr std::size_t kMostStates = 100;
inline constexpr std::size_t kMostObservables = 10'000;
inline constexpr std::size_t kMostDefinitions = 10'000;
/// Characters in a formula. Each term of its outermost sum is held to muparser's 20,000.
inline constexpr std::size_t kMostFormulaLength = 500'000;
/// Of brackets in a formula, and of definitions that use one another.
inline constexpr std::size_t kMostNesting = 500;
/// In all formulas together, with --site and --bond written out for every coordinate.
inline constexpr std::size_t kMostOperations = 1'000'000;
/// Lengths and κ lie between this and its inverse, so that κ/L² and its square are finite.
inline constexpr double kLargestScale = 1e40;

}  // namespace barron
