// The network's inputs for one vector of points. Highway compiles this once for each target.

#if defined(BARRON_NATURAL_TILE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BARRON_NATURAL_TILE_INL
#undef BARRON_NATURAL_TILE_INL
#else
#define BARRON_NATURAL_TILE_INL
#endif

#include "simd/targets.hpp"

#include <hwy/contrib/math/math-inl.h>

#include <algorithm>
#include <numbers>

#include "natural/network.hpp"
#include "natural/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace barron::natural::HWY_NAMESPACE {

/// A function of one coordinate with its first two derivatives.
struct Curve {
  Vec value;
  Vec slope;
  Vec curvature;
};

/// Inputs y, site features first (k·d + i) and then the pooled ones, with what the chain rule
/// needs of them. Γ(f, g) stands for Σ κ_i ∂_i f ∂_i g.
class Tile {
 public:
  explicit Tile(const Network& network)
      : basis(network.basis()),
        dimension(network.dimension()),
        pooled(network.wiring().pooled_features),
        features(round_up(std::max(network.wiring().site_features, pooled), 2)),
        first_pooled(features * dimension),
        inputs(first_pooled + pooled),
        pooling(1 / std::sqrt(static_cast<double>(dimension))) {
    const std::size_t primitive_count =
        features + Axis::kExtraPrimitives + Axis::kKnotPrimitives * basis.most_knots();
    storage_.resize((5 * inputs + pooled * pooled + primitive_count) * kWidth);
    value = Vectors(storage_.data());
    slope = value.from(inputs);
    second = slope.from(inputs);
    adjoint = second.from(inputs);
    spare = adjoint.from(inputs);
    metric = spare.from(inputs);
    primitives_ = metric.from(pooled * pooled);
  }

  /// Takes the points from `column` on. With `curvature`, `second` gets κφ'' for the site features.
  void read(const Points& points, std::size_t column, bool curvature) {
    if (features == 0) {
      return;
    }
    for (std::size_t site = 0; site < dimension; ++site) {
      const Vec x = load(points.data(site) + column);
      curvature ? read_site<true>(site, x) : read_site<false>(site, x);
    }
    pool(value);
  }

  /// Fills the pooled entries of an array from its site entries.
  void pool(Vectors array) const {
    for (std::size_t k = 0; k < pooled; ++k) {
      Vec sum = all(0);
      for (std::size_t site = 0; site < dimension; ++site) {
        sum += array[k * dimension + site];
      }
      array.set(first_pooled + k, sum * all(pooling));
    }
  }

  /// The chain rule: Σ ∂F/∂φ_k · array_k over one coordinate's features.
  [[nodiscard]] HWY_INLINE Vec pull_back(std::size_t site, Vectors array) const {
    Vec sum = all(0);
    for (std::size_t k = 0, input = site; k < features; ++k, input += dimension) {
      Vec partial = adjoint[input];
      if (k < pooled) {
        partial = hn::MulAdd(all(pooling), adjoint[first_pooled + k], partial);
      }
      sum = hn::MulAdd(partial, array[input], sum);
    }
    return sum;
  }

  /// Fills `metric` with Γ(Φ_k, Φ_l). Pooled coordinates have one κ.
  void pool_metric() const {
    const Vec scale = all(basis.kinetic[0] * pooling * pooling);
    for (std::size_t k = 0; k < pooled; ++k) {
      for (std::size_t l = 0; l <= k; l += 2) {
        const Vectors own = slope.from(k * dimension);
        const Vectors other = slope.from(l * dimension);
        Vec sum = all(0);
        Vec next = all(0);
        for (std::size_t site = 0; site < dimension; ++site) {
          sum = hn::MulAdd(own[site], other[site], sum);
          next = hn::MulAdd(own[site], other[dimension + site], next);
        }
        set_metric(k, l, sum * scale);
        if (l < k) {
          set_metric(k, l + 1, next * scale);
        }
      }
    }
  }

  const Basis& basis;
  const std::size_t dimension;
  const std::size_t pooled;
  const std::size_t features;
  const std::size_t first_pooled;
  const std::size_t inputs;
  const double pooling;
  Vectors value;
  Vectors slope;
  Vectors second;
  Vectors adjoint;  ///< ∂F/∂y
  Vectors spare;
  Vectors metric;

 private:
  void set_metric(std::size_t k, std::size_t l, Vec entry) const {
    metric.set(k * pooled + l, entry);
    metric.set(l * pooled + k, entry);
  }

  static Curve unit_coordinate(const Frame& frame, Vec x) {
    const double low = frame.stretch(frame.window.low);
    const Vec scale = all(2 / (frame.stretch(frame.window.high) - low));
    if (frame.focus_width == 0) {
      return {hn::MulSub(x - all(low), scale, all(1)), scale, all(0)};
    }
    const Vec inverse_width = all(1 / frame.focus_width);
    const Vec y = (x - all(frame.focus)) * inverse_width;
    const Vec flatness = all(1) / hn::MulAdd(y, y, all(1));
    const Vec rate = scale * inverse_width * hn::Sqrt(flatness);
    return {hn::MulSub(hn::Asinh(Tag(), y) - all(low), scale, all(1)), rate,
            hn::Neg(rate * y * flatness * inverse_width)};
  }

  /// Both kinds of primitive obey p_{n+1} = 2c p_n - p_{n-1}; sines and cosines interleave.
  void read_primitives(bool periodic, Vec t) const {
    const std::size_t count = features + Axis::kExtraPrimitives;
    const auto recur = [&](Vec twice, Vec earlier, Vec last, std::size_t at, std::size_t stride) {
      for (; at < count; at += stride) {
        primitives_.set(at, last);
        const Vec next = hn::MulSub(twice, last, earlier);
        earlier = last;
        last = next;
      }
    };
    primitives_.set(0, all(1));
    if (periodic) {
      const Vec angle = t * all(std::numbers::pi);
      const Vec cosine = hn::Cos(Tag(), angle);
      recur(cosine + cosine, all(0), hn::Sin(Tag(), angle), 1, 2);
      recur(cosine + cosine, all(1), cosine, 2, 2);
    } else {
      recur(t + t, all(1), t, 1, 1);
    }
  }

  /// These follow the smooth primitives. Returns their number.
  [[nodiscard]] std::size_t read_knots(const Axis& axis, Vec t) const {
    const Vectors rough = primitives_.from(features + Axis::kExtraPrimitives);
    const Vec two = all(2);
    const Vec third = all(1.0 / 3);
    std::size_t count = 0;
    for (const double knot : axis.knots()) {
      Vec s = t - all(knot);
      s = axis.frame().periodic() ? hn::NegMulAdd(two, hn::Round(s * all(0.5)), s) : s;
      const Vec size = hn::Abs(s);
      const Vec square = s * s;
      rough.set(count++, two * (hn::CopySign(all(1), s) - s));
      rough.set(count++, size * (two - size) - two * third);
      rough.set(count++, s * (size - (square + two) * third));
      rough.set(count++, square * (size - square * all(0.25) - all(1)) * third);
    }
    return count;
  }

  template <bool kCurvature>
  void read_site(std::size_t site, Vec x) const {
    const Axis& axis = basis.axis(site);
    const Curve t = unit_coordinate(axis.frame(), x);
    // The padding's points may lie far outside, where high powers overflow.
    const Vec inside = hn::Clamp(t.value, all(-1), all(1));
    read_primitives(axis.frame().periodic(), inside);
    const std::size_t rough = features > Axis::kSmoothFeatures ? read_knots(axis, inside) : 0;
    const Vec kinetic = all(basis.kinetic[site]);
    const Vec squared = kinetic * t.slope * t.slope;
    const Vec bend = kinetic * t.curvature;
    const auto add = [](const double* coefficients, Vec primitive, Curve& sum) {
      sum.value = hn::MulAdd(all(coefficients[0]), primitive, sum.value);
      sum.slope = hn::MulAdd(all(coefficients[1]), primitive, sum.slope);
      if constexpr (kCurvature) {
        sum.curvature = hn::MulAdd(all(coefficients[2]), primitive, sum.curvature);
      }
    };
    const auto keep = [&](std::size_t input, const Curve& feature) {
      value.set(input, feature.value);
      slope.set(input, feature.slope * t.slope);
      if (kCurvature) {
        second.set(input, hn::MulAdd(feature.curvature, squared, feature.slope * bend));
      }
    };
    // Two features at a time give six independent sums.
    for (std::size_t k = 0; k < features; k += 2) {
      Curve odd{all(0), all(0), all(0)};
      Curve even = odd;
      const double* odd_series = axis.coefficients(k);
      const double* even_series = axis.coefficients(k + 1);
      for (std::size_t j = 0; j <= k + Axis::kExtraPrimitives; ++j) {
        const Vec primitive = primitives_[j];
        add(odd_series + 3 * j, primitive, odd);
        add(even_series + 3 * j, primitive, even);
      }
      for (std::size_t j = 0; k >= Axis::kSmoothFeatures && j < rough; ++j) {
        const Vec primitive = primitives_[features + Axis::kExtraPrimitives + j];
        add(odd_series + 3 * (axis.smooth_primitives() + j), primitive, odd);
        add(even_series + 3 * (axis.smooth_primitives() + j), primitive, even);
      }
      keep(k * dimension + site, odd);
      keep((k + 1) * dimension + site, even);
    }
  }

  AlignedVector<double> storage_;
  Vectors primitives_;
};

}  // namespace barron::natural::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
