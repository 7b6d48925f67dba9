#include "run/worker.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

namespace barron {
namespace {

constexpr double kSliceSeconds = 0.003;
constexpr double kMostStepsPerSlice = 1024;
constexpr double kProgressSeconds = 0.1;
/// The most of a budget that is kept for comparing and saving, whose cost is only a guess.
constexpr double kMostClosingShare = 0.2;

/// Time left unused for what the program cannot time: the launcher, MPI's end, a busy file system.
double walltime_margin(double walltime) {
  return std::min(0.2 + 0.05 * walltime, 30.0);
}

}  // namespace

Worker::Worker(const Job& job, const Controls& controls, const Ensemble& start,
               std::deque<std::size_t> queue, std::size_t turns, double earlier_seconds,
               Communicator ranks)
    : job_(job),
      controls_(controls),
      start_(start),
      queue_(std::move(queue)),
      turns_(turns),
      earlier_seconds_(earlier_seconds),
      ranks_(ranks),
      watch_(controls.start) {}

void Worker::begin() {
  if (replica_ || idle()) return;
  replica_offset_ = start_.seconds(queue_.front()) - now_;
  if (job_.limits.budget) {
    double available = *job_.limits.budget - earlier_seconds_ - now_;
    for (const std::size_t index : queue_) available += start_.seconds(index);
    replica_budget_ = available / static_cast<double>(turns_ - turn_);
  }
  replica_.emplace(job_, queue_.front(), start_.find(queue_.front()), ranks_);
  steps_per_slice_ = 1;
}

void Worker::work(double until, double saving_seconds) {
  while (!idle()) {
    begin();
    agree();
    do {
      advance(saving_seconds);
    } while (!replica_->ended() && !stopping_ && now_ < until);
    if (replica_->ended()) {
      keep_record();
      replica_.reset();
      queue_.pop_front();
      ++turn_;
    }
    if (stopping_ || now_ >= until) return;
  }
}

void Worker::advance(double saving_seconds) {
  std::optional<double> budget = replica_budget_;
  if (budget) {
    *budget -= std::min(comparison_seconds_ + saving_seconds, kMostClosingShare * *budget);
    budget = std::max(*budget, 0.0);
  }
  const double before = now_;
  replica_->advance(steps_per_slice_, replica_seconds(), budget);
  agree();
  const double slice = now_ - before;
  const double growth = replica_->measuring() ? 0 : std::min(kSliceSeconds / slice, 2.0);
  steps_per_slice_ =
      static_cast<int>(std::clamp(growth * steps_per_slice_, 1.0, kMostStepsPerSlice));
  longest_slice_ = std::max(longest_slice_, slice);
  if (const auto& walltime = controls_.walltime) {
    const double needed = 2 * (longest_slice_ + saving_seconds) + walltime_margin(*walltime);
    stopping_ = stopping_ || now_ + needed >= *walltime;
  }
  show_progress();
}

void Worker::agree() {
  const bool requested = controls_.stop_requested && controls_.stop_requested();
  std::array<double, 3> views = {watch_.seconds(), requested ? 1.0 : 0.0,
                                 replica_->comparison_seconds()};
  ranks_.max(views);
  now_ = views[0];
  stopping_ = stopping_ || views[1] > 0;
  if (!replica_->measuring()) comparison_seconds_ = views[2];
}

void Worker::show_progress() {
  if (!controls_.progress || now_ < next_progress_) return;
  next_progress_ = now_ + kProgressSeconds;
  Progress progress = replica_->progress();
  progress.seconds = earlier_seconds_ + now_;
  if (progress.fraction) {
    progress.fraction =
        (static_cast<double>(turn_) + *progress.fraction) / static_cast<double>(turns_);
  }
  if (job_.limits.budget) {
    const double by_steps = job_.limits.steps ? progress.fraction.value_or(0) : 0;
    progress.fraction = std::max(by_steps, progress.seconds / *job_.limits.budget);
  }
  controls_.progress(progress);
}

void Worker::keep_record() {
  records_.set_child(std::to_string(queue_.front()), replica_->to_record(replica_seconds()));
}

Record Worker::take_records() {
  if (replica_) keep_record();
  return std::exchange(records_, {});
}

}  // namespace barron
