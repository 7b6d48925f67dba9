#pragma once

#include <span>
#include <string>

namespace barron::app {

/// `barron eval`, given the arguments after "eval". It runs on one process and makes no MPI call.
/// Returns the exit code, or throws InputError.
int run_eval(std::span<const std::string> arguments);

}  // namespace barron::app
