#include "simd/targets.hpp"

#include "natural/kernel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "natural/evaluate.cpp"
#include <hwy/foreach_target.h>

#include "natural/layer-inl.hpp"
#include "natural/radial-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace barron::natural::HWY_NAMESPACE {
namespace {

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

void add_radial(const Network& network, std::size_t kind, const Points& points, std::size_t column,
                Sums& sums, Points& gradient) {
  const Radial& radial = network.wiring().radials[kind];
  const double* coefficients = network.parameters.data() + network.first_of_radial(kind);
  for (std::size_t index = 0; index < radial.distances(); ++index) {
    const Radius radius(radial, index, network.basis(), points, column);
    Curve sum = radius.fixed();
    radius.each_unit(
        [&](std::size_t k, const Curve& unit) { sum = plus(sum, coefficients[k], unit); });
    sums.value += sum.value;
    sums.laplacian += sum.slope * radius.laplacian + sum.curvature * radius.squared_gradient;
    for (const Leg& leg : radius.legs) {
      const Vec slope = sum.slope * radius.inverse * radius.along(leg);
      Vectors(gradient.data(leg.site) + column).add_product(0, slope, all(1));
      if (leg.paired()) {
        Vectors(gradient.data(leg.partner) + column).add_product(0, slope, all(-1));
      }
    }
  }
}

}  // namespace

void evaluate_tiles(const Network& network, const Points& points, bool laplacian, Jet& jet) {
  const Wiring& wiring = network.wiring();
  Tile tile(network);
  for (std::size_t column = 0; column < points.columns(); column += kWidth) {
    tile.read(points, column, laplacian);
    if (laplacian) {
      tile.pool_metric();
    }
    tile.adjoint.clear(tile.inputs);
    Sums sums{all(network.offset), all(0)};
    if (wiring.gated.size > 0) {
      const Gate gate(network, tile, laplacian);
      sums = {sums.value + gate.log_cosh(), gate.h * gate.cross_terms + gate.dh * gate.square};
      store(gate.h, jet.gate.data() + column);
      for (std::size_t input = 0; input < tile.inputs; ++input) {
        tile.adjoint.set(input, gate.h * tile.adjoint[input]);
      }
    }
    add_layer(network, wiring.direct, tile, laplacian, sums);
    for (std::size_t index = 0; index < wiring.particles.count; ++index) {
      add_particle(network, index, false, tile, laplacian, sums);
      if (tile.basis.symmetry.mirror) {
        add_particle(network, index, true, tile, laplacian, sums);
      }
    }
    for (std::size_t site = 0; site < tile.dimension; ++site) {
      store(tile.pull_back(site, tile.slope), jet.gradient.data(site) + column);
      sums.laplacian += laplacian ? tile.pull_back(site, tile.second) : all(0);
    }
    for (std::size_t kind = 0; kind < wiring.radials.size(); ++kind) {
      add_radial(network, kind, points, column, sums, jet.gradient);
    }
    store(sums.value, jet.value.data() + column);
    store(sums.laplacian, jet.laplacian.data() + column);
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
  jet.gate.resize(points.stride());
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
