#pragma once

#include <span>

#include "natural/network.hpp"
#include "parallel/communicator.hpp"
#include "simd/matrix.hpp"

/// The network and its derivatives over batches of points, vectorised across the points. Points
/// must lie in the basis's windows. Nothing here is collective.
namespace barron::natural {

/// A function and its derivatives, a column a point.
struct Jet {
  AlignedVector<double> value;
  Points gradient;
  AlignedVector<double> laplacian;  ///< Σ κ_i ∂_i², unless only the gradient was asked for.
  AlignedVector<double> gate;       ///< tanh Z, if the network has gated terms.
};

enum class Derivatives { kGradient, kLaplacian };

/// F.
void evaluate(const Network& network, const Points& points, Derivatives wanted, Jet& jet);

/// log u: F plus the logarithm of the hard walls' factors.
void evaluate_logarithm(const Network& network, const Points& points, Derivatives wanted, Jet& jet);

/// The rows of a Blend: what multiplies O and LO, at each point, in the two results.
enum BlendRow : std::size_t {
  kTestValue,
  kTestGenerator,
  kTrialValue,
  kTrialGenerator,
  kBlendRows
};
using Blend = Matrix<double>;

/// With O_p = ∂F/∂θ_p and the generator L = -Σ κ_i (∂_i² + 2 drift_i ∂_i), writes two blends of
/// O_p and L O_p, a row a parameter, for the columns in `range`, whose start is a multiple of 8.
void blend_jacobians(const Network& network, const Points& points, const Points& drift,
                     const Blend& blend, Range range, Matrix<double>& test, Matrix<double>& trial);

/// The last rows of the weights in correlate_terms() multiply a term's square.
inline constexpr std::size_t kSquareRows = 2;

/// For each term T_p, adds Σ_x weights(r, x) T_p(x), or the same of T_p², to sums(r, p). The
/// padding of `weights` must be zero. A gated term is multiplied by the gate of the jet given.
void correlate_terms(const Network& network, const Points& points, const Jet& at,
                     const Matrix<double>& weights, Matrix<double>& sums);

}  // namespace barron::natural
