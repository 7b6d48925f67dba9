#pragma once

#include <array>
#include <cstdint>

#include "parallel/communicator.hpp"
#include "simd/matrix.hpp"

namespace barron {

/// Counter-based random numbers (Philox). The number in a given row for global point i of a step
/// depends on (seed, replica, stream, step, i, row) alone: not on ranks, nor on earlier calls.
class Random {
 public:
  Random(std::uint64_t seed, std::uint32_t replica);

  /// An independent generator for the purpose that `label` numbers. Streams nest.
  [[nodiscard]] Random stream(std::uint64_t label) const;

  /// Resets `out` to rows × points.count, uniform in the open interval (0, 1), on a grid of 2⁻³².
  void uniform(std::uint64_t step, std::size_t rows, Range points, Matrix<double>& out) const;
  /// The same, standard normal.
  void normal(std::uint64_t step, std::size_t rows, Range points, Matrix<double>& out) const;

  /// 256 random bits for each counter: what the others are made of.
  using Bits = std::array<std::uint64_t, 4>;
  [[nodiscard]] Bits bits(std::uint64_t step, std::uint64_t row, std::uint64_t block) const;

 private:
  std::array<std::uint64_t, 2> key_;
};

}  // namespace barron
