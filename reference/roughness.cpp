#include "roughness.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "stats/sobol.hpp"

namespace barron::reference {
namespace {

/// The least W at the nodes next to a point.
double lowest_nearby(const Level& level, const Values& position) {
  std::vector<std::size_t> cells = {0};
  for (std::size_t a = 0; a < position.size(); ++a) {
    const GridAxis& axis = level.grid[a];
    const double below = std::floor(axis.index(position[a]) - 0.5);
    std::vector<std::size_t> wider;
    for (const std::size_t cell : cells) {
      for (const double node : {below, below + 1}) {
        wider.push_back(cell * axis.cells +
                        static_cast<std::size_t>(std::clamp(node, 0.0, axis.cells - 1.0)));
      }
    }
    cells = std::move(wider);
  }
  const auto value = [&](std::size_t cell) { return level.potential[cell]; };
  return value(std::ranges::min(cells, {}, value));
}

/// Whether the point is classically allowed, and lies well below the nodes around it.
bool is_dip(const Level& level, const Well& point) {
  return point.value < level.energies.back() &&
         point.value < lowest_nearby(level, point.position) - level.scale;
}

/// Whether the nodes take the well for a barrier, or are too far apart to follow it.
bool is_hidden(const Group& group, const Level& level, const Well& well) {
  if (!is_dip(level, well)) return false;
  if (lowest_nearby(level, well.position) > level.energies.back()) return true;
  const Values widths = well_widths(group, well);
  for (std::size_t a = 0; a < widths.size(); ++a) {
    if (widths[a] < level.grid[a].spacing(level.grid[a].index(well.position[a]))) return true;
  }
  return false;
}

/// Replaces `deepest` by any deeper point of the sample that lies well below its nodes.
void seek_dip(const Level& level, const ShiftedSample& sample, Well& deepest) {
  for (std::size_t c = 0; c < sample.values.size(); ++c) {
    if (sample.values[c] >= deepest.value || sample.surprise[c] > -level.scale) continue;
    Well point{{}, sample.values[c]};
    const TensorIndex index(sample.positions, c);
    for (const Values& axis : sample.positions) {
      point.position.push_back(axis[index[point.position.size()]]);
    }
    if (is_dip(level, point)) deepest = std::move(point);
  }
}

}  // namespace

Shifts::Shifts(const Group& group, const Grid& grid) : group_(group), grid_(grid) {
  constexpr std::array<std::size_t, kMaxGridAxes> kPoints = {1 << 15, 1 << 18, 1 << 20};
  const std::size_t cells = cell_count(grid);
  std::size_t count = grid.size() == 1 ? 8 : 4;
  while (2 * count * cells <= kPoints.at(grid.size() - 1)) count *= 2;
  Sobol(grid.size(), Random(0, 0)).fill(cells, {0, count}, fractions_);
}

double Shifts::uncertainty() const {
  // The rate of evenly spread points on a function with a jump.
  return std::pow(static_cast<double>(count()), -0.5 - 0.5 / static_cast<double>(grid_.size()));
}

ShiftedSample Shifts::sample(std::size_t shift, const Values& nodal) const {
  ShiftedSample result;
  for (std::size_t a = 0; a < grid_.size(); ++a) {
    result.positions.push_back(grid_[a].nodes(fractions_(a, shift)));
  }
  result.values = reference::sample(group_.field, result.positions, group_.boundary);
  result.surprise = result.values;
  add_multiple(-1, Resampler(grid_, Ends::kFree, result.positions)(nodal), result.surprise);
  return result;
}

Roughness measure_roughness(const Group& group, const Level& level, std::vector<Well>& wells) {
  const Shifts shifts(group, level.grid);
  // Beyond this, a change of W acts as a wall and no longer in proportion.
  const double strongest = 16 * level.differences.stiffness();
  std::vector<Values> integrals(level.states.size());
  Well deepest{{}, level.energies.back()};
  for (std::size_t shift = 0; shift < shifts.count(); ++shift) {
    ShiftedSample sample = shifts.sample(shift, level.potential);
    seek_dip(level, sample, deepest);
    for (std::size_t c = 0; c < sample.surprise.size(); ++c) {
      sample.surprise[c] =
          std::clamp(sample.surprise[c], -strongest, strongest) * level.differences.volumes()[c];
    }
    const Resampler resample(level.grid, ends_at(group.boundary), sample.positions);
    for (std::size_t k = 0; k < integrals.size(); ++k) {
      const Values u = resample(level.states[k]);
      integrals[k].push_back(inner_product(sample.surprise, u, u));
    }
  }

  Roughness roughness;
  for (const Values& terms : integrals) {
    const auto [least, most] = std::ranges::minmax(terms);
    roughness.corrections.push_back(std::reduce(terms.begin(), terms.end()) / terms.size());
    const double squares = std::inner_product(terms.begin(), terms.end(), terms.begin(), 0.0);
    roughness.sizes.push_back(std::sqrt(squares / terms.size()));
    roughness.uncertainties.push_back((most - least) * shifts.uncertainty());
  }
  for (std::size_t k = 0; group.boundary == Boundary::kOpen && k < integrals.size(); ++k) {
    for (std::size_t a = 0; a < group.dimension(); ++a)
      roughness.uncertainties[k] += level.wall_rise(k, a);
  }
  if (!deepest.position.empty()) wells.push_back(bottom_near(group, level.grid, deepest));
  for (const Well& well : wells) {
    if (!is_hidden(group, level, well)) continue;
    roughness.hidden_depth = std::max(roughness.hidden_depth, level.energies.back() - well.value);
  }
  return roughness;
}

}  // namespace barron::reference
