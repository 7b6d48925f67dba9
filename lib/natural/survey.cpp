#include "natural/survey.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "natural/scan.hpp"
#include "natural/shallow_well.hpp"
#include "stats/sobol.hpp"

namespace barron::natural {
namespace {

constexpr std::size_t kMostIterations = 60;
/// Arithmetic operations for a search in many coordinates: a few tenths of a second.
constexpr double kSearchWork = 2e9;
constexpr double kFarthest = 1e11;

/// The best of some Sobol points and of points along the diagonal, where ordered states lie.
std::vector<Descent> scattered_starts(const Part& part, std::size_t count, Random random) {
  const std::size_t dimension = part.dimension();
  const double each = part.field.cost() + 20 * static_cast<double>(dimension);
  const auto samples = static_cast<std::size_t>(std::clamp(kSearchWork / 8 / each, 16.0, 65536.0));
  const std::size_t diagonal = std::min<std::size_t>(samples / 2, 256) | 1U;
  Points points;
  Sobol(dimension, random).fill(0, {0, samples}, points);
  const std::vector<double> scales = grid_line(nullptr, diagonal);
  for (std::size_t site = 0; site < dimension; ++site) {
    const Interval box = part.domain.box[site];
    std::ranges::copy(grid_line(part.open() ? nullptr : &box, diagonal), points.data(site));
    for (std::size_t k = diagonal; k < samples; ++k) {
      double& x = points(site, k);
      x = part.open() ? (2 * x - 1) * scales[k % diagonal] : box.low + x * box.length();
    }
  }
  const std::vector<double> values = part.probe(points);
  std::vector<std::size_t> order(samples);
  std::ranges::iota(order, 0);
  const auto rest = order.begin() + static_cast<std::ptrdiff_t>(diagonal);
  const auto lower = [&](std::size_t a, std::size_t b) { return values[a] < values[b]; };
  std::stable_sort(order.begin(), rest, lower);
  std::stable_sort(rest, order.end(), lower);
  if (lower(*rest, order.front())) {
    std::swap(*rest, order.front());
  }
  std::vector<Descent> starts;
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t index = order[k == 0 ? 0 : diagonal + k - 1];
    Descent& start = starts.emplace_back(Descent{{}, {}, values[index]});
    for (std::size_t site = 0; site < dimension; ++site) {
      start.point.push_back(points(site, index));
      start.reach.push_back(part.open() ? 0.1 + std::abs(points(site, index)) / 8
                                        : part.domain.box[site].length() / 16);
    }
  }
  return starts;
}

bool inside(const Well& well, std::span<const double> point) {
  double distance = 0;
  for (std::size_t site = 0; site < point.size(); ++site) {
    const double radius = well.radii[site] > 0 ? well.radii[site] : well.widths[site];
    distance +=
        std::pow((point[site] - well.centre[site]) / std::min(radius, well.widths[site]), 2);
  }
  return distance < 1;
}

void add_wells(const Part& part, std::vector<Descent> starts, std::size_t iterations, Random random,
               std::vector<Well>& wells) {
  for (Descent& start : starts) {
    descend(part, iterations, start);
  }
  std::ranges::stable_sort(starts, {}, &Descent::value);
  for (const Descent& minimum : starts) {
    if (std::ranges::none_of(wells, [&](const Well& well) {
          return well.floor <= minimum.value + well.kinetic && inside(well, minimum.point);
        })) {
      wells.push_back(fit_well(part, minimum, iterations > 0, random));
    }
  }
  std::ranges::stable_sort(wells, {}, &Well::energy);
}

/// Bounds the wells that reach below the lowest energy, each with `margin` widths around it.
std::vector<Interval> hull_of(const std::vector<Well>& wells, double margin) {
  std::vector<Interval> box;
  for (std::size_t site = 0; site < wells.front().centre.size(); ++site) {
    box.push_back(around(wells.front(), site, margin));
    for (const Well& well : wells) {
      box[site] = well.floor <= wells.front().energy ? hull(box[site], around(well, site, margin))
                                                     : box[site];
    }
  }
  return box;
}

bool escapes(const Well& well) {
  const auto far = [](double length) { return !(std::abs(length) < kFarthest); };
  return !std::isfinite(well.energy) || std::ranges::any_of(well.centre, far) ||
         std::ranges::any_of(well.widths, far);
}

/// Whether a descent ended in a point of infinite depth, and not on an endless slope.
bool in_pole(const Well& well) {
  if (!std::isfinite(well.energy)) {
    return std::ranges::all_of(well.centre, [](double x) { return std::abs(x) < kFarthest; });
  }
  return well.floor < -1e3 * (std::abs(well.energy) + well.kinetic);
}

/// Whether the best state does as well very far away: along a valley, or in a lattice.
bool drifts_freely(const Part& part, const std::vector<Well>& wells, Random random) {
  constexpr double kFar = 1e3;
  const Well& best = wells.front();
  const double distance = kFar * std::ranges::max(best.widths);
  const auto as_good = [&](const Well& well) {
    return well.energy < best.energy + 0.02 * best.kinetic;
  };
  const auto twins = std::ranges::count_if(wells, [&](const Well& well) {
    return as_good(well) && !std::ranges::equal(well.centre, best.centre, [&](double a, double b) {
             return std::abs(a - b) < distance;
           });
  });
  Descent moved{best.centre, best.widths, best.floor};
  const Well here = fit_well(part, moved, false, random);
  for (double& x : moved.point) {
    x += distance;
  }
  const double far = fit_well(part, moved, false, random).energy;
  return twins > 3 || far < best.energy || std::abs(far - here.energy) < 1e-3 * best.kinetic;
}

Survey scan_few(const Part& part, Random random) {
  constexpr double kNeighbourhood = 30;
  Survey found;
  std::vector<Interval> box = part.domain.box;
  if (part.open()) {
    add_wells(part, Scan(part, {}).starts(), kMostIterations, random, found.wells);
    if (found.wells.empty() || escapes(found.wells.front())) {
      return found;
    }
    std::erase_if(found.wells, escapes);
    box = hull_of(found.wells, kNeighbourhood);
  }
  const Scan scan(part, box);
  add_wells(part, scan.starts(), kMostIterations, random, found.wells);
  if (!found.wells.empty()) {
    found.allowed = hull_of(found.wells, 0);
    scan.cover_below(found.wells.front().energy, found.allowed);
  }
  return found;
}

Survey search_many(const Part& part, Random random) {
  constexpr double kFewestIterations = 20;
  const double iteration =
      descent_evaluations(part) * (part.field.cost() + 4 * static_cast<double>(part.dimension()));
  // An open domain has no other way to find its state, so its one descent may cost more.
  const double affordable = kSearchWork / iteration * (part.open() ? 10 : 1);
  const double starts = std::clamp(kSearchWork / iteration / kMostIterations, 1.0, 8.0);
  const double iterations =
      affordable < kFewestIterations ? 0 : std::min<double>(affordable, kMostIterations);
  Survey found;
  add_wells(part, scattered_starts(part, static_cast<std::size_t>(starts), random),
            static_cast<std::size_t>(iterations), random, found.wells);
  if (part.open() && std::ranges::any_of(found.wells, in_pole)) {
    // A descent that falls into a pole leaves the other coordinates wherever they were.
    std::erase_if(found.wells, in_pole);
    found.wells.push_back(round_well(part, random));
    std::ranges::stable_sort(found.wells, {}, &Well::energy);
  }
  found.allowed = hull_of(found.wells, 0);
  return found;
}

/// The wells that hold a Gaussian.
Survey gaussian_survey(const Part& part, Random random) {
  Survey found = part.few() ? scan_few(part, random) : search_many(part, random);
  if (found.wells.empty() || (part.open() && escapes(found.wells.front())) ||
      !std::isfinite(found.wells.front().energy)) {
    // A plain start, from which training reports any point where W is not finite.
    Well plain;
    for (const Interval box : part.domain.box) {
      plain.centre.push_back(part.open() ? 0 : box.middle());
      plain.widths.push_back(box.length());
    }
    plain.radii.resize(part.dimension());
    return {{plain}, hull_of({plain}, 0), part.open()};
  }
  if (part.open()) {
    std::erase_if(found.wells, escapes);
    found.unbound = drifts_freely(part, found.wells, random);
  }
  return found;
}

/// Where no Gaussian is bound, the deepest well may yet hold a state, unless it repeats far away.
std::optional<Well> lone_shallow_well(const Part& part, Random random) {
  std::vector<Descent> minima = Scan(part, {}).starts();
  for (Descent& minimum : minima) {
    descend(part, kMostIterations, minimum);
  }
  if (minima.empty()) {
    return std::nullopt;
  }
  const Descent deepest = std::ranges::min(minima, {}, &Descent::value);
  std::optional<Well> well =
      shallow_well(part, fit_well(part, deepest, true, random).centre, random);
  const auto far_twin = [&](const Descent& other) {
    return other.value < std::midpoint(well->floor, well->energy) &&
           !std::ranges::equal(
               other.point, well->centre,
               [&](double a, double b) {
                 return std::abs(a - b) < 1e3 * std::ranges::max(well->radii);
               });
  };
  return well && std::ranges::none_of(minima, far_twin) ? well : std::nullopt;
}

}  // namespace

Survey survey(const Part& part, Random random) {
  Survey found = gaussian_survey(part, random);
  if (found.unbound && part.few()) {
    if (const std::optional<Well> well = lone_shallow_well(part, random)) {
      return {{*well}, hull_of({*well}, 1)};
    }
  }
  return found;
}

std::vector<double> Survey::pack() const {
  std::vector<double> numbers{unbound ? 1.0 : 0.0};
  for (const Interval range : allowed) {
    numbers.insert(numbers.end(), {range.low, range.high});
  }
  for (const Well& well : wells) {
    numbers.insert(numbers.end(), {well.floor, well.energy, well.kinetic});
    for (const auto* list : {&well.centre, &well.widths, &well.radii}) {
      numbers.insert(numbers.end(), list->begin(), list->end());
    }
  }
  return numbers;
}

Survey Survey::unpack(std::span<const double> numbers, std::size_t dimension) {
  auto next = numbers.begin();
  Survey found;
  found.unbound = *next++ != 0;
  for (std::size_t site = 0; site < dimension; ++site, next += 2) {
    found.allowed.push_back({next[0], next[1]});
  }
  while (next != numbers.end()) {
    Well& well = found.wells.emplace_back(Well{{}, {}, {}, next[0], next[1], next[2]});
    next += 3;
    for (auto* list : {&well.centre, &well.widths, &well.radii}) {
      list->assign(next, next + static_cast<std::ptrdiff_t>(dimension));
      next += static_cast<std::ptrdiff_t>(dimension);
    }
  }
  return found;
}

}  // namespace barron::natural
