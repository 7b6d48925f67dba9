#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "io/atomic_file.hpp"

namespace barron {

/// When a run is over. The first limit reached ends it.
struct Limits {
  std::optional<std::int64_t> steps;
  /// Seconds of running time, with set-up and the final measurement, summed over resumes.
  std::optional<double> budget;
  /// Absent: the method's default. Zero: run to the other limits.
  std::optional<double> tolerance;
  bool operator==(const Limits&) const = default;
};

/// How far rank 0's replica has come.
struct Progress {
  std::size_t replica = 0;  ///< Counted from 0.
  std::size_t replicas = 1;
  std::int64_t steps = 0;
  double seconds = 0;
  /// The share of the whole run that is done, if a limit is known.
  std::optional<double> fraction;
  bool measuring = false;
  std::map<std::string, double> figures;
};

/// How one invocation is watched, saved and stopped. Nothing here changes the result.
struct Controls {
  /// Result and checkpoint. Empty: nothing is saved.
  std::filesystem::path output;
  Existing existing = Existing::kRefuse;
  /// Write `output` only if the run is stopped.
  bool only_if_stopped = false;
  double checkpoint_every = 60;

  /// Budget and walltime count from here.
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  /// Save and stop before this many seconds have passed.
  std::optional<double> walltime;
  /// Polled on every rank. Once it is true on any, all save and stop.
  std::function<bool()> stop_requested;
  /// Called on rank 0, at most ten times a second.
  std::function<void(const Progress&)> progress;
};

}  // namespace barron
