#include "natural/seeding.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "natural/algebra.hpp"

namespace barron::natural {
namespace {

/// The length of a new particle's weights: tanh then bends within a few deviations of its input.
constexpr double kLength = 0.75;
/// Particles that start exactly alike cannot turn apart.
constexpr double kScatter = 0.1;
/// The bends reach this many standard deviations into the tails.
constexpr double kFarthestBend = 4;

/// The network's terms of first and second order, l·y + yᵀQy/2, in a particle's inputs y.
struct Quadratic {
  struct Entry {
    std::size_t row;
    std::size_t column;
    double value;
  };

  Quadratic(const Network& network, const ParticleShape& shape)
      : linear(shape.inputs(network.dimension())) {
    const std::size_t dimension = network.dimension();
    const auto unread = [&](Factor factor) { return factor.feature >= shape.features; };
    for (std::size_t p = 0; p < network.terms().size(); ++p) {
      const Term& term = network.terms()[p];
      if (term.order > (shape.pooled ? 1 : 2) || std::ranges::any_of(term.factors(), unread)) {
        continue;
      }
      for (const Image& image : images(term, network.basis().symmetry, dimension)) {
        for (std::size_t shift = 0; shift < image.repeats; ++shift) {
          const auto input = [&](std::size_t slot) -> std::size_t {
            const auto [site, feature] = image.term.slots[slot];
            return shape.pooled ? feature : feature * dimension + site + shift;
          };
          if (term.order == 1) {
            linear[input(0)] += network.parameters[p];
          } else if (term.order == 2) {
            pairs.push_back({input(0), input(1), network.parameters[p]});
          }
        }
      }
    }
  }

  [[nodiscard]] std::vector<double> times_pairs(std::span<const double> vector) const {
    std::vector<double> product(vector.size());
    for (const auto [row, column, value] : pairs) {
      product[row] += value * vector[column];
      product[column] += value * vector[row];
    }
    return product;
  }

  std::vector<double> linear;
  std::vector<Entry> pairs;
};

void add_unit_vector(std::span<const double> direction, double length, std::span<double> sum) {
  if (const double norm = std::sqrt(dot(direction, direction)); norm > 0) {
    add_scaled(length / norm, direction, sum);
  }
}

/// The direction in which the network varies most: the leading eigenvector of the mean square of
/// its gradient, llᵀ + Q². The slope l alone would miss a state that is even along that direction.
std::vector<double> leading_direction(const Quadratic& quadratic, std::vector<double> direction) {
  constexpr int kPowerSteps = 30;
  for (int iteration = 0; iteration < kPowerSteps; ++iteration) {
    std::vector<double> next = quadratic.times_pairs(quadratic.times_pairs(direction));
    add_scaled(dot(quadratic.linear, direction), quadratic.linear, next);
    if (dot(next, next) == 0) {
      break;
    }
    std::ranges::fill(direction, 0);
    add_unit_vector(next, 1, direction);
  }
  return direction;
}

/// Mostly in the smoothest features.
std::vector<double> random_direction(const ParticleShape& shape, std::size_t dimension,
                                     Random random, std::size_t step) {
  const std::size_t inputs = shape.inputs(dimension);
  Matrix<double> noise;
  random.normal(step, 1, {0, inputs}, noise);
  std::vector<double> direction(inputs);
  for (std::size_t n = 0; n < inputs; ++n) {
    direction[n] = std::ldexp(noise(0, n), -2 * static_cast<int>(n * shape.features / inputs));
  }
  return direction;
}

/// Where the first particles point, in turn.
std::vector<std::vector<double>> first_directions(const Network& network,
                                                  const ParticleShape& shape, Random random) {
  std::vector directions(
      1, leading_direction(Quadratic(network, shape),
                           random_direction(shape, network.dimension(), random, shape.count)));
  if (shape.pooled && network.basis().symmetry.mirror) {
    // The first feature is odd, and a pilot has no pooled pairs to show that it matters.
    directions.emplace_back(shape.features)[0] = 1;
  }
  return directions;
}

}  // namespace

Network with_particles(const Network& network, ParticleShape shape, Random random) {
  const std::size_t old = network.wiring().particles.count;
  const std::vector<std::vector<double>> directions = first_directions(network, shape, random);
  Network larger = network.extended({}, shape);
  for (std::size_t index = old; index < shape.count; ++index) {
    const std::span<double> particle = larger.particle(index);
    // Random bends leave gaps that no later step closes. The first are evenly spaced, though not
    // as mirror images, and steps of the golden ratio fill in between.
    const auto number = static_cast<double>(index);
    const double place = old == 0 ? (number + 0.6) / static_cast<double>(shape.count)
                                  : std::fmod(std::numbers::phi * number, 1);
    particle[1] = kLength * kFarthestBend * (2 * place - 1);
    const std::span<double> weights = particle.subspan(2);
    // Of the later particles, one in three strikes out for directions that were not found.
    const bool explorer = old > 0 && index % 3 == 2;
    if (!explorer) {
      add_unit_vector(old > 0 ? network.particle(index % old).subspan(2)
                              : std::span(directions[index % directions.size()]),
                      kLength, weights);
    }
    add_unit_vector(random_direction(shape, network.dimension(), random, index),
                    explorer ? kLength : kScatter * kLength, weights);
  }
  return larger;
}

}  // namespace barron::natural
