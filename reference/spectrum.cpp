#include "spectrum.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "extrapolation.hpp"
#include "ladder.hpp"
#include "survey.hpp"

namespace barron::reference {
namespace {

/// For each axis, about how many radians the states turn through.
Values detail_of(const Group& group, const Level& level) {
  Values detail;
  for (std::size_t a = 0; a < level.grid.size(); ++a) {
    const GridAxis& axis = level.grid[a];
    const double length = static_cast<double>(axis.cells) * axis.spacing(axis.index(axis.centre));
    double kinetic = 0;
    for (const Values& state : level.kinetic) kinetic = std::max(kinetic, state[a]);
    detail.push_back(std::hypot(6, length * std::sqrt(kinetic / group.kinetic[a])));
  }
  return detail;
}

/// Rank 0's choice holds, as in agreed().
std::vector<Grid> plan_grids(const Group& group, const Survey& survey, const Settings& settings,
                             std::size_t count, Communicator ranks) {
  Grid shape = survey.level.grid;
  if (settings.grid && group.boundary != Boundary::kOpen) shape = group.uniform_grid(0);
  for (GridAxis& axis : shape) {
    std::array numbers = {axis.range.low, axis.range.high, axis.centre, axis.stretch};
    ranks.broadcast(numbers);
    axis = {axis.coordinate, {numbers[0], numbers[1]}, 0, numbers[2], numbers[3]};
  }
  if (settings.grid) return ladder_around(shape, *settings.grid, count);
  Values detail = detail_of(group, survey.level);
  ranks.broadcast(detail);
  return automatic_ladder(shape, detail, count);
}

Spectrum spectrum_of(const Extrapolation& limit, const Grid& finest) {
  Spectrum spectrum;
  spectrum.accuracies = limit.accuracies();
  spectrum.energies = limit.energies();
  spectrum.energies.resize(spectrum.accuracies.size());
  spectrum.kinetic_energy = limit.kinetic_energy();
  spectrum.degenerate_ground = limit.unresolved_levels() > 1;
  spectrum.states = {finest, limit.states(0)};
  spectrum.alternative = {finest, {limit.states(1).front()}};
  return spectrum;
}

/// Replaces the extrapolated results by one grid's own, whose error they reveal.
void report_single_grid(const Level& level, std::size_t unresolved, Spectrum& spectrum) {
  for (std::size_t k = 0; k < spectrum.energies.size(); ++k) {
    spectrum.accuracies[k] += std::abs(level.energies[k] - spectrum.energies[k]);
    spectrum.energies[k] = level.energies[k];
  }
  auto& [kinetic, accuracy] = spectrum.kinetic_energy;
  accuracy = accuracy.value_or(0) + std::abs(level.kinetic_energy() - kinetic.value);
  kinetic.value = level.kinetic_energy();
  spectrum.alternative = {spectrum.states.grid, {spectrum.states.values.front()}};
  spectrum.states = {level.grid, level.states};
  make_ground_state_positive(level.differences.volumes(), unresolved, spectrum.states.values);
  spectrum.states.values.resize(spectrum.energies.size());
}

}  // namespace

Spectrum solve_spectrum(const Group& group, std::size_t wanted, const Settings& settings,
                        Communicator ranks) {
  if (settings.grid) check_grid_size(group.dimension(), *settings.grid, wanted);
  std::optional<Survey> surveyed;
  ranks.together([&] { surveyed.emplace(survey_states(group, wanted)); });
  Survey& survey = surveyed.value();
  const std::size_t count = agreed(survey.level.states.size(), ranks);
  const std::vector<Grid> grids = plan_grids(group, survey, settings, count, ranks);

  std::vector<Level> levels;
  std::vector<Roughness> roughness;
  std::optional<Extrapolation> limit;
  double tolerance = 0;
  for (const Grid& grid : grids) {
    const Guess guess = (levels.empty() ? survey.level : levels.back()).guess_for(grid);
    const Level& level = levels.emplace_back(solve_level(group, grid, count, guess, ranks));
    ranks.together([&] { roughness.push_back(measure_roughness(group, level, survey.wells)); });
    std::optional<double> accuracy;
    if (levels.size() >= Richardson::kLeastGrids) {
      limit.emplace(levels, roughness, survey.wanted, group.boundary);
      accuracy = std::ranges::max(limit->accuracies());
    }
    settings.progress({grid, level.energies.front(), accuracy});
    tolerance = settings.tolerance.value_or(kToleranceShare * level.scale);
    if (agreed(!settings.grid && accuracy && *accuracy <= tolerance, ranks)) break;
  }

  Spectrum spectrum = spectrum_of(limit.value(), levels.back().grid);
  spectrum.continuum = survey.continuum;
  spectrum.scale = levels.back().scale;
  spectrum.tolerance = tolerance;
  for (const Level& level : levels) {
    if (level.grid.front().cells == settings.grid) {
      report_single_grid(level, limit->unresolved_levels(), spectrum);
    }
  }
  return spectrum;
}

}  // namespace barron::reference
