#include "flow/state.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "parallel/errors.hpp"

namespace barron::flow {
namespace {

/// The one list of numbers and matrices, for saving and for loading.
template <class AnyState, class AnyUnits, class Number, class Table>
void for_each_entry(AnyState& state, AnyUnits& units, const Number& number, const Table& table) {
  number("energy_offset", units.offset);
  number("energy_unit", units.energy);
  number("value_unit", units.value);
  number("first_energy", state.first_energy);
  number("trend_energy", state.trend.energy);
  number("trend_weight", state.trend.weight);
  number("trend_mean", state.trend.mean);
  number("multiplier", state.momentum.multiplier);
  number("speed", state.momentum.speed);
  table("energy_gradient", state.momentum.energy);
  table("constraint_gradient", state.momentum.constraint);
  table("gradient_squares", state.momentum.squares);
}

void require_saved(bool condition, const std::string& entry) {
  if (!condition) throw InputError(fmt::format("the checkpoint's entry '{}' is not valid", entry));
}

}  // namespace

Record to_record(const State& state, const Plan& plan) {
  Record record;
  record.set_child("network", to_record(Network{plan.frame, converted<double>(state.particles)}));
  record.set_integer("steps", state.steps);
  record.set_integer("batch", static_cast<std::int64_t>(plan.batch));
  for_each_entry(
      state, plan.units, [&](const char* name, double value) { record.set(name, value); },
      [&](const char* name, const Matrix<float>& matrix) {
        record.set_matrix(name, converted<double>(matrix));
      });
  return record;
}

State state_from(const Record& record, Plan& plan) {
  const Network network = network_from(record.child("network"));
  require_saved(network.frame.box == plan.frame.box, "box");
  require_saved(std::ranges::includes(network.frame.coordinates, plan.frame.coordinates),
                "coordinates");
  plan.adopt(network);
  plan.batch = record.integer("batch");
  require_saved(plan.batch >= 1 && plan.batch <= (plan.dataset == 0 ? kMostBatch : plan.dataset),
                "batch");

  State state(network.particles);
  state.steps = record.integer("steps");
  require_saved(state.steps >= 0, "steps");
  for_each_entry(
      state, plan.units, [&](const char* name, double& value) { value = record.real(name); },
      [&](const char* name, Matrix<float>& matrix) {
        const Matrix<double> saved = record.matrix(name);
        require_saved(saved.rows() == matrix.rows() && saved.columns() == matrix.columns(), name);
        matrix = converted<float>(saved);
      });
  return state;
}

}  // namespace barron::flow
