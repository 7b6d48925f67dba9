#include "io/result_file.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <iterator>
#include <system_error>
#include <utility>

#include "io/hdf5.hpp"
#include "parallel/errors.hpp"

namespace barron {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFormat = "barron";
constexpr std::int64_t kFormatVersion = 1;

void check_format(const Record& contents) {
  if (!contents.has("format_version") || !contents.has("format")) {
    throw InputError("it is not a result file of barron");
  }
  if (contents.integer("format_version") > kFormatVersion) {
    throw InputError(fmt::format("it has format version {}, and barron {} reads up to version {}",
                                 contents.integer("format_version"), version(), kFormatVersion));
  }
}

std::string read_image(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(std::generic_category().message(errno));
  std::string image(kHdf5Signature.size(), '\0');
  file.read(image.data(), static_cast<std::streamsize>(image.size()));
  if (image != kHdf5Signature) throw InputError("it is not an HDF5 file, or it is damaged");
  image.append(std::istreambuf_iterator<char>(file), {});
  return image;
}

std::string cannot_write(const fs::path& path, const std::system_error& error) {
  return fmt::format("cannot write '{}': {}", path.string(), error.code().message());
}

}  // namespace

std::string version() {
  return BARRON_VERSION;
}

void check_output(const fs::path& path, Existing existing) {
  try {
    if (!path.has_filename() || (fs::exists(path) && !fs::is_regular_file(path))) {
      throw InputError(fmt::format("--output: '{}' is not the name of a file", path.string()));
    }
    if (existing == Existing::kRefuse && fs::exists(path)) {
      throw InputError(fmt::format("--output: '{}' exists; choose another name, or add --overwrite",
                                   path.string()));
    }
    prepare_to_write(path);
  } catch (const std::system_error& error) {
    throw InputError("--output: " + cannot_write(path, error));
  }
}

void write_result_file(const fs::path& path, Record contents, Existing existing) {
  contents.set("format", std::string(kFormat));
  contents.set_integer("format_version", kFormatVersion);
  contents.set("program_version", version());
  try {
    write_atomically(path, to_hdf5(contents), existing);
  } catch (const std::system_error& error) {
    throw std::runtime_error(cannot_write(path, error));
  }
}

Record read_result_file(const fs::path& path, Communicator ranks) {
  try {
    std::string image;
    ranks.together([&] {
      if (ranks.rank() == 0) image = read_image(path);
    });
    ranks.broadcast(image, 0);
    Record contents = from_hdf5(std::move(image));
    check_format(contents);
    return contents;
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read '{}': {}", path.string(), error.what()));
  }
}

}  // namespace barron
