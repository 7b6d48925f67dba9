#pragma once

#include "flow/flow.hpp"
#include "options.hpp"

namespace barron::app {

/// The options that only --method flow takes.
[[nodiscard]] OptionGroup flow_options();

/// Those, with --particles and --batch. The flow itself checks their ranges.
[[nodiscard]] flow::Settings read_flow_settings(const Options& options);

/// Throws InputError if one of flow_options() was given.
void refuse_flow_options(const Options& options);

}  // namespace barron::app
