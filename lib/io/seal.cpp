#include "io/seal.hpp"

#include <fmt/core.h>

#include <boost/crc.hpp>
#include <string_view>

namespace barron {
namespace {

constexpr std::string_view kMark = "barron-crc32";

std::string seal_of(std::string_view bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return fmt::format("{:08x}{}", crc.checksum(), kMark);
}

}  // namespace

void seal(std::string& bytes) {
  bytes += seal_of(bytes);
}

bool unseal(std::string& bytes) {
  const std::size_t length = seal_of({}).size();
  if (bytes.size() < length || !bytes.ends_with(kMark)) return true;
  const std::string found = bytes.substr(bytes.size() - length);
  bytes.resize(bytes.size() - length);
  return found == seal_of(bytes);
}

}  // namespace barron
