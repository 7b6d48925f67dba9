#pragma once

#include <string>

#include "run/report.hpp"

namespace barron::app {

/// The report as a few aligned lines for people.
[[nodiscard]] std::string summary_text(const Report& report);

}  // namespace barron::app
