#include "parallel/communicator.hpp"

#include <cblas.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <stdexcept>
#include <string_view>

#include "parallel/errors.hpp"

namespace barron {
namespace {

template <class T>
void reduce(const Communicator& ranks, std::span<T> values, MPI_Datatype type, MPI_Op operation) {
  if (ranks.size() == 1) return;
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), type, operation,
                ranks.handle());
}

Range overlap(Range left, Range right) {
  const std::size_t first = std::max(left.first, right.first);
  const std::size_t end = std::min(left.first + left.count, right.first + right.count);
  return {first, std::max(first, end) - first};
}

/// True for a process started by hand, and under an mpirun that uses one node.
bool on_one_node() {
  const char* all = std::getenv("OMPI_COMM_WORLD_SIZE");
  const char* local = std::getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  if (all != nullptr && local != nullptr) return std::string_view(all) == local;
  return std::getenv("PMIX_RANK") == nullptr && std::getenv("PMI_RANK") == nullptr;
}

}  // namespace

MpiSession::MpiSession() {
  // Open MPI would spend 0.3 s on a daemon for a lone process and on probing for network cards.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", /*overwrite=*/0);
  if (on_one_node()) setenv("OMPI_MCA_pml", "ob1", /*overwrite=*/0);
  openblas_set_num_threads(1);
  MPI_Init(nullptr, nullptr);
}

MpiSession::~MpiSession() {
  MPI_Finalize();
}

Communicator::Communicator(MPI_Comm handle) : handle_(handle) {
  MPI_Comm_rank(handle, &rank_);
  MPI_Comm_size(handle, &size_);
}

Communicator Communicator::world() {
  return Communicator(MPI_COMM_WORLD);
}

Communicator Communicator::alone() {
  return {};
}

Range Communicator::share(std::size_t total) const {
  const auto rank = static_cast<std::size_t>(rank_);
  const std::size_t each = total / static_cast<std::size_t>(size_);
  const std::size_t left_over = total % static_cast<std::size_t>(size_);
  return {rank * each + std::min(rank, left_over), each + (rank < left_over ? 1 : 0)};
}

std::vector<double> Communicator::fetch(std::span<const double> values, Range wanted) const {
  if (size_ == 1) {
    const std::span<const double> part = values.subspan(wanted.first, wanted.count);
    return {std::from_range, part};
  }
  struct Holding {
    Range held;
    Range wanted;
  };
  const Holding mine{{0, values.size()}, wanted};
  std::vector<Holding> all(static_cast<std::size_t>(size_));
  MPI_Allgather(&mine, sizeof mine, MPI_BYTE, all.data(), sizeof mine, MPI_BYTE, handle_);
  for (std::size_t rank = 1; rank < all.size(); ++rank) {
    all[rank].held.first = all[rank - 1].held.first + all[rank - 1].held.count;
  }
  const Range held = all[static_cast<std::size_t>(rank_)].held;
  std::vector<double> fetched(wanted.count);
  std::vector<MPI_Request> requests;
  for (int rank = 0; rank < size_; ++rank) {
    const Holding& other = all[static_cast<std::size_t>(rank)];
    if (const Range in = overlap(other.held, wanted); in.count > 0) {
      MPI_Irecv(&fetched[in.first - wanted.first], static_cast<int>(in.count), MPI_DOUBLE, rank, 0,
                handle_, &requests.emplace_back());
    }
    if (const Range out = overlap(held, other.wanted); out.count > 0) {
      MPI_Isend(&values[out.first - held.first], static_cast<int>(out.count), MPI_DOUBLE, rank, 0,
                handle_, &requests.emplace_back());
    }
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  return fetched;
}

void Communicator::sum(std::span<double> values) const {
  reduce(*this, values, MPI_DOUBLE, MPI_SUM);
}

void Communicator::sum(std::span<float> values) const {
  reduce(*this, values, MPI_FLOAT, MPI_SUM);
}

void Communicator::max(std::span<double> values) const {
  reduce(*this, values, MPI_DOUBLE, MPI_MAX);
}

void Communicator::broadcast(std::span<double> values) const {
  if (size_ == 1) return;
  MPI_Bcast(values.data(), static_cast<int>(values.size()), MPI_DOUBLE, 0, handle_);
}

void Communicator::broadcast(std::string& bytes, int from) const {
  if (size_ == 1) return;
  std::uint64_t length = bytes.size();
  MPI_Bcast(&length, 1, MPI_UINT64_T, from, handle_);
  bytes.resize(length);
  constexpr std::uint64_t kPiece = 1U << 30U;  // MPI counts are 32-bit.
  for (std::uint64_t first = 0; first < length; first += kPiece) {
    MPI_Bcast(&bytes[first], static_cast<int>(std::min(kPiece, length - first)), MPI_CHAR, from,
              handle_);
  }
}

std::vector<double> Communicator::concatenate(std::span<const double> values) const {
  if (size_ == 1) return {std::from_range, values};
  const int count = static_cast<int>(values.size());
  std::vector<int> counts(static_cast<std::size_t>(size_));
  MPI_Allgather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, handle_);
  std::vector<int> offsets(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), offsets.begin() + 1);
  std::vector<double> all(static_cast<std::size_t>(offsets.back()));
  MPI_Allgatherv(values.data(), count, MPI_DOUBLE, all.data(), counts.data(), offsets.data(),
                 MPI_DOUBLE, handle_);
  return all;
}

void Communicator::together(const std::function<void()>& work) const {
  if (size_ == 1) {
    work();
    return;
  }
  // Twice the rank, plus one for bad input: the minimum names the rank and its kind of error.
  int failure = 2 * size_;
  std::string message;
  try {
    work();
  } catch (const InputError& error) {
    failure = 2 * rank_ + 1;
    message = error.what();
  } catch (const std::exception& error) {
    failure = 2 * rank_;
    message = error.what();
  }
  reduce(*this, std::span(&failure, 1), MPI_INT, MPI_MIN);
  if (failure == 2 * size_) return;
  broadcast(message, failure / 2);
  if (failure % 2 == 1) throw InputError(message);
  throw std::runtime_error(message);
}

Team::Team(Communicator all, int colour) {
  if (all.size() > 1) MPI_Comm_split(all.handle(), colour, all.rank(), &handle_);
}

Team::~Team() {
  if (handle_ != MPI_COMM_NULL) MPI_Comm_free(&handle_);
}

Communicator Team::ranks() const {
  return handle_ == MPI_COMM_NULL ? Communicator::alone() : Communicator(handle_);
}

}  // namespace barron
