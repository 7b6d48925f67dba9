#include "natural/shallow_well.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "natural/algebra.hpp"

namespace barron::natural {
namespace {

/// Radii rise by a constant factor from 1e-4 to 1e8, in units that make every κ equal to 1.
constexpr std::size_t kRadii = 1200;
constexpr double kLogStep = 0.023;
constexpr std::size_t kDirections = 64;

double radius(double index) {
  return 1e-4 * std::exp(kLogStep * index);
}

/// Directions in opposite pairs, as rows.
Matrix<double> directions_in(const Part& part, Random random) {
  Matrix<double> directions;
  random.normal(0, kDirections, {0, part.dimension()}, directions);
  for (std::size_t ray = 0; ray < kDirections; ray += 2) {
    const double square = dot(directions.row(ray), directions.row(ray));
    for (std::size_t site = 0; site < part.dimension(); ++site) {
      directions(ray, site) *= std::sqrt(part.kinetic[site] / square);
      directions(ray + 1, site) = -directions(ray, site);
    }
  }
  return directions;
}

/// W on spheres about a point.
struct Spheres {
  Spheres(const Part& part, std::span<const double> centre, const Matrix<double>& directions)
      : values(kDirections, kRadii) {
    Points points(part.dimension(), kRadii);
    for (std::size_t ray = 0; ray < kDirections; ++ray) {
      for (std::size_t k = 0; k < kRadii; ++k) {
        const double length = radius(static_cast<double>(k));
        for (std::size_t site = 0; site < part.dimension(); ++site) {
          points(site, k) = centre[site] + length * directions(ray, site);
        }
      }
      std::ranges::copy(part.probe(points), values.data(ray));
      far = std::min(far, std::ranges::min(values.row(ray).last(kRadii / 6)));
    }
  }

  Matrix<double> values;  ///< A row for each direction.
  double far = std::numeric_limits<double>::infinity();
};

/// Moves the point to the centroid of the well's squared depth.
void centre_on_well(const Spheres& spheres, const Matrix<double>& directions,
                    std::span<double> centre) {
  std::vector<double> moment(centre.size());
  double mass = 0;
  for (std::size_t k = 0; k < kRadii; ++k) {
    const double length = radius(static_cast<double>(k));
    const double volume = std::pow(length, centre.size());
    for (std::size_t ray = 0; ray < kDirections; ++ray) {
      const double depth = std::max(0.0, spheres.far - spheres.values(ray, k));
      mass += volume * depth * depth;
      add_scaled(volume * depth * depth * length, directions.row(ray), moment);
    }
  }
  add_scaled(1 / mass, moment, centre);
}

/// The lowest level of the radial equation, by finite volumes.
double radial_level(std::vector<double> potential, double dimension) {
  const double outwards = std::exp(kLogStep * (dimension - 2) / 2);
  std::vector<double> couplings(kRadii);
  for (std::size_t k = 0; k < kRadii; ++k) {
    const double stiffness = std::pow(kLogStep * radius(static_cast<double>(k)), -2);
    potential[k] += stiffness * (outwards + (k > 0 ? 1 / outwards : 0));
    couplings[k] = stiffness * std::exp(-kLogStep);
  }
  return lowest_eigenvalue(potential, couplings);
}

}  // namespace

std::optional<Well> shallow_well(const Part& part, std::vector<double> centre, Random random) {
  constexpr int kCentrings = 4;
  const Matrix<double> directions = directions_in(part, random);
  for (int centring = 0; centring < kCentrings; ++centring) {
    centre_on_well(Spheres(part, centre, directions), directions, centre);
  }
  const auto [values, far] = Spheres(part, centre, directions);
  std::vector<double> mean(kRadii);
  for (std::size_t ray = 0; ray < kDirections; ++ray) {
    add_scaled(1.0 / kDirections, values.row(ray), mean);
  }
  std::vector<double> pulls;
  for (double& value : mean) {
    value -= far;
    pulls.push_back(value * std::pow(radius(static_cast<double>(pulls.size())), 2));
  }
  if (!std::ranges::all_of(mean, [](double value) { return std::isfinite(value); })) {
    return std::nullopt;
  }
  const double core = radius(static_cast<double>(std::ranges::min_element(pulls) - pulls.begin()));
  const auto dimension = static_cast<double>(part.dimension());
  const double binding = -radial_level(mean, dimension);
  if (!(binding * core * core > 1e-8) || core > radius(0.75 * kRadii)) {
    return std::nullopt;
  }
  // The tail of u² is exp(-2r√binding).
  const double width = std::max(core / 2, 1 / std::sqrt(2 * dimension * binding));
  Well well{centre, {}, {}, far + std::ranges::min(mean), far - binding};
  well.kinetic = dimension / (4 * width * width);
  for (const double kinetic : part.kinetic) {
    well.widths.push_back(std::sqrt(kinetic) * width);
    well.radii.push_back(std::sqrt(kinetic) * core / 5);
  }
  return well;
}

}  // namespace barron::natural
