#include "problem/plugin.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <limits>
#include <memory>
#include <vector>

#include "parallel/errors.hpp"
#include "problem/plugin.h"

namespace barron {
namespace {

using Potential = decltype(&barron_potential);

void evaluate(Potential potential, const Points& points, std::span<double> values) {
  constexpr std::size_t kCacheNumbers = 4096;
  const std::size_t dimension = points.rows();
  const std::size_t block = std::max<std::size_t>(kCacheNumbers / dimension, 8);
  std::vector<double> x(std::min(block, values.size()) * dimension);
  // A value that the function leaves unwritten is then reported.
  std::ranges::fill(values, std::numeric_limits<double>::quiet_NaN());
  for (std::size_t first = 0; first < values.size(); first += block) {
    const std::size_t count = std::min(block, values.size() - first);
    for (std::size_t k = 0; k < dimension; ++k) {
      for (std::size_t p = 0; p < count; ++p) x[p * dimension + k] = points(k, first + p);
    }
    const int status =
        potential(static_cast<int>(dimension), static_cast<int>(count), x.data(), &values[first]);
    if (status != 0) {
      throw InputError(
          fmt::format("--plugin: barron_potential returned {} in dimension {}", status, dimension));
    }
  }
}

}  // namespace

Field load_plugin(const std::string& path, std::size_t dimension) {
  // Given a bare name, dlopen would search the system's libraries and not the current folder.
  void* handle = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw InputError(fmt::format("--plugin: {}", dlerror()));
  const std::shared_ptr<void> library(handle, dlclose);
  // NOLINTNEXTLINE(*-reinterpret-cast): the way that POSIX gives.
  const auto potential = reinterpret_cast<Potential>(dlsym(handle, "barron_potential"));
  if (potential == nullptr) {
    throw InputError(fmt::format(
        "--plugin: {} exports no barron_potential (C++ needs extern \"C\", and Fortran bind(C))",
        path));
  }
  return {dimension, "--plugin", [library, potential](const Points& points, std::span<double> w) {
            evaluate(potential, points, w);
          }};
}

}  // namespace barron
