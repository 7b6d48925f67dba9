#pragma once

#include <complex>
#include <cstddef>
#include <span>
#include <vector>

#include "parallel/communicator.hpp"
#include "simd/matrix.hpp"

/// The dense linear algebra that the method needs, on BLAS and LAPACK. Vectors are rows.
namespace barron::natural {

[[nodiscard]] double dot(std::span<const double> left, std::span<const double> right);

/// y += scale · x.
void add_scaled(double scale, std::span<const double> x, std::span<double> y);

/// y += matrix · x.
void add_products(const Matrix<double>& matrix, std::span<const double> x, std::span<double> y);

/// left · right. Any further rows of `right` are ignored.
[[nodiscard]] Matrix<double> product(const Matrix<double>& left, const Matrix<double>& right);

/// left · rightᵀ.
[[nodiscard]] Matrix<double> inner_products(const Matrix<double>& left,
                                            const Matrix<double>& right);
/// Adds left · rightᵀ to `sum`.
void add_inner_products(const Matrix<double>& left, const Matrix<double>& right,
                        Matrix<double>& sum);
/// The same, of the given rows of both.
void add_inner_products(const Matrix<double>& left, const Matrix<double>& right, Range rows,
                        Matrix<double>& sum);

/// The same in single precision, which is twice as fast.
void add_inner_products(const Matrix<double>& left, const Matrix<double>& right, Range rows,
                        Matrix<float>& sum);

/// Combines the rows of `vectors` as Gram–Schmidt would combine those of `model`.
void orthonormalise_like(Matrix<double> model, Matrix<double>& vectors);
/// Makes the rows orthonormal in the Euclidean inner product.
void orthonormalise(Matrix<double>& vectors);

/// Of a symmetric tridiagonal matrix, whose entries may span many orders of magnitude.
[[nodiscard]] double lowest_eigenvalue(std::span<const double> diagonal,
                                       std::span<const double> beside);

/// The LU factors of a square matrix M.
class Factorisation {
 public:
  explicit Factorisation(Matrix<double> matrix);
  /// Replaces each row b by the solution of M x = b; by non-finite numbers if M is singular.
  void solve(Matrix<double>& vectors) const;
  [[nodiscard]] Matrix<double> inverse() &&;

 private:
  Matrix<double> factors_;
  std::vector<int> pivots_;
};

struct Eigenpairs {
  std::vector<std::complex<double>> values;
  /// For a conjugate pair, the real and the imaginary part.
  Matrix<double> vectors;
};

/// A x = λ B x, in order of rising real part.
[[nodiscard]] Eigenpairs generalised_eigenpairs(Matrix<double> a, Matrix<double> b);

}  // namespace barron::natural
