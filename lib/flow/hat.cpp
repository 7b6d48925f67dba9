#include "flow/hat.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

namespace barron::flow::hat {
namespace {

constexpr double kSpacing = 1.0 / kPieces;

/// Equation 5, without its constant.
double mollifier(double y) {
  const double tangent = std::tan(std::numbers::pi / 2 * y);
  return std::abs(y) < 1 ? std::exp(-tangent * tangent / 2) : 0;
}

/// The corners of a broken line of unit integral that follows ρ from -1 to 0. Each is moved by
/// -h²ρ''/12, so that the line has ρ's area on each piece and not only its values.
std::array<double, kPieces + 1> corners() {
  std::array<double, kPieces + 1> heights{};
  for (std::size_t k = 1; k <= kPieces; ++k) {
    const double y = static_cast<double>(k) * kSpacing - 1;
    const double bend =
        mollifier(y - kSpacing / 2) - 2 * mollifier(y) + mollifier(y + kSpacing / 2);
    heights[k] = mollifier(y) - bend / 3;
  }
  const double area =
      kSpacing * (2 * std::accumulate(heights.begin(), heights.end(), 0.0) - heights.back());
  for (double& height : heights) height /= area;
  return heights;
}

}  // namespace

Spline excess() {
  const auto heights = corners();
  Spline spline{};
  std::array<double, 4> cubic{};
  for (std::size_t piece = 0; piece < kPieces; ++piece) {
    // At each corner only the third derivative jumps, so a multiple of (t - corner)³ joins in.
    const double jump = (heights[piece + 1] - heights[piece]) * kSpacing * kSpacing / 6 - cubic[3];
    const double corner = static_cast<double>(piece) - 0.5;
    const std::array cube{-corner * corner * corner, 3 * corner * corner, -3 * corner, 1.0};
    for (std::size_t power = 0; power < cubic.size(); ++power) {
      cubic[power] += jump * cube[power];
      spline[power][piece] = cubic[power];
    }
  }
  return spline;
}

}  // namespace barron::flow::hat
