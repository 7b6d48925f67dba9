#include "simd/instructions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/instructions.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace barron::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, kLanes>;
using Vector = hn::Vec<Tag>;

#include "simd/sleef-inl.hpp"

struct Row {
  const double* data;
  std::size_t mask;
  [[nodiscard]] HWY_INLINE Vector at(std::size_t index) const {
    return hn::Load(Tag(), data + (index & mask));
  }
};

HWY_INLINE Vector number(double value) {
  return hn::Set(Tag(), value);
}

HWY_INLINE Row row_at(std::span<const Bank> banks, Address address) {
  const Bank& bank = banks[address.bank];
  return {bank.data + address.row * bank.stride, bank.uniform ? 0 : ~std::size_t{0}};
}

/// `result`, or NaN where an operand is NaN: the processor's comparisons would hide it.
HWY_INLINE Vector keep_nan(Vector a, Vector b, Vector result) {
  return hn::IfThenElse(hn::Or(hn::IsNaN(a), hn::IsNaN(b)), hn::Add(a, b), result);
}

HWY_INLINE Vector truth(Vector a, Vector b, hn::Mask<Tag> holds) {
  return keep_nan(a, b, hn::IfThenElseZero(holds, number(1)));
}

constexpr std::array<double, 14> kInverseFactorials = [] {
  std::array<double, 14> inverses{1};
  for (std::size_t k = 1; k < inverses.size(); ++k)
    inverses[k] = inverses[k - 1] / static_cast<double>(k);
  return inverses;
}();

/// exp(a) = 2^n exp(r) with |r| ≤ ½ log 2, by Taylor's series to 3 ulp. Most pair potentials spend
/// their time here, and this is twice as fast as SLEEF, which still takes the ends of the range.
HWY_INLINE Vector exponential(Vector a) {
  const Tag tag;
  const hn::RebindToSigned<Tag> bits;
  const Vector rounder = number(0x1.8p52);  // Adding it leaves n in the lowest bits.
  const Vector shifted = hn::MulAdd(a, number(std::numbers::log2e), rounder);
  const Vector n = hn::Sub(shifted, rounder);
  // log 2 in two parts, so that the first product is exact.
  const Vector r =
      hn::NegMulAdd(n, number(0x1.a39ef35793c76p-33), hn::NegMulAdd(n, number(0x1.62e42feep-1), a));
  const Vector square = hn::Mul(r, r);
  Vector even = number(kInverseFactorials[12]);
  Vector odd = number(kInverseFactorials[13]);
#pragma GCC unroll 6
  for (int k = 10; k >= 0; k -= 2) {
    even = hn::MulAdd(even, square, number(kInverseFactorials[k]));
    odd = hn::MulAdd(odd, square, number(kInverseFactorials[k + 1]));
  }
  const Vector result = hn::BitCast(tag, hn::Add(hn::BitCast(bits, hn::MulAdd(odd, r, even)),
                                                 hn::ShiftLeft<52>(hn::BitCast(bits, shifted))));
  const auto is_normal = hn::Lt(hn::Abs(a), number(700));
  if (HWY_LIKELY(hn::AllTrue(tag, is_normal))) return result;
  return hn::IfThenElse(is_normal, result, lanes_exp(a));
}

HWY_INLINE Vector negate(Vector a) {
  return hn::Neg(a);
}
HWY_INLINE Vector absolute(Vector a) {
  return hn::Abs(a);
}
HWY_INLINE Vector square_root(Vector a) {
  return hn::Sqrt(a);
}
HWY_INLINE Vector add(Vector a, Vector b) {
  return hn::Add(a, b);
}
HWY_INLINE Vector subtract(Vector a, Vector b) {
  return hn::Sub(a, b);
}
HWY_INLINE Vector multiply(Vector a, Vector b) {
  return hn::Mul(a, b);
}
HWY_INLINE Vector divide(Vector a, Vector b) {
  return hn::Div(a, b);
}
HWY_INLINE Vector minimum(Vector a, Vector b) {
  return keep_nan(a, b, hn::Min(a, b));
}
HWY_INLINE Vector maximum(Vector a, Vector b) {
  return keep_nan(a, b, hn::Max(a, b));
}
HWY_INLINE Vector less(Vector a, Vector b) {
  return truth(a, b, hn::Lt(a, b));
}
HWY_INLINE Vector less_equal(Vector a, Vector b) {
  return truth(a, b, hn::Le(a, b));
}
HWY_INLINE Vector equal(Vector a, Vector b) {
  return truth(a, b, hn::Eq(a, b));
}
HWY_INLINE Vector multiply_add(Vector a, Vector b, Vector c) {
  return hn::MulAdd(a, b, c);
}
HWY_INLINE Vector choose(Vector a, Vector b, Vector c) {
  return keep_nan(a, a, hn::IfThenElse(hn::Eq(a, hn::Zero(Tag())), c, b));
}

template <auto kFunction, class... Rows>
HWY_INLINE void map(double* out, std::size_t length, Rows... rows) {
  for (std::size_t index = 0; index < length; index += hn::Lanes(Tag())) {
    hn::Store(kFunction(rows.at(index)...), Tag(), out + index);
  }
}

HWY_INLINE void execute_one(Operation operation, Row a, Row b, Row c, double* out, std::size_t n) {
  using enum Operation;
  // clang-format off
  switch (operation) {
    case kNegate: return map<negate>(out, n, a);
    case kAbs: return map<absolute>(out, n, a);
    case kSqrt: return map<square_root>(out, n, a);
    case kFloor: return map<lanes_floor>(out, n, a);
    case kCbrt: return map<lanes_cbrt>(out, n, a);
    case kExp: return map<exponential>(out, n, a);
    case kExpm1: return map<lanes_expm1>(out, n, a);
    case kLog: return map<lanes_log>(out, n, a);
    case kLog1p: return map<lanes_log1p>(out, n, a);
    case kLog2: return map<lanes_log2>(out, n, a);
    case kLog10: return map<lanes_log10>(out, n, a);
    case kSin: return map<lanes_sin>(out, n, a);
    case kCos: return map<lanes_cos>(out, n, a);
    case kTan: return map<lanes_tan>(out, n, a);
    case kAsin: return map<lanes_asin>(out, n, a);
    case kAcos: return map<lanes_acos>(out, n, a);
    case kAtan: return map<lanes_atan>(out, n, a);
    case kSinh: return map<lanes_sinh>(out, n, a);
    case kCosh: return map<lanes_cosh>(out, n, a);
    case kTanh: return map<lanes_tanh>(out, n, a);
    case kAsinh: return map<lanes_asinh>(out, n, a);
    case kAcosh: return map<lanes_acosh>(out, n, a);
    case kAtanh: return map<lanes_atanh>(out, n, a);
    case kErf: return map<lanes_erf>(out, n, a);
    case kErfc: return map<lanes_erfc>(out, n, a);
    case kGamma: return map<lanes_tgamma>(out, n, a);
    case kAdd: return map<add>(out, n, a, b);
    case kSubtract: return map<subtract>(out, n, a, b);
    case kMultiply: return map<multiply>(out, n, a, b);
    case kDivide: return map<divide>(out, n, a, b);
    case kPower: return map<lanes_pow>(out, n, a, b);
    case kAtan2: return map<lanes_atan2>(out, n, a, b);
    case kMin: return map<minimum>(out, n, a, b);
    case kMax: return map<maximum>(out, n, a, b);
    case kLess: return map<less>(out, n, a, b);
    case kLessEqual: return map<less_equal>(out, n, a, b);
    case kEqual: return map<equal>(out, n, a, b);
    case kMultiplyAdd: return map<multiply_add>(out, n, a, b, c);
    case kSelect: return map<choose>(out, n, a, b, c);
  }
  // clang-format on
}

void execute_all(std::span<const Instruction> instructions, std::span<const Bank> sources,
                 std::span<const WritableBank> targets, std::size_t length) {
  for (const auto& [operation, operands, result] : instructions) {
    const WritableBank& target = targets[result.bank];
    execute_one(operation, row_at(sources, operands[0]), row_at(sources, operands[1]),
                row_at(sources, operands[2]), target.data + result.row * target.stride, length);
  }
}

}  // namespace barron::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace barron::simd {

HWY_EXPORT(execute_all);

void execute(std::span<const Instruction> instructions, std::span<const Bank> sources,
             std::span<const WritableBank> targets, std::size_t length) {
  HWY_DYNAMIC_DISPATCH(execute_all)(instructions, sources, targets, length);
}

double apply(Operation operation, const std::array<double, 3>& operands) {
  alignas(kVectorBytes) std::array<double, 3 * kLanes> rows{};
  for (std::size_t k = 0; k < operands.size(); ++k) {
    std::fill_n(&rows[k * kLanes], kLanes, operands[k]);
  }
  const Instruction instruction{operation, {{{0, 0}, {0, 1}, {0, 2}}}, {0, 0}};
  const Bank source{rows.data(), kLanes};
  const WritableBank target{rows.data(), kLanes};
  execute({&instruction, 1}, {&source, 1}, {&target, 1}, kLanes);
  return rows[0];
}

}  // namespace barron::simd
#endif
