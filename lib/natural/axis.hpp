#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "io/record.hpp"
#include "problem/problem.hpp"

namespace barron::natural {

/// What holds at one end of a coordinate's window.
enum class End : std::uint8_t {
  kFlat,      ///< A Neumann wall: every feature has zero slope.
  kHard,      ///< A Dirichlet wall: a fixed factor of u vanishes.
  kPeriodic,  ///< The features are sines and cosines.
  kCut,       ///< No wall: u is negligible here, and counts as zero beyond.
};

/// The part of one coordinate that the network describes, and its map to t ∈ [-1, 1].
struct Frame {
  Interval window;
  std::array<End, 2> ends{End::kCut, End::kCut};
  /// t is affine in asinh((x - focus) / focus_width), which resolves a narrow core inside long
  /// tails; or in x itself when the width is zero.
  double focus = 0;
  double focus_width = 0;
  /// The fixed factor sin(πξ/2)^powers[0] · cos(πξ/2)^powers[1], as ξ spans `walls`.
  Interval walls;
  std::array<double, 2> powers{0, 0};

  [[nodiscard]] bool periodic() const { return ends[0] == End::kPeriodic; }
  [[nodiscard]] bool walled() const { return powers[0] > 0 || powers[1] > 0; }
  [[nodiscard]] double stretch(double x) const;
  [[nodiscard]] double to_unit(double x) const;
  [[nodiscard]] double from_unit(double t) const;
  /// dt/dx.
  [[nodiscard]] double slope(double x) const;
};

/// Cells of a marginal density: equal in t.
inline constexpr std::size_t kCells = 64;

/// The features φ_k of one coordinate: polynomials in t (or sines and cosines) of rising degree
/// that meet the frame's ends, orthonormal and of mean zero under the coordinate's marginal
/// density. With a symmetric frame and density, φ_k is odd for even k, and even for odd k.
///
/// At a knot, where W has a step or a kink, the second or third derivative of u jumps. Each knot
/// adds a function with either jump, after the first kSmoothFeatures.
class Axis {
 public:
  static constexpr std::size_t kMostFeatures = 128;

  static constexpr std::size_t kSmoothFeatures = 4;
  static constexpr std::size_t kMostKnots = kMostFeatures / 4;

  /// `masses` has kCells entries, on any scale. Of the rising `knots`, those well inside the window
  /// count, unless they would take over half of the features.
  Axis(const Frame& frame, std::span<const double> masses, std::size_t features,
       std::span<const double> knots = {});
  explicit Axis(const Record& record);
  [[nodiscard]] Record to_record() const;

  [[nodiscard]] const Frame& frame() const { return frame_; }
  [[nodiscard]] std::size_t features() const { return stiffness_.size(); }
  /// The marginal's cells, summing to 1, none empty.
  [[nodiscard]] std::span<const double> masses() const { return masses_; }
  /// The marginal's mean and standard deviation.
  [[nodiscard]] double mean() const { return mean_; }
  [[nodiscard]] double spread() const { return spread_; }
  /// ⟨φ_k'²⟩ under the marginal.
  [[nodiscard]] double stiffness(std::size_t feature) const { return stiffness_[feature]; }
  /// The mean of φ_k² over the window: large where the marginal leaves tails unvisited.
  [[nodiscard]] double reach(std::size_t feature) const { return reach_[feature]; }

  /// Feature k combines the first k + kExtraPrimitives primitives: the Chebyshev polynomials of
  /// t, or 1, sin πt, cos πt, sin 2πt, …
  static constexpr std::size_t kExtraPrimitives = 4;
  /// After all of those come the knots' primitives: p‴, p″, p′ and p of each in turn, where
  /// p = |s|³/3 - s⁴/12 - s²/3 and s is t less the knot, within ±1 if t is periodic.
  static constexpr std::size_t kKnotPrimitives = 4;
  [[nodiscard]] std::size_t smooth_primitives() const { return features() + kExtraPrimitives; }
  /// As values of t.
  [[nodiscard]] std::span<const double> knots() const { return knots_; }
  /// For each primitive in turn, its coefficients in φ_k, dφ_k/dt and d²φ_k/dt².
  [[nodiscard]] const double* coefficients(std::size_t feature) const {
    return table_.data(feature);
  }

  /// Coefficients of the first `count` features in the least-squares fit of log u, for a Gaussian
  /// u² with the marginal's mean and spread.
  [[nodiscard]] std::vector<double> fit_gaussian(std::size_t count) const;

 private:
  /// The functions whose series are the rows of `series`, at the nodes of a quadrature.
  [[nodiscard]] Matrix<double> at_nodes(const Matrix<double>& series) const;
  [[nodiscard]] Matrix<double> differentiate(const Matrix<double>& series) const;
  [[nodiscard]] Matrix<double> admissible_series(std::size_t features) const;
  void tabulate();
  void locate();

  Frame frame_;
  std::vector<double> masses_;
  std::vector<double> knots_;
  Matrix<double> series_;  ///< features × primitives
  Matrix<double> table_;
  std::vector<double> stiffness_;
  std::vector<double> reach_;
  double mean_ = 0;
  double spread_ = 0;
};

}  // namespace barron::natural
