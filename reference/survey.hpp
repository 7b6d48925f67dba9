#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "level.hpp"
#include "wells.hpp"

namespace barron::reference {

/// What coarse grids tell about a group before it is solved in earnest.
struct Survey {
  std::vector<Well> wells;
  /// Its grid is fine where the states live and, with open walls, reaches beyond their tails.
  /// It holds the wanted states and any that lie close above them.
  Level level;
  /// As many states as were asked for, unless fewer are bound.
  std::size_t wanted = 0;
  /// In that case, where the continuum starts.
  std::optional<double> continuum;
};

/// Throws InputError if nothing is bound. Not collective.
[[nodiscard]] Survey survey_states(const Group& group, std::size_t wanted);

}  // namespace barron::reference
