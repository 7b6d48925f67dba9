#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>

#include "parallel/communicator.hpp"
#include "problem/problem.hpp"
#include "run/method.hpp"
#include "stats/random.hpp"

namespace barron::flow {

inline constexpr std::size_t kMostParticles = 100'000;
inline constexpr std::size_t kMostBatch = 10'000'000;
/// Particles times the coordinates that the network sees.
inline constexpr std::size_t kMostWeights = 10'000'000;

/// Where absent settings come from: the problem, or section 5 of the paper.
enum class Recipe { kTuned, kPaper };
/// Each particle's own, from the size of its gradients; or one for all, as in the paper.
enum class Mobility { kAdaptive, kConstant };
/// Hats centred on random points of the box; or biases uniform in [-√d-2, √d+2].
enum class Start { kBox, kSupport };
/// The coordinates that the network sees: those that W or f mentions, or all.
enum class Coordinates { kUsed, kAll };

/// What options and files call the values of each, in order.
using Names = std::array<const char*, 2>;
constexpr Names names_of(Recipe /*any*/) {
  return {"tuned", "paper"};
}
constexpr Names names_of(Mobility /*any*/) {
  return {"adaptive", "constant"};
}
constexpr Names names_of(Start /*any*/) {
  return {"box", "support"};
}
constexpr Names names_of(Coordinates /*any*/) {
  return {"used", "all"};
}

/// One member an option; docs/flow.md explains them.
struct Settings {
  std::optional<std::size_t> particles;
  std::optional<std::size_t> batch;
  std::optional<Recipe> recipe;
  std::optional<double> tau;
  std::optional<double> hat_width;
  std::optional<Mobility> mobility;
  std::optional<double> rate;
  std::optional<double> amplitude_mobility;
  std::optional<double> memory;
  std::optional<double> decay;
  std::optional<std::size_t> dataset;  ///< Zero: fresh points at every step.
  std::optional<Start> start;
  std::optional<Coordinates> coordinates;
};

/// Calls visit(option's name, member) for each setting: the one list, for options and for files.
template <class AnySettings, class Visit>
void for_each_setting(AnySettings& settings, const Visit& visit) {
  visit("particles", settings.particles);
  visit("batch", settings.batch);
  visit("recipe", settings.recipe);
  visit("tau", settings.tau);
  visit("hat-width", settings.hat_width);
  visit("mobility", settings.mobility);
  visit("rate", settings.rate);
  visit("amplitude-mobility", settings.amplitude_mobility);
  visit("memory", settings.memory);
  visit("decay", settings.decay);
  visit("dataset", settings.dataset);
  visit("start", settings.start);
  visit("coordinates", settings.coordinates);
}

/// Dus and Ehrlacher's particle flow, for either equation. Collective. Throws InputError.
[[nodiscard]] std::unique_ptr<Method> make_method(const Problem& problem, const Settings& settings,
                                                  Random random, Communicator ranks);

/// Reads a /solution group of kind "flow".
[[nodiscard]] std::unique_ptr<Solution> load_solution(const Record& record);

}  // namespace barron::flow
