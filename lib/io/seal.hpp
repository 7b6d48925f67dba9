#pragma once

#include <string>

/// A checksum of a whole file, appended to it. HDF5's own cover neither text nor arrays, and it
/// can hang on damaged text. HDF5 ignores bytes past its end, and drops them when it edits a file.
namespace barron {

void seal(std::string& bytes);

/// Takes off the seal, if there is one. Returns false if it does not match.
[[nodiscard]] bool unseal(std::string& bytes);

}  // namespace barron
