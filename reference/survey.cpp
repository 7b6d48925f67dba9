#include "survey.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "parallel/errors.hpp"

namespace barron::reference {
namespace {

/// A state whose tail reaches this many times beyond its well counts as not bound.
constexpr double kLongestTail = 1e5;
/// The share of the kinetic energy by which the open window's walls may raise a level.
constexpr double kWallShare = 1e-12;

[[noreturn]] void throw_unbound(const Group& group) {
  throw InputError("--boundary open: nothing is bound, since the potential does not confine " +
                   names_of(group.coordinates));
}

void include(double x, Interval& range) {
  range = {std::min(range.low, x), std::max(range.high, x)};
}

/// Solves on coarse grids, each fitted to the states of the last, until the grid settles.
class Surveyor {
 public:
  Surveyor(const Group& group, const std::vector<Well>& wells, std::size_t wanted)
      : group_(group), wells_(wells), wanted_(wanted), open_(group.boundary == Boundary::kOpen) {
    constexpr std::array<double, kMaxGridAxes> kCells = {256, 40, 16};
    const double waves = std::pow(wanted, 1.0 / static_cast<double>(group.dimension()));
    const double cells = std::max(kCells.at(group.dimension() - 1), (open_ ? 8 : 4) * waves);
    grid_ = group.uniform_grid(2 * static_cast<std::size_t>(cells / 2));
    widths_ = well_widths(group, wells.front());
    for (std::size_t a = 0; a < grid_.size(); ++a) {
      place(a, wells.front().position[a], widths_[a], 6 * widths_[a]);
    }
  }

  /// The last level solved; bound() then tells whether its states are all bound.
  Level run() {
    constexpr int kRounds = 40;
    Guess guess{wells_.front().value, 0, {}};
    for (std::size_t a = 0; a < grid_.size(); ++a) {
      guess.scale += group_.kinetic[a] / (widths_[a] * widths_[a]);
    }
    guess.energy = std::ranges::min(sample(group_.field, nodes_of(grid_), group_.boundary));
    for (int round = 1;; ++round) {
      Level level = solve_level(group_, grid_, wanted_, guess, Communicator::alone());
      const bool moved = refit(level);
      if (!moved || round == kRounds || escaped_) return level;
      guess = {level.energies.front(), level.scale, {}};
    }
  }

  [[nodiscard]] bool bound() const { return !escaped_; }

  /// The least W at the window's edge and far beyond it: no level above that is bound.
  [[nodiscard]] double rim(const Level& level) const {
    double lowest = kInfinity;
    if (!open_) return lowest;
    TensorIndex index(nodes_of(level.grid));
    for (std::size_t c = 0; c < level.potential.size(); ++c, ++index) {
      for (std::size_t a = 0; a < level.grid.size(); ++a) {
        if (index[a] % (level.grid[a].cells - 1) == 0)
          lowest = std::min(lowest, level.potential[c]);
      }
    }
    for (const Well& well : wells_) {
      for (std::size_t a = 0; a < widths_.size(); ++a) {
        const double distance = std::abs(well.position[a] - wells_.front().position[a]);
        if (distance > kLongestTail * widths_[a]) lowest = std::min(lowest, well.value);
      }
    }
    return lowest;
  }

 private:
  /// Makes the axis fine within `half` of `centre`, and with open walls `radius` long either way.
  void place(std::size_t a, double centre, double half, double radius) {
    GridAxis& axis = grid_[a];
    if (open_) axis.range = {centre - radius, centre + radius};
    const bool concentrated =
        group_.boundary != Boundary::kPeriodic && (open_ || half < axis.range.length() / 12);
    axis.centre = concentrated ? centre : 0;
    axis.stretch = concentrated ? half : 0;
  }

  /// The span along an axis of the classically allowed region, W < the highest level. Its middle
  /// is that of the wells' bottoms if possible, which puts a kink or a pole there between nodes.
  [[nodiscard]] Interval allowed(const Level& level, std::size_t a) const {
    const double energy = level.energies.back();
    Interval bottoms{wells_.front().position[a], wells_.front().position[a]};
    for (const Well& well : wells_) {
      if (well.value < energy) include(well.position[a], bottoms);
    }
    Interval cells{kInfinity, -kInfinity};
    TensorIndex index(nodes_of(level.grid));
    for (std::size_t c = 0; c < level.potential.size(); ++c, ++index) {
      if (level.potential[c] <= energy + 1e-3 * level.scale) include(index[a], cells);
    }
    Interval span = bottoms;
    include(level.grid[a].position(cells.low), span);
    include(level.grid[a].position(cells.high + 1), span);
    const double shift = bottoms.middle() - span.middle();
    if (std::abs(shift) > span.length() / 6) return span;
    return {span.low + shift, span.high + shift};
  }

  /// Returns whether the grid changed enough to solve again.
  bool refit(const Level& level) {
    const bool confined = level.energies.back() < rim(level);
    bool moved = false;
    for (std::size_t a = 0; a < grid_.size(); ++a) {
      const GridAxis old = grid_[a];
      const Interval core = confined ? allowed(level, a)
                                     : Interval{old.centre - old.stretch, old.centre + old.stretch};
      const double half = core.length() / 2;
      double radius = old.range.length() / 2;
      const double growth = !open_ ? 1 : confined ? growth_for(level, a) : 4;
      radius = std::max(growth * radius, 1.5 * half);
      escaped_ = escaped_ || (open_ && radius > kLongestTail * std::max(half, widths_[a]));
      place(a, core.middle(), half, radius);
      const GridAxis& now = grid_[a];
      moved = moved || growth > 1 || now.stretch > 1.5 * old.stretch ||
              now.stretch < old.stretch / 1.5 || std::abs(now.centre - old.centre) > half / 4;
    }
    return moved;
  }

  /// By what factor to widen the window along an axis, from how the states press on its walls.
  [[nodiscard]] static double growth_for(const Level& level, std::size_t a) {
    double share = 0;
    for (std::size_t k = 0; k < level.states.size(); ++k) {
      share = std::max(share, level.wall_rise(k, a) / level.scale);
    }
    if (share < kWallShare) return 1;
    return share > 1e-2 ? 2 : 1.3;
  }

  const Group& group_;
  const std::vector<Well>& wells_;
  std::size_t wanted_;
  bool open_;
  bool escaped_ = false;
  Values widths_;
  Grid grid_;
};

/// Adds the states up to a clear gap, so that no cluster of levels is cut in two.
Level with_whole_clusters(const Group& group, Level level) {
  const std::size_t wanted = level.states.size();
  const std::size_t most = std::min<std::size_t>(wanted + 64, cell_count(level.grid) / 6);
  const auto gap_after = [&](std::size_t count) {
    return level.energies[count] - level.energies[count - 1];
  };
  double widest = 0;
  for (std::size_t extra = 2 * group.dimension(); widest < 0.01 * level.scale; extra *= 3) {
    if (wanted + extra > most) break;
    level = solve_level(group, level.grid, wanted + extra, level.guess_for(level.grid),
                        Communicator::alone());
    for (std::size_t count = wanted; count < wanted + extra; ++count) {
      widest = std::max(widest, gap_after(count));
    }
  }
  std::size_t count = wanted;
  while (count < level.states.size() && gap_after(count) < widest / 16) ++count;
  level.states.resize(count);
  level.energies.resize(count);
  level.kinetic.resize(count);
  return level;
}

}  // namespace

Survey survey_states(const Group& group, std::size_t wanted) {
  std::vector<Well> wells = find_wells(group);
  if (wells.empty()) {
    // W is nowhere finite: this throws, naming a point.
    static_cast<void>(sample(group.field, nodes_of(group.uniform_grid(1)), Boundary::kNeumann));
    throw_unbound(group);
  }
  const auto far = [](double x) { return std::abs(x) > kSearchRadius; };
  if (group.boundary == Boundary::kOpen && std::ranges::any_of(wells.front().position, far)) {
    throw_unbound(group);
  }

  std::optional<double> continuum;
  while (wanted > 0) {
    Surveyor surveyor(group, wells, wanted);
    Level level = surveyor.run();
    if (surveyor.bound()) {
      return {std::move(wells), with_whole_clusters(group, std::move(level)), wanted, continuum};
    }
    continuum = std::min(surveyor.rim(level), level.energies.back());
    const auto below = std::ranges::lower_bound(level.energies, *continuum);
    wanted = static_cast<std::size_t>(below - level.energies.begin());
  }
  throw_unbound(group);
}

}  // namespace barron::reference
