#include <algorithm>
#include <cmath>
#include <set>

#include "ladder.hpp"
#include "reference.hpp"
#include "richardson.hpp"
#include "roughness.hpp"

namespace barron::reference {
namespace {

constexpr double kDefaultTolerance = 1e-4;
/// While grids are this cheap, refining goes on to a far smaller error than the default asks.
constexpr std::size_t kCheapCells = 70'000;
constexpr double kCheapTolerance = 1e-9;

/// The coordinates that u depends on.
Coordinates active_coordinates(const Problem& problem) {
  const Couplings couplings = problem.source.couplings();
  const bool walls = problem.domain.boundary == Boundary::kDirichlet;
  std::set<std::size_t> active;
  for (const Coordinates& support : couplings.supports)
    active.insert(support.begin(), support.end());
  for (std::size_t i = 0; (walls || couplings.all_pairs) && i < problem.domain.dimension(); ++i) {
    active.insert(i);
  }
  if (active.empty()) active.insert(0);
  Coordinates coordinates(std::from_range, active);
  require_few(coordinates, walls ? "with --boundary dirichlet the solution depends on all"
                                 : "--source depends on");
  return coordinates;
}

/// The solution on one grid.
struct Stage {
  Grid grid;
  Values u;
  double energy = 0;  ///< -½∫fu over the grid's coordinates.
  double missed = 0;  ///< The norm of the change in u that the source between the nodes may make.
};

double norm(const Values& volumes, const Values& u) {
  return std::sqrt(inner_product(volumes, u, u));
}

Stage solve_stage(const Group& group, const Grid& grid, Communicator ranks) {
  // The source, then the mean of what the nodes miss of it, and the doubt in that mean.
  std::vector<Values> sources(3, Values(cell_count(grid)));
  ranks.together([&] {
    sources[0] = sample(group.field, nodes_of(grid), group.boundary);
    const Shifts shifts(group, grid);
    for (std::size_t shift = 0; shift < shifts.count(); ++shift) {
      const Values surprise = shifts.sample(shift, sources[0]).surprise;
      add_multiple(1.0 / static_cast<double>(shifts.count()), surprise, sources[1]);
      for (std::size_t c = 0; c < surprise.size(); ++c) {
        sources[2][c] = std::max(sources[2][c], std::abs(surprise[c]) * shifts.uncertainty());
      }
    }
  });
  const Differences differences(group, grid);
  const Values& volumes = differences.volumes();
  const std::vector<Values> u =
      solve_linear(differences, group.boundary != Boundary::kDirichlet, sources, ranks);
  return {grid, u[0], -inner_product(volumes, sources[0], u[0]) / 2,
          2 * norm(volumes, u[1]) + norm(volumes, u[2])};
}

/// The stages' limit at the finest one's nodes.
class Limit {
 public:
  Limit(const std::vector<Stage>& stages, Boundary boundary)
      : grid_(stages.back().grid),
        ends_(ends_between_grids(boundary)),
        volumes_(cell_volumes(grid_)) {
    Richardson richardson;
    std::vector<Values> functions;
    Values energies;
    for (const Stage& stage : stages) {
      richardson.add(stage.grid);
      functions.push_back(on_finest(stage));
      energies.push_back(stage.energy);
    }
    const auto combined = [&](const Richardson::Weights& weights) {
      Values sum(volumes_.size());
      for (std::size_t l = 0; l < weights.size(); ++l) {
        if (weights[l] != 0) add_multiple(weights[l], functions[l], sum);
      }
      return sum;
    };
    const Richardson::Distance distance = [&](Richardson::Weights one, const auto& other) {
      add_multiple(-1, other, one);
      return norm(volumes_, combined(one));
    };
    const std::size_t order = richardson.best_order(distance);
    const Richardson::Weights weights = richardson.weights(order);
    const double missed = stages.back().missed * weights.back();
    stage_ = {grid_, combined(weights), combine(weights, energies),
              richardson.error(order, distance) + missed};
  }

  [[nodiscard]] const Stage& stage() const { return stage_; }

  /// The relative L² error of the limit itself, or of one of its stages.
  [[nodiscard]] double accuracy(const Stage& stage) const {
    Values difference = on_finest(stage);
    add_multiple(-1, stage_.u, difference);
    const double error = stage_.missed + norm(volumes_, difference);
    return error == 0 ? 0 : 1e-13 + error / std::max(norm(volumes_, stage_.u), error);
  }

 private:
  [[nodiscard]] Values on_finest(const Stage& stage) const {
    return Resampler(stage.grid, ends_, nodes_of(grid_))(stage.u);
  }

  Grid grid_;
  Ends ends_;
  Values volumes_;
  Stage stage_;
};

std::vector<Grid> plan_grids(const Group& group, const Settings& settings) {
  const Grid shape = group.uniform_grid(0);
  if (settings.grid) {
    check_grid_size(group.dimension(), *settings.grid, 1);
    return ladder_around(shape, *settings.grid, 0);
  }
  Values detail;
  for (std::size_t a = 0; a < shape.size(); ++a) {
    detail.push_back(std::sqrt(group.box[a].length() / std::sqrt(group.kinetic[a])));
  }
  return automatic_ladder(shape, detail, 0);
}

}  // namespace

Result solve_poisson(const Problem& problem, const Settings& settings, Communicator ranks) {
  Group group(problem, problem.source, active_coordinates(problem));
  group.field =
      group.field + Field(group.dimension(), "--source", problem.source.constant(), nullptr);
  const double tolerance = settings.tolerance.value_or(kDefaultTolerance);

  std::vector<Stage> stages;
  std::optional<Limit> limit;
  for (const Grid& grid : plan_grids(group, settings)) {
    stages.push_back(solve_stage(group, grid, ranks));
    std::optional<double> accuracy;
    if (stages.size() >= Richardson::kLeastGrids) {
      limit.emplace(stages, group.boundary);
      accuracy = limit->accuracy(limit->stage());
    }
    settings.progress({grid, stages.back().energy, accuracy});
    const bool cheap = !settings.tolerance && 2 * cell_count(grid) < kCheapCells;
    const bool done = accuracy && *accuracy <= (cheap ? kCheapTolerance : tolerance);
    if (agreed(done && !settings.grid, ranks)) break;
  }

  const auto asked = std::ranges::find(stages, settings.grid, [](const Stage& stage) {
    return std::optional(stage.grid.front().cells);
  });
  const Stage& answer = asked != stages.end() ? *asked : limit.value().stage();
  const double accuracy = limit.value().accuracy(answer);
  double energy = answer.energy;
  for (std::size_t i = 0; i < problem.domain.dimension(); ++i) {
    if (!std::ranges::binary_search(group.coordinates, i)) energy *= problem.domain.box[i].length();
  }

  Result result;
  result.measurement.energies = {{{energy, 0}, accuracy}};
  result.measurement.tolerance = tolerance;
  result.measurement.converged = accuracy <= tolerance;
  result.states = {
      problem.domain, {{answer.grid, {answer.u}}}, {Coordinates(problem.domain.dimension())}};
  return result;
}

}  // namespace barron::reference
