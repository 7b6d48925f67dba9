#include "flow/survey.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "flow/sampler.hpp"
#include "simd/elementwise.hpp"
#include "stats/sobol.hpp"

namespace barron::flow {
namespace {

constexpr std::size_t kFewestPoints = 256;
constexpr std::size_t kMostPoints = 8192;
constexpr double kOperations = 1e8;
/// The step of the differences that stand in for gradients, along the stiffest coordinate.
constexpr double kNudge = 1.0 / 256;
/// A guess that rests on fewer points than this says nothing.
constexpr double kFewestEffective = 4;

/// The field at points of the box, and one small random step away from each.
struct Probes {
  std::vector<double> here;
  std::vector<double> near;
  double stiffness = 0;  ///< The largest κ/length².
};

Probes probe(const Problem& problem, const std::vector<std::size_t>& coordinates, Random random) {
  Sampler sampler(problem, {problem.domain.box, coordinates}, {}, random);
  const Sobol sobol(coordinates.size(), random.stream(0));
  const double affordable =
      kOperations / (field_of(problem).cost() + 20 * static_cast<double>(coordinates.size()));
  const std::size_t count =
      std::clamp(std::bit_floor(static_cast<std::size_t>(affordable)), kFewestPoints, kMostPoints);

  Probes probes{{}, {}, std::ranges::max(sampler.kinetic())};
  Points cube;
  Points steps;
  const auto record = [&](std::vector<double>& values) {
    const auto field = sampler.at(cube).row(coordinates.size() + 1);
    values.append_range(field);
  };
  in_chunks({0, count}, [&](Range points) {
    sobol.fill(0, points, cube);
    record(probes.here);
    random.normal(0, cube.rows(), points, steps);
    for (std::size_t i = 0; i < cube.rows(); ++i) {
      const double nudge = kNudge * std::sqrt(sampler.kinetic()[i] / probes.stiffness);
      for (std::size_t j = 0; j < points.count; ++j) {
        const double moved = cube(i, j) + nudge * steps(i, j);
        if (moved > 0 && moved < 1) cube(i, j) = moved;
      }
    }
    record(probes.near);
  });
  return probes;
}

/// Means over the probes for a function u.
struct Shape {
  double square = 0;
  double wavenumber = 0;
  double filling = 1;
};

Shape shape_of(const std::vector<double>& here, const std::vector<double>& near) {
  double squares = 0;
  double fourths = 0;
  double differences = 0;
  for (std::size_t j = 0; j < here.size(); ++j) {
    const double square = (here[j] * here[j] + near[j] * near[j]) / 2;
    squares += square;
    fourths += square * square;
    differences += (here[j] - near[j]) * (here[j] - near[j]);
  }
  if (!(fourths > 0)) return {};
  const auto count = static_cast<double>(here.size());
  return {squares / count, std::sqrt(differences / squares) / kNudge,
          squares * squares / fourths / count};
}

Survey survey_source(Probes probes) {
  const auto [lowest, highest] = std::ranges::minmax(probes.here);
  const double size = std::max(-lowest, highest);
  if (size == 0) return {{0, probes.stiffness, 1}};
  for (double& f : probes.here) f /= size;
  for (double& f : probes.near) f /= size;
  const Shape shape = shape_of(probes.here, probes.near);
  // Whatever ripples f has, its softest mode may make up most of u.
  const double softness = std::numbers::pi * std::max(shape.wavenumber, std::numbers::pi);
  const double value = size * std::sqrt(shape.square) / (probes.stiffness * softness);
  return {{0, probes.stiffness, value}, shape.wavenumber};
}

Survey survey_potential(const Probes& probes) {
  const double lowest = std::min(std::ranges::min(probes.here), std::ranges::min(probes.near));
  const auto count = static_cast<double>(probes.here.size());
  const auto guess = [&](std::vector<double> values, double beta) {
    for (double& value : values) value = -beta * (value - lowest);
    simd::exp(values, values);
    return values;
  };
  double mean_height = 0;
  for (const double potential : probes.here) mean_height += (potential - lowest) / count;
  Survey best{{lowest + mean_height, probes.stiffness, 1}};
  if (mean_height == 0) return best;

  for (int step = 0;; ++step) {
    const double beta = 0.01 / mean_height * std::pow(1.5, step);
    // Beyond 1/stiffness, first-order perturbation theory already overshoots.
    if (!(beta * probes.stiffness < 1)) break;
    const std::vector<double> u = guess(probes.here, beta);
    const Shape shape = shape_of(u, guess(probes.near, beta));
    if (shape.filling * count < kFewestEffective || beta * mean_height > 1e12) break;
    double height = 0;
    double mass = 0;
    for (std::size_t j = 0; j < u.size(); ++j) {
      height += (probes.here[j] - lowest) * u[j] * u[j];
      mass += u[j] * u[j];
    }
    const double kinetic = probes.stiffness * shape.wavenumber * shape.wavenumber;
    const double energy = lowest + height / mass + kinetic;
    if (energy < best.units.offset) best = {{energy}, shape.wavenumber, shape.filling};
  }
  best.units.energy = probes.stiffness + (best.units.offset - lowest);
  return best;
}

}  // namespace

Survey survey(const Problem& problem, const std::vector<std::size_t>& coordinates, Random random,
              Communicator ranks) {
  Survey found;
  ranks.together([&] {
    const Probes probes = probe(problem, coordinates, random);
    found =
        problem.equation == Equation::kPoisson ? survey_source(probes) : survey_potential(probes);
  });
  // Processors round differently, and all ranks must make the same plan.
  std::array all{found.units.offset, found.units.energy, found.units.value, found.wavenumber,
                 found.filling};
  ranks.broadcast(all);
  return {{all[0], all[1], all[2]}, all[3], all[4]};
}

}  // namespace barron::flow
