#pragma once

#include <string>
#include <string_view>

#include "io/record.hpp"

/// Records as HDF5 files held in memory. HDF5 never touches the disk, so it takes no locks, and a
/// failed write is reported by the system and not by HDF5.
namespace barron {

inline constexpr std::string_view kHdf5Signature = "\211HDF\r\n\032\n";

[[nodiscard]] std::string to_hdf5(const Record& record);

/// Leaves out what a Record cannot hold. Throws InputError if the bytes are damaged.
[[nodiscard]] Record from_hdf5(std::string image);

}  // namespace barron
