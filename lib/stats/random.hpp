#pragma once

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

  /// Resets `out` to rows × points.count, uniform in the open interval (0, 1).
  void uniform(std::uint64_t step, std::size_t rows, Range points, Matrix<double>& out) const;
  /// The same, standard normal.
  void normal(std::uint64_t step, std::size_t rows, Range points, Matrix<double>& out) const;

 private:
  std::uint64_t key_;
};

}  // namespace barron
