#pragma once

#include <cstddef>
#include <new>
#include <span>
#include <vector>

namespace barron {

/// Bytes in the widest vector register that the kernels use.
inline constexpr std::size_t kVectorBytes = 64;

[[nodiscard]] constexpr std::size_t round_up(std::size_t count, std::size_t multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

template <class T>
struct VectorAllocator {
  using value_type = T;
  VectorAllocator() = default;
  template <class U>
  explicit VectorAllocator(const VectorAllocator<U>& /*other*/) {}
  T* allocate(std::size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), std::align_val_t(kVectorBytes)));
  }
  void deallocate(T* data, std::size_t /*count*/) {
    ::operator delete(data, std::align_val_t(kVectorBytes));
  }
  bool operator==(const VectorAllocator&) const = default;
};

template <class T>
using AlignedVector = std::vector<T, VectorAllocator<T>>;

/// A row-major matrix whose rows are aligned and padded to whole vectors, so that kernels need no
/// remainder loops. The padding starts as zeros; kernels may read and overwrite it.
template <class T>
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns) { reset(rows, columns); }

  /// Takes the new shape and fills with zeros, keeping the memory where it suffices.
  void reset(std::size_t rows, std::size_t columns) {
    rows_ = rows;
    columns_ = columns;
    stride_ = round_up(columns, kVectorBytes / sizeof(T));
    values_.assign(rows * stride_, T{});
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] std::size_t stride() const { return stride_; }

  [[nodiscard]] T* data(std::size_t row = 0) { return values_.data() + row * stride_; }
  [[nodiscard]] const T* data(std::size_t row = 0) const { return values_.data() + row * stride_; }
  [[nodiscard]] std::span<T> row(std::size_t index) { return {data(index), columns_}; }
  [[nodiscard]] std::span<const T> row(std::size_t index) const { return {data(index), columns_}; }
  [[nodiscard]] T& operator()(std::size_t row, std::size_t column) { return data(row)[column]; }
  [[nodiscard]] T operator()(std::size_t row, std::size_t column) const {
    return data(row)[column];
  }

  /// Every entry, padding included: for reductions over ranks.
  [[nodiscard]] std::span<T> storage() { return values_; }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::size_t stride_ = 0;
  AlignedVector<T> values_;
};

/// d × n: a row a coordinate, a column a point.
using Points = Matrix<double>;

}  // namespace barron
