#pragma once

#include <filesystem>
#include <string>

#include "io/atomic_file.hpp"
#include "io/record.hpp"
#include "parallel/communicator.hpp"

/// Result files, laid out as docs/files.md describes.
namespace barron {

/// The library's version, such as "1.2.0".
[[nodiscard]] std::string version();

/// Finds out, before work is spent, whether a result can be written to `path`. Throws InputError.
/// Not collective.
void check_output(const std::filesystem::path& path, Existing existing);

/// Writes `contents` under the format's name and version. The file appears whole or not at all.
/// Not collective: one rank calls it, inside Communicator::together().
void write_result_file(const std::filesystem::path& path, Record contents, Existing existing);

/// Rank 0 reads the file, and all get its contents. Throws InputError, naming the file, if it is
/// missing, damaged, not a result file, or of a later format.
[[nodiscard]] Record read_result_file(const std::filesystem::path& path,
                                      Communicator ranks = Communicator::alone());

}  // namespace barron
