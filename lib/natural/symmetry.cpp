#include "natural/symmetry.hpp"

#include <cmath>
#include <functional>

namespace barron::natural {
namespace {

/// Shorter chains have too little bulk for shared terms to pay.
constexpr std::size_t kShortestChain = 10;
constexpr double kTestWork = 2e8;

/// W at points spread over the domain and gathered in the wells, to compare with their images.
class Witnesses {
 public:
  Witnesses(const Part& part, const Survey& survey, Random random) : part_(part) {
    const double affordable =
        kTestWork / 64 / (part.field.cost() + 10 * static_cast<double>(part.dimension()));
    const std::size_t count =
        static_cast<std::size_t>(std::clamp(affordable, 4.0, 4096.0)) + 2 * survey.wells.size();
    random.uniform(0, part.dimension(), {0, count}, points_);
    for (std::size_t site = 0; site < part.dimension(); ++site) {
      const Interval box = part.domain.box[site];
      for (std::size_t k = 0; k < count; ++k) {
        const Well& well = survey.wells[k / 2 % survey.wells.size()];
        const double core = well.radii[site] > 0 ? well.radii[site] : well.widths[site];
        const double reach = k % 2 == 0 ? std::min(core, well.widths[site]) : 8 * well.widths[site];
        double& x = points_(site, k);
        x = k % 2 == 0 || part.open() ? well.centre[site] + (2 * x - 1) * reach
                                      : box.low + x * box.length();
      }
    }
    values_ = part.probe(points_);
  }

  /// Whether W is the same when coordinate i takes the value of coordinate source(i).
  [[nodiscard]] bool permuting(const std::function<std::size_t(std::size_t)>& source) const {
    for (std::size_t site = 0; site < part_.dimension(); ++site) {
      if (part_.kinetic[site] != part_.kinetic[source(site)] ||
          part_.domain.box[site] != part_.domain.box[source(site)]) {
        return false;
      }
    }
    Points images = permuted(source);
    return same_values(values_, part_.probe(images));
  }

  [[nodiscard]] bool reflecting(Range sites, std::span<const double> centres) const {
    Points images = points_;
    for (std::size_t site = sites.first; site < sites.first + sites.count; ++site) {
      for (double& x : images.row(site)) {
        x = 2 * centres[site] - x;
      }
    }
    return same_values(values_, part_.probe(images));
  }

  /// Whether changing a coordinate has the same effect after everything is moved up by one site.
  [[nodiscard]] bool translating(std::size_t site) const {
    const std::size_t dimension = part_.dimension();
    Points changed = points_;
    Points moved = permuted([&](std::size_t i) { return (i + dimension - 1) % dimension; });
    Points both = moved;
    std::ranges::reverse(changed.row(site));
    std::ranges::reverse(both.row(site + 1));
    std::vector<double> left = part_.probe(changed);
    std::vector<double> right = part_.probe(both);
    std::ranges::transform(left, part_.probe(moved), left.begin(), std::plus());
    std::ranges::transform(right, values_, right.begin(), std::plus());
    return same_values(left, right);
  }

 private:
  [[nodiscard]] Points permuted(const std::function<std::size_t(std::size_t)>& source) const {
    Points images = points_;
    for (std::size_t site = 0; site < part_.dimension(); ++site) {
      std::ranges::copy(points_.row(source(site)), images.data(site));
    }
    return images;
  }

  const Part& part_;
  Points points_;
  std::vector<double> values_;
};

template <class Values>
bool all_equal(const Values& values) {
  return std::ranges::adjacent_find(values, std::not_equal_to()) == values.end();
}

bool is_chain(const Part& part, const Witnesses& witnesses) {
  constexpr std::size_t kTrials = 8;
  const std::size_t dimension = part.dimension();
  if (dimension < kShortestChain || !all_equal(part.kinetic) || !all_equal(part.domain.box)) {
    return false;
  }
  std::size_t passed = 0;
  for (std::size_t trial = 0; trial < kTrials; ++trial) {
    passed += witnesses.translating(dimension / 4 + trial * (dimension / 2) / kTrials) ? 1 : 0;
  }
  return 2 * passed > kTrials;  // A few impurities get terms of their own.
}

/// Where a mirror could stand: mid-box, or else at the origin or midway between the wells.
std::vector<std::vector<double>> mirror_candidates(const Part& part, const Survey& survey) {
  std::vector<double> middles;
  if (!part.open()) {
    std::ranges::transform(part.domain.box, std::back_inserter(middles), &Interval::middle);
    return {middles};
  }
  const Well& best = survey.wells.front();
  const Well& second = survey.wells[std::min<std::size_t>(1, survey.wells.size() - 1)];
  for (std::size_t site = 0; site < part.dimension(); ++site) {
    // A descent finds only the leading digits, and users write round numbers.
    const double unit = std::pow(10, std::floor(std::log10(best.widths[site])) - 3);
    middles.push_back(std::round((best.centre[site] + second.centre[site]) / 2 / unit) * unit);
  }
  return {std::vector<double>(part.dimension()), middles};
}

void find_mirrors(const Part& part, const Survey& survey, const Witnesses& witnesses,
                  Symmetry& symmetry) {
  constexpr std::size_t kMostSingleTests = 64;
  const std::size_t dimension = part.dimension();
  const bool alike = symmetry.classes(dimension) == 1;
  for (const std::vector<double>& centres : mirror_candidates(part, survey)) {
    symmetry.mirror = witnesses.reflecting({0, dimension}, centres);
    std::vector<bool> own;
    for (std::size_t site = 0; site < dimension && dimension <= kMostSingleTests; ++site) {
      own.push_back(witnesses.reflecting({site, 1}, centres));
    }
    if (std::ranges::contains(own, true) && (!alike || all_equal(own))) {
      symmetry.own_mirror = own;
    }
    if (symmetry.mirror || !symmetry.own_mirror.empty()) {
      symmetry.centres = centres;
      return;
    }
  }
}

}  // namespace

Symmetry find_symmetry(const Part& part, const Survey& survey, Random random) {
  const std::size_t dimension = part.dimension();
  const Witnesses witnesses(part, survey, random);
  Symmetry symmetry;
  if (dimension > 1) {
    symmetry.reversal = witnesses.permuting([&](std::size_t i) { return dimension - 1 - i; });
  }
  if (dimension > 2) {
    symmetry.ring = witnesses.permuting([&](std::size_t i) { return (i + 1) % dimension; });
  }
  // A turn and one swap generate all permutations. In few coordinates, plain terms cost less.
  if (!part.few() && symmetry.ring) {
    symmetry.permutations = witnesses.permuting([](std::size_t i) { return i < 2 ? 1 - i : i; });
  }
  symmetry.translations = !symmetry.ring && is_chain(part, witnesses);
  find_mirrors(part, survey, witnesses, symmetry);
  return symmetry;
}

Record to_record(const Symmetry& symmetry) {
  Record record;
  record.set_integer("permutations", symmetry.permutations ? 1 : 0);
  record.set_integer("translations", symmetry.translations ? 1 : 0);
  record.set_integer("ring", symmetry.ring ? 1 : 0);
  record.set_integer("reversal", symmetry.reversal ? 1 : 0);
  record.set_integer("mirror", symmetry.mirror ? 1 : 0);
  record.set_integers("own_mirror", std::vector<std::int64_t>(symmetry.own_mirror.begin(),
                                                              symmetry.own_mirror.end()));
  record.set_integer("two_images", symmetry.two_images ? 1 : 0);
  record.set_reals("centres", symmetry.centres);
  return record;
}

Symmetry symmetry_from(const Record& record) {
  const std::vector<std::int64_t>& own = record.integers("own_mirror");
  return {record.integer("permutations") != 0,
          record.integer("translations") != 0,
          record.integer("ring") != 0,
          record.integer("reversal") != 0,
          record.integer("mirror") != 0,
          {std::from_range, own},
          record.reals("centres"),
          record.integer("two_images") != 0};
}

}  // namespace barron::natural
