#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "flow/particles.hpp"
#include "problem/problem.hpp"

namespace barron::flow {

/// Points as the kernels take them, a column each: the d inputs y, a row of ones for the bias, and
/// the potential W or the source f.
using Batch = Matrix<double>;

/// What the energy is made of, as sums over points.
enum Integral : std::size_t {
  kKinetic,  ///< κ|∇u|²
  kField,    ///< W u², or -f u
  kSquare,   ///< u²
  kValue,    ///< u
  kIntegrals
};

/// The gradients of the particle potentials, as sums over points, in one block for one allreduce.
///
///   eigenvalue:  V(θ) = ⟨κ∇u, ∇Φ(θ)⟩ + ⟨W u, Φ(θ)⟩     C(θ) = ⟨u, Φ(θ)⟩
///   Poisson:     V(θ) = ⟨κ∇u, ∇Φ(θ)⟩ - ⟨f, Φ(θ)⟩       C(θ) = ⟨1, Φ(θ)⟩
///
/// Each is laid out like the particles. The derivatives by w and b leave out their factor c.
class GradientSums {
 public:
  /// Takes the particles' shape and fills with zeros.
  void reset(const Particles<float>& particles) {
    parameters_ = particles.parameters.rows();
    sums_.reset(2 * parameters_ + 1, particles.count());
  }

  [[nodiscard]] float* energy(std::size_t row) { return sums_.data(row); }
  [[nodiscard]] float* constraint(std::size_t row) { return sums_.data(parameters_ + row); }
  [[nodiscard]] float& integral(Integral which) { return sums_.data(2 * parameters_)[which]; }
  /// Not zero if a rank could not do its part.
  [[nodiscard]] float& failures() { return integral(kIntegrals); }

  [[nodiscard]] std::span<float> all() {
    return sums_.storage().first(2 * parameters_ * sums_.stride() + kIntegrals + 1);
  }

 private:
  std::size_t parameters_ = 0;
  Matrix<float> sums_;
};

/// The forward pass's memory. The activations have a row a point of the tile.
template <class T>
struct Layers {
  Matrix<T> outer;  ///< c·w
  Matrix<T> value;
  Matrix<T> slope;
  Matrix<T> curvature;
};

/// Evaluates u and its gradient in double precision.
class Evaluator {
 public:
  explicit Evaluator(Particles<double> particles);

  /// `inputs` has the rows y and 1. Returns the d rows of ∇u followed by u, until the next call.
  [[nodiscard]] const Matrix<double>& evaluate(const Matrix<double>& inputs);

 private:
  Particles<double> particles_;
  Layers<double> layers_;
  Matrix<double> jet_;
};

/// The fused forward and backward pass, in single precision. Not collective.
class GradientKernel {
 public:
  /// What the tiles need, kept between steps. See kernel.cpp.
  struct Workspace {
    Equation equation;
    std::vector<float> kinetic;
    Layers<float> layers;
    Matrix<float> inputs;
    Matrix<float> factors;
    Matrix<float> products;
    std::size_t pending = 0;  ///< Points in `products` that have not reached the sums.
  };

  /// `kinetic` is κ for each input.
  GradientKernel(Equation equation, std::span<const double> kinetic);

  /// A step is start(), any number of add(), and finish(), all with the same particles and sums.
  void start(const Particles<float>& particles, GradientSums& sums);
  void add(const Particles<float>& particles, const Batch& batch, GradientSums& sums);
  void finish(const Particles<float>& particles, GradientSums& sums);

 private:
  Workspace work_;
};

}  // namespace barron::flow
