#include "flow/motion.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "flow/motion.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace barron::flow::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, kVectorBytes / sizeof(float)>;
using Vector = hn::Vec<Tag>;
constexpr std::size_t kLanes = hn::MaxLanes(Tag());

/// A particle has a mobility for each of w, b and c.
constexpr std::size_t kGroups = 3;
/// The adaptive mobility averages over this many steps.
constexpr double kSquaresWindow = 100;
/// No particle is more mobile than one with this share of the mean square gradient.
constexpr double kLeastSquare = 0.01;
/// Keeps idle particles' means from decaying into subnormal numbers, which are slow.
constexpr float kTiny = 1e-16F;

HWY_INLINE Vector all(double value) {
  return hn::Set(Tag(), static_cast<float>(value));
}
HWY_INLINE Vector load(const float* from) {
  return hn::Load(Tag(), from);
}
HWY_INLINE void store(Vector vector, float* to) {
  hn::Store(vector, Tag(), to);
}
HWY_INLINE double total(Vector vector) {
  return hn::GetLane(hn::SumOfLanes(Tag(), vector));
}

/// Moves the running mean at `mean` by `weight` of the way to `value`.
HWY_INLINE Vector blend(float* mean, Vector value, Vector weight) {
  const auto blended = hn::MulAdd(weight, value - load(mean), load(mean));
  store(blended, mean);
  return blended;
}

/// One step, in the order of the members.
class Step {
 public:
  Step(const Dynamics& dynamics, GradientSums& sums, Momentum& momentum,
       Particles<float>& particles)
      : dynamics_(dynamics), sums_(sums), momentum_(momentum), particles_(particles) {}

  /// Brings the batch's tangent gradients into the running means.
  void remember(std::int64_t step, std::size_t points) {
    const auto fresh = all(1 - dynamics_.memory);
    const auto fresh_square = all(1 / std::min(static_cast<double>(step + 1), kSquaresWindow));
    const auto multiplier = all(momentum_.multiplier);
    const auto per_point = all(1 / static_cast<double>(points));
    const auto tiny = all(kTiny);
    for (std::size_t k = 0; k < particles_.count(); k += kLanes) {
      project(k);
      const auto inner = per_point * load(&particles_.parameters(particles_.amplitude_row(), k));
      for (std::size_t group = 0; group < kGroups; ++group) {
        const auto scale = group + 1 == kGroups ? per_point : inner;
        auto square = tiny * tiny;
        for (std::size_t row = begin(group); row < end(group); ++row) {
          const auto energy = hn::MulAdd(load(sums_.energy(row) + k), scale, tiny);
          const auto constraint = hn::MulAdd(load(sums_.constraint(row) + k), scale, tiny);
          const auto force = hn::NegMulAdd(multiplier, constraint, energy);
          square = hn::MulAdd(force, force, square);
          blend(&momentum_.energy(row, k), energy, fresh);
          blend(&momentum_.constraint(row, k), constraint, fresh);
        }
        blend(&momentum_.squares(group, k), square, fresh_square);
      }
    }
  }

  /// Fills the rows of mobility(), which are zero for the padding.
  void find_mobilities() {
    for (std::size_t group = 0; group < kGroups; ++group) {
      const float* squares = momentum_.squares.data(group);
      auto sum = all(0);
      for (std::size_t k = 0; k < particles_.count(); k += kLanes)
        sum += real(k, load(squares + k));
      const auto least = all(kLeastSquare * total(sum) / static_cast<double>(particles_.count()));
      const auto rate = all(group + 1 == kGroups ? dynamics_.outer_rate : dynamics_.inner_rate);
      const bool adaptive = dynamics_.mobility == Mobility::kAdaptive;
      for (std::size_t k = 0; k < particles_.count(); k += kLanes) {
        store(real(k, adaptive ? rate / hn::Sqrt(load(squares + k) + least) : rate),
              mobility(group) + k);
      }
    }
  }

  /// The s that makes the velocity tangent to ‖u‖ = 1.
  [[nodiscard]] double lagrange_multiplier() {
    auto along = all(0);
    auto length = all(0);
    for (std::size_t k = 0; k < particles_.count(); k += kLanes) {
      for (std::size_t group = 0; group < kGroups; ++group) {
        const auto weight = load(mobility(group) + k);
        for (std::size_t row = begin(group); row < end(group); ++row) {
          const auto constraint = load(&momentum_.constraint(row, k));
          along = hn::MulAdd(weight * constraint, load(&momentum_.energy(row, k)), along);
          length = hn::MulAdd(weight * constraint, constraint, length);
        }
      }
    }
    return total(along) / total(length);
  }

  /// Moves, returns w to the sphere and multiplies c by `rescale`.
  void advance(double pace, double rescale) {
    const auto multiplier = all(momentum_.multiplier);
    const auto m = static_cast<double>(particles_.count());
    auto speed = all(0);
    for (std::size_t k = 0; k < particles_.count(); k += kLanes) {
      for (std::size_t group = 0; group < kGroups; ++group) {
        const auto stride = load(mobility(group) + k) * all(pace);
        // The paper's amplitude is a = m c.
        const auto weight = real(k, all(group + 1 == kGroups ? 1 / m : m));
        for (std::size_t row = begin(group); row < end(group); ++row) {
          const auto force = hn::NegMulAdd(multiplier, load(&momentum_.constraint(row, k)),
                                           load(&momentum_.energy(row, k)));
          speed = hn::MulAdd(weight * force, force, speed);
          float* parameter = &particles_.parameters(row, k);
          store(hn::NegMulAdd(stride, force, load(parameter)), parameter);
        }
      }
      normalise(k, all(rescale));
    }
    momentum_.speed = std::sqrt(total(speed));
  }

 private:
  [[nodiscard]] std::size_t end(std::size_t group) const { return dimension_ + group; }
  [[nodiscard]] std::size_t begin(std::size_t group) const {
    return group == 0 ? 0 : end(group - 1);
  }
  /// The sums are free once they have been remembered.
  [[nodiscard]] float* mobility(std::size_t group) { return sums_.energy(group); }
  [[nodiscard]] HWY_INLINE Vector real(std::size_t k, Vector vector) const {
    return hn::IfThenElseZero(hn::FirstN(Tag(), particles_.count() - k), vector);
  }

  /// Removes the components along w.
  HWY_INLINE void project(std::size_t k) {
    auto energy = all(0);
    auto constraint = all(0);
    for (std::size_t i = 0; i < dimension_; ++i) {
      const auto w = load(&particles_.parameters(i, k));
      energy = hn::MulAdd(w, load(sums_.energy(i) + k), energy);
      constraint = hn::MulAdd(w, load(sums_.constraint(i) + k), constraint);
    }
    for (std::size_t i = 0; i < dimension_; ++i) {
      const auto w = load(&particles_.parameters(i, k));
      store(hn::NegMulAdd(energy, w, load(sums_.energy(i) + k)), sums_.energy(i) + k);
      store(hn::NegMulAdd(constraint, w, load(sums_.constraint(i) + k)), sums_.constraint(i) + k);
    }
  }

  HWY_INLINE void normalise(std::size_t k, Vector rescale) {
    auto square = all(kTiny);
    for (std::size_t i = 0; i < dimension_; ++i) {
      const auto w = load(&particles_.parameters(i, k));
      square = hn::MulAdd(w, w, square);
    }
    const auto inverse = all(1) / hn::Sqrt(square);
    for (std::size_t i = 0; i < dimension_; ++i) {
      store(load(&particles_.parameters(i, k)) * inverse, &particles_.parameters(i, k));
    }
    float* amplitude = &particles_.parameters(particles_.amplitude_row(), k);
    store(load(amplitude) * rescale, amplitude);
  }

  const Dynamics& dynamics_;
  GradientSums& sums_;
  Momentum& momentum_;
  Particles<float>& particles_;
  std::size_t dimension_ = particles_.dimension();
};

HWY_FLATTEN void take_step(const Dynamics& dynamics, std::int64_t count, double pace,
                           std::size_t points, GradientSums& sums, Momentum& momentum,
                           Particles<float>& particles) {
  const auto running = [&](double before, double sum) {
    return std::lerp(sum / static_cast<double>(points), before, dynamics.memory);
  };
  Step step(dynamics, sums, momentum, particles);
  step.remember(count, points);
  step.find_mobilities();
  if (dynamics.equation == Equation::kPoisson) {
    momentum.multiplier = running(momentum.multiplier, -sums.integral(kValue));
    step.advance(pace, 1);
  } else {
    momentum.multiplier = step.lagrange_multiplier();
    // The last rescaling left the running mean of u² at one.
    const double square = sums.integral(kSquare);
    step.advance(pace, square > kNegligibleSquare ? 1 / std::sqrt(running(1, square)) : 1);
  }
}

}  // namespace barron::flow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace barron::flow {

HWY_EXPORT(take_step);

Momentum::Momentum(const Particles<float>& particles)
    : energy(particles.parameters.rows(), particles.count()),
      constraint(energy),
      squares(HWY_STATIC_DISPATCH(kGroups), particles.count()) {}

void move(const Dynamics& dynamics, std::int64_t step, double pace, std::size_t points,
          GradientSums& sums, Momentum& momentum, Particles<float>& particles) {
  HWY_DYNAMIC_DISPATCH(take_step)(dynamics, step, pace, points, sums, momentum, particles);
}

}  // namespace barron::flow
#endif
