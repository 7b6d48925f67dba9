#pragma once

#include <cstdint>

#include "stats/random.hpp"

namespace barron {

/// Sobol points of the open unit cube, with independent random digital shifts.
class Sobol {
 public:
  Sobol(std::size_t dimension, Random random);

  /// Resets `out` to dimension × points.count: those points of the sequence, under shift number
  /// `shift`. Each point is uniform, and different shifts are independent. An aligned run of 2^k
  /// points is evenly spread; a row does not depend on the dimension.
  void fill(std::uint64_t shift, Range points, Points& out) const;

 private:
  Random random_;
  Matrix<std::uint64_t> directions_;  ///< A row a coordinate, a column a bit of the index.
};

}  // namespace barron
