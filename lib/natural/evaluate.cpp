#include "simd/targets.hpp"

#include "natural/kernel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "natural/evaluate.cpp"
#include <hwy/foreach_target.h>

#include "natural/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace barron::natural::HWY_NAMESPACE {
namespace {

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

HWY_FLATTEN Vec add_site_terms(const Network& network, Vectors values, Vectors adjoints) {
  const Wiring& wiring = network.wiring();
  // Vector stores may alias anything, so the tables are read through local pointers.
  const std::uint32_t* first_run = wiring.first_run.data();
  const std::uint32_t* inputs = wiring.inputs.data();
  const Wiring::Run* runs = wiring.runs.data();
  const double* parameters = network.parameters.data();
  Vec sum = all(0);
  each_site_term(wiring, [&](auto order, std::size_t p) {
    const Vec coefficient = all(parameters[p]);
    for (const Wiring::Run run : std::span(runs + first_run[p], runs + first_run[p + 1])) {
      sum += add_run<order>(values, adjoints, inputs + run.first, run.repeats, coefficient);
    }
  });
  return sum;
}

void add_pooled_terms(const Network& network, const Tile& tile, bool laplacian, Sums& sums) {
  const Wiring& wiring = network.wiring();
  for (const std::size_t p : wiring.pooled_terms) {
    const Vec coefficient = all(network.parameters[p]);
    const PooledProduct product(tile, wiring, p);
    sums.value = hn::MulAdd(coefficient, product.value(), sums.value);
    product.add_partials(coefficient, tile.adjoint);
    if (laplacian) {
      sums.laplacian = hn::MulAdd(coefficient, product.cross_terms(), sums.laplacian);
    }
  }
}

void add_particle(const Network& network, std::size_t index, bool mirrored, const Tile& tile,
                  bool laplacian, Sums& sums) {
  const std::span<const double> parameters = network.particle(index);
  const Neuron neuron(tile, network.wiring().particles, parameters, mirrored);
  const Vec amplitude = all(parameters[0]);
  sums.value = hn::MulAdd(amplitude, neuron.h, sums.value);
  const Vec rate = amplitude * neuron.dh;
  neuron.each_weight([&](std::size_t n, double sign) {
    tile.adjoint.add_product(neuron.first_input + n, rate, all(sign * parameters[2 + n]));
  });
  if (laplacian) {
    sums.laplacian += amplitude * neuron.ddh * neuron.squared_gradient();
  }
}

/// The chain rule from the inputs back to the coordinates.
void pull_back(const Tile& tile, Vec laplacian, std::size_t column, Jet& jet) {
  for (std::size_t site = 0; site < tile.dimension; ++site) {
    Vec slope = all(0);
    Vec second = all(0);
    for (std::size_t k = 0; k < tile.features; ++k) {
      const std::size_t input = k * tile.dimension + site;
      Vec adjoint = tile.adjoint[input];
      if (k < tile.pooled) {
        adjoint = hn::MulAdd(all(tile.pooling), tile.adjoint[tile.first_pooled + k], adjoint);
      }
      slope = hn::MulAdd(adjoint, tile.slope[input], slope);
      second = hn::MulAdd(adjoint, tile.second[input], second);
    }
    store(slope, jet.gradient.data(site) + column);
    laplacian += second;
  }
  store(laplacian, jet.laplacian.data() + column);
}

}  // namespace

void evaluate_tiles(const Network& network, const Points& points, bool laplacian, Jet& jet) {
  Tile tile(network);
  for (std::size_t column = 0; column < points.columns(); column += kWidth) {
    tile.read(points, column);
    if (laplacian) {
      tile.pool_metric();
    }
    tile.adjoint.clear(tile.inputs);
    Sums sums{all(network.offset) + add_site_terms(network, tile.value, tile.adjoint), all(0)};
    add_pooled_terms(network, tile, laplacian, sums);
    for (std::size_t index = 0; index < network.wiring().particles.count; ++index) {
      add_particle(network, index, false, tile, laplacian, sums);
      if (tile.basis.symmetry.mirror) {
        add_particle(network, index, true, tile, laplacian, sums);
      }
    }
    store(sums.value, jet.value.data() + column);
    pull_back(tile, sums.laplacian, column, jet);
  }
}

/// Adds power · log sin(rate · (x - wall)).
void add_wall(const double* x, double wall, double rate, double power, double kinetic,
              double* slopes, Jet& jet) {
  constexpr double kNearest = 1e-150;  // Keeps the derivatives finite on the wall itself.
  for (std::size_t column = 0; column < jet.value.size(); column += kWidth) {
    const Vec angle = hn::Max((load(x + column) - all(wall)) * all(rate), all(kNearest));
    const Vec sine = hn::Max(hn::Sin(Tag(), angle), all(kNearest));
    const Vec inverse = all(1) / sine;
    Vectors(jet.value.data() + column).add_product(0, all(power), hn::Log(Tag(), sine));
    Vectors(slopes + column).add_product(0, all(power * rate), hn::Cos(Tag(), angle) * inverse);
    Vectors(jet.laplacian.data() + column)
        .add_product(0, all(-kinetic * power * rate * rate), inverse * inverse);
  }
}

}  // namespace barron::natural::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace barron::natural {

HWY_EXPORT(evaluate_tiles);
HWY_EXPORT(add_wall);

void evaluate(const Network& network, const Points& points, Derivatives wanted, Jet& jet) {
  jet.value.resize(points.stride());
  jet.laplacian.resize(points.stride());
  if (jet.gradient.rows() != points.rows() || jet.gradient.columns() != points.columns()) {
    jet.gradient.reset(points.rows(), points.columns());
  }
  HWY_DYNAMIC_DISPATCH(evaluate_tiles)(network, points, wanted == Derivatives::kLaplacian, jet);
}

void evaluate_logarithm(const Network& network, const Points& points, Derivatives wanted,
                        Jet& jet) {
  evaluate(network, points, wanted, jet);
  const auto add_wall = HWY_DYNAMIC_DISPATCH(add_wall);
  for (std::size_t site = 0; site < network.dimension(); ++site) {
    const Frame& frame = network.basis().frame(site);
    const double rate = std::numbers::pi / 2 / frame.walls.length();
    for (const std::size_t side : {0, 1}) {
      if (frame.powers[side] > 0) {
        add_wall(points.data(site), side == 0 ? frame.walls.low : frame.walls.high,
                 side == 0 ? rate : -rate, frame.powers[side], network.basis().kinetic[site],
                 jet.gradient.data(site), jet);
      }
    }
  }
}

}  // namespace barron::natural
#endif
