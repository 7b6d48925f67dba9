#include "run/history.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "parallel/errors.hpp"

namespace barron {
namespace {

constexpr std::uint64_t kRowsPerDoubling = 16;

}  // namespace

History::History(const Record& record, std::int64_t last_step) {
  for (const auto& [step, row] : rows_of(record)) {
    if (step <= last_step && due(step)) add(step, row);
  }
}

bool History::lacks(std::int64_t step) const {
  return step > (steps_.empty() ? 0 : steps_.back());
}

bool History::due(std::int64_t step) const {
  const auto count = static_cast<std::uint64_t>(step);
  const std::uint64_t stride = std::max(std::bit_floor(count) / kRowsPerDoubling, std::uint64_t{1});
  return lacks(step) && (count & (stride - 1)) == 0;
}

void History::add(std::int64_t step, const Row& row) {
  steps_.push_back(step);
  for (const auto& entry : row) columns_.try_emplace(entry.first);
  for (auto& [name, column] : columns_) {
    column.resize(steps_.size(), std::numeric_limits<double>::quiet_NaN());
    if (row.contains(name)) column.back() = row.at(name);
  }
}

Record History::to_record() const {
  Record record;
  record.set_integers("step", steps_);
  // Readers can count on these two columns even before the first step.
  record.set_reals("seconds", {});
  record.set_reals("energy", {});
  for (const auto& [name, column] : columns_) record.set_reals(name, column);
  return record;
}

std::map<std::int64_t, History::Row> rows_of(const Record& history) {
  const std::vector<std::int64_t>& steps = history.integers("step");
  std::map<std::int64_t, History::Row> rows;
  for (const auto& [name, value] : history.values()) {
    const auto* column = std::get_if<Array<double>>(&value);
    if (column == nullptr) continue;
    if (column->values.size() != steps.size()) {
      throw InputError("the history's columns differ in length");
    }
    for (std::size_t i = 0; i < steps.size(); ++i) rows[steps[i]][name] = column->values[i];
  }
  return rows;
}

}  // namespace barron
