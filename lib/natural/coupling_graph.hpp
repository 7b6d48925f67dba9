#pragma once

#include <algorithm>
#include <set>
#include <vector>

#include "natural/term.hpp"
#include "problem/field.hpp"

namespace barron::natural {

using Support = std::vector<std::size_t>;

/// Among more neighbours than this, a term tries a random few.
inline constexpr std::size_t kMostNeighbours = 12;

/// Which coordinates appear together in a term of the field.
class CouplingGraph {
 public:
  CouplingGraph(const Couplings& couplings, std::size_t dimension)
      : dimension_(dimension), complete_(couplings.all_pairs), adjacent_(dimension) {
    for (const Support& support : couplings.supports) {
      complete_ = complete_ || support.size() > std::min(dimension - 1, 4 * kMostNeighbours);
      for (std::size_t a = 0; !complete_ && a < support.size(); ++a) {
        adjacent_[support[a]].insert(support.begin(), support.end());
      }
    }
  }

  /// Coupled pairs, those of nearby numbers first.
  [[nodiscard]] std::vector<Support> pairs(std::size_t most) const {
    std::vector<Support> found;
    for (std::size_t gap = 1; gap < dimension_ && found.size() < most; ++gap) {
      for (std::size_t site = 0; site + gap < dimension_; ++site) {
        if (complete_ || adjacent_[site].contains(site + gap)) {
          found.push_back({site, site + gap});
        }
      }
    }
    return found;
  }

  /// Sites that a term does not use, within two links of those that it does.
  [[nodiscard]] Support near(const Term& term, std::uint64_t luck) const {
    std::set<std::size_t> sites;
    for (const Factor factor : term.factors()) {
      for (std::size_t k = 0; complete_ && k < std::min(dimension_, kMostNeighbours); ++k) {
        sites.insert((luck + k) % dimension_);
      }
      for (const std::size_t next : adjacent_[factor.site]) {
        sites.insert(next);
        if (adjacent_[factor.site].size() <= kMostNeighbours / 2) {
          sites.insert(adjacent_[next].begin(), adjacent_[next].end());
        }
      }
    }
    std::erase_if(sites, [&](std::size_t site) { return term.uses(site); });
    Support list(std::from_range, sites);
    if (list.size() > kMostNeighbours) {
      std::rotate(list.begin(), list.begin() + static_cast<std::ptrdiff_t>(luck % list.size()),
                  list.end());
      list.resize(kMostNeighbours);
    }
    return list;
  }

 private:
  std::size_t dimension_;
  bool complete_;
  std::vector<std::set<std::size_t>> adjacent_;
};

}  // namespace barron::natural
