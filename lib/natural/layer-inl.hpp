// The hidden layer at one vector of points. Highway compiles this once for each target.

#if defined(BARRON_NATURAL_LAYER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BARRON_NATURAL_LAYER_INL
#undef BARRON_NATURAL_LAYER_INL
#else
#define BARRON_NATURAL_LAYER_INL
#endif

#include "natural/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace barron::natural::HWY_NAMESPACE {

/// A particle, or its mirror image, at a tile's points: h = tanh z and z = w·y + b.
class Neuron {
 public:
  Neuron(const Tile& tile, const ParticleShape& shape, std::span<const double> parameters,
         bool mirrored)
      : first_input(shape.pooled ? tile.first_pooled : 0),
        tile_(tile),
        shape_(shape),
        weights_(parameters.data() + 2),
        sites_(shape.pooled ? 1 : tile.dimension),
        mirrored_(mirrored) {
    h = hn::Tanh(Tag(), all(parameters[1]) + weighted_sum(tile.value));
    dh = hn::NegMulAdd(h, h, all(1));
    ddh = all(-2) * h * dh;
  }

  /// Calls visit(n, sign) for each weight n, whose input is sign · y[first_input + n].
  template <class Visit>
  HWY_INLINE void each_weight(Visit visit) const {
    for (std::size_t k = 0; k < shape_.features; ++k) {
      for (std::size_t n = k * sites_; n < (k + 1) * sites_; ++n) {
        visit(n, sign(k));
      }
    }
  }

  [[nodiscard]] Vec weighted_sum(Vectors array) const {
    Vec sum = all(0);
    each_weight([&](std::size_t n, double sign) {
      sum = hn::MulAdd(all(sign * weights_[n]), array[first_input + n], sum);
    });
    return sum;
  }

  /// Leaves Γ(z, y) in the tile's spare array, and returns Γ(z, z).
  [[nodiscard]] Vec squared_gradient() const {
    for (std::size_t k = 0; shape_.pooled && k < shape_.features; ++k) {
      Vec sum = all(0);
      each_weight([&](std::size_t l, double sign) {
        sum = hn::MulAdd(all(sign * weights_[l]), tile_.metric[k * tile_.pooled + l], sum);
      });
      tile_.spare.set(first_input + k, sum);
    }
    for (std::size_t site = 0; !shape_.pooled && site < sites_; ++site) {
      Vec slope = all(0);
      for (std::size_t k = 0, n = site; k < shape_.features; ++k, n += sites_) {
        slope = hn::MulAdd(all(sign(k) * weights_[n]), tile_.slope[n], slope);
      }
      slope *= all(tile_.basis.kinetic[site]);
      for (std::size_t k = 0, n = site; k < shape_.features; ++k, n += sites_) {
        tile_.spare.set(n, slope * tile_.slope[n]);
      }
    }
    return weighted_sum(tile_.spare);
  }

  const std::size_t first_input;
  Vec h;
  Vec dh;
  Vec ddh;

 private:
  [[nodiscard]] double sign(std::size_t feature) const {
    return mirrored_ && feature % 2 == 0 ? -1 : 1;
  }

  const Tile& tile_;
  const ParticleShape& shape_;
  const double* weights_;
  std::size_t sites_;
  bool mirrored_;
};

/// Calls visit(order, p) for each term p that is not pooled, with its order as a constant, so that
/// loops over factors unroll.
template <std::size_t kOrder = 0, class Visit>
HWY_INLINE void each_site_term(const Wiring::Layer& layer, Visit visit) {
  for (const std::size_t p : layer.by_order[kOrder]) {
    visit(std::integral_constant<std::size_t, kOrder>(), p);
  }
  if constexpr (kOrder < kHighestOrder) {
    each_site_term<kOrder + 1>(layer, visit);
  }
}

/// The product of pooled inputs, whose factors share coordinates.
class PooledProduct {
 public:
  HWY_INLINE PooledProduct(const Tile& tile, const Wiring& wiring, std::size_t term)
      : tile_(tile), order_(wiring.runs[wiring.first_run[term]].order) {
    features_ = wiring.inputs.data() + wiring.runs[wiring.first_run[term]].first;
    after_[order_] = before_[0] = all(1);
    for (std::size_t a = 0; a < order_; ++a) {
      before_[a + 1] = before_[a] * factor(a);
      after_[order_ - a - 1] = after_[order_ - a] * factor(order_ - a - 1);
    }
  }

  [[nodiscard]] Vec value() const { return after_[0]; }

  /// Adds scale · ∂/∂y to an array over the inputs.
  HWY_INLINE void add_partials(Vec scale, Vectors array) const {
    for (std::size_t a = 0; a < order_; ++a) {
      array.add_product(tile_.first_pooled + features_[a], scale * before_[a], after_[a + 1]);
    }
  }

  /// Σ ∂/∂y · array.
  [[nodiscard]] HWY_INLINE Vec along(Vectors array) const {
    Vec sum = all(0);
    for (std::size_t a = 0; a < order_; ++a) {
      sum = hn::MulAdd(array[tile_.first_pooled + features_[a]] * before_[a], after_[a + 1], sum);
    }
    return sum;
  }

  /// The part of the Laplacian that pairs of factors give.
  [[nodiscard]] HWY_INLINE Vec cross_terms() const {
    Vec sum = all(0);
    for (std::size_t a = 0; a + 1 < order_; ++a) {
      Vec others = before_[a];
      for (std::size_t b = a + 1; b < order_; ++b) {
        const Vec metric = tile_.metric[features_[a] * tile_.pooled + features_[b]];
        sum = hn::MulAdd(metric * after_[b + 1], others, sum);
        others *= factor(b);
      }
    }
    return sum + sum;
  }

 private:
  [[nodiscard]] Vec factor(std::size_t a) const {
    return tile_.value[tile_.first_pooled + features_[a]];
  }

  const Tile& tile_;
  std::size_t order_;
  const std::uint32_t* features_;
  std::array<Vec, kHighestOrder + 1> before_;  ///< The product of the factors before a.
  std::array<Vec, kHighestOrder + 1> after_;   ///< The product of the factors from a on.
};

/// The value, and the part of the Laplacian that is not linear in ∂F/∂y.
struct Sums {
  Vec value;
  Vec laplacian;
};

/// Factors on distinct coordinates have no cross terms, so one backward pass gives everything.
template <std::size_t kOrder>
HWY_INLINE Vec add_run(Vectors values, Vectors adjoints, const std::uint32_t* inputs,
                       std::size_t repeats, Vec coefficient) {
  std::array<std::size_t, kOrder> first{};
#pragma GCC unroll 12
  for (std::size_t a = 0; a < kOrder; ++a) {
    first[a] = inputs[a];
  }
  Vec sum = all(0);
  for (std::size_t shift = 0; shift < repeats; ++shift) {
    std::array<Vec, kOrder> y;
    std::array<Vec, kOrder + 1> before;
    before[0] = coefficient;
#pragma GCC unroll 12
    for (std::size_t a = 0; a < kOrder; ++a) {
      y[a] = values[first[a] + shift];
      before[a + 1] = before[a] * y[a];
    }
    sum += before[kOrder];
    Vec after = all(1);
#pragma GCC unroll 12
    for (std::size_t a = kOrder; a > 0; --a) {
      adjoints.add_product(first[a - 1] + shift, before[a - 1], after);
      after *= y[a - 1];
    }
  }
  return sum;
}

HWY_FLATTEN inline Vec add_site_terms(const Network& network, const Wiring::Layer& layer,
                                      Vectors values, Vectors adjoints) {
  const Wiring& wiring = network.wiring();
  // Vector stores may alias anything, so the tables are read through local pointers.
  const std::uint32_t* first_run = wiring.first_run.data();
  const std::uint32_t* inputs = wiring.inputs.data();
  const Wiring::Run* runs = wiring.runs.data();
  const double* parameters = network.parameters.data();
  Vec sum = all(0);
  each_site_term(layer, [&](auto order, std::size_t p) {
    const Vec coefficient = all(parameters[p]);
    for (const Wiring::Run run : std::span(runs + first_run[p], runs + first_run[p + 1])) {
      sum += add_run<order>(values, adjoints, inputs + run.first, run.repeats, coefficient);
    }
  });
  return sum;
}

/// Adds the layer to the sums, and its ∂/∂y to the tile's adjoints.
inline void add_layer(const Network& network, const Wiring::Layer& layer, const Tile& tile,
                      bool laplacian, Sums& sums) {
  const Wiring& wiring = network.wiring();
  sums.value += add_site_terms(network, layer, tile.value, tile.adjoint);
  for (const std::size_t p : layer.pooled) {
    const Vec coefficient = all(network.parameters[p]);
    const PooledProduct product(tile, wiring, p);
    sums.value = hn::MulAdd(coefficient, product.value(), sums.value);
    product.add_partials(coefficient, tile.adjoint);
    if (laplacian) {
      sums.laplacian = hn::MulAdd(coefficient, product.cross_terms(), sums.laplacian);
    }
  }
}

/// The sum Z of the gated terms, with h = tanh Z. It leaves ∂Z/∂y in the tile's adjoints, which
/// must start as zeros.
struct Gate {
  Gate(const Network& network, const Tile& tile, bool laplacian) {
    Sums sums{all(0), all(0)};
    add_layer(network, network.wiring().gated, tile, laplacian, sums);
    z = sums.value;
    cross_terms = sums.laplacian;
    h = hn::Tanh(Tag(), z);
    dh = hn::NegMulAdd(h, h, all(1));
    for (std::size_t site = 0; laplacian && site < tile.dimension; ++site) {
      const Vec slope = tile.pull_back(site, tile.slope);
      square = hn::MulAdd(all(tile.basis.kinetic[site]) * slope, slope, square);
    }
  }

  [[nodiscard]] Vec log_cosh() const { return hn::Abs(z) - hn::Log1p(Tag(), hn::Abs(h)); }

  Vec z;
  Vec h;
  Vec dh;
  Vec cross_terms;
  Vec square = all(0);  ///< Γ(Z, Z)
};

}  // namespace barron::natural::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
