#include "solution/grid_record.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <string_view>

#include "parallel/errors.hpp"

namespace barron {
namespace {

constexpr std::array<std::string_view, 4> kWalls = {"neumann", "dirichlet", "periodic", "open"};

void require(bool condition, const std::string& entry) {
  if (!condition) throw InputError("the grid solution's entry '" + entry + "' is damaged");
}

template <class T>
const Array<T>& array_in(const Record& record, const char* name, std::size_t rank) {
  require(record.values().contains(name), name);
  const auto* array = std::get_if<Array<T>>(&record.values().at(name));
  require(array != nullptr && array->shape.size() == rank && !array->values.empty(), name);
  return *array;
}

std::string factor_name(std::size_t factor) {
  return "factor_" + std::to_string(factor + 1);
}

Record factor_record(const GridFunctions& factor) {
  Record record;
  Array<double> axes{{factor.grid.size(), 4}, {}};
  Array<double> functions{{factor.values.size()}, {}};
  std::vector<std::int64_t> coordinates;
  for (const GridAxis& axis : factor.grid) {
    coordinates.push_back(static_cast<std::int64_t>(axis.coordinate) + 1);
    axes.values.insert(axes.values.end(),
                       {axis.range.low, axis.range.high, axis.centre, axis.stretch});
    functions.shape.push_back(axis.cells);
    record.set_reals("x" + std::to_string(axis.coordinate + 1), axis.nodes());
  }
  for (const auto& values : factor.values) {
    functions.values.insert(functions.values.end(), values.begin(), values.end());
  }
  record.set_integers("coordinates", coordinates);
  record.set("axes", std::move(axes));
  record.set("u", std::move(functions));
  return record;
}

GridFunctions factor_from(const Record& record, std::size_t dimension) {
  const auto& coordinates = record.integers("coordinates");
  const std::size_t rank = coordinates.size();
  require(rank >= 1 && rank <= kMaxGridAxes, "coordinates");
  const Matrix<double> axes = record.matrix("axes");
  require(axes.rows() == rank && axes.columns() == 4, "axes");
  const auto& functions = array_in<double>(record, "u", rank + 1);

  GridFunctions factor;
  for (std::size_t a = 0; a < rank; ++a) {
    const GridAxis axis{static_cast<std::size_t>(coordinates[a]) - 1,
                        {axes(a, 0), axes(a, 1)},
                        functions.shape[a + 1],
                        axes(a, 2),
                        axes(a, 3)};
    require(axis.coordinate < dimension, "coordinates");
    require(axis.cells >= kStencilNodes, "u");
    require(std::isnormal(axis.spacing(0)) && axis.spacing(0) > 0, "axes");
    factor.grid.push_back(axis);
  }
  const auto cells = static_cast<std::ptrdiff_t>(cell_count(factor.grid));
  for (auto at = functions.values.begin(); functions.values.end() - at >= cells; at += cells) {
    factor.values.emplace_back(at, at + cells);
  }
  return factor;
}

Domain domain_from(const Record& record) {
  Domain domain;
  const auto* wall = std::ranges::find(kWalls, record.text("boundary"));
  require(wall != kWalls.end(), "boundary");
  domain.boundary = static_cast<Boundary>(wall - kWalls.begin());
  const Matrix<double> box = record.matrix("box");
  require(box.columns() == 2, "box");
  for (std::size_t i = 0; i < box.rows(); ++i) domain.box.push_back({box(i, 0), box(i, 1)});
  return domain;
}

}  // namespace

Record to_record(const GridStates& states) {
  const std::size_t dimension = states.domain.dimension();
  Array<double> box{{dimension, 2}, {}};
  for (const Interval& range : states.domain.box) {
    box.values.insert(box.values.end(), {range.low, range.high});
  }
  Array<std::int64_t> levels{{states.levels.size(), dimension}, {}};
  for (const auto& state : states.levels) {
    levels.values.insert(levels.values.end(), state.begin(), state.end());
  }
  Record record;
  record.set("kind", std::string("grid"));
  record.set("boundary", std::string(kWalls.at(static_cast<std::size_t>(states.domain.boundary))));
  record.set("box", std::move(box));
  record.set("levels", std::move(levels));
  for (std::size_t f = 0; f < states.factors.size(); ++f) {
    record.set_child(factor_name(f), factor_record(states.factors[f]));
  }
  return record;
}

GridStates grid_states_from(const Record& record) {
  GridStates states{domain_from(record), {}, {}};
  const std::size_t dimension = states.domain.dimension();
  const auto& levels = array_in<std::int64_t>(record, "levels", 2);
  require(levels.shape[1] == dimension, "levels");
  const auto row = static_cast<std::ptrdiff_t>(dimension);
  for (auto at = levels.values.begin(); levels.values.end() - at >= row; at += row) {
    states.levels.emplace_back(at, at + row);
  }
  for (std::size_t f = 0; record.children().contains(factor_name(f)); ++f) {
    GridFunctions factor = factor_from(record.child(factor_name(f)), dimension);
    for (const auto& state : states.levels) {
      require(state[factor.grid.front().coordinate] < factor.values.size(), "levels");
    }
    states.factors.push_back(std::move(factor));
  }
  return states;
}

}  // namespace barron
