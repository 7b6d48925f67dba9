#include "natural/terrain.hpp"

#include <algorithm>
#include <cmath>

#include "natural/distances.hpp"
#include "natural/knots.hpp"

namespace barron::natural {
namespace {

/// The power α with κα(α - 1) = g, where W ~ g / distance².
double wall_power(const Part& part, std::size_t site, std::size_t side, Random random) {
  constexpr double kSteepPower = 2;
  const Interval box = part.domain.box[site];
  const double wall = side == 0 ? box.low : box.high;
  Points points;
  random.uniform(0, part.dimension(), {0, 2}, points);
  for (std::size_t other = 0; other < part.dimension(); ++other) {
    const Interval range = part.domain.box[other];
    points(other, 0) = points(other, 1) =
        range.low + range.length() * (0.25 + points(other, 0) / 2);
  }
  for (const std::size_t k : {0, 1}) {
    points(site, k) = wall + std::ldexp(box.middle() - wall, static_cast<int>(k) - 20);
  }
  const std::vector<double> values = part.probe(points);
  const double near = values[0] * std::pow(points(site, 0) - wall, 2) / part.kinetic[site];
  const double far = values[1] * std::pow(points(site, 1) - wall, 2) / part.kinetic[site];
  const double strength = 2 * near - far;  // Free of any part in 1/distance.
  if (std::abs(strength) < 1e-7 || std::abs(near) < 0.75 * std::abs(far)) {
    return 1;
  }
  if (!(std::abs(near) < 1.01 * std::abs(far)) && near > 0) {
    return kSteepPower;
  }
  return strength < -0.25 - 1e-6 ? -1 : 0.5 + std::sqrt(std::max(0.0, 0.25 + strength));
}

double far_value(const Part& part, const Well& well) {
  constexpr double kFar = 1e7;
  Points points(part.dimension(), 2 * part.dimension());
  for (std::size_t site = 0; site < part.dimension(); ++site) {
    std::ranges::fill(points.row(site), well.centre[site]);
    points(site, 2 * site) -= kFar * well.widths[site];
    points(site, 2 * site + 1) += kFar * well.widths[site];
  }
  return std::ranges::min(part.probe(points));
}

}  // namespace

Terrain chart(const Part& part, Survey survey, Random random) {
  Terrain terrain{std::move(survey), {}, {}};
  terrain.radials = find_distances(part, terrain.survey.wells.front(), random);
  terrain.symmetry = find_symmetry(part, terrain.survey, random);
  terrain.knots = find_knots(part, terrain.survey.wells.front(), terrain.symmetry, random);
  terrain.powers.resize(part.dimension());
  for (std::size_t site = 0;
       part.domain.boundary == Boundary::kDirichlet && site < part.dimension(); ++site) {
    const std::size_t first = terrain.symmetry.class_of(site, part.dimension());
    terrain.powers[site] = terrain.powers[first];
    if (first == site) {
      const double low = wall_power(part, site, 0, random);
      terrain.powers[site] = {
          low, terrain.symmetry.mirrored(site) ? low : wall_power(part, site, 1, random)};
    }
  }
  if (part.open() && part.few()) {
    terrain.threshold = far_value(part, terrain.survey.wells.front());
  }
  return terrain;
}

}  // namespace barron::natural
