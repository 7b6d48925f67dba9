#include "flow/start.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <string_view>
#include <utility>

#include "parallel/errors.hpp"

namespace barron::flow {
namespace {

template <class T>
void check_unchanged(std::string_view option, std::optional<T> asked, T inherited) {
  if (asked && *asked != inherited) {
    throw InputError(
        fmt::format("--init: its network has {} {}, not {}", option, inherited, *asked));
  }
}

}  // namespace

Network random_network(const Plan& plan, Equation equation, Random random) {
  const std::size_t d = plan.frame.inputs();
  Particles<double> particles{{d + 2, plan.particles}, plan.tau};
  Matrix<double> normal;
  Matrix<double> uniform;
  random.normal(0, d, {0, plan.particles}, normal);
  random.uniform(1, d, {0, plan.particles}, uniform);
  const double support = std::sqrt(static_cast<double>(d)) + 2;
  for (std::size_t k = 0; k < plan.particles; ++k) {
    double square = 0;
    for (std::size_t i = 0; i < d; ++i) square += normal(i, k) * normal(i, k);
    double at_centre = 0;
    for (std::size_t i = 0; i < d; ++i) {
      particles.parameters(i, k) = normal(i, k) / std::sqrt(square);
      at_centre += particles.parameters(i, k) * plan.frame.input_at(uniform(i, k));
    }
    particles.parameters(particles.bias_row(), k) =
        plan.start == Start::kBox ? -at_centre : support * (2 * uniform(0, k) - 1);
    particles.parameters(particles.amplitude_row(), k) =
        equation == Equation::kPoisson ? 0 : 1 / static_cast<double>(plan.particles);
  }
  return {plan.frame, std::move(particles)};
}

Network inherited_network(const Record& solution, const Plan& plan, const Settings& settings) {
  if (solution.text("kind") != "flow") {
    throw InputError(fmt::format("--init: the flow cannot start from a solution of kind '{}'",
                                 solution.text("kind")));
  }
  Network earlier = network_from(solution);
  const Frame& old_frame = earlier.frame;
  Particles<double>& old = earlier.particles;
  if (old_frame.box.size() != plan.frame.box.size()) {
    throw InputError(fmt::format("--init: its network has {} dimensions, not {}",
                                 old_frame.box.size(), plan.frame.box.size()));
  }
  if (!std::ranges::all_of(old.parameters.storage(), [](double x) { return std::isfinite(x); })) {
    throw InputError("--init: its network has diverged");
  }
  check_unchanged("--particles", settings.particles, old.count());
  check_unchanged("--tau", settings.tau, old.tau);
  check_unchanged("--hat-width", settings.hat_width, old_frame.width);

  Frame frame{plan.frame.box, {}, old_frame.centre, old_frame.width};
  std::ranges::set_union(old_frame.coordinates, plan.frame.coordinates,
                         std::back_inserter(frame.coordinates));
  check_size(old.count(), frame.inputs());
  Particles<double> particles{{frame.inputs() + 2, old.count()}, old.tau};
  const auto copy = [&](std::size_t from, std::size_t to) {
    std::ranges::copy(old.parameters.row(from), particles.parameters.data(to));
  };
  for (std::size_t i = 0; i < old_frame.inputs(); ++i) {
    copy(i, std::ranges::lower_bound(frame.coordinates, old_frame.coordinates[i]) -
                frame.coordinates.begin());
  }
  copy(old.bias_row(), particles.bias_row());
  copy(old.amplitude_row(), particles.amplitude_row());
  return {std::move(frame), std::move(particles)};
}

}  // namespace barron::flow
