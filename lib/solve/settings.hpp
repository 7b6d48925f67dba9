#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>

#include "flow/flow.hpp"
#include "io/record.hpp"
#include "natural/natural.hpp"
#include "run/controls.hpp"

namespace barron {

enum class Algorithm { kNatural, kFlow };

[[nodiscard]] std::string to_string(Algorithm method);

/// How a problem is solved. A result file stores these as /options.
struct Settings {
  Algorithm method = Algorithm::kNatural;
  natural::Settings natural;
  flow::Settings flow;
  std::uint64_t seed = 0;
  std::size_t replicas = 1;
  Limits limits;
  std::filesystem::path reference;  ///< A result file to compare with, or empty.
  std::filesystem::path init;       ///< A result file whose network to start from, or empty.
};

/// Throws InputError if the settings contradict each other.
void check(const Settings& settings);

[[nodiscard]] Record to_record(const Settings& settings);
[[nodiscard]] Settings settings_from(const Record& record);

}  // namespace barron
