#pragma once

#include <array>
#include <limits>
#include <vector>

#include "natural/radial.hpp"
#include "natural/survey.hpp"
#include "natural/symmetry.hpp"

namespace barron::natural {

/// What is known of a part before training.
struct Terrain {
  Survey survey;
  Symmetry symmetry;
  /// u ~ distance^power at each coordinate's two walls: 0 unless they are hard, and negative if
  /// W falls so steeply there that the spectrum has no lower bound.
  std::vector<std::array<double, 2>> powers;
  /// The distances on which W depends.
  std::vector<Radial> radials = {};
  /// Where W has a step or a kink, along each coordinate.
  std::vector<std::vector<double>> knots = {};
  /// In an open domain, the least W far out along a coordinate: no bound level is higher.
  double threshold = std::numeric_limits<double>::infinity();
};

/// Not collective.
[[nodiscard]] Terrain chart(const Part& part, Survey survey, Random random);

}  // namespace barron::natural
