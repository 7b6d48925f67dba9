#include "natural/knots.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace barron::natural {
namespace {

/// With many unlike coordinates, a search that costs more than this is left out.
constexpr double kMostWork = 4e8;
/// How many of the well's widths a line spans to each side, if no wall is nearer.
constexpr double kReach = 200;
/// Two knots within this share of the well's width are one.
constexpr double kSameKnot = 1e-6;

/// The size of the fourth difference about each value; zero at the ends and beside an infinity.
std::vector<double> roughness(std::span<const double> v) {
  std::vector<double> sizes(v.size());
  for (std::size_t k = 2; k + 2 < v.size(); ++k) {
    const double size = std::abs(v[k - 2] + v[k + 2] - 4 * (v[k - 1] + v[k + 1]) + 6 * v[k]);
    sizes[k] = std::isfinite(size) ? size : 0;
  }
  return sizes;
}

/// Zooms in on the roughest point. Each time, a step stays as rough and a kink gets an eighth as
/// rough, but a smooth bump is soon lost in rounding, and a pole grows.
std::optional<double> pin_down(const Line& line, double x, double spacing, double first,
                               double rounding) {
  constexpr int kLeastZooms = 5;
  constexpr int kMostZooms = 14;
  std::vector<double> positions(48);
  for (int zoom = 0; zoom < kMostZooms; ++zoom) {
    spacing /= 8;
    for (std::size_t k = 0; k < positions.size(); ++k) {
      positions[k] = x + (static_cast<double>(k) - 23.5) * spacing;
    }
    const std::vector<double> sizes = roughness(line(positions));
    const auto peak = std::ranges::max_element(sizes);
    if (*peak <= rounding || *peak > 100 * first) {
      return *peak <= rounding && zoom >= kLeastZooms ? std::optional(x) : std::nullopt;
    }
    x = positions[static_cast<std::size_t>(peak - sizes.begin())];
  }
  return x;
}

/// Points that are dense in the well, and go a little past the ends of a period.
std::vector<double> grid_along(const Part& part, const Well& well, std::size_t site,
                               std::size_t count) {
  const Interval box = part.domain.box[site];
  const double centre = well.centre[site];
  const double width = std::min(2 * well.widths[site], part.open() ? 1e300 : box.length());
  const Interval range = part.open() ? around(well, site, kReach)
                         : part.periodic()
                             ? Interval{centre - 0.6 * box.length(), centre + 0.6 * box.length()}
                             : box;
  const double low = std::asinh((range.low - centre) / width);
  const double high = std::asinh((range.high - centre) / width);
  std::vector<double> grid(count);
  for (std::size_t k = 0; k < count; ++k) {
    const double share = (static_cast<double>(k) + 0.5) / static_cast<double>(count);
    grid[k] = centre + width * std::sinh(std::lerp(low, high, share));
  }
  return grid;
}

/// Each value that comes up at least `times` times, once, in rising order.
std::vector<double> repeated(std::vector<double> found, std::ptrdiff_t times, double slack) {
  std::ranges::sort(found);
  std::vector<double> kept;
  for (auto first = found.begin(); first != found.end();) {
    const auto last = std::upper_bound(first, found.end(), *first + slack);
    if (last - first >= times) {
      kept.push_back(first[(last - first) / 2]);
    }
    first = last;
  }
  return kept;
}

/// With the images under the mirror, made exact, and in the neighbouring periods.
std::vector<double> with_images(std::vector<double> knots, const Part& part,
                                const Symmetry& symmetry, std::size_t site, double slack) {
  const auto add_images = [&](double sign, double shift) {
    for (const double x : std::vector(knots)) {
      knots.push_back(sign * x + shift);
    }
  };
  for (const double periods : {-1, 2}) {
    if (part.periodic()) {
      add_images(1, periods * part.domain.box[site].length());
    }
  }
  knots = repeated(knots, 1, slack);
  if (symmetry.mirrored(site)) {
    const double centre = symmetry.centres[site];
    std::erase_if(knots, [&](double x) { return x < centre - slack; });
    std::ranges::replace_if(knots, [&](double x) { return x < centre + slack; }, centre);
    add_images(-1, 2 * centre);
  }
  return repeated(knots, 1, slack);
}

}  // namespace

std::vector<double> knots_on(const Line& line, std::span<const double> grid) {
  constexpr std::size_t kApart = 4;
  const std::vector<double> values = line(grid);
  const std::vector<double> sizes = roughness(values);
  const double usual = std::abs(values[values.size() / 3]) + std::abs(values[values.size() / 2]);
  std::vector<double> knots;
  for (std::size_t k = kApart + 2; k + kApart + 2 < grid.size(); ++k) {
    const double rounding = 1e-13 * (usual + std::abs(values[k - 2]) + std::abs(values[k + 2]));
    if (sizes[k] > rounding + 10 * std::max(sizes[k - kApart], sizes[k + kApart]) &&
        std::ranges::max_element(&sizes[k - kApart], &sizes[k + kApart]) == &sizes[k]) {
      if (const auto knot = pin_down(line, grid[k], grid[k + 1] - grid[k], sizes[k], rounding)) {
        knots.push_back(*knot);
      }
    }
  }
  return knots;
}

std::vector<std::vector<double>> find_knots(const Part& part, const Well& well,
                                            const Symmetry& symmetry, Random random) {
  const std::size_t dimension = part.dimension();
  const std::size_t lines = dimension == 1 ? 1 : part.few() ? 16 : 4;
  const std::size_t count = dimension == 1 ? 4096 : 512;
  std::vector<std::vector<double>> knots(dimension);
  if (static_cast<double>(symmetry.classes(dimension) * lines * count) *
          (part.field.cost() + static_cast<double>(dimension)) >
      (part.few() ? 1e300 : kMostWork)) {
    return knots;
  }
  Points offsets;
  random.normal(0, dimension, {0, lines}, offsets);
  for (std::size_t site = 0; site < dimension; ++site) {
    if (symmetry.class_of(site, dimension) != site) {
      knots[site] = knots[symmetry.class_of(site, dimension)];
      continue;
    }
    const std::vector<double> grid = grid_along(part, well, site, count);
    std::vector<double> found;
    for (std::size_t index = 0; index < lines; ++index) {
      const auto line = [&](std::span<const double> positions) {
        Points points(dimension, positions.size());
        for (std::size_t other = 0; other < dimension; ++other) {
          std::ranges::fill(points.row(other),
                            well.centre[other] + well.widths[other] * offsets(other, index));
        }
        std::ranges::copy(positions, points.data(site));
        return part.probe(points);
      };
      std::ranges::copy(knots_on(line, grid), std::back_inserter(found));
    }
    // A slanting or curved edge crosses each line somewhere else.
    const double slack = kSameKnot * well.widths[site];
    knots[site] =
        with_images(repeated(found, lines == 1 ? 1 : 2, slack), part, symmetry, site, slack);
  }
  return knots;
}

}  // namespace barron::natural
