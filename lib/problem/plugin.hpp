#pragma once

#include <cstddef>
#include <string>

#include "problem/field.hpp"

namespace barron {

/// The potential in a shared library (see plugin.h), which stays loaded while the field lives.
/// Throws InputError.
[[nodiscard]] Field load_plugin(const std::string& path, std::size_t dimension);

}  // namespace barron
