#include "natural/algebra.hpp"

#include <cblas.h>
#define LAPACK_COMPLEX_CPP
#define HAVE_LAPACK_CONFIG_H
#include <lapacke.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

namespace barron::natural {
namespace {

int size(std::size_t count) {
  return static_cast<int>(count);
}

/// BLAS refuses a leading dimension of zero, which an empty matrix has.
int lead(const Matrix<double>& matrix) {
  return std::max(1, size(matrix.stride()));
}

void add_row_products(const Matrix<double>& left, std::size_t left_row, const Matrix<double>& right,
                      std::size_t right_row, Matrix<double>& sum) {
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, size(sum.rows()), size(sum.columns()),
              size(left.columns()), 1, left.data(left_row), lead(left), right.data(right_row),
              lead(right), 1, sum.data(), lead(sum));
}

}  // namespace

double dot(std::span<const double> left, std::span<const double> right) {
  return cblas_ddot(size(left.size()), left.data(), 1, right.data(), 1);
}

void add_scaled(double scale, std::span<const double> x, std::span<double> y) {
  cblas_daxpy(size(y.size()), scale, x.data(), 1, y.data(), 1);
}

void add_products(const Matrix<double>& matrix, std::span<const double> x, std::span<double> y) {
  cblas_dgemv(CblasRowMajor, CblasNoTrans, size(matrix.rows()), size(matrix.columns()), 1,
              matrix.data(), lead(matrix), x.data(), 1, 1, y.data(), 1);
}

Matrix<double> product(const Matrix<double>& left, const Matrix<double>& right) {
  Matrix<double> result(left.rows(), right.columns());
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, size(left.rows()), size(right.columns()),
              size(left.columns()), 1, left.data(), lead(left), right.data(), lead(right), 0,
              result.data(), lead(result));
  return result;
}

Matrix<double> inner_products(const Matrix<double>& left, const Matrix<double>& right) {
  Matrix<double> result(left.rows(), right.rows());
  add_inner_products(left, right, result);
  return result;
}

void add_inner_products(const Matrix<double>& left, const Matrix<double>& right,
                        Matrix<double>& sum) {
  add_row_products(left, 0, right, 0, sum);
}

void add_inner_products(const Matrix<double>& left, const Matrix<double>& right, Range rows,
                        Matrix<double>& sum) {
  add_row_products(left, rows.first, right, rows.first, sum);
}

void add_inner_products(const Matrix<double>& left, const Matrix<double>& right, Range rows,
                        Matrix<float>& sum) {
  const int stride = lead(left);
  const auto narrowed = [&](const Matrix<double>& matrix, AlignedVector<float>& buffer) {
    buffer.resize(std::max(buffer.size(), rows.count * matrix.stride()));
    LAPACKE_dlag2s_work(LAPACK_COL_MAJOR, stride, size(rows.count), matrix.data(rows.first), stride,
                        buffer.data(), stride);
    return buffer.data();
  };
  thread_local std::array<AlignedVector<float>, 2> buffers;
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, size(rows.count), size(rows.count),
              size(left.columns()), 1, narrowed(left, buffers[0]), stride,
              narrowed(right, buffers[1]), stride, 1, sum.data(), size(sum.stride()));
}

// LAPACK reads a row-major matrix as its transpose, which spares LAPACKE's copies.

void orthonormalise_like(Matrix<double> model, Matrix<double>& vectors) {
  std::vector<double> reflectors(model.rows());
  LAPACKE_dgeqrf(LAPACK_COL_MAJOR, size(model.columns()), size(model.rows()), model.data(),
                 lead(model), reflectors.data());
  cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit,
              size(vectors.rows()), size(vectors.columns()), 1, model.data(), lead(model),
              vectors.data(), lead(vectors));
  for (std::size_t row = 0; row < vectors.rows(); ++row) {
    cblas_dscal(size(vectors.columns()), std::copysign(1.0, model(row, row)), vectors.data(row), 1);
  }
}

void orthonormalise(Matrix<double>& vectors) {
  const int count = size(vectors.rows());
  const int length = size(vectors.columns());
  std::vector<double> reflectors(vectors.rows());
  LAPACKE_dgeqrf(LAPACK_COL_MAJOR, length, count, vectors.data(), lead(vectors), reflectors.data());
  LAPACKE_dorgqr(LAPACK_COL_MAJOR, length, count, count, vectors.data(), lead(vectors),
                 reflectors.data());
}

double lowest_eigenvalue(std::span<const double> diagonal, std::span<const double> beside) {
  std::vector<double> values(diagonal.size());
  std::vector<int> blocks(diagonal.size());
  std::vector<int> splits(diagonal.size());
  int found = 0;
  int block_count = 0;
  LAPACKE_dstebz('I', 'E', size(diagonal.size()), 0, 0, 1, 1, 2 * LAPACKE_dlamch('S'),
                 diagonal.data(), beside.data(), &found, &block_count, values.data(), blocks.data(),
                 splits.data());
  return values.front();
}

Factorisation::Factorisation(Matrix<double> matrix)
    : factors_(std::move(matrix)), pivots_(factors_.rows()) {
  const int order = size(factors_.rows());
  LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, order, order, factors_.data(), lead(factors_),
                      pivots_.data());
}

void Factorisation::solve(Matrix<double>& vectors) const {
  LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, 'T', size(factors_.rows()), size(vectors.rows()),
                      factors_.data(), lead(factors_), pivots_.data(), vectors.data(),
                      lead(vectors));
}

Matrix<double> Factorisation::inverse() && {
  LAPACKE_dgetri(LAPACK_COL_MAJOR, size(factors_.rows()), factors_.data(), lead(factors_),
                 pivots_.data());
  return std::move(factors_);
}

Eigenpairs generalised_eigenpairs(Matrix<double> a, Matrix<double> b) {
  const std::size_t order = a.rows();
  std::vector<double> real(order);
  std::vector<double> imaginary(order);
  std::vector<double> denominator(order);
  Matrix<double> vectors(order, order);
  // The transposes' left eigenvectors are the right ones sought.
  LAPACKE_dggev(LAPACK_COL_MAJOR, 'V', 'N', size(order), a.data(), lead(a), b.data(), lead(b),
                real.data(), imaginary.data(), denominator.data(), vectors.data(), lead(vectors),
                nullptr, 1);
  const auto value = [&](std::size_t k) {
    return denominator[k] == 0 ? std::numeric_limits<double>::infinity()
                               : std::complex(real[k], imaginary[k]) / denominator[k];
  };
  std::vector<std::size_t> ranking(order);
  std::ranges::iota(ranking, 0);
  std::ranges::stable_sort(ranking, {}, [&](std::size_t k) { return value(k).real(); });
  Eigenpairs pairs{{}, Matrix<double>(order, order)};
  for (const std::size_t k : ranking) {
    std::ranges::copy(vectors.row(k), pairs.vectors.data(pairs.values.size()));
    pairs.values.push_back(value(k));
  }
  return pairs;
}

}  // namespace barron::natural
