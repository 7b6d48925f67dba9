#include "level.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

namespace barron::reference {

double Level::kinetic_energy() const {
  return std::reduce(kinetic.front().begin(), kinetic.front().end());
}

double Level::wall_rise(std::size_t state, std::size_t axis) const {
  return differences.wall_pressure(axis, states[state]) * grid[axis].range.length();
}

Guess Level::guess_for(const Grid& other) const {
  Guess guess{energies.front(), scale, {}};
  const Resampler resample(grid, Ends::kFree, nodes_of(other));
  for (const Values& state : states) guess.states.push_back(resample(state));
  return guess;
}

Level solve_level(const Group& group, const Grid& grid, std::size_t count, const Guess& guess,
                  Communicator ranks) {
  Level level{grid, Differences(group, grid), {}, {}, {}, {}};
  ranks.together([&] { level.potential = sample(group.field, nodes_of(grid), group.boundary); });
  // Higher than this, W is a hard wall on this grid and would only swamp the solver's rounding.
  const double ceiling = std::max(guess.energy, std::ranges::min(level.potential)) +
                         1e4 * level.differences.stiffness();
  for (double& w : level.potential) w = std::min(w, ceiling);

  Eigenvectors found = lowest_eigenvectors(level.differences, level.potential, count, guess, ranks);
  level.states = std::move(found.states);
  level.residual = found.residual;

  const Values& volumes = level.differences.volumes();
  Values weighted = level.potential;
  for (std::size_t c = 0; c < weighted.size(); ++c) weighted[c] *= volumes[c];
  for (const Values& u : level.states) {
    const Values& kinetic = level.kinetic.emplace_back(level.differences.kinetic_energies(u));
    const double energy =
        std::reduce(kinetic.begin(), kinetic.end(), inner_product(weighted, u, u));
    level.energies.push_back(energy / inner_product(volumes, u, u));
  }

  double half_wave = std::numeric_limits<double>::infinity();
  for (std::size_t a = 0; a < grid.size(); ++a) {
    const double wavenumber = std::numbers::pi / grid[a].range.length();
    half_wave = std::min(half_wave, group.kinetic[a] * wavenumber * wavenumber);
  }
  level.scale = std::max(level.kinetic_energy(), half_wave);
  return level;
}

}  // namespace barron::reference
