#pragma once

#include <string>

#include "run/report.hpp"

namespace barron::app {

/// The report as one line of JSON, with the names of the file's /result group.
[[nodiscard]] std::string json_text(const Report& report);

}  // namespace barron::app
