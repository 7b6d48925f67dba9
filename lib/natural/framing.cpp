#include "natural/framing.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <optional>

#include "natural/reach.hpp"

namespace barron::natural {
namespace {

/// A Gaussian's u² falls to 1e-16 over this many standard deviations.
constexpr double kGaussianReach = 8.5;
/// A window that would span more of the box than this takes all of it.
constexpr double kWholeBoxShare = 0.6;
/// A box is roomy if a Gaussian's whole reach is less than this many times as long.
constexpr double kRoomyBox = 1.6;
/// A window this many times wider than the state's core, or than a dimple in W, is focused on it.
constexpr double kFocusRatio = 13;

/// The same for a state with exponential tails, down to 1e-11.
constexpr double kExponentialReach = 15;

double reach_of(const Part& part, const Well& well, std::size_t site) {
  return !part.few() && well.radii[site] > 0 ? kExponentialReach : kGaussianReach;
}

std::size_t feature_count(const Part& part, const Symmetry& symmetry) {
  constexpr std::array<std::size_t, kFewCoordinates> kCounts{Axis::kMostFeatures, 72, 44};
  if (part.few()) {
    return kCounts[part.dimension() - 1];
  }
  return symmetry.classes(part.dimension()) > 100 ? 16 : 40;
}

std::vector<Interval> narrower(std::vector<Interval> left, const std::vector<Interval>& right) {
  std::ranges::transform(left, right, left.begin(), [](Interval a, Interval b) {
    return Interval{std::max(a.low, b.low), std::min(a.high, b.high)};
  });
  return left;
}

Interval with_mirror_image(Interval range, const Symmetry& symmetry, std::size_t site) {
  if (!symmetry.mirrored(site)) {
    return range;
  }
  const double centre = symmetry.centres[site];
  return hull(range, {2 * centre - range.high, 2 * centre - range.low});
}

/// The frame that holds `wanted`: it ends at the box's walls where they are near, else in cuts.
Frame frame_over(const Part& part, const Terrain& terrain, const Symmetry& symmetry,
                 std::size_t site, Interval wanted) {
  wanted = with_mirror_image(wanted, symmetry, site);
  const Interval box = part.domain.box[site];
  Frame frame{wanted, {End::kCut, End::kCut}, 0, 0, box, terrain.powers[site]};
  if (part.open()) {
    return frame;
  }
  if (!part.periodic()) {
    wanted = {std::max(wanted.low, box.low), std::min(wanted.high, box.high)};
  }
  const bool whole = wanted.length() > kWholeBoxShare * box.length();
  const End wall = part.periodic() ? End::kPeriodic : frame.walled() ? End::kHard : End::kFlat;
  const double near = part.periodic() ? -1e300 : wanted.length() / 10;
  if (whole || wanted.low - box.low < near) {
    wanted.low = box.low;
    frame.ends[0] = wall;
  }
  if (whole || box.high - wanted.high < near) {
    wanted.high = box.high;
    frame.ends[1] = wall;
  }
  frame.window = wanted;
  return frame;
}

void focus_on(Frame& frame, const Symmetry& symmetry, std::size_t site, double centre, double width,
              double ratio) {
  if (symmetry.mirrored(site)) {
    width = std::max(width, 2 * std::abs(centre - symmetry.centres[site]));
    centre = symmetry.centres[site];
  }
  const bool sharper = frame.focus_width == 0 || width < frame.focus_width;
  if (!frame.periodic() && sharper && width > 0 && frame.window.length() > ratio * width) {
    frame.focus = centre;
    frame.focus_width = width;
  }
}

/// Focuses on the deepest well in the window whose curvature is confined to a small part of it.
void focus_on_dimple(Frame& frame, const Terrain& terrain, const Symmetry& symmetry,
                     std::size_t site) {
  const Well* deepest = nullptr;
  for (const Well& well : terrain.survey.wells) {
    const double x = well.centre[site];
    if (well.radii[site] > 0 && frame.window.length() > kFocusRatio * well.radii[site] &&
        frame.window.low <= x && x <= frame.window.high &&
        (deepest == nullptr || well.floor < deepest->floor)) {
      deepest = &well;
    }
  }
  if (deepest != nullptr) {
    focus_on(frame, symmetry, site, deepest->centre[site], deepest->radii[site], kFocusRatio);
  }
}

/// The masses of a frame's cells, from a distribution function.
std::vector<double> cell_masses(const Frame& frame, const std::function<double(double)>& below) {
  std::vector<double> masses;
  double passed = below(frame.window.low);
  for (std::size_t cell = 1; cell <= kCells; ++cell) {
    const double next = below(frame.from_unit(2 * static_cast<double>(cell) / kCells - 1));
    masses.push_back(std::max(next - passed, 1e-300));
    passed = next;
  }
  return masses;
}

/// A basis for a Gaussian in each class's range, or for a uniform density in a whole box.
std::shared_ptr<const Basis> gaussian_basis(const Part& part, const Terrain& terrain,
                                            const Symmetry& symmetry,
                                            const std::vector<Interval>& ranges, bool confined) {
  Basis basis{symmetry, {}, part.kinetic};
  std::vector<Interval> wanted = ranges;
  for (std::size_t site = 0; site < part.dimension(); ++site) {
    Interval& shared = wanted[symmetry.class_of(site, part.dimension())];
    shared = hull(shared, ranges[site]);
  }
  for (std::size_t site = 0; site < symmetry.classes(part.dimension()); ++site) {
    Frame frame = frame_over(part, terrain, symmetry, site, wanted[site]);
    focus_on_dimple(frame, terrain, symmetry, site);
    const bool cut = frame.ends[0] == End::kCut || frame.ends[1] == End::kCut;
    const Interval both = with_mirror_image(wanted[site], symmetry, site);
    // Walkers would soon leave most of such a box, and features fitted to all of it would stray.
    const bool small = !part.few() && both.length() < kRoomyBox * frame.window.length();
    const Interval range = symmetry.mirrored(site) && !small ? frame.window : both;
    const auto below = [&](double x) {
      if (!part.few() && frame.focus_width > 0) {
        return std::tanh((x - range.middle()) / range.length() * 1.8 * kExponentialReach);
      }
      const double z = (x - range.middle()) / range.length() * 2 * kGaussianReach;
      return cut || confined || (small && !frame.periodic()) ? std::erf(z / std::numbers::sqrt2)
                                                             : x;
    };
    basis.axes.emplace_back(frame, cell_masses(frame, below), feature_count(part, symmetry),
                            terrain.knots[site]);
  }
  return std::make_shared<const Basis>(std::move(basis));
}

/// Where u² should have fallen by many powers of ten, going on from two quantiles as an exponential
/// would; or well past the present end, if the state reaches that.
double far_end(const Marginals& marginals, std::size_t axis, std::size_t side, bool quadrature) {
  const double inner = marginals.quantile(axis, side, quadrature ? 1e-3 : 3e-2);
  const double outer = marginals.quantile(axis, side, quadrature ? 1e-6 : 3e-3);
  const double end = outer + (outer - inner) * (quadrature ? 3 : 7);
  const Frame& frame = marginals.basis().axes[axis].frame();
  const double edge_mass = marginals.edge_mass(axis, side);
  if (frame.ends[side] != End::kCut || edge_mass < 1e-11) {
    return end;
  }
  const double outwards = (edge_mass > 1e-4 ? 1 : 0.2) * frame.window.length();
  return side == 0 ? std::min(end, frame.window.low - outwards)
                   : std::max(end, frame.window.high + outwards);
}

/// The first axis whose marginal all but vanishes at the middle of its window.
std::optional<std::size_t> split_axis(const Marginals& marginals) {
  const Basis& basis = marginals.basis();
  // Coordinates that are exchanged and mirrored one by one have more than two wells.
  const bool many_wells =
      basis.axes.size() < basis.dimension() && !basis.symmetry.own_mirror.empty();
  for (std::size_t axis = 0; !many_wells && axis < basis.axes.size(); ++axis) {
    const Interval window = basis.axes[axis].frame().window;
    if (marginals.below(axis, window.middle() + window.length() / 64) < 0.5 + 5e-4) {
      return axis;
    }
  }
  return std::nullopt;
}

}  // namespace

std::shared_ptr<const Basis> whole_box(const Part& part, const Terrain& terrain) {
  Basis basis{terrain.symmetry, {}, part.kinetic};
  for (std::size_t site = 0; site < terrain.symmetry.classes(part.dimension()); ++site) {
    const Frame frame = frame_over(part, terrain, terrain.symmetry, site, part.domain.box[site]);
    const auto below = [&](double x) {
      const double angle = 2 * std::numbers::pi * (x - frame.window.low) / frame.window.length();
      return frame.walled() ? angle - std::sin(angle) : angle;
    };
    basis.axes.emplace_back(frame, cell_masses(frame, below), feature_count(part, terrain.symmetry),
                            terrain.knots[site]);
  }
  return std::make_shared<const Basis>(std::move(basis));
}

std::shared_ptr<const Basis> frame_all_wells(const Part& part, const Terrain& terrain) {
  std::vector<Interval> ranges = terrain.survey.allowed;
  const Well& best = terrain.survey.wells.front();
  for (std::size_t site = 0; site < part.dimension(); ++site) {
    const double margin = (reach_of(part, best, site) - 2) * best.widths[site];
    ranges[site] = {ranges[site].low - margin, ranges[site].high + margin};
    for (const Well& well : terrain.survey.wells) {
      ranges[site] = well.floor <= best.energy || &well == &best
                         ? hull(ranges[site], around(well, site, reach_of(part, well, site)))
                         : ranges[site];
    }
  }
  ranges = narrower(ranges, tunnelling_reach(part, terrain.survey.allowed, ranges, best.energy));
  return gaussian_basis(part, terrain, terrain.symmetry, ranges, false);
}

std::shared_ptr<const Basis> frame_well(const Part& part, const Terrain& terrain,
                                        const Well& well) {
  std::vector<Interval> ranges;
  Symmetry symmetry = terrain.symmetry;
  for (std::size_t site = 0; site < part.dimension(); ++site) {
    ranges.push_back(around(well, site, reach_of(part, well, site)));
    const double offset =
        well.centre[site] - well.centre[terrain.symmetry.class_of(site, part.dimension())];
    symmetry = std::abs(offset) < well.widths[site] ? symmetry : Symmetry();
  }
  symmetry.mirror = symmetry.two_images = false;
  symmetry.own_mirror.clear();
  return gaussian_basis(part, terrain, symmetry, ranges, true);
}

bool wants_two_images(const Part& part, const Marginals& marginals) {
  const Symmetry& symmetry = marginals.basis().symmetry;
  if (!symmetry.mirror || symmetry.two_images) {
    return false;
  }
  return part.few() ? split_axis(marginals).has_value()
                    : symmetry.own_mirror.empty() && marginals.two_wells();
}

std::shared_ptr<const Basis> frame_marginals(const Part& part, const Terrain& terrain,
                                             const Marginals& marginals, double energy) {
  Basis basis{marginals.basis().symmetry, {}, part.kinetic};
  basis.symmetry.two_images = basis.symmetry.two_images || wants_two_images(part, marginals);
  if (part.few() && wants_two_images(part, marginals) && !basis.symmetry.own_mirror.empty()) {
    basis.symmetry.own_mirror[split_axis(marginals).value_or(0)] = false;
  }
  std::vector<Interval> cores;
  std::vector<Interval> tails;
  for (std::size_t site = 0; site < part.dimension(); ++site) {
    const std::size_t axis = basis.symmetry.class_of(site, part.dimension());
    cores.push_back({marginals.quantile(axis, 0, 0.02), marginals.quantile(axis, 1, 0.02)});
    tails.push_back(
        {far_end(marginals, axis, 0, part.few()), far_end(marginals, axis, 1, part.few())});
  }
  std::vector<Interval> wanted = tunnelling_reach(part, cores, tails, energy);
  // In one coordinate that reach is sharp. In more it is a bound, and the tails may tell better.
  wanted = part.dimension() == 1 ? wanted : narrower(wanted, tails);
  for (std::size_t site = 0; site < marginals.basis().axes.size(); ++site) {
    Frame frame = frame_over(part, terrain, basis.symmetry, site, wanted[site]);
    const double quartiles = marginals.quantile(site, 1, 0.25) - marginals.quantile(site, 0, 0.25);
    const double core = quartiles / 1.35;
    focus_on(frame, basis.symmetry, site, marginals.quantile(site, 0, 0.5), 2 * core, kFocusRatio);
    focus_on_dimple(frame, terrain, basis.symmetry, site);
    const Interval box = part.domain.box[site];
    const auto below = [&](double x) {
      double mass = marginals.below(site, x);
      for (const double shift : {-box.length(), box.length()}) {
        mass += part.periodic() ? marginals.below(site, x + shift) : 0;
      }
      return mass;
    };
    basis.axes.emplace_back(frame, cell_masses(frame, below), feature_count(part, basis.symmetry),
                            terrain.knots[site]);
  }
  return std::make_shared<const Basis>(std::move(basis));
}

std::shared_ptr<const Basis> frame_enclosure(const Part& part, const Terrain& terrain,
                                             std::span<const Interval> windows) {
  Basis basis{{}, {}, part.kinetic};
  for (std::size_t site = 0; site < part.dimension(); ++site) {
    Frame frame = frame_over(part, terrain, {}, site, windows[site]);
    frame.walls = frame.window;
    for (const std::size_t side : {0, 1}) {
      if (frame.ends[side] == End::kCut) {
        frame.ends[side] = End::kHard;
        frame.powers[side] = 1;
      }
    }
    if (terrain.survey.wells.size() == 1) {
      const Well& well = terrain.survey.wells.front();
      focus_on(frame, {}, site, well.centre[site], 4 * well.widths[site], 3);
    }
    focus_on_dimple(frame, terrain, {}, site);
    const std::vector<double> even(kCells, 1);
    basis.axes.emplace_back(frame, even, feature_count(part, {}), terrain.knots[site]);
  }
  return std::make_shared<const Basis>(std::move(basis));
}

double least_ratio(const Basis& above, const Basis& below) {
  double least = std::numeric_limits<double>::max();
  for (std::size_t axis = 0; axis < above.axes.size(); ++axis) {
    least = std::min(
        least, above.axes[axis].frame().window.length() / below.axes[axis].frame().window.length());
  }
  return least;
}

double truncation_error(const Part& part, const Marginals& marginals) {
  // The flux κ u u' through an end, for a tail that spans a thirty-second of the window.
  constexpr double kFluxScale = 3000;
  const Basis& basis = marginals.basis();
  double error = 0;
  for (std::size_t site = 0; site < part.dimension(); ++site) {
    const Frame& frame = basis.frame(site);
    const Interval box = part.domain.box[site];
    const std::array<bool, 2> real{frame.window.low == box.low, frame.window.high == box.high};
    for (const std::size_t side : {0, 1}) {
      if (frame.ends[side] == End::kCut ||
          (frame.ends[side] == End::kHard && (part.open() || !real[side]))) {
        const double mass =
            marginals.edge_mass(basis.symmetry.class_of(site, part.dimension()), side);
        error += kFluxScale * mass * part.kinetic[site] / std::pow(frame.window.length(), 2);
      }
    }
  }
  return error;
}

}  // namespace barron::natural
