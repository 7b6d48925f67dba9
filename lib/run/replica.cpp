#include "run/replica.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "run/stopwatch.hpp"

namespace barron {
namespace {

constexpr std::size_t kHistoryPoints = 1024;
constexpr std::size_t kFinalPoints = 32768;

}  // namespace

Replica::Replica(const Job& job, std::size_t index, const Record* saved, Communicator ranks)
    : job_(job),
      index_(index),
      ranks_(ranks),
      method_(job.make_method(static_cast<std::uint32_t>(index), ranks)) {
  report_.equation = job.problem.equation;
  report_.method = job.method;
  report_.ranks = ranks.size();
  if (saved != nullptr) {
    const Record& state = saved->child("state");
    const Report earlier = report_in(*saved);
    method_->load(state.child("method"));
    history_ = History(saved->child("history"), method_->steps());
    asked_to_measure_ = state.integer("measuring") != 0 && method_->steps() == earlier.steps;
    report_.train_seconds = earlier.train_seconds;
  } else if (job.initial) {
    method_->start_from(*job.initial);
  }
  if (job.known) {
    report_.reference_energy = job.known->energy;
    rough_comparison_.emplace(job.problem, *job.known, kHistoryPoints, ranks);
    // A bad formula is refused now, before a file is written.
    rough_l2_error();
  }
}

bool Replica::reached_step_limit() const {
  return job_.limits.steps && method_->steps() >= *job_.limits.steps;
}

void Replica::advance(int steps, double seconds, std::optional<double> budget) {
  Outlook outlook{job_.limits.steps, budget, seconds, job_.limits.tolerance};
  if (budget) outlook.deadline = *budget - method_->measuring_seconds(*budget);
  at_limit_ = at_limit_ || reached_step_limit() || (budget && seconds >= *outlook.deadline);
  if (!measuring()) {
    train(steps, outlook);
    return;
  }
  outlook.deadline = budget;
  std::optional<Measurement> measurement = method_->measure(outlook);
  if (!measurement) return;
  asked_to_measure_ = false;
  if (at_limit_ || method_->exhausted() || status_of(*measurement) != Status::kFinished) {
    conclude(std::move(*measurement));
  }
}

void Replica::train(int steps, const Outlook& outlook) {
  const Stopwatch watch;
  for (int step = 0; step < steps && !asked_to_measure_ && !reached_step_limit(); ++step) {
    asked_to_measure_ = method_->step(outlook) == Method::Next::kMeasure;
    if (history_.due(method_->steps())) {
      const double before = watch.seconds();
      history_.add(method_->steps(), row(outlook.seconds + before));
      report_.train_seconds -= watch.seconds() - before;
    }
  }
  report_.train_seconds += watch.seconds();
}

void Replica::conclude(Measurement measurement) {
  for (const Quantity& level : measurement.energies) {
    if (measurement.unreliable.empty() && !std::isfinite(level.estimate.value)) {
      measurement.unreliable = "the energy is not finite";
    }
  }
  if (job_.known) {
    report_.l2_error =
        Comparison(job_.problem, *job_.known, kFinalPoints, ranks_).l2_error(*method_->solution());
    if (!std::isfinite(*report_.l2_error) && measurement.unreliable.empty()) {
      measurement.notes.emplace_back(
          "there is no L2 error: the known solution is zero, or too concentrated to compare");
    }
  }
  report_.status = status_of(measurement);
  report_.measurement = std::move(measurement);
}

double Replica::rough_l2_error() {
  const std::unique_ptr<Solution> solution = method_->solution();
  const Stopwatch watch;
  const double error = rough_comparison_->l2_error(*solution);
  // A network grows gradually, so a sudden rise is a stall of the machine.
  constexpr double kMostRise = 1.5;
  rough_seconds_ = std::min(watch.seconds(), rough_seconds_ > 0 ? kMostRise * rough_seconds_ : 1);
  return error;
}

History::Row Replica::row(double seconds) {
  History::Row figures = method_->figures();
  figures["seconds"] = seconds;
  if (report_.reference_energy) {
    figures["energy_error"] = figures["energy"] - *report_.reference_energy;
  }
  if (rough_comparison_) figures["l2_error"] = rough_l2_error();
  return figures;
}

double Replica::comparison_seconds() const {
  // The final comparison evaluates the known solution too.
  return 2 * rough_seconds_ * kFinalPoints / kHistoryPoints;
}

Progress Replica::progress() const {
  Progress progress;
  progress.replica = index_;
  progress.replicas = job_.replicas;
  progress.steps = method_->steps();
  progress.measuring = measuring();
  progress.figures = method_->figures();
  const auto last = job_.limits.steps ? job_.limits.steps : method_->planned_steps();
  if (last && *last > 0) {
    progress.fraction = static_cast<double>(progress.steps) / static_cast<double>(*last);
  }
  return progress;
}

Record Replica::to_record(double seconds) {
  report_.steps = method_->steps();
  report_.seconds = seconds;
  History history = history_;
  if (history.lacks(report_.steps)) history.add(report_.steps, row(seconds));
  Record state;
  state.set_child("method", method_->save());
  state.set_integer("measuring", asked_to_measure_ ? 1 : 0);

  Record record;
  record.set_child("solution", method_->solution()->to_record());
  record.set_child("history", history.to_record());
  record.set_child("result", barron::to_record(report_));
  record.set_child("state", std::move(state));
  return record;
}

}  // namespace barron
