#include "simd/targets.hpp"

#include "natural/kernel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "natural/jacobian.cpp"
#include <hwy/foreach_target.h>

#include "natural/layer-inl.hpp"
#include "natural/radial-inl.hpp"

// Everything follows from  L(fg) = f Lg + g Lf - 2Γ(f, g)  and  Lσ(z) = σ' Lz - σ'' Γ(z, z).

HWY_BEFORE_NAMESPACE();
namespace barron::natural::HWY_NAMESPACE {
namespace {

/// O and LO.
struct Column {
  Vec value;
  Vec generator;
};

/// Turns the tile's κφ'' into Ly.
void apply_generator(const Tile& tile, const Points& drift, std::size_t column) {
  for (std::size_t site = 0; site < tile.dimension; ++site) {
    const Vec push = all(-2 * tile.basis.kinetic[site]) * load(drift.data(site) + column);
    for (std::size_t input = site; input < tile.first_pooled; input += tile.dimension) {
      tile.second.set(input, hn::MulSub(push, tile.slope[input], tile.second[input]));
    }
  }
  tile.pool(tile.second);
}

template <bool kGenerator, std::size_t kOrder>
HWY_INLINE void add_columns(Vectors values, Vectors generators, const std::uint32_t* inputs,
                            std::size_t repeats, Column& sum) {
  if constexpr (kOrder == 0) {
    sum.value += all(1);
  } else {
    for (std::size_t shift = 0; shift < repeats; ++shift) {
      Column product{values[inputs[0] + shift], generators[inputs[0] + shift]};
#pragma GCC unroll 12
      for (std::size_t a = 1; a < kOrder; ++a) {
        const Vec y = values[inputs[a] + shift];
        product.generator =
            hn::MulAdd(product.generator, y, product.value * generators[inputs[a] + shift]);
        product.value *= y;
      }
      sum.value += product.value;
      if constexpr (kGenerator) {
        sum.generator += product.generator;
      }
    }
  }
}

/// Calls visit(p, column) for every term. Without kGenerator, the columns have values only.
template <bool kGenerator, class Visit>
HWY_FLATTEN void each_term_column(const Wiring& wiring, const Wiring::Layer& layer,
                                  const Tile& tile, Visit visit) {
  // Vector stores may alias anything, so the tables are read through local pointers.
  const std::uint32_t* first_run = wiring.first_run.data();
  const std::uint32_t* inputs = wiring.inputs.data();
  const Wiring::Run* runs = wiring.runs.data();
  const Vectors values = tile.value;
  const Vectors generators = tile.second;
  each_site_term(layer, [&](auto order, std::size_t p) {
    Column sum{all(0), all(0)};
    for (const Wiring::Run run : std::span(runs + first_run[p], runs + first_run[p + 1])) {
      add_columns<kGenerator, order>(values, generators, inputs + run.first, run.repeats, sum);
    }
    visit(p, sum);
  });
  for (const std::size_t p : layer.pooled) {
    const PooledProduct product(tile, wiring, p);
    visit(p, Column{product.value(),
                    kGenerator ? product.along(generators) - product.cross_terms() : all(0)});
  }
}

/// Writes the blends of columns for one tile.
class Blender {
 public:
  Blender(const Blend& blend, std::size_t column, std::size_t target, Matrix<double>& test,
          Matrix<double>& trial)
      : test_weights_{load(blend.data(kTestValue) + column),
                      load(blend.data(kTestGenerator) + column)},
        trial_weights_{load(blend.data(kTrialValue) + column),
                       load(blend.data(kTrialGenerator) + column)},
        test_(test.data() + target),
        trial_(trial.data() + target),
        stride_(test.stride()) {}

  HWY_INLINE void write(std::size_t row, const Column& column, bool add) const {
    mix(test_weights_, column, add, test_ + row * stride_);
    mix(trial_weights_, column, add, trial_ + row * stride_);
  }

 private:
  static HWY_INLINE void mix(const Column& weights, const Column& column, bool add, double* to) {
    const Vec sum = hn::MulAdd(weights.value, column.value, weights.generator * column.generator);
    store(add ? sum + load(to) : sum, to);
  }

  Column test_weights_;
  Column trial_weights_;
  double* test_;
  double* trial_;
  std::size_t stride_;
};

void write_particle(const Network& network, std::size_t index, bool mirrored, const Tile& tile,
                    const Blender& blender) {
  const std::span<const double> parameters = network.particle(index);
  const auto row = static_cast<std::size_t>(parameters.data() - network.parameters.data());
  const Neuron neuron(tile, network.wiring().particles, parameters, mirrored);
  const Vec generator = neuron.weighted_sum(tile.second);
  const Vec square = neuron.squared_gradient();
  const Vec amplitude = all(parameters[0]);
  const Vec dddh = all(-2) * hn::MulAdd(neuron.dh, neuron.dh, neuron.h * neuron.ddh);
  const Column bias{amplitude * neuron.dh, amplitude * (neuron.ddh * generator - dddh * square)};
  const Vec cross = all(-2) * amplitude * neuron.ddh;
  blender.write(row, {neuron.h, neuron.dh * generator - neuron.ddh * square}, mirrored);
  blender.write(row + 1, bias, mirrored);
  neuron.each_weight([&](std::size_t n, double sign) {
    const std::size_t input = neuron.first_input + n;
    const Vec y = tile.value[input];
    const Vec sum =
        y * bias.generator + bias.value * tile.second[input] + cross * tile.spare[input];
    blender.write(row + 2 + n, {all(sign) * y * bias.value, all(sign) * sum}, mirrored);
  });
}

void write_radial(const Network& network, std::size_t kind, const Points& points,
                  const Points& drift, std::size_t column, const Blender& blender) {
  const Radial& radial = network.wiring().radials[kind];
  const auto push = [&](std::size_t site) {
    return all(2 * network.basis().kinetic[site]) * load(drift.data(site) + column);
  };
  for (std::size_t index = 0; index < radial.distances(); ++index) {
    const Radius radius(radial, index, network.basis(), points, column);
    Vec generator = hn::Neg(radius.laplacian);
    for (const Leg& leg : radius.legs) {
      generator -= (push(leg.site) - (leg.paired() ? push(leg.partner) : all(0))) *
                   radius.along(leg) * radius.inverse;
    }
    radius.each_unit([&](std::size_t k, const Curve& unit) {
      blender.write(network.first_of_radial(kind) + k,
                    {unit.value, unit.slope * generator - unit.curvature * radius.squared_gradient},
                    index > 0);
    });
  }
}

/// The columns of h T for the gated terms T. Overwrites the tile's Ly and metric.
void write_gated(const Network& network, const Tile& tile, const Blender& blender) {
  tile.adjoint.clear(tile.inputs);
  const Gate gate(network, tile, true);
  Vec generator = hn::Neg(gate.cross_terms);
  for (std::size_t site = 0; site < tile.dimension; ++site) {
    generator += tile.pull_back(site, tile.second);
    // h L - 2Γ(h, ·) obeys the product rule as L does, so the usual pass gives it.
    const Vec push =
        all(-2 * tile.basis.kinetic[site]) * gate.dh * tile.pull_back(site, tile.slope);
    for (std::size_t input = site; input < tile.first_pooled; input += tile.dimension) {
      tile.second.set(input, hn::MulAdd(push, tile.slope[input], gate.h * tile.second[input]));
    }
  }
  tile.pool(tile.second);
  for (std::size_t entry = 0; entry < tile.pooled * tile.pooled; ++entry) {
    tile.metric.set(entry, gate.h * tile.metric[entry]);
  }
  const Column factor{gate.h, gate.dh * hn::MulAdd(gate.h + gate.h, gate.square, generator)};
  each_term_column<true>(
      network.wiring(), network.wiring().gated, tile, [=](std::size_t p, const Column& term) {
        blender.write(
            p,
            {factor.value * term.value, hn::MulAdd(factor.generator, term.value, term.generator)},
            false);
      });
}

}  // namespace

void blend_tiles(const Network& network, const Points& points, const Points& drift,
                 const Blend& blend, Range range, Matrix<double>& test, Matrix<double>& trial) {
  const Wiring& wiring = network.wiring();
  Tile tile(network);
  for (std::size_t target = 0; target < range.count; target += kWidth) {
    const std::size_t column = range.first + target;
    tile.read(points, column, true);
    tile.pool_metric();
    apply_generator(tile, drift, column);
    const Blender blender(blend, column, target, test, trial);
    each_term_column<true>(
        wiring, wiring.direct, tile,
        [blender](std::size_t p, const Column& term) { blender.write(p, term, false); });
    for (std::size_t index = 0; index < wiring.particles.count; ++index) {
      write_particle(network, index, false, tile, blender);
      if (tile.basis.symmetry.mirror) {
        write_particle(network, index, true, tile, blender);
      }
    }
    for (std::size_t kind = 0; kind < wiring.radials.size(); ++kind) {
      write_radial(network, kind, points, drift, column, blender);
    }
    if (wiring.gated.size > 0) {
      write_gated(network, tile, blender);
    }
  }
}

void correlate_tiles(const Network& network, const Points& points, const double* gate,
                     const Matrix<double>& weights, Matrix<double>& sums) {
  const Wiring& wiring = network.wiring();
  const std::size_t each = weights.rows();
  Tile tile(network);
  AlignedVector<double> storage(wiring.terms.size() * each * kWidth);
  const Vectors lanes(storage.data());
  for (std::size_t column = 0; column < points.columns(); column += kWidth) {
    tile.read(points, column, false);
    const double* first_row = weights.data() + column;
    const std::size_t stride = weights.stride();
    for (const Wiring::Layer* layer : {&wiring.direct, &wiring.gated}) {
      const Vec scale = layer == &wiring.gated ? load(gate + column) : all(1);
      each_term_column<false>(wiring, *layer, tile, [=](std::size_t p, const Column& term) {
        const auto add = [&](std::size_t row, Vec value) {
          lanes.add_product(p * each + row, value, load(first_row + row * stride));
        };
        const Vec value = scale * term.value;
        for (std::size_t row = 0; row + kSquareRows < each; ++row) {
          add(row, value);
        }
        add(each - 2, value * value);
        add(each - 1, value * value);
      });
    }
  }
  for (std::size_t p = 0; p < wiring.terms.size(); ++p) {
    for (std::size_t row = 0; row < each; ++row) {
      sums(row, p) += hn::GetLane(hn::SumOfLanes(Tag(), lanes[p * each + row]));
    }
  }
}

}  // namespace barron::natural::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace barron::natural {

HWY_EXPORT(blend_tiles);
HWY_EXPORT(correlate_tiles);

void blend_jacobians(const Network& network, const Points& points, const Points& drift,
                     const Blend& blend, Range range, Matrix<double>& test, Matrix<double>& trial) {
  for (Matrix<double>* result : {&test, &trial}) {
    if (result->rows() != network.parameters.size() || result->columns() != range.count) {
      result->reset(network.parameters.size(), range.count);
    }
  }
  HWY_DYNAMIC_DISPATCH(blend_tiles)(network, points, drift, blend, range, test, trial);
}

void correlate_terms(const Network& network, const Points& points, const Jet& at,
                     const Matrix<double>& weights, Matrix<double>& sums) {
  HWY_DYNAMIC_DISPATCH(correlate_tiles)(network, points, at.gate.data(), weights, sums);
}

}  // namespace barron::natural
#endif
