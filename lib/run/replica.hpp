#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "run/history.hpp"
#include "run/job.hpp"
#include "run/report.hpp"

namespace barron {

/// One run of the method on a team of ranks: it trains, measures, and keeps the history. It is
/// told the time, so that the ranks decide alike. Calls are collective over the team unless noted.
class Replica {
 public:
  /// Goes on from `saved`, a record of to_record(), unless that is null.
  Replica(const Job& job, std::size_t index, const Record* saved, Communicator ranks);

  /// Takes up to `steps` steps, or does a slice of measuring. The replica has run for `seconds`,
  /// and has until `budget` for training and measuring.
  void advance(int steps, double seconds, std::optional<double> budget);

  /// Its solution, history, result and state after `seconds`.
  [[nodiscard]] Record to_record(double seconds);

  // The rest is not collective.

  [[nodiscard]] bool ended() const { return has_ended(report_.status); }
  [[nodiscard]] bool measuring() const { return asked_to_measure_ || at_limit_; }
  /// The fraction is that of this replica's steps.
  [[nodiscard]] Progress progress() const;
  /// This rank's guess of how long the final comparison with the known solution will take.
  [[nodiscard]] double comparison_seconds() const;

 private:
  void train(int steps, const Outlook& outlook);
  void conclude(Measurement measurement);
  [[nodiscard]] bool reached_step_limit() const;
  double rough_l2_error();
  [[nodiscard]] History::Row row(double seconds);

  const Job& job_;
  std::size_t index_;
  Communicator ranks_;
  std::unique_ptr<Method> method_;
  History history_;
  Report report_;
  bool asked_to_measure_ = false;
  bool at_limit_ = false;
  std::optional<Comparison> rough_comparison_;
  double rough_seconds_ = 0;  ///< What a rough comparison costs.
};

}  // namespace barron
