#include "simd/targets.hpp"

#include "natural/leap.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "natural/leap.cpp"
#include <hwy/foreach_target.h>

#include "natural/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace barron::natural::HWY_NAMESPACE {

void kick_row(const LeapRow& row, double power, double share) {
  constexpr double kHardestKick = 4;
  const Vec scale = all(2 * power * row.length);
  for (std::size_t k = 0; k < row.count; k += kWidth) {
    const Vec push = hn::Clamp(scale * load(row.jitter + k) * load(row.force + k),
                               all(-kHardestKick), all(kHardestKick));
    store(hn::MulAdd(all(share), push, load(row.momentum + k)), row.momentum + k);
  }
}

void drift_row(const LeapRow& row, Interval window, bool periodic) {
  // Bouncing between two ends is going round a circle of twice the length, folded in half.
  const Vec period = all(periodic ? window.length() : 2 * window.length());
  const Vec frequency = all(1) / period;
  const Vec origin = all(periodic ? window.middle() : window.low);
  for (std::size_t k = 0; k < row.count; k += kWidth) {
    const Vec momentum = load(row.momentum + k);
    Vec x = hn::MulAdd(all(row.length) * load(row.jitter + k), momentum,
                       load(row.position + k) - origin);
    x = hn::NegMulAdd(hn::Round(x * frequency), period, x);
    if (!periodic) {
      store(hn::IfThenElse(x < all(0), hn::Neg(momentum), momentum), row.momentum + k);
      x = hn::Abs(x);
    }
    store(origin + x, row.position + k);
  }
}

void add_kinetic_row(const LeapRow& row, double sign, double* energy) {
  for (std::size_t k = 0; k < row.count; k += kWidth) {
    const Vec momentum = load(row.momentum + k);
    store(hn::MulAdd(all(sign / 2) * momentum, momentum, load(energy + k)), energy + k);
  }
}

void copy_chosen_row(const double* from, const double* chosen, std::size_t count, double* to) {
  for (std::size_t k = 0; k < count; k += kWidth) {
    store(hn::IfThenElse(load(chosen + k) > all(0), load(from + k), load(to + k)), to + k);
  }
}

}  // namespace barron::natural::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace barron::natural {

HWY_EXPORT(kick_row);
HWY_EXPORT(drift_row);
HWY_EXPORT(add_kinetic_row);
HWY_EXPORT(copy_chosen_row);

void kick(const LeapRow& row, double power, double share) {
  HWY_DYNAMIC_DISPATCH(kick_row)(row, power, share);
}

void drift(const LeapRow& row, const Frame& frame) {
  HWY_DYNAMIC_DISPATCH(drift_row)(row, frame.window, frame.periodic());
}

void add_kinetic(const LeapRow& row, double sign, double* energy) {
  HWY_DYNAMIC_DISPATCH(add_kinetic_row)(row, sign, energy);
}

void copy_chosen(const double* from, const double* chosen, std::size_t count, double* to) {
  HWY_DYNAMIC_DISPATCH(copy_chosen_row)(from, chosen, count, to);
}

}  // namespace barron::natural
#endif
