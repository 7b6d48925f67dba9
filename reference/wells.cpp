#include "wells.hpp"

#include <algorithm>
#include <cmath>

#include "stats/sobol.hpp"

namespace barron::reference {
namespace {

/// W, taken as +∞ outside the domain and where it is not finite.
Values heights(const Group& group, const Points& points) {
  Values values(points.columns());
  group.field.probe(points, values);
  for (std::size_t p = 0; p < values.size(); ++p) {
    if (!std::isfinite(values[p])) values[p] = kInfinity;
    for (std::size_t a = 0; group.boundary != Boundary::kOpen && a < points.rows(); ++a) {
      if (points(a, p) <= group.box[a].low || points(a, p) >= group.box[a].high) {
        values[p] = kInfinity;
      }
    }
  }
  return values;
}

struct Descent {
  Well well;
  Values steps;
};

/// Starts a descent at the lowest point in each of the box's `bins`^d parts.
void scan(const Group& group, const std::vector<Interval>& box, const Points& unit,
          std::size_t bins, std::vector<Descent>& descents) {
  Points points = unit;
  std::vector<std::size_t> parts(unit.columns());
  Values steps;
  for (std::size_t a = 0; a < box.size(); ++a) {
    steps.push_back(box[a].length() / 64);
    for (std::size_t p = 0; p < parts.size(); ++p) {
      points(a, p) = box[a].low + box[a].length() * unit(a, p);
      parts[p] = parts[p] * bins + static_cast<std::size_t>(unit(a, p) * bins);
    }
  }
  const Values values = heights(group, points);
  std::vector<Well> lowest(std::ranges::max(parts) + 1, {Values(box.size()), kInfinity});
  for (std::size_t p = 0; p < parts.size(); ++p) {
    Well& well = lowest[parts[p]];
    if (values[p] >= well.value) continue;
    well.value = values[p];
    for (std::size_t a = 0; a < box.size(); ++a) well.position[a] = points(a, p);
  }
  for (const Well& well : lowest) {
    if (well.value < kInfinity) descents.push_back({well, steps});
  }
}

/// One move of a compass search: a step that succeeds grows, and one that fails turns and shrinks.
void step_down(const Group& group, std::size_t axis, std::vector<Descent>& descents) {
  Points trials(group.dimension(), descents.size());
  for (std::size_t p = 0; p < descents.size(); ++p) {
    for (std::size_t a = 0; a < trials.rows(); ++a) trials(a, p) = descents[p].well.position[a];
    trials(axis, p) += descents[p].steps[axis];
  }
  const Values values = heights(group, trials);
  for (std::size_t p = 0; p < descents.size(); ++p) {
    auto& [well, steps] = descents[p];
    const bool lower = values[p] < well.value;
    steps[axis] *= lower ? 2 : -0.5;
    if (!lower) continue;
    well.value = values[p];
    well.position[axis] = trials(axis, p);
  }
}

void descend(const Group& group, std::vector<Descent>& descents) {
  constexpr int kSweeps = 200;
  for (int sweep = 0; sweep < kSweeps && !descents.empty(); ++sweep) {
    for (std::size_t a = 0; a < group.dimension(); ++a) step_down(group, a, descents);
  }
}

}  // namespace

Well bottom_near(const Group& group, const Grid& grid, const Well& start) {
  std::vector<Descent> descents = {{start, {}}};
  for (std::size_t a = 0; a < grid.size(); ++a) {
    descents[0].steps.push_back(grid[a].spacing(grid[a].index(start.position[a])) / 4);
  }
  descend(group, descents);
  return descents[0].well;
}

std::vector<Well> find_wells(const Group& group) {
  const std::size_t dimension = group.dimension();
  const bool open = group.boundary == Boundary::kOpen;
  const std::size_t count = std::size_t{1} << (dimension == 1 ? 12 : 15) << (open ? 0 : 3);
  Points unit;
  Sobol(dimension, Random(0, 0)).fill(0, {0, count}, unit);

  std::vector<Descent> descents;
  if (open) {
    for (int power = -std::ilogb(kSearchRadius); power <= std::ilogb(kSearchRadius); power += 2) {
      const double radius = std::ldexp(1, power);
      scan(group, std::vector<Interval>(dimension, {-radius, radius}), unit, 2, descents);
    }
  } else {
    scan(group, group.box, unit, std::size_t{1} << (6 / dimension), descents);
  }
  descend(group, descents);

  std::vector<Well> wells;
  wells.reserve(descents.size());
  for (Descent& descent : descents) wells.push_back(std::move(descent.well));
  std::ranges::stable_sort(wells, {}, &Well::value);
  return wells;
}

Values well_widths(const Group& group, const Well& well) {
  const std::size_t octaves = 2 * static_cast<std::size_t>(std::ilogb(kSearchRadius)) + 1;
  const bool open = group.boundary == Boundary::kOpen;
  Values widths;
  for (std::size_t axis = 0; axis < group.dimension(); ++axis) {
    const double farthest = open ? kSearchRadius : group.box[axis].length();
    const auto distance = [&](std::size_t octave) {
      return std::ldexp(farthest, static_cast<int>(octave + 1) - static_cast<int>(octaves));
    };
    Points points(group.dimension(), 2 * octaves);
    for (std::size_t p = 0; p < points.columns(); ++p) {
      for (std::size_t a = 0; a < points.rows(); ++a) points(a, p) = well.position[a];
      points(axis, p) += p % 2 == 0 ? distance(p / 2) : -distance(p / 2);
    }
    const Values values = heights(group, points);
    const auto height = [&](std::size_t o) { return std::min(values[2 * o], values[2 * o + 1]); };

    // The rise from r to 2r is compared with κ/r²; from the bottom it could be infinite.
    const double shortest =
        std::max(std::abs(well.position[axis]), open ? 0 : farthest) / kSearchRadius;
    double width = farthest;
    double strongest = 0;
    for (std::size_t o = 0; o + 1 < octaves && strongest < 1; ++o) {
      if (distance(o) < shortest) continue;
      const double rise = height(o + 1) - height(o);
      const double strength = rise * distance(o) * distance(o) / group.kinetic[axis];
      const bool past_narrow_well = strongest > 1e-4 && strength < strongest / 2;
      if (past_narrow_well) break;
      if (strength > 0.99 * strongest) width = distance(o);
      strongest = std::max(strongest, strength);
    }
    widths.push_back(width);
  }
  return widths;
}

}  // namespace barron::reference
