#include "solution/grid.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "solution/grid_record.hpp"

namespace barron {
namespace {

/// A value, then its derivative along each of up to three axes.
using Derivatives = std::array<double, 1 + kMaxGridAxes>;

/// Sums `values` against the stencils of the axes from kAxis on.
template <std::size_t kAxis = 0>
Derivatives contract(const Grid& grid, const std::array<Stencil, kMaxGridAxes>& stencils,
                     const std::vector<double>& values, std::size_t outer = 0) {
  const Stencil& stencil = stencils[kAxis];
  const bool last = kAxis + 1 == grid.size();
  Derivatives sum{};
  for (std::size_t j = 0; j < kStencilNodes; ++j) {
    const std::size_t node = outer * grid[kAxis].cells + stencil.nodes[j];
    Derivatives inner{};
    if (last) {
      inner[0] = values[node];
    } else if constexpr (kAxis + 1 < kMaxGridAxes) {
      inner = contract<kAxis + 1>(grid, stencils, values, node);
    }
    sum[0] += stencil.weights[j] * inner[0];
    sum[kAxis + 1] += stencil.slopes[j] * inner[0];
    for (std::size_t a = kAxis + 2; a < sum.size(); ++a) sum[a] += stencil.weights[j] * inner[a];
  }
  return sum;
}

class GridSolution final : public Solution {
 public:
  explicit GridSolution(GridStates states) : states_(std::move(states)) {
    std::vector<bool> on_grid(states_.domain.dimension());
    for (const GridFunctions& factor : states_.factors) {
      for (const GridAxis& axis : factor.grid) on_grid[axis.coordinate] = true;
    }
    for (std::size_t i = 0; i < on_grid.size(); ++i) {
      if (!on_grid[i]) free_.push_back(i);
    }
  }

  [[nodiscard]] std::size_t states() const override { return states_.levels.size(); }

  [[nodiscard]] std::vector<Interval> extent() const override {
    std::vector<Interval> box = states_.domain.box;
    for (const GridFunctions& factor : states_.factors) {
      for (const GridAxis& axis : factor.grid) box[axis.coordinate] = axis.range;
    }
    return box;
  }

  void evaluate(std::size_t state, const Points& points, std::span<double> values,
                Points* gradient) const override {
    const std::vector<std::size_t>& levels = states_.levels.at(state);
    Parts parts{Points(states_.factors.size() + free_.size(), points.columns()), gradient, {}};
    if (gradient != nullptr) gradient->reset(points.rows(), points.columns());
    for (const GridFunctions& factor : states_.factors) {
      add_factor(factor, levels[factor.grid.front().coordinate], points, parts);
    }
    for (const std::size_t coordinate : free_) add_mode(coordinate, levels, points, parts);

    // The product rule, without dividing by a part that may be zero.
    std::ranges::fill(values, 1.0);
    for (std::size_t part = parts.coordinates.size(); part-- > 0;) parts.multiply(part, values);
    std::ranges::fill(values, scale_);
    for (std::size_t part = 0; part < parts.coordinates.size(); ++part) {
      parts.multiply(part, values);
    }
  }

  double normalise(std::size_t /*state*/) override {
    scale_ = 1;
    for (const std::size_t i : free_) scale_ /= std::sqrt(states_.domain.box[i].length());
    return 0;
  }

  [[nodiscard]] Record to_record() const override { return barron::to_record(states_); }

 private:
  /// The functions whose product is u: a row of values each, and their own derivatives.
  struct Parts {
    Points values;
    Points* gradient;
    std::vector<std::vector<std::size_t>> coordinates;

    /// Scales the part's derivatives by the running product, then takes its values into that.
    void multiply(std::size_t part, std::span<double> product) {
      for (std::size_t p = 0; p < product.size(); ++p) {
        if (gradient != nullptr) {
          for (const std::size_t i : coordinates[part]) (*gradient)(i, p) *= product[p];
        }
        product[p] *= values(part, p);
      }
    }
  };

  void add_factor(const GridFunctions& factor, std::size_t level, const Points& points,
                  Parts& parts) const {
    const Grid& grid = factor.grid;
    const Ends ends = ends_at(states_.domain.boundary);
    const std::span<double> values = parts.values.row(parts.coordinates.size());
    auto& coordinates = parts.coordinates.emplace_back();
    for (const GridAxis& axis : grid) coordinates.push_back(axis.coordinate);
    std::array<Stencil, kMaxGridAxes> stencils;
    for (std::size_t p = 0; p < points.columns(); ++p) {
      for (std::size_t a = 0; a < grid.size(); ++a) {
        stencils[a] = stencil_at(grid[a], ends, points(coordinates[a], p));
      }
      const Derivatives u = contract(grid, stencils, factor.values[level]);
      values[p] = u[0];
      if (parts.gradient == nullptr) continue;
      for (std::size_t a = 0; a < grid.size(); ++a) (*parts.gradient)(coordinates[a], p) = u[a + 1];
    }
  }

  void add_mode(std::size_t coordinate, const std::vector<std::size_t>& levels,
                const Points& points, Parts& parts) const {
    const Interval range = states_.domain.box[coordinate];
    const FreeMode mode(states_.domain.boundary, range, levels[coordinate]);
    if (mode.wavenumber == 0) return;
    const std::span<double> values = parts.values.row(parts.coordinates.size());
    parts.coordinates.push_back({coordinate});
    for (std::size_t p = 0; p < points.columns(); ++p) {
      const double angle = mode.wavenumber * (points(coordinate, p) - range.low) - mode.phase;
      values[p] = mode.amplitude * std::cos(angle);
      if (parts.gradient == nullptr) continue;
      (*parts.gradient)(coordinate, p) = -mode.amplitude * mode.wavenumber * std::sin(angle);
    }
  }

  GridStates states_;
  std::vector<std::size_t> free_;  ///< The coordinates on no grid.
  double scale_ = 1;
};

}  // namespace

FreeMode::FreeMode(Boundary boundary, Interval range, std::size_t level) {
  std::size_t half_waves = level;
  bool sine = false;
  if (boundary == Boundary::kPeriodic) {
    half_waves = level + level % 2;
    sine = level > 0 && level % 2 == 0;
  } else if (boundary != Boundary::kNeumann) {
    half_waves = level + 1;
    sine = true;
  }
  amplitude = half_waves == 0 ? 1 : std::numbers::sqrt2;
  wavenumber = std::numbers::pi * static_cast<double>(half_waves) / range.length();
  phase = sine ? std::numbers::pi / 2 : 0;
}

std::unique_ptr<Solution> make_grid_solution(GridStates states) {
  return std::make_unique<GridSolution>(std::move(states));
}

std::unique_ptr<Solution> load_grid_solution(const Record& record) {
  return make_grid_solution(grid_states_from(record));
}

}  // namespace barron
