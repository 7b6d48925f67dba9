#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "parallel/communicator.hpp"
#include "problem/problem.hpp"
#include "run/method.hpp"
#include "stats/random.hpp"

namespace barron::flow {

/// What is absent is chosen from the problem.
struct Settings {
  std::optional<std::size_t> particles;
  std::optional<std::size_t> batch;
};

/// Dus and Ehrlacher's particle flow, for either equation. Collective. Throws InputError.
[[nodiscard]] std::unique_ptr<Method> make_method(const Problem& problem, const Settings& settings,
                                                  Random random, Communicator ranks);

/// Reads a /solution group of kind "flow".
[[nodiscard]] std::unique_ptr<Solution> load_solution(const Record& record);

}  // namespace barron::flow
