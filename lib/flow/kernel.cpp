#include "flow/kernel.hpp"

#include <algorithm>
#include <limits>
#include <type_traits>
#include <utility>

#include "flow/hat.hpp"
#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "flow/kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// With z = w·y + b, the flux g = κ∇u, and (q, r) = (W u, u) or (-f, 1), a point adds
//
//   ∂V/∂(w, b) = c [t (y, 1) + σ' (g, 0)]     ∂V/∂c = σ' g·w + σ q     t = σ'' g·w + σ' q
//   ∂C/∂(w, b) = c σ' r (y, 1)                ∂C/∂c = σ r
//
// So every sum is a product of factors that depend on the point alone with one of t, σ' and σ.

HWY_BEFORE_NAMESPACE();
namespace barron::flow::HWY_NAMESPACE {

#include "flow/products-inl.hpp"
// The hat uses the types above.
#include "flow/hat-inl.hpp"

using Workspace = GradientKernel::Workspace;

/// The points whose activations are kept for the backward pass.
constexpr std::size_t kTile = 32;

/// Where the rows of `factors` start. `products` has the same rows, times a layer and summed.
struct Layout {
  std::size_t dimension;                    ///< The d rows of g come first, times σ'
  std::size_t weight = dimension;           ///< r, times σ'; the forward pass leaves u here
  std::size_t weighted = dimension + 1;     ///< r y, times σ'
  std::size_t field = 2 * dimension + 1;    ///< q, times σ
  std::size_t overlap = 2 * dimension + 2;  ///< r, times σ
  std::size_t bent = 2 * dimension + 3;     ///< (y, 1) times t; in `products` only
  std::size_t rows = 3 * dimension + 4;
};

template <class T>
std::size_t vectors_of(std::size_t count) {
  return round_up(count, kLanes<T>) / kLanes<T>;
}

template <class T>
void prepare(const Particles<T>& particles, std::size_t points, Layers<T>& layers) {
  if (layers.outer.rows() != particles.dimension() || layers.outer.columns() != particles.count()) {
    layers.outer.reset(particles.dimension(), particles.count());
    // An odd number of cache lines a row keeps the rows from competing for the same cache sets.
    const std::size_t line = kVectorBytes / sizeof(T);
    for (Matrix<T>* layer : {&layers.value, &layers.slope, &layers.curvature}) {
      layer->reset(points, layers.outer.stride() | line);
    }
  }
  const Rows<T> parameters = rows_of(particles.parameters);
  const std::size_t amplitude = particles.amplitude_row();
  const std::size_t vectors = vectors_of<T>(particles.count());
  for (std::size_t row = 0; row < particles.dimension(); ++row) {
    T* outer = layers.outer.data(row);
    for (std::size_t v = 0; v < vectors; ++v) {
      hn::Store(parameters.at(row, v) * parameters.at(amplitude, v), Tag<T>(),
                outer + v * kLanes<T>);
    }
  }
}

/// Replaces z by σ in kBlockRows rows of the layers, and fills σ' and, for training, σ''. The
/// depths wait in σ'': finding them with z halves the chain of dependent instructions here.
template <class T>
HWY_NOINLINE HWY_FLATTEN void activate(Hat<T> hat, std::size_t row, Layers<T>& layers) {
  const Tag<T> tag;
  T* value = layers.value.data(row);
  T* slope = layers.slope.data(row);
  T* curvature = layers.curvature.data(row);
  const std::size_t stride = layers.value.stride();
  const std::size_t count = layers.outer.columns();
  for (std::size_t k = 0; k < count; k += kLanes<T>) {
    for_each_entry<kBlockRows, 1>([&](std::size_t j, std::size_t /*column*/) HWY_ATTR {
      const std::size_t at = j * stride + k;
      const auto sigma = hat.at(hn::Load(tag, value + at), hn::Load(tag, curvature + at));
      hn::Store(sigma.value, tag, value + at);
      hn::Store(sigma.slope, tag, slope + at);
      if constexpr (std::is_same_v<T, float>) hn::Store(sigma.curvature, tag, curvature + at);
    });
  }
}

/// ∇u and u at the kBlockRows points from `point` on, with their activations from row `row` on.
/// The inputs' padding makes up a last block.
template <class T>
HWY_NOINLINE HWY_FLATTEN void forward(const Particles<T>& particles, const Hat<T>& hat,
                                      const Matrix<T>& inputs, std::size_t point, std::size_t row,
                                      Layers<T>& layers, Matrix<T>& jet) {
  const std::size_t d = particles.dimension();
  const std::size_t vectors = vectors_of<T>(particles.count());
  const std::size_t stride = layers.value.stride();
  in_blocks<kBlockColumns>(0, vectors, [&](auto width, std::size_t first) HWY_ATTR {
    T* z = layers.value.data(row) + first * kLanes<T>;
    T* depth = layers.curvature.data(row) + first * kLanes<T>;
    const auto keep = [=](std::size_t j, std::size_t v, Vector<T> sum) HWY_ATTR {
      hn::Store(sum, Tag<T>(), z + j * stride + v * kLanes<T>);
      hn::Store(hat.depth(sum), Tag<T>(), depth + j * stride + v * kLanes<T>);
    };
    multiply<decltype(width)::value>(Scalars<T>{inputs.data() + point, 1, inputs.stride()},
                                     rows_of(particles.parameters, 0, first * kLanes<T>),
                                     kBlockRows, d + 1, keep);
  });
  activate(hat, row, layers);
  dot_products<kBlockRows>(rows_of(layers.outer), rows_of(layers.slope, row), d, vectors,
                           jet.data() + point, jet.stride());
  dot_products<kBlockRows>(rows_of(particles.parameters, particles.amplitude_row()),
                           rows_of(layers.value, row), 1, vectors, jet.data(d) + point, 0);
}

void evaluate_points(const Particles<double>& particles, const Matrix<double>& inputs,
                     Layers<double>& layers, Matrix<double>& jet) {
  prepare(particles, kBlockRows, layers);
  const Hat<double> hat(particles.tau);
  for (std::size_t point = 0; point < inputs.columns(); point += kBlockRows) {
    forward(particles, hat, inputs, point, 0, layers, jet);
  }
}

void load_tile(const Batch& batch, std::size_t first, std::size_t points, Matrix<float>& inputs) {
  const hn::Rebind<float, Tag<double>> half;
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    const double* from = batch.data(row) + first;
    float* to = inputs.data(row);
    for (std::size_t j = 0; j < points; j += kLanes<double>) {
      hn::Store(hn::DemoteTo(half, hn::Load(Tag<double>(), from + j)), half, to + j);
    }
  }
}

/// Turns ∇u and u into the factors of the backward pass, and adds up the integrals.
void weigh(std::size_t points, Workspace& work, GradientSums& sums) {
  const Tag<float> tag;
  const Layout at{work.kinetic.size()};
  const bool poisson = work.equation == Equation::kPoisson;
  for (std::size_t j = 0; j < points; j += kLanes<float>) {
    const auto input = [&](std::size_t row)
                           HWY_ATTR { return hn::Load(tag, &work.inputs(row, j)); };
    const auto factor = [&](std::size_t row) { return &work.factors(row, j); };
    const auto add = [&](Integral integral, Vector<float> terms) HWY_ATTR {
      const auto real = hn::IfThenElseZero(hn::FirstN(tag, points - j), terms);
      sums.integral(integral) += hn::GetLane(hn::SumOfLanes(tag, real));
    };
    const auto u = hn::Load(tag, factor(at.weight));
    const auto q = input(at.dimension + 1) * (poisson ? hn::Set(tag, -1) : u);
    const auto r = poisson ? hn::Set(tag, 1) : u;
    auto kinetic = hn::Zero(tag);
    for (std::size_t i = 0; i < at.dimension; ++i) {
      const auto slope = hn::Load(tag, factor(i));
      const auto flux = slope * hn::Set(tag, work.kinetic[i]);
      kinetic = hn::MulAdd(flux, slope, kinetic);
      hn::Store(flux, tag, factor(i));
      hn::Store(r * input(i), tag, factor(at.weighted + i));
    }
    hn::Store(r, tag, factor(at.overlap));
    hn::Store(q, tag, factor(at.field));
    hn::Store(r, tag, factor(at.weight));
    add(kKinetic, kinetic);
    add(kField, q * u);
    add(kSquare, u * u);
    add(kValue, u);
  }
}

/// Replaces σ'' by t for the kVectors vectors of particles from `column` on.
template <std::size_t kVectors>
HWY_NOINLINE HWY_FLATTEN void bend(const Particles<float>& particles, std::size_t points,
                                   std::size_t column, Workspace& work) {
  const Tag<float> tag;
  const Rows<float> slope = rows_of(work.layers.slope, 0, column);
  float* curvature = work.layers.curvature.data() + column;
  const float* q = work.factors.data(Layout{particles.dimension()}.field);
  multiply<kVectors>(Scalars<float>{work.factors.data(), 1, kTile},
                     rows_of(particles.parameters, 0, column), points, particles.dimension(),
                     [=](std::size_t j, std::size_t v, Vector<float> along) HWY_ATTR {
                       float* t = curvature + j * slope.stride + v * kLanes<float>;
                       const auto push = slope.at(j, v) * hn::Set(tag, q[j]);
                       hn::Store(hn::MulAdd(hn::Load(tag, t), along, push), tag, t);
                     });
}

/// Adds `rows` rows of factors times a layer to as many rows of products.
template <std::size_t kVectors>
HWY_NOINLINE HWY_FLATTEN void accumulate(const float* factors, Rows<float> layer, std::size_t rows,
                                         std::size_t points, float* products, std::size_t stride) {
  const Tag<float> tag;
  multiply<kVectors>(Scalars<float>{factors, kTile, 1}, layer, rows, points,
                     [=](std::size_t row, std::size_t v, Vector<float> sum) HWY_ATTR {
                       float* total = products + row * stride + v * kLanes<float>;
                       hn::Store(hn::Load(tag, total) + sum, tag, total);
                     });
}

/// Takes the particles a strip at a time, so that a strip's activations stay in the first cache.
void backward(const Particles<float>& particles, std::size_t points, Workspace& work) {
  const Layout at{particles.dimension()};
  const std::size_t vectors = vectors_of<float>(particles.count());
  in_blocks<kBlockColumns>(0, vectors, [&](auto width, std::size_t first) HWY_ATTR {
    constexpr std::size_t kVectors = decltype(width)::value;
    const std::size_t column = first * kLanes<float>;
    const auto add = [&](const float* factors, const Matrix<float>& layer, std::size_t row,
                         std::size_t rows) HWY_ATTR {
      accumulate<kVectors>(factors, rows_of(layer, 0, column), rows, points,
                           &work.products(row, column), work.products.stride());
    };
    bend<kVectors>(particles, points, column, work);
    add(work.inputs.data(), work.layers.curvature, at.bent, at.dimension + 1);
    add(work.factors.data(), work.layers.slope, 0, at.field);
    add(work.factors.data(at.field), work.layers.value, at.field, 2);
  });
}

void start_step(const Particles<float>& particles, Workspace& work) {
  const Layout at{particles.dimension()};
  prepare(particles, kTile, work.layers);
  if (work.products.columns() != particles.count()) {
    work.inputs.reset(at.dimension + 2, kTile);
    work.factors.reset(at.bent, kTile);
    work.products.reset(at.rows, particles.count());
  }
}

void add_batch(const Particles<float>& particles, const Batch& batch, Workspace& work,
               GradientSums& sums) {
  const Hat<float> hat(particles.tau);
  for (std::size_t first = 0; first < batch.columns(); first += kTile) {
    const std::size_t points = std::min(kTile, batch.columns() - first);
    load_tile(batch, first, points, work.inputs);
    for (std::size_t point = 0; point < points; point += kBlockRows) {
      forward(particles, hat, work.inputs, point, point, work.layers, work.factors);
    }
    weigh(points, work, sums);
    backward(particles, points, work);
  }
}

/// Moves the products into the gradients, and leaves zeros.
void collect(const Particles<float>& particles, Workspace& work, GradientSums& sums) {
  const Tag<float> tag;
  const Layout at{particles.dimension()};
  for (std::size_t k = 0; k < particles.count(); k += kLanes<float>) {
    const auto take = [&](std::size_t row) HWY_ATTR {
      const auto product = hn::Load(tag, &work.products(row, k));
      hn::Store(hn::Zero(tag), tag, &work.products(row, k));
      return product;
    };
    const auto add = [&](float* row, Vector<float> term)
                         HWY_ATTR { hn::Store(hn::Load(tag, row + k) + term, tag, row + k); };
    auto by_amplitude = take(at.field);
    for (std::size_t i = 0; i < at.dimension; ++i) {
      const auto flux = take(i);
      by_amplitude =
          hn::MulAdd(flux, hn::Load(tag, particles.parameters.data(i) + k), by_amplitude);
      add(sums.energy(i), take(at.bent + i) + flux);
      add(sums.constraint(i), take(at.weighted + i));
    }
    add(sums.energy(particles.bias_row()), take(at.bent + at.dimension));
    add(sums.constraint(particles.bias_row()), take(at.weight));
    add(sums.energy(particles.amplitude_row()), by_amplitude);
    add(sums.constraint(particles.amplitude_row()), take(at.overlap));
  }
}

}  // namespace barron::flow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace barron::flow {

HWY_EXPORT(evaluate_points);
HWY_EXPORT(start_step);
HWY_EXPORT(add_batch);
HWY_EXPORT(collect);

Evaluator::Evaluator(Particles<double> particles) : particles_(std::move(particles)) {}

const Matrix<double>& Evaluator::evaluate(const Matrix<double>& inputs) {
  jet_.reset(particles_.dimension() + 1, inputs.columns());
  HWY_DYNAMIC_DISPATCH(evaluate_points)(particles_, inputs, layers_, jet_);
  return jet_;
}

GradientKernel::GradientKernel(Equation equation, std::span<const double> kinetic)
    : work_{equation, {std::from_range, kinetic}, {}, {}, {}, {}} {}

void GradientKernel::start(const Particles<float>& particles, GradientSums& sums) {
  sums.reset(particles);
  HWY_DYNAMIC_DISPATCH(start_step)(particles, work_);
}

void GradientKernel::add(const Particles<float>& particles, const Batch& batch,
                         GradientSums& sums) {
  // Summing in two stages keeps the rounding of a large batch small.
  constexpr std::size_t kMostPending = 4096;
  if (work_.pending >= kMostPending) finish(particles, sums);
  HWY_DYNAMIC_DISPATCH(add_batch)(particles, batch, work_, sums);
  work_.pending += batch.columns();
}

void GradientKernel::finish(const Particles<float>& particles, GradientSums& sums) {
  HWY_DYNAMIC_DISPATCH(collect)(particles, work_, sums);
  work_.pending = 0;
}

}  // namespace barron::flow
#endif
