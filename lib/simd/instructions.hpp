#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "simd/matrix.hpp"

/// A small machine whose instructions act on rows of numbers: what formulas are compiled to.
namespace barron::simd {

/// Rows are aligned, and their lengths are multiples of this.
inline constexpr std::size_t kLanes = kVectorBytes / sizeof(double);

/// Comparisons give 1 or 0. Every operation gives NaN for a NaN operand, except that a selection
/// ignores the branch not taken, and that pow follows C.
enum class Operation : std::uint8_t {
  // One operand.
  kNegate,
  kAbs,
  kSqrt,
  kFloor,
  kCbrt,
  kExp,
  kExpm1,
  kLog,
  kLog1p,
  kLog2,
  kLog10,
  kSin,
  kCos,
  kTan,
  kAsin,
  kAcos,
  kAtan,
  kSinh,
  kCosh,
  kTanh,
  kAsinh,
  kAcosh,
  kAtanh,
  kErf,
  kErfc,
  kGamma,
  // Two operands.
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kPower,
  kAtan2,
  kMin,
  kMax,
  kLess,
  kLessEqual,
  kEqual,
  // Three operands.
  kMultiplyAdd,  ///< a·b + c
  kSelect,       ///< b where a is not zero, else c
};

[[nodiscard]] constexpr std::size_t operand_count(Operation operation) {
  if (operation < Operation::kAdd) return 1;
  return operation < Operation::kMultiplyAdd ? 2 : 3;
}

/// Equally spaced rows that instructions read.
struct Bank {
  const double* data = nullptr;
  std::size_t stride = 0;
  /// Each row is kLanes copies of one number, and stands for a row of any length.
  bool uniform = false;
};

/// Equally spaced rows that instructions write. They may be a Bank as well.
struct WritableBank {
  double* data = nullptr;
  std::size_t stride = 0;
};

struct Address {
  std::uint32_t bank : 4 = 0;
  std::uint32_t row : 28 = 0;
};

struct Instruction {
  Operation operation = Operation::kNegate;
  std::array<Address, 3> operands{};
  Address result;
};

/// Runs the instructions in order on rows of `length` numbers.
void execute(std::span<const Instruction> instructions, std::span<const Bank> sources,
             std::span<const WritableBank> targets, std::size_t length);

/// One operation on single numbers, rounded as execute() rounds it.
[[nodiscard]] double apply(Operation operation, const std::array<double, 3>& operands);

}  // namespace barron::simd
