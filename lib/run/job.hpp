#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "io/record.hpp"
#include "parallel/communicator.hpp"
#include "problem/problem.hpp"
#include "run/controls.hpp"
#include "run/method.hpp"
#include "solution/comparison.hpp"

namespace barron {

/// What the loop is to do, the same on all ranks.
struct Job {
  Problem problem;
  std::string method;  ///< Its name, for the report.
  /// Collective over the ranks given. Replicas count from 0.
  std::function<std::unique_ptr<Method>(std::uint32_t replica, Communicator)> make_method;
  std::size_t replicas = 1;
  Limits limits;
  std::optional<KnownSolution> known;
  /// A /solution group for replicas that start afresh.
  std::optional<Record> initial;
  /// The result file as it stands: /problem and /options alone, or a checkpoint to go on from.
  Record contents;
  /// Replicas that have ended go on too.
  bool extend = false;
};

}  // namespace barron
