#pragma once

#include <span>
#include <string>

namespace barron::app {

/// `barron density`, given the arguments after "density". It runs on one process and makes no MPI
/// call. Returns the exit code, or throws InputError.
int run_density(std::span<const std::string> arguments);

}  // namespace barron::app
