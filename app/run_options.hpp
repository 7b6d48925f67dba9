#pragma once

#include "options.hpp"
#include "run/controls.hpp"
#include "solve/settings.hpp"

namespace barron::app {

/// The method and its size: fixed when a run begins.
[[nodiscard]] OptionGroup method_options();
[[nodiscard]] OptionGroup limit_options();
/// Files and console output, for new and resumed runs alike.
[[nodiscard]] OptionGroup output_options();

[[nodiscard]] Settings read_settings(const Options& options);
[[nodiscard]] Limits read_limits(const Options& options);
/// Without the callbacks.
[[nodiscard]] Controls read_controls(const Options& options);
/// Empty if the option is not given.
[[nodiscard]] std::filesystem::path read_path(const Options& options, const std::string& name);

}  // namespace barron::app
