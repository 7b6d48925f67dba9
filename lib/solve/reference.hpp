#pragma once

#include <filesystem>
#include <string>

#include "parallel/communicator.hpp"
#include "problem/problem.hpp"
#include "solution/comparison.hpp"

namespace barron {

/// The solution in a result file, as the truth for `problem`. With Neumann or periodic walls the
/// two may differ in dimension: the solution is constant in coordinates that nothing mentions.
/// `plugin` is the problem's own, and the only one that may be loaded.
/// Collective. Throws InputError if the file solves another problem.
[[nodiscard]] KnownSolution open_reference(const std::filesystem::path& path,
                                           const Problem& problem, const std::string& plugin,
                                           Communicator ranks);

}  // namespace barron
