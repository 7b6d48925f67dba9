#pragma once

#include <array>
#include <cstddef>

/// The smoothed hat σ(z) = σ_τ(z+1) - σ_τ(2z) + σ_τ(z-1), where σ_τ is the ReLU convolved with
/// τρ(τ·): equations 5 to 7 of the paper.
namespace barron::flow::hat {

/// From here up the three smoothed kinks do not overlap.
inline constexpr double kLeastTau = 1.5;
inline constexpr double kMostTau = 1000;

/// As many as one AVX2 permutation can choose from.
inline constexpr std::size_t kPieces = 8;

/// What smoothing adds to the ReLU at τ = 1, from the edge of ρ's support (t = -½) to the kink
/// (t = kPieces - ½), as a cubic spline: entry [power][round(t)] multiplies t^power.
///
/// With it σ' is within 1e-3 of the paper's, and σ within 1e-4/τ.
using Spline = std::array<std::array<double, kPieces>, 4>;
[[nodiscard]] Spline excess();

}  // namespace barron::flow::hat
