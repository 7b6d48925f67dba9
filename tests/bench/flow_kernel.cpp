// The flow's fused kernel against this core's sgemm, on the same instruction set.
//
//   cmake --build build --target bench-flow-kernel
//   OPENBLAS_CORETYPE=SkylakeX build/bin/bench-flow-kernel
//   OPENBLAS_CORETYPE=Haswell BARRON_SIMD=avx2 build/bin/bench-flow-kernel

#include <cblas.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "flow/kernel.hpp"
#include "simd/targets.hpp"
#include "stats/random.hpp"
#include "timing.hpp"

namespace barron::flow {
namespace {

double sgemm_flops() {
  constexpr int kSide = 1536;
  const std::vector<float> factor(kSide * kSide, 1);
  std::vector<float> product(factor.size());
  openblas_set_num_threads(1);
  return 2.0 * kSide * kSide * kSide / seconds_of([&] {
           cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, kSide, kSide, kSide, 1,
                       factor.data(), kSide, factor.data(), kSide, 0, product.data(), kSide);
         });
}

double kernel_seconds(std::size_t d, std::size_t m, std::size_t n) {
  Matrix<double> parameters;
  Batch batch;
  Random(0, 0).normal(0, d + 2, {0, m}, parameters);
  Random(0, 0).uniform(1, d + 2, {0, n}, batch);
  const Particles<float> particles{converted<float>(parameters), 2};
  GradientKernel kernel(Equation::kEigenvalue, std::vector<double>(d, 1));
  GradientSums sums;
  return seconds_of([&] {
    kernel.start(particles, sums);
    kernel.add(particles, batch, sums);
    kernel.finish(particles, sums);
  });
}

void print_table() {
  using Shape = std::array<std::size_t, 3>;
  const std::vector<Shape> shapes{{2, 100, 100},   {8, 100, 100},     {8, 1000, 100},
                                  {8, 1000, 1000}, {8, 10'000, 1000}, {8, 1000, 10'000},
                                  {80, 1000, 1000}};
  // All take turns and keep their best, as a machine's speed drifts.
  double sgemm = 0;
  std::map<Shape, double> best;
  for (int turn = 0; turn < 10; ++turn) {
    for (const Shape& shape : shapes) {
      sgemm = std::max(sgemm, sgemm_flops());
      best[shape] = std::max(best[shape], 1 / kernel_seconds(shape[0], shape[1], shape[2]));
    }
  }
  fmt::print("Kernel: {}. sgemm: {} kernel, {:.0f} Gflop/s.\n", simd::instruction_set(),
             openblas_get_corename(), sgemm / 1e9);
  fmt::print("Only the six matrix products are counted, 12·d·m·n flops, and no activation.\n\n");
  fmt::print("| d, m, n | µs a batch | Gflop/s | Share of sgemm |\n|---|--:|--:|--:|\n");
  for (const auto& [shape, rate] : best) {
    const auto [d, m, n] = shape;
    const double seconds = 1 / rate;
    const double flops = static_cast<double>(12 * d * m * n) / seconds;
    fmt::print("| {}, {}, {} | {:.1f} | {:.0f} | {:.0f}% |\n", d, m, n, 1e6 * seconds, flops / 1e9,
               100 * flops / sgemm);
  }
}

}  // namespace
}  // namespace barron::flow

int main() {
  barron::flow::print_table();
}
