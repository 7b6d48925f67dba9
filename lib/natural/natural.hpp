#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "parallel/communicator.hpp"
#include "problem/problem.hpp"
#include "run/method.hpp"
#include "stats/random.hpp"

namespace barron::natural {

inline constexpr std::size_t kMostParticles = 1000;
inline constexpr std::size_t kMostStates = 40;
inline constexpr std::size_t kMostBatch = 1'000'000;

/// What is absent is chosen from the problem, and grown as the run goes.
struct Settings {
  std::optional<std::size_t> particles;
  std::optional<std::size_t> batch;
};

/// The accurate method, for either equation. Collective. Throws InputError.
[[nodiscard]] std::unique_ptr<Method> make_method(const Problem& problem, const Settings& settings,
                                                  Random random, Communicator ranks);

/// Reads a /solution group of kind "natural".
[[nodiscard]] std::unique_ptr<Solution> load_solution(const Record& record);

}  // namespace barron::natural
