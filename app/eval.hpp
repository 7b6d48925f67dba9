#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "options.hpp"
#include "solution/solution.hpp"

namespace barron::app {

/// The state that --state names, counted from 0. Throws InputError.
[[nodiscard]] std::size_t state_of(const Options& options, const Solution& solution);

/// `barron eval`, given the arguments after "eval". It runs on one process and makes no MPI call.
/// Returns the exit code, or throws InputError.
int run_eval(std::span<const std::string> arguments);

}  // namespace barron::app
