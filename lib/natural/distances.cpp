#include "natural/distances.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <set>

#include "natural/algebra.hpp"
#include "natural/knots.hpp"

namespace barron::natural {
namespace {

using Sites = std::vector<std::size_t>;
using Legs = std::vector<Leg>;

/// Beyond these the units would cost more than they save.
constexpr std::size_t kMostSupports = 5000;
constexpr std::size_t kMostKinds = 24;
constexpr std::size_t kWidestSupport = 64;
constexpr std::size_t kTestPoints = 24;
/// A profile has a term's values at distances of 2^(k - kUsualEntry) times the state's width.
constexpr int kUsualEntry = 20;
constexpr int kEntries = 24;

struct Distance {
  Legs legs;
  std::vector<double> profile;
  /// The terms of W that depend on it, each with the legs in its own coordinates.
  std::vector<std::pair<Field, Legs>> terms;
};

std::vector<double> values_at(const Field& term, const Points& points) {
  std::vector<double> values(points.columns());
  term.probe(points, values);
  return values;
}

/// The term where the first leg has each of these lengths, and the others none.
std::vector<double> along_first_leg(const Field& term, const Legs& legs,
                                    std::span<const double> lengths) {
  Points points(term.dimension(), lengths.size());
  for (const Leg& leg : legs) {
    std::ranges::fill(points.row(leg.site), leg.centre);
  }
  add_scaled(1, lengths, points.row(legs.front().site));
  return values_at(term, points);
}

std::vector<double> profile_of(const Field& term, const Legs& legs, double length) {
  // Near a pole, the mean of both sides cancels an error in the centre.
  std::vector<double> profile(kEntries);
  for (const double side : {-length, length}) {
    std::vector<double> lengths(kEntries);
    for (int k = 0; k < kEntries; ++k) {
      lengths[k] = std::ldexp(side, k - kUsualEntry);
    }
    add_scaled(0.5, along_first_leg(term, legs, lengths), profile);
  }
  return profile;
}

bool depends_on_distance(const Field& term, const Legs& legs, const Points& points) {
  std::vector<double> lengths(points.columns());
  for (std::size_t k = 0; k < lengths.size(); ++k) {
    for (const Leg& leg : legs) {
      const double other = leg.paired() ? points(leg.partner, k) : leg.centre;
      lengths[k] = std::hypot(lengths[k], points(leg.site, k) - other);
    }
  }
  const std::vector<double> values = values_at(term, points);
  const double slack =
      1e-7 * std::abs(std::ranges::max(values, {}, [](double v) { return std::abs(v); }));
  return std::isfinite(slack) &&
         std::ranges::equal(values, along_first_leg(term, legs, lengths),
                            [&](double a, double b) { return std::abs(a - b) <= slack; });
}

/// The legs from the point nearest to all the lines along the term's gradients.
std::optional<Legs> from_centre(const Field& term, const Points& points, double length) {
  const std::size_t size = term.dimension();
  Matrix<double> matrix(size, size);
  Matrix<double> centre(1, size);
  for (std::size_t k = 0; k < points.columns(); ++k) {
    Points stencil(size, 2 * size);
    std::vector<double> x(size);
    for (std::size_t site = 0; site < size; ++site) {
      std::ranges::fill(stencil.row(site), x[site] = points(site, k));
      stencil(site, 2 * site) -= 1e-5 * length;
      stencil(site, 2 * site + 1) += 1e-5 * length;
    }
    const std::vector<double> values = values_at(term, stencil);
    std::vector<double> slope(size);
    for (std::size_t site = 0; site < size; ++site) {
      slope[site] = values[2 * site + 1] - values[2 * site];
    }
    const double square = dot(slope, slope);
    if (!std::isnormal(square)) {
      return std::nullopt;
    }
    for (std::size_t site = 0; site < size; ++site) {
      matrix(site, site) += 1 + 1e-13;
      add_scaled(-slope[site] / square, slope, matrix.row(site));
      centre(0, site) += x[site] - slope[site] * dot(slope, x) / square;
    }
  }
  Factorisation(std::move(matrix)).solve(centre);
  Legs legs;
  for (std::size_t site = 0; site < size; ++site) {
    legs.push_back({site, site, centre(0, site)});
  }
  return legs;
}

/// Offsets that are dense near zero, and reach many lengths to each side.
std::vector<double> offsets_within(double length) {
  std::vector<double> offsets(512);
  for (std::size_t k = 0; k < offsets.size(); ++k) {
    offsets[k] = length / 8 * std::sinh((static_cast<double>(k) - 255.5) / 40);
  }
  return offsets;
}

/// The legs from the middle of the chords through a point, if a term has an edge all around that.
/// Else they start at the origin.
Legs from_chords(const Field& term, std::span<const double> point, double length) {
  Legs legs;
  for (std::size_t site = 0; site < point.size(); ++site) {
    const auto line = [&](std::span<const double> offsets) {
      Points points(point.size(), offsets.size());
      for (std::size_t other = 0; other < point.size(); ++other) {
        std::ranges::fill(points.row(other), point[other]);
      }
      add_scaled(1, offsets, points.row(site));
      return values_at(term, points);
    };
    const std::vector<double> ends = knots_on(line, offsets_within(length));
    legs.push_back({site, site, ends.size() < 2 ? 0 : point[site] + (ends[0] + ends.back()) / 2});
  }
  return legs;
}

/// The least distance at which W has a step or a kink, or else zero.
double edge_of(const Distance& distance, double length) {
  const auto line = [&](std::span<const double> lengths) {
    std::vector<double> sum(lengths.size());
    for (const auto& [term, legs] : distance.terms) {
      add_scaled(1, along_first_leg(term, legs, lengths), sum);
    }
    return sum;
  };
  const std::vector<double> knots = knots_on(line, offsets_within(length));
  const auto first = std::ranges::upper_bound(knots, 1e-3 * length);
  return first == knots.end() ? 0 : *first;
}

/// The distance on which a term depends, if there is one, in the term's own coordinates.
std::optional<Legs> legs_of(const Field& term, const Points& points, std::span<const double> lowest,
                            double length) {
  // Users number coordinates either particle by particle, or axis by axis.
  Legs by_particle;
  Legs by_axis;
  for (std::size_t half = term.dimension() / 2, k = 0; k < half; ++k) {
    by_particle.push_back({k, half + k});
    by_axis.push_back({2 * k, 2 * k + 1});
  }
  for (const Legs& legs : {by_particle, by_axis}) {
    if (depends_on_distance(term, legs, points)) {
      return legs;
    }
  }
  std::optional<Legs> legs = from_centre(term, points, length);
  legs = legs ? legs : from_chords(term, lowest, length);  // A flat term has no gradients.
  return depends_on_distance(term, *legs, points) ? legs : std::nullopt;
}

std::set<Sites> joint_supports(const Part& part) {
  const Couplings couplings = part.field.couplings();
  std::set<Sites> supports;
  for (const Sites& support : couplings.supports) {
    if (support.size() > 1 && support.size() <= kWidestSupport) {
      supports.insert(support);
    }
  }
  for (std::size_t j = 0;
       couplings.all_pairs && j < part.dimension() && supports.size() <= kMostSupports; ++j) {
    for (std::size_t i = 0; i < j; ++i) {
      supports.insert({i, j});
    }
  }
  return supports.size() <= kMostSupports ? supports : std::set<Sites>();
}

std::vector<Distance> distances_on(const Part& part, const Sites& support, const Well& well,
                                   double length, Random random) {
  Points points;
  random.normal(0, support.size(), {0, kTestPoints}, points);
  std::vector<double> lowest;
  for (std::size_t row = 0; row < support.size(); ++row) {
    lowest.push_back(well.centre[support[row]]);
    for (double& x : points.row(row)) {
      x = lowest.back() + length * x;
    }
  }
  std::vector<Distance> found;
  for (const Field& term : part.field.terms_on(support)) {
    std::optional<Legs> legs = legs_of(term, points, lowest, length);
    if (!legs) {
      continue;
    }
    const std::vector<double> profile = profile_of(term, *legs, length);
    const std::pair own{term, *legs};
    for (Leg& leg : *legs) {
      leg = {support[leg.site], support[leg.partner], leg.centre};
    }
    const auto known = std::ranges::find_if(
        found, [&](const Distance& other) { return same_legs(other.legs, *legs, length); });
    if (known == found.end()) {
      found.push_back({*legs, profile, {own}});
    } else {
      add_scaled(1, profile, known->profile);
      known->terms.push_back(own);
    }
  }
  return found;
}

/// Products of features hold a spring exactly.
bool is_spring(std::span<const double> profile) {
  for (std::size_t k = kUsualEntry - 3; k + 2 < profile.size(); ++k) {
    const double rise = profile[k + 2] - profile[k + 1];
    if (!(std::abs(rise - 4 * (profile[k + 1] - profile[k])) <= 1e-6 * std::abs(rise))) {
      return false;
    }
  }
  return true;
}

bool alike(const Distance& left, const Distance& right) {
  const auto outer = [](const Distance& distance) {
    return std::span(distance.profile).subspan(kUsualEntry - 4);
  };
  return left.legs.size() == right.legs.size() &&
         left.legs.front().paired() == right.legs.front().paired() &&
         std::ranges::equal(outer(left), outer(right), [](double a, double b) {
           return std::abs(a - b) <= 1e-5 * std::abs(a);
         });
}

Radial units_for(const Distance& distance, double length) {
  const std::vector<double>& profile = distance.profile;
  const std::size_t components = distance.legs.size();
  // On a line, a cusp would put a delta function into the Laplacian.
  const auto strength = [&](int k) { return std::ldexp(length, k - kUsualEntry) * profile[k]; };
  if (components > 1 && std::abs(strength(5) - strength(4)) < 1e-3 * std::abs(strength(4))) {
    return {components, {}, 6 * length, true, 2 * strength(4) - strength(5)};
  }
  if (const double edge = edge_of(distance, length); edge > 0) {
    return {components, {}, edge, false, 0, edge};
  }
  int core = kUsualEntry - 4;
  while (core <= kUsualEntry &&
         std::abs(profile[core] - profile[0]) < std::abs(profile.back() - profile[0]) / 3) {
    ++core;
  }
  // At a kink W changes twice as much over twice the distance, and else four times or more.
  const double rise = profile[9] - profile[8];
  const bool kink = std::abs(profile[10] - profile[9] - 2 * rise) < 0.02 * std::abs(rise);
  return {components, {}, (kink ? 3 : 1.5) * std::ldexp(length, core - kUsualEntry), kink};
}

}  // namespace

std::vector<Radial> find_distances(const Part& part, const Well& well, Random random) {
  if (!part.open() && part.domain.boundary != Boundary::kDirichlet) {
    return {};
  }
  const double length =
      std::reduce(well.widths.begin(), well.widths.end()) / static_cast<double>(part.dimension());
  std::vector<Distance> kinds;
  std::vector<Radial> radials;
  for (const Sites& support : joint_supports(part)) {
    for (const Distance& distance : distances_on(part, support, well, length, random)) {
      if (is_spring(distance.profile)) {
        continue;
      }
      const auto kind = static_cast<std::size_t>(
          std::ranges::find_if(kinds,
                               [&](const Distance& other) { return alike(other, distance); }) -
          kinds.begin());
      if (kind == kMostKinds) {
        return {};
      }
      if (kind == kinds.size()) {
        kinds.push_back(distance);
        radials.push_back(units_for(distance, length));
      }
      std::ranges::copy(distance.legs, std::back_inserter(radials[kind].legs));
    }
  }
  return radials;
}

}  // namespace barron::natural
