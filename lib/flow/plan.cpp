#include "flow/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>
#include <string_view>

#include "flow/hat.hpp"
#include "flow/sampler.hpp"
#include "flow/survey.hpp"
#include "parallel/errors.hpp"

namespace barron::flow {
namespace {

void refuse_unsupported(const Problem& problem) {
  const auto refuse = [](std::string_view option, std::string_view reason) {
    throw InputError(fmt::format("{}: the flow {}; use --method natural", option, reason));
  };
  if (problem.domain.boundary != Boundary::kNeumann) refuse("--boundary", "has Neumann walls only");
  if (problem.states != 1) refuse("--states", "finds the ground state only");
  if (!problem.observables.empty()) refuse("--observe", "measures only the energy");
}

template <class T>
void check_range(std::string_view option, std::optional<T> value, double least, double most) {
  if (value && !(static_cast<double>(*value) >= least && static_cast<double>(*value) <= most)) {
    throw InputError(
        fmt::format("{}: the flow takes {} to {}, not {}", option, least, most, *value));
  }
}

void check_ranges(const Settings& settings) {
  check_range("--particles", settings.particles, 1, kMostParticles);
  check_range("--batch", settings.batch, 1, kMostBatch);
  check_range("--tau", settings.tau, hat::kLeastTau, hat::kMostTau);
  check_range("--hat-width", settings.hat_width, 1e-3, 1e3);
  check_range("--rate", settings.rate, 1e-20, 1e20);
  check_range("--amplitude-mobility", settings.amplitude_mobility, 1e-12, 1e12);
  check_range("--memory", settings.memory, 0, 0.9999);
  check_range("--decay", settings.decay, 0, 100);
  check_range("--dataset", settings.dataset, 0, 1e15);
}

/// Section 5 of the paper. It gives no τ, and this one is stable on its four potentials.
Settings with_the_papers(Settings settings) {
  const auto fill = [](auto& setting, auto value) {
    if (!setting) setting = value;
  };
  fill(settings.particles, 100);
  fill(settings.batch, 100);
  fill(settings.dataset, 100'000);
  fill(settings.tau, 20);
  fill(settings.hat_width, 1);
  fill(settings.mobility, Mobility::kConstant);
  fill(settings.memory, 0);
  fill(settings.decay, 0);
  fill(settings.start, Start::kSupport);
  fill(settings.coordinates, Coordinates::kAll);
  return settings;
}

/// The solution is constant along coordinates that the field does not mention.
std::vector<std::size_t> coordinates_of(const Problem& problem, Coordinates choice) {
  const Couplings couplings = field_of(problem).couplings();
  if (choice == Coordinates::kAll || couplings.all_pairs) {
    std::vector<std::size_t> all(problem.domain.dimension());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  std::set<std::size_t> used;
  for (const auto& support : couplings.supports) used.insert(support.begin(), support.end());
  if (used.empty()) return {0};
  return {used.begin(), used.end()};
}

std::size_t default_particles(std::size_t inputs) {
  return std::clamp<std::size_t>(64 * inputs, 64, 512);
}

/// Enough points that a few dozen meet the state, and that each rank has work to do.
std::size_t default_batch(const Survey& found, Communicator ranks) {
  const auto enough = static_cast<std::size_t>(32 / found.filling);
  return std::max(std::clamp<std::size_t>(std::bit_ceil(enough), 256, 4096),
                  std::size_t{64} * ranks.size());
}

}  // namespace

void check_size(std::size_t particles, std::size_t inputs) {
  if (particles * inputs > kMostWeights) {
    throw InputError(fmt::format("--particles: in {} coordinates the flow takes at most {}, not {}",
                                 inputs, kMostWeights / inputs, particles));
  }
}

Plan make_plan(const Problem& problem, const Settings& given, Random random, Communicator ranks) {
  refuse_unsupported(problem);
  check_ranges(given);
  const Settings settings = given.recipe == Recipe::kPaper ? with_the_papers(given) : given;

  Plan plan;
  plan.frame = {problem.domain.box,
                coordinates_of(problem, settings.coordinates.value_or(Coordinates::kUsed))};
  plan.particles = settings.particles.value_or(default_particles(plan.frame.inputs()));
  check_size(plan.particles, plan.frame.inputs());
  const Survey found = survey(problem, plan.frame.coordinates, random, ranks);

  plan.units = found.units;
  plan.start = settings.start.value_or(Start::kBox);
  plan.frame.centre = plan.start == Start::kBox ? 0.5 : 0;
  plan.frame.width = settings.hat_width.value_or(1);
  plan.tau = settings.tau.value_or(3);
  plan.batch = settings.batch.value_or(default_batch(found, ranks));
  plan.dataset = settings.dataset.value_or(0);
  if (plan.dataset != 0 && plan.dataset < plan.batch) {
    throw InputError(
        fmt::format("--dataset: {} points are fewer than a batch of {}", plan.dataset, plan.batch));
  }
  plan.mobility = settings.mobility.value_or(Mobility::kAdaptive);
  const bool adaptive = plan.mobility == Mobility::kAdaptive;
  if (!adaptive) plan.units.value = 1;
  plan.rate = settings.rate.value_or(
      adaptive ? 0.003 : 1 / (plan.tau * static_cast<double>(plan.particles)));
  plan.amplitude_mobility = settings.amplitude_mobility;
  plan.memory = settings.memory.value_or(0.9);
  plan.decay = settings.decay.value_or(2);
  return plan;
}

std::int64_t default_steps(const Plan& plan, double field_cost) {
  constexpr double kOperations = 3e11;
  const auto a_point =
      static_cast<double>(plan.particles * (12 * plan.frame.inputs() + 80)) + 4 * field_cost;
  return std::llround(
      std::clamp(kOperations / a_point / static_cast<double>(plan.batch), 2e3, 1e5));
}

Dynamics dynamics_of(const Plan& plan, Equation equation) {
  const auto m = static_cast<double>(plan.particles);
  Dynamics dynamics{equation, plan.mobility, plan.rate, 0, plan.memory};
  if (plan.mobility == Mobility::kAdaptive) {
    dynamics.outer_rate = plan.rate * plan.amplitude_mobility.value_or(10) / m;
  } else {
    // The rate multiplies the energy's gradient, which is 2∇V for an eigenvalue.
    dynamics.inner_rate *= plan.units.energy * (equation == Equation::kEigenvalue ? 2 : 1);
    dynamics.outer_rate = dynamics.inner_rate * plan.amplitude_mobility.value_or(m * m) / (m * m);
  }
  return dynamics;
}

}  // namespace barron::flow
