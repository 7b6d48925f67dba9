#pragma once

#include <functional>
#include <string>

#include "parallel/communicator.hpp"
#include "run/report.hpp"

namespace barron::app {

/// Prints on standard output from rank 0. Collective.
void print_text(const std::string& text, Communicator ranks);

/// Prints the report from rank 0, as one JSON object or as a summary for people, and returns the
/// exit code that its status calls for.
[[nodiscard]] int print_report(const Report& report, bool json, Communicator ranks);

/// Runs a program's body, which throws on all ranks or on none, and returns its exit code. An
/// exception becomes one message from rank 0, and exit code 2 for an InputError or else 1.
[[nodiscard]] int exit_code_of(const std::string& program, Communicator ranks,
                               const std::function<int()>& body);

}  // namespace barron::app
