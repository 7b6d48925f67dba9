#pragma once

#include <string>

#include "run/job.hpp"
#include "solve/result.hpp"
#include "solve/settings.hpp"

/// What solve() and resume() share.
namespace barron {

/// The plugin's name in the file of a problem that was given by compiled functions.
inline constexpr const char* kCompiledProblem = "(compiled functions)";

/// Fills in the defaults of a problem given by compiled functions. Throws InputError.
[[nodiscard]] Problem completed(Problem problem);

/// Runs a job of which only `problem`, `contents` and `extend` are set. Collective.
[[nodiscard]] Outcome launch(Job job, const Settings& settings, const std::string& plugin,
                             const Controls& controls, Communicator ranks);

}  // namespace barron
