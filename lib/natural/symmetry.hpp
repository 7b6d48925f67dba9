#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "io/record.hpp"
#include "natural/survey.hpp"

namespace barron::natural {

/// The maps of the coordinates that leave a problem as it is, and so its ground state too.
struct Symmetry {
  /// Every permutation.
  bool permutations = false;
  /// x_i → x_{i+1} away from the ends of a chain. It need not be exact: it only proposes terms.
  bool translations = false;
  /// x_i → x_{i+1}, with the last joined to the first.
  bool ring = false;
  /// x_i → x_{d+1-i}.
  bool reversal = false;
  /// Reflection of all coordinates at once, each about its entry of `centres`.
  bool mirror = false;
  /// Which coordinates may be reflected alone. Empty if none.
  std::vector<bool> own_mirror;
  /// Empty without a mirror.
  std::vector<double> centres;
  /// Under the mirror the state is a sum of two images, each in its own well. Odd terms then do not
  /// cancel: their sum Z enters log u as log cosh Z.
  bool two_images = false;

  [[nodiscard]] bool alone_mirrored(std::size_t site) const {
    return !own_mirror.empty() && own_mirror[site];
  }
  [[nodiscard]] bool mirrored(std::size_t site) const { return mirror || alone_mirrored(site); }

  /// Coordinates that the symmetry exchanges share their features. This numbers those classes,
  /// each by its first coordinate.
  [[nodiscard]] std::size_t class_of(std::size_t site, std::size_t dimension) const {
    if (permutations || translations || ring) {
      return 0;
    }
    return reversal ? std::min(site, dimension - 1 - site) : site;
  }
  [[nodiscard]] std::size_t classes(std::size_t dimension) const {
    if (permutations || translations || ring) {
      return 1;
    }
    return reversal ? (dimension + 1) / 2 : dimension;
  }
};

/// Compares W at points and at their images, all over the domain and inside every known well, so
/// it does not matter how the formula is spelt. Not collective.
[[nodiscard]] Symmetry find_symmetry(const Part& part, const Survey& survey, Random random);

[[nodiscard]] Record to_record(const Symmetry& symmetry);
[[nodiscard]] Symmetry symmetry_from(const Record& record);

}  // namespace barron::natural
