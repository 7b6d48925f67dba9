#pragma once

#include <functional>
#include <optional>
#include <string>

namespace barron::app {

/// Takes an option's name and its value, which a bare flag lacks.
using Setting = std::function<void(const std::string&, const std::optional<std::string>&)>;

/// Hands over each `name = value` line of a config file, the name spelt as on the command line and
/// the value without quotes. An InputError, from here or from `set`, names the file and the line.
void read_config_file(const std::string& path, const Setting& set);

}  // namespace barron::app
