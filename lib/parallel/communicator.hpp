#pragma once

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace barron {

/// Starts MPI, with one BLAS thread a rank, and ends it.
class MpiSession {
 public:
  MpiSession();
  ~MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
};

/// The global indices [first, first + count).
struct Range {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// A view of a group of ranks, cheap to copy.
class Communicator {
 public:
  explicit Communicator(MPI_Comm handle);
  [[nodiscard]] static Communicator world();
  /// This process alone. It makes no MPI call, so it needs no MpiSession.
  [[nodiscard]] static Communicator alone();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] MPI_Comm handle() const { return handle_; }

  /// This rank's contiguous part of `total` items, possibly empty. Not collective.
  [[nodiscard]] Range share(std::size_t total) const;

  /// The part `wanted` of all ranks' values, in rank order. Collective, but only ranks that have
  /// something for each other exchange it.
  [[nodiscard]] std::vector<double> fetch(std::span<const double> values, Range wanted) const;

  // The rest is collective, and leaves the same result on every rank.

  void sum(std::span<double> values) const;
  void sum(std::span<float> values) const;
  void max(std::span<double> values) const;
  /// Copies rank 0's values to the others.
  void broadcast(std::span<double> values) const;
  /// Copies the bytes of rank `from` to the others.
  void broadcast(std::string& bytes, int from) const;
  /// All ranks' values, in rank order; their lengths may differ.
  [[nodiscard]] std::vector<double> concatenate(std::span<const double> values) const;

  /// Runs `work`, which must make no collective call. If it throws on any rank, every rank throws
  /// the lowest such rank's error: an InputError as such, anything else as std::runtime_error.
  void together(const std::function<void()>& work) const;

 private:
  Communicator() = default;

  MPI_Comm handle_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
};

/// Owns the communicator of the ranks that gave the same `colour`. Collective.
class Team {
 public:
  Team(Communicator all, int colour);
  ~Team();
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  [[nodiscard]] Communicator ranks() const;

 private:
  MPI_Comm handle_ = MPI_COMM_NULL;
};

}  // namespace barron
