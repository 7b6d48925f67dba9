// Sums of terms for one vector of points. Highway compiles this once for each target.

#if defined(BARRON_NATURAL_LAYER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BARRON_NATURAL_LAYER_INL
#undef BARRON_NATURAL_LAYER_INL
#else
#define BARRON_NATURAL_LAYER_INL
#endif

#include "natural/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace barron::natural::HWY_NAMESPACE {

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

HWY_FLATTEN inline Vec add_site_terms(const Network& network, const Wiring::Layer& layer, Vectors values, Vectors adjoints) {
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
inline void add_layer(const Network& network, const Wiring::Layer& layer, const Tile& tile, bool laplacian, Sums& sums) {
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

/// The sum Z of the gated terms, with h = tanh Z. It leaves ∂Z/∂y in the tile's adjoints, which must
/// start as zeros.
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
