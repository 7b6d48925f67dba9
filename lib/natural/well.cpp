#include "natural/well.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "natural/algebra.hpp"

namespace barron::natural {
namespace {

constexpr double kNarrowest = 1e-12;
constexpr double kWidestOpen = 1e12;

Points repeated(std::span<const double> point, std::size_t count) {
  Points points(point.size(), count);
  for (std::size_t site = 0; site < point.size(); ++site) {
    std::ranges::fill(points.row(site), point[site]);
  }
  return points;
}

/// W at centre ∓ offsets[i] e_i, as entries 2i and 2i + 1.
std::vector<double> stencil(const Part& part, std::span<const double> centre,
                            std::span<const double> offsets) {
  constexpr std::size_t kSitesAtOnce = 128;
  std::vector<double> values;
  for (std::size_t first = 0; first < centre.size(); first += kSitesAtOnce) {
    const std::size_t count = std::min(kSitesAtOnce, centre.size() - first);
    Points points = repeated(centre, 2 * count);
    for (std::size_t k = 0; k < count; ++k) {
      points(first + k, 2 * k) -= offsets[first + k];
      points(first + k, 2 * k + 1) += offsets[first + k];
    }
    std::ranges::copy(part.probe(points), std::back_inserter(values));
  }
  return values;
}

/// How far W rises on average, at each coordinate's offset.
std::vector<double> rises(const Part& part, const Descent& minimum,
                          std::span<const double> offsets) {
  const std::vector<double> values = stencil(part, minimum.point, offsets);
  std::vector<double> result(offsets.size());
  for (std::size_t site = 0; site < offsets.size(); ++site) {
    result[site] = (values[2 * site] + values[2 * site + 1]) / 2 - minimum.value;
  }
  return result;
}

bool hard_walls(const Part& part) {
  return part.domain.boundary == Boundary::kDirichlet;
}

double widest(const Part& part, std::size_t site) {
  return part.open() ? kWidestOpen : part.domain.box[site].length() / (hard_walls(part) ? 5.5 : 3);
}

/// The widths at which the rise of W matches the kinetic energy κ/4σ²: exact for an oscillator.
std::vector<double> balanced_widths(const Part& part, const Descent& minimum) {
  constexpr int kBisections = 10;
  std::vector<Interval> brackets;
  brackets.reserve(part.dimension());
  for (std::size_t site = 0; site < part.dimension(); ++site) {
    brackets.push_back({widest(part, site) * kNarrowest * kNarrowest, widest(part, site)});
  }
  std::vector<double> widths(part.dimension());
  for (int bisection = 0; bisection < kBisections; ++bisection) {
    std::ranges::transform(brackets, widths.begin(),
                           [](Interval range) { return std::sqrt(range.low * range.high); });
    const std::vector<double> rise = rises(part, minimum, widths);
    for (std::size_t site = 0; site < widths.size(); ++site) {
      const bool wide = 4 * rise[site] * widths[site] * widths[site] > part.kinetic[site];
      (wide ? brackets[site].high : brackets[site].low) = widths[site];
    }
  }
  return widths;
}

/// A descent may end at the foot of a step, but the state lies over the middle of the low ground.
Descent away_from_steps(const Part& part, Descent minimum, std::span<const double> widths) {
  std::vector<double> offsets(part.dimension());
  add_scaled(0.25, widths, offsets);
  const std::vector<double> near = stencil(part, minimum.point, offsets);
  const std::vector<double> far = stencil(part, minimum.point, widths);
  const double floor = minimum.value;
  for (std::size_t entry = 0; entry < near.size(); ++entry) {
    const double step = near[entry] - floor;
    if (!(step > 0.7 * (far[entry] - floor) && near[entry ^ 1U] - floor < 0.1 * step && step > 0)) {
      continue;
    }
    const std::size_t site = entry / 2;
    const double direction = entry % 2 == 0 ? 1 : -1;
    const auto value_at = [&](double distance) {
      Points point = repeated(minimum.point, 1);
      point(site, 0) += direction * distance;
      return part.probe(point).front();
    };
    double length = offsets[site];
    while (length < 3 * widest(part, site) && value_at(length) - minimum.value < step / 4) {
      length *= 1.1;
    }
    minimum.value = value_at(length / 2);
    minimum.point[site] += direction * length / 2;
    if (const Interval box = part.domain.box[site]; !part.open() && !part.periodic()) {
      minimum.point[site] = std::clamp(minimum.point[site], box.low, box.high);
    }
  }
  return minimum;
}

/// Standard normal points with exactly zero mean and unit variance in each coordinate.
Points normal_points(std::size_t dimension, std::size_t count, Random random) {
  Points points;
  random.normal(0, dimension, {0, count}, points);
  for (std::size_t site = 0; site < dimension; ++site) {
    const std::span<double> row = points.row(site);
    std::ranges::transform(row.first(count / 2), row.begin() + count / 2, std::negate());
    const double deviation = std::sqrt(dot(row, row) / static_cast<double>(count));
    std::ranges::transform(row, row.begin(), [&](double z) { return z / deviation; });
  }
  return points;
}

Well scaled(const Part& part, const Points& normals, const Descent& minimum, Well well,
            double factor) {
  constexpr double kWallClearance = 2.3;
  Points points = normals;
  well.kinetic = 0;
  for (std::size_t site = 0; site < part.dimension(); ++site) {
    const double width = well.widths[site] =
        std::min(factor * well.widths[site], widest(part, site));
    well.kinetic += part.kinetic[site] / (4 * width * width);
    if (const Interval box = part.domain.box[site]; hard_walls(part)) {
      const double clearance = kWallClearance * width;
      well.centre[site] =
          std::clamp(minimum.point[site], box.low + clearance, box.high - clearance);
    }
    for (double& x : points.row(site)) {
      x = well.centre[site] + width * x;
    }
  }
  const std::vector<double> values = part.probe(points);
  well.energy =
      well.kinetic + std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  return well;
}

/// The first minimum along a common scale, so that a narrow well keeps its own state.
Well best_scaled(const Part& part, const Points& normals, const Descent& minimum, Well well) {
  constexpr int kMostScalings = 200;
  well = scaled(part, normals, minimum, well, 1);
  for (const double factor : {1.5, 1 / 1.5}) {
    for (int scaling = 0; scaling < kMostScalings; ++scaling) {
      const Well next = scaled(part, normals, minimum, well, factor);
      if (!(next.energy < well.energy) && (factor > 1 || std::isfinite(well.energy))) {
        break;
      }
      well = next;
    }
  }
  return well;
}

/// Where the mean curvature rise/δ² has fallen to a third of its peak, in each coordinate.
std::vector<double> curvature_radii(const Part& part, const Descent& minimum, const Well& well) {
  constexpr int kOctaves = 10;
  constexpr double kLeastAction = 0.02;
  std::vector<double> radii(part.dimension());
  std::vector<double> peaks(part.dimension());
  std::vector<double> offsets(part.dimension());
  for (int octave = -kOctaves + 3; octave <= 3; ++octave) {
    std::ranges::transform(well.widths, offsets.begin(),
                           [&](double width) { return std::ldexp(width, octave); });
    const std::vector<double> rise = rises(part, minimum, offsets);
    for (std::size_t site = 0; site < radii.size(); ++site) {
      const double curvature = rise[site] / (offsets[site] * offsets[site]);
      peaks[site] = std::max(peaks[site], curvature);
      // A wall reflects a slope into a kink, whose curvature falls from the first offset on.
      const Interval box = part.domain.box[site];
      const bool on_wall =
          !part.open() && !part.periodic() &&
          std::min(minimum.point[site] - box.low, box.high - minimum.point[site]) < offsets[site];
      if (octave == -kOctaves + 4 && on_wall && curvature < 0.75 * peaks[site]) {
        radii[site] = box.length();
      }
      const bool matters =
          rise[site] * offsets[site] * offsets[site] > kLeastAction * part.kinetic[site];
      if (radii[site] == 0 && curvature < peaks[site] / 3 && matters) {
        // At a pole the curvature falls from the start, and the state is smooth on its own scale.
        radii[site] = rise[site] > 1e3 * well.kinetic ? well.widths[site] / 8 : offsets[site] / 2;
      }
    }
  }
  return radii;
}

/// In many coordinates a radius only marks those along which W levels off, so that u has long
/// tails.
std::vector<double> rim_radii(const Part& part, const Descent& minimum, const Well& well) {
  const auto rise = [&](double widths) {
    std::vector<double> offsets(part.dimension());
    add_scaled(widths, well.widths, offsets);
    return rises(part, minimum, offsets);
  };
  const std::vector<double> near = rise(2);
  const std::vector<double> far = rise(8);
  const std::vector<double> farther = rise(32);
  std::vector<double> radii(part.dimension());
  for (std::size_t site = 0; site < radii.size(); ++site) {
    const bool room = part.open() || part.domain.box[site].length() > 20 * well.widths[site];
    radii[site] =
        room && far[site] < 6 * near[site] && farther[site] < 3 * far[site] ? well.widths[site] : 0;
  }
  return radii;
}

}  // namespace

void descend(const Part& part, std::size_t iterations, Descent& descent) {
  constexpr std::array kScales{4.0, 2.0, 1.0, 0.5, 0.25, 0.1, 0.03};
  constexpr double kLongestStep = 4;
  constexpr int kMostFailures = 8;
  int failures = 0;
  for (std::size_t iteration = 0; iteration < iterations && failures < kMostFailures; ++iteration) {
    const std::vector<double> around = stencil(part, descent.point, descent.reach);
    Points trials = repeated(descent.point, kScales.size() + 1);
    for (std::size_t site = 0; site < part.dimension(); ++site) {
      const double fall = around[2 * site] - around[2 * site + 1];
      const double curvature = around[2 * site] + around[2 * site + 1] - 2 * descent.value;
      const double step = fall / std::max(2 * curvature, std::abs(fall) / kLongestStep);
      for (std::size_t k = 0; std::isfinite(step) && k < kScales.size(); ++k) {
        trials(site, k) += kScales[k] * step * descent.reach[site];
      }
    }
    const auto lowest = static_cast<std::size_t>(std::ranges::min_element(around) - around.begin());
    trials(lowest / 2, kScales.size()) += (lowest % 2 == 0 ? -1 : 1) * descent.reach[lowest / 2];
    const std::vector<double> values = part.probe(trials);
    const auto best = static_cast<std::size_t>(std::ranges::min_element(values) - values.begin());
    const bool lower = values[best] < descent.value;
    failures = lower ? 0 : failures + 1;
    for (std::size_t site = 0; site < part.dimension(); ++site) {
      const double moved = lower ? std::abs(trials(site, best) - descent.point[site]) : 0;
      descent.reach[site] = std::clamp(moved, descent.reach[site] / 4, descent.reach[site] * 4);
      descent.point[site] = lower ? trials(site, best) : descent.point[site];
    }
    descent.value = std::min(descent.value, values[best]);
  }
}

Well fit_well(const Part& part, const Descent& lowest, bool each_width, Random random) {
  const std::size_t count = part.few() ? 256 : each_width ? 64 : 8;
  std::vector<double> widths = each_width ? balanced_widths(part, lowest) : lowest.reach;
  const Descent minimum = each_width ? away_from_steps(part, lowest, widths) : lowest;
  if (minimum.point != lowest.point) {
    widths = balanced_widths(part, minimum);
  }
  Well well{minimum.point, widths, std::vector<double>(part.dimension()), lowest.value};
  well = best_scaled(part, normal_points(part.dimension(), count, random), minimum, well);
  if (part.few()) {
    well.radii = curvature_radii(part, minimum, well);
  } else if (each_width) {
    well.radii = rim_radii(part, minimum, well);
  }
  return well;
}

Well round_well(const Part& part, Random random) {
  const std::vector<double> zeros(part.dimension());
  const Descent origin{zeros, std::vector<double>(part.dimension(), 1), 0};
  Well well = best_scaled(part, normal_points(part.dimension(), 1024, random), origin,
                          {zeros, origin.reach, zeros});
  well.radii = well.widths;  // A pole's state has long tails.
  well.floor = well.energy - 2 * well.kinetic;
  return well;
}

}  // namespace barron::natural
