#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace barron {

/// What to do about a file that is already there.
enum class Existing { kRefuse, kReplace };

/// Makes `path` hold `bytes`, or leaves it as it was, even if the process is killed or the disk
/// fills. Throws std::system_error.
void write_atomically(const std::filesystem::path& path, std::string_view bytes, Existing existing);

using AppendBytes = std::function<void(std::string_view)>;

/// The same for bytes that `produce` appends piece by piece.
void stream_atomically(const std::filesystem::path& path, Existing existing,
                       const std::function<void(const AppendBytes&)>& produce);

/// Throws std::system_error unless a file can be made beside `path`. Removes the partial files
/// that killed writers left there.
void prepare_to_write(const std::filesystem::path& path);

}  // namespace barron
