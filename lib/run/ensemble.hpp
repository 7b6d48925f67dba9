#pragma once

#include <cstddef>
#include <map>

#include "io/record.hpp"
#include "run/report.hpp"

namespace barron {

/// What each replica of a run has reached: its solution, history, result and state. This is where
/// the file's layout for one replica and for several is known.
class Ensemble {
 public:
  /// Takes those of the `size` replicas that a result file's contents hold.
  Ensemble(const Record& contents, std::size_t size);

  /// Null until the replica has started.
  [[nodiscard]] const Record* find(std::size_t replica) const;
  void set(std::size_t replica, Record record);

  [[nodiscard]] bool ended(std::size_t replica) const;
  [[nodiscard]] bool ended() const;
  [[nodiscard]] double seconds(std::size_t replica) const;
  /// Withdraws the results, so that all replicas go on.
  void reopen();

  /// The means over the replicas, once all have ended; their spread is among the details.
  [[nodiscard]] Report report() const;
  /// Sets every group of `contents` that comes from the replicas, except /result.
  void store(Record& contents) const;

 private:
  [[nodiscard]] Record mean_history() const;

  std::size_t size_;
  std::map<std::size_t, Record> replicas_;
};

}  // namespace barron
