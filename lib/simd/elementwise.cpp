#include "simd/elementwise.hpp"

#include <algorithm>
#include <array>

#include "simd/instructions.hpp"

namespace barron::simd {
namespace {

/// The spans may have any alignment and length, so they pass through an aligned block.
void map(Operation operation, std::span<const double> in, std::span<double> out) {
  constexpr std::size_t kBlock = 256;
  alignas(kVectorBytes) std::array<double, kBlock> block;  // NOLINT(*-member-init)
  const Instruction instruction{operation, {}, {}};
  const Bank source{block.data(), kBlock};
  const WritableBank target{block.data(), kBlock};
  for (std::size_t first = 0; first < in.size(); first += kBlock) {
    const std::size_t count = std::min(kBlock, in.size() - first);
    const std::size_t padded = round_up(count, kLanes);
    std::fill(std::copy_n(&in[first], count, block.data()), block.data() + padded, 1.0);
    execute({&instruction, 1}, {&source, 1}, {&target, 1}, padded);
    std::copy_n(block.data(), count, &out[first]);
  }
}

}  // namespace

void exp(std::span<const double> in, std::span<double> out) {
  map(Operation::kExp, in, out);
}
void log(std::span<const double> in, std::span<double> out) {
  map(Operation::kLog, in, out);
}
void sin(std::span<const double> in, std::span<double> out) {
  map(Operation::kSin, in, out);
}
void cos(std::span<const double> in, std::span<double> out) {
  map(Operation::kCos, in, out);
}
void asinh(std::span<const double> in, std::span<double> out) {
  map(Operation::kAsinh, in, out);
}

}  // namespace barron::simd
