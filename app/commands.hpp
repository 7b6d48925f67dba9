#pragma once

#include <string>

#include "options.hpp"
#include "problem/problem.hpp"

/// What `barron` and its solving commands accept, and how --help presents it.
namespace barron::app {

[[nodiscard]] std::string overview_text();
[[nodiscard]] Command solve_command(Equation equation);
[[nodiscard]] Command resume_command();

}  // namespace barron::app
