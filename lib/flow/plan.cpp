#include "flow/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <string_view>

#include "flow/hat.hpp"
#include "flow/sampler.hpp"
#include "flow/survey.hpp"
#include "parallel/errors.hpp"
#include "problem/part.hpp"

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
    return all_coordinates(problem.domain.dimension());
  }
  std::set<std::size_t> used;
  for (const auto& support : couplings.supports) used.insert(support.begin(), support.end());
  if (used.empty()) return {0};
  return {std::from_range, used};
}

/// How many times narrower than usual the hats must be to draw the solution.
double narrowing(const Survey& found) {
  return std::max(1.0, found.wavenumber / 5);
}

/// A nearly constant solution is best drawn with hats as wide as the box.
double default_hat_width(std::size_t inputs, const Survey& found) {
  return 0.3 * std::pow(inputs, 0.25) / narrowing(found) / std::clamp(found.wavenumber, 0.4, 1.0);
}

std::size_t default_particles(std::size_t inputs, const Survey& found) {
  return 64 * std::lround(std::min(8.0, static_cast<double>(inputs * inputs) * narrowing(found)));
}

/// Enough points that several meet the state, and that each rank has work to do.
std::size_t default_batch(const Survey& found, Communicator ranks) {
  const auto enough = static_cast<std::size_t>(8 / found.filling);
  return std::max(std::clamp<std::size_t>(std::bit_ceil(enough), 256, 4096),
                  std::size_t{64} * ranks.size());
}

void choose_pace(const Settings& settings, const Survey& found, Plan& plan) {
  plan.mobility = settings.mobility.value_or(Mobility::kAdaptive);
  plan.memory = settings.memory.value_or(0.9);
  plan.decay = settings.decay.value_or(1);
  plan.rate = settings.rate;
  plan.amplitude_mobility = settings.amplitude_mobility;
  if (plan.mobility == Mobility::kConstant) {
    plan.units.value = 1;  // This flow depends on the scale of u.
  } else if (!plan.amplitude_mobility) {
    // Amplitudes that lag let the hats merge, and a narrow state needs large ones.
    plan.amplitude_mobility = 100 * narrowing(found);
  }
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
  const std::size_t inputs = plan.frame.inputs();
  check_size(settings.particles.value_or(1), inputs);
  const Survey found = survey(problem, plan.frame.coordinates, random, ranks);

  plan.units = found.units;
  plan.particles = settings.particles.value_or(default_particles(inputs, found));
  plan.start = settings.start.value_or(Start::kBox);
  plan.frame.centre = plan.start == Start::kBox ? 0.5 : 0;
  plan.frame.width = settings.hat_width.value_or(default_hat_width(inputs, found));
  plan.tau = settings.tau.value_or(2);
  plan.batch = settings.batch.value_or(default_batch(found, ranks));
  plan.dataset = settings.dataset.value_or(0);
  if (plan.dataset != 0 && plan.dataset < plan.batch) {
    throw InputError(
        fmt::format("--dataset: {} points are fewer than a batch of {}", plan.dataset, plan.batch));
  }
  choose_pace(settings, found, plan);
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
  const double amplitude_mobility = plan.amplitude_mobility.value_or(m * m);
  if (plan.mobility == Mobility::kAdaptive) {
    const double rate = plan.rate.value_or(0.01);
    return {equation, plan.mobility, rate, rate * amplitude_mobility / m, plan.memory};
  }
  // The paper's rate multiplies the energy's gradient, which is 2∇V for an eigenvalue.
  const double rate = plan.rate.value_or(1 / (plan.tau * m)) * plan.units.energy *
                      (equation == Equation::kEigenvalue ? 2 : 1);
  return {equation, plan.mobility, rate, rate * amplitude_mobility / (m * m), plan.memory};
}

}  // namespace barron::flow
