#include "stats/random.hpp"

#include <Random123/philox.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

#include "simd/elementwise.hpp"

namespace barron {
namespace {

/// One call of Philox serves this many consecutive points of a row.
constexpr std::size_t kBlock = 8;

/// The last word of the counter keeps the keys of streams apart from the numbers drawn.
enum Use : std::uint64_t { kDraw, kDeriveKey };

Random::Bits philox(const Random::Bits& counter, const std::array<std::uint64_t, 2>& key) {
  const auto words =
      r123::Philox4x64()({{counter[0], counter[1], counter[2], counter[3]}}, {{key[0], key[1]}});
  return {words[0], words[1], words[2], words[3]};
}

double to_unit(std::uint64_t word) {
  return (static_cast<std::uint32_t>(word) + 0.5) * 0x1p-32;
}

/// The whole blocks that hold some points.
Range blocks_of(Range points) {
  const std::size_t first = points.first / kBlock;
  return {first, round_up(points.first + points.count, kBlock) / kBlock - first};
}

/// Turns uniform pairs into normal pairs (Box and Muller), in place.
void to_normal(std::span<double> values) {
  constexpr std::size_t kPairs = 128;
  for (std::size_t start = 0; start < values.size(); start += 2 * kPairs) {
    const std::size_t pairs = std::min(kPairs, (values.size() - start) / 2);
    std::array<double, kPairs> logarithm;
    std::array<double, kPairs> cosine;
    std::array<double, kPairs> sine;
    double* pair = values.data() + start;
    for (std::size_t i = 0; i < pairs; ++i) {
      logarithm[i] = pair[2 * i];
      sine[i] = std::numbers::pi * (2 * pair[2 * i + 1] - 1);
    }
    simd::log({logarithm.data(), pairs}, {logarithm.data(), pairs});
    simd::cos({sine.data(), pairs}, {cosine.data(), pairs});
    simd::sin({sine.data(), pairs}, {sine.data(), pairs});
    for (std::size_t i = 0; i < pairs; ++i) {
      const double radius = std::sqrt(-2 * logarithm[i]);
      pair[2 * i] = radius * cosine[i];
      pair[2 * i + 1] = radius * sine[i];
    }
  }
}

/// Draws whole blocks of uniform numbers, lets `transform` change them, and keeps the points'.
template <class Transform>
void draw(const Random& random, std::uint64_t step, std::size_t rows, Range points,
          Matrix<double>& out, Transform transform) {
  out.reset(rows, points.count);
  const Range blocks = blocks_of(points);
  AlignedVector<double> line(blocks.count * kBlock);
  for (std::size_t row = 0; row < rows; ++row) {
    double* next = line.data();
    for (std::size_t block = 0; block < blocks.count; ++block) {
      for (const std::uint64_t word : random.bits(step, row, blocks.first + block)) {
        *next++ = to_unit(word);
        *next++ = to_unit(word >> 32U);
      }
    }
    transform(line);
    std::copy_n(line.data() + points.first % kBlock, points.count, out.data(row));
  }
}

}  // namespace

Random::Random(std::uint64_t seed, std::uint32_t replica) : key_{seed, replica} {}

Random Random::stream(std::uint64_t label) const {
  const Bits words = philox({label, 0, 0, kDeriveKey}, key_);
  Random result = *this;
  result.key_ = {words[0], words[1]};
  return result;
}

Random::Bits Random::bits(std::uint64_t step, std::uint64_t row, std::uint64_t block) const {
  return philox({block, row, step, kDraw}, key_);
}

void Random::uniform(std::uint64_t step, std::size_t rows, Range points,
                     Matrix<double>& out) const {
  draw(*this, step, rows, points, out, [](std::span<double> /*line*/) {});
}

void Random::normal(std::uint64_t step, std::size_t rows, Range points, Matrix<double>& out) const {
  draw(*this, step, rows, points, out, to_normal);
}

}  // namespace barron
