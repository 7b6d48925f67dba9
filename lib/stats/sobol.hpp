#pragma once

#include <cstdint>
#include <vector>

#include "stats/random.hpp"

namespace barron {

/// Sobol points of the open unit cube, with independent random digital shifts.
class Sobol {
 public:
  Sobol(std::size_t dimension, Random random);

  /// Resets `out` to dimension × points.count: those points of the sequence, under shift number
  /// `shift`. Each point is uniform, and different shifts are independent.
  void fill(std::uint64_t shift, Range points, Points& out) const;

 private:
  std::size_t dimension_;
  Random random_;
  std::vector<std::uint64_t> directions_;
};

}  // namespace barron
