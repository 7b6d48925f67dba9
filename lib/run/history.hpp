#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "io/record.hpp"

namespace barron {

/// A run's figures against its step count. Rows thin out as the steps grow, so the size is
/// logarithmic in the run's length, and all runs record the same steps.
class History {
 public:
  using Row = std::map<std::string, double>;

  History() = default;
  /// The regular rows of a /history group up to `last_step`. Throws InputError.
  History(const Record& record, std::int64_t last_step);

  /// Whether `step` comes after the last row.
  [[nodiscard]] bool lacks(std::int64_t step) const;
  /// Whether `step` is to get a regular row now.
  [[nodiscard]] bool due(std::int64_t step) const;
  /// Names that a row lacks, or that earlier rows lacked, get NaN there.
  void add(std::int64_t step, const Row& row);

  [[nodiscard]] Record to_record() const;

 private:
  std::vector<std::int64_t> steps_;
  std::map<std::string, std::vector<double>> columns_;
};

/// The rows of a /history group, by step. Throws InputError.
[[nodiscard]] std::map<std::int64_t, History::Row> rows_of(const Record& history);

}  // namespace barron
