#pragma once

#include <cstddef>
#include <deque>
#include <optional>

#include "run/ensemble.hpp"
#include "run/job.hpp"
#include "run/replica.hpp"
#include "run/stopwatch.hpp"

namespace barron {

/// A team of ranks that works through its share of the replicas, one after another.
///
/// The ranks' clocks and signals differ, so every few milliseconds they agree on both in one small
/// allreduce, and decide from the agreed values alone. Calls are collective over the team.
class Worker {
 public:
  /// `turns` is the longest queue of any team: it divides the budget, so that all replicas get the
  /// same time. Earlier invocations ran for `earlier_seconds`.
  Worker(const Job& job, const Controls& controls, const Ensemble& start,
         std::deque<std::size_t> queue, std::size_t turns, double earlier_seconds,
         Communicator ranks);

  /// Sets up the next replica, if none is under way.
  void begin();
  /// Works until this invocation is `until` seconds old, it must stop, or the queue is empty.
  /// Saving takes `saving_seconds`.
  void work(double until, double saving_seconds);
  /// The replicas that have changed since the last call, as children named by their index.
  [[nodiscard]] Record take_records();

  [[nodiscard]] bool idle() const { return queue_.empty(); }
  [[nodiscard]] bool stopping() const { return stopping_; }

 private:
  void advance(double saving_seconds);
  void agree();
  void keep_record();
  void show_progress();
  [[nodiscard]] double replica_seconds() const { return now_ + replica_offset_; }

  const Job& job_;
  const Controls& controls_;
  const Ensemble& start_;
  std::deque<std::size_t> queue_;  ///< The replica under way comes first.
  std::size_t turns_;
  std::size_t turn_ = 0;
  double earlier_seconds_;
  Communicator ranks_;
  Stopwatch watch_;

  std::optional<Replica> replica_;
  double replica_offset_ = 0;
  std::optional<double> replica_budget_;
  Record records_;
  double next_progress_ = 0;

  // Agreed between the ranks.
  double now_ = 0;  ///< The age of this invocation.
  bool stopping_ = false;
  double comparison_seconds_ = 0;
  double longest_slice_ = 0;
  int steps_per_slice_ = 1;
};

}  // namespace barron
