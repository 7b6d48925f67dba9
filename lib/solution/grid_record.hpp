#pragma once

#include "io/record.hpp"
#include "solution/grid.hpp"

namespace barron {

/// The /solution group of kind "grid", laid out as docs/reference.md says.
[[nodiscard]] Record to_record(const GridStates& states);

/// Throws InputError if the group's parts do not fit together.
[[nodiscard]] GridStates grid_states_from(const Record& record);

}  // namespace barron
