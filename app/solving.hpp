#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>

#include "parallel/communicator.hpp"
#include "problem/problem.hpp"

namespace barron::app {

/// `barron ground` or `barron poisson`, or without an equation `barron resume`, given the arguments
/// after the command's name. The program began at `start`. Collective; returns the exit code.
int run_solver(std::optional<Equation> equation, std::span<const std::string> arguments,
               std::chrono::steady_clock::time_point start, Communicator ranks);

}  // namespace barron::app
