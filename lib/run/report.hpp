#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "io/record.hpp"
#include "problem/problem.hpp"
#include "run/result.hpp"

namespace barron {

/// Stands for a figure that a run did not produce.
inline constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

inline constexpr std::size_t kMostReplicas = 1000;

/// kRunning marks a checkpoint whose run is still going, or was killed.
enum class Status { kRunning, kStopped, kFinished, kConverged, kUnreliable };

[[nodiscard]] std::string to_string(Status status);

/// False for a run that can be resumed without a new limit.
[[nodiscard]] bool has_ended(Status status);

/// The status of a run that ended with this measurement.
[[nodiscard]] Status status_of(const Measurement& measurement);

/// How a run ended: what --json prints and the file's /result group holds.
struct Report {
  Equation equation = Equation::kEigenvalue;
  std::string method;  ///< "natural", "flow" or "grid".
  Status status = Status::kRunning;
  /// Without energies until the run has ended.
  Measurement measurement;
  std::optional<double> reference_energy;
  std::optional<double> l2_error;
  std::int64_t steps = 0;
  double train_seconds = 0;
  double seconds = 0;
  int ranks = 1;
  /// With several replicas, each one's report; the members above are then their mean.
  std::vector<Report> replicas;
  /// Further numbers or text, which become entries of /result and keys of the JSON.
  Record details;
};

[[nodiscard]] Record to_record(const Report& report);
/// The inverse, without `replicas`. Throws InputError.
[[nodiscard]] Report report_from(const Record& record);
/// The report of a whole result file, with its replicas.
[[nodiscard]] Report report_in(const Record& contents);

}  // namespace barron
