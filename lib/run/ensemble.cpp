#include "run/ensemble.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "run/history.hpp"

namespace barron {
namespace {

struct Moments {
  double mean = 0;
  double spread = 0;  ///< The sample standard deviation.
};

template <class Item, class Figure>
Moments moments(const std::vector<Item>& items, Figure figure) {
  const auto count = static_cast<double>(items.size());
  Moments result;
  for (const Item& item : items) result.mean += figure(item) / count;
  double squares = 0;
  for (const Item& item : items) squares += std::pow(figure(item) - result.mean, 2);
  result.spread = std::sqrt(squares / std::max(count - 1, 1.0));
  return result;
}

/// The error of the mean follows from the scatter of the runs, and is at least their own errors'.
/// Biases do not cancel, so the accuracies are averaged.
template <class Pick>
Quantity mean_quantity(const std::vector<Report>& runs, Pick pick) {
  const auto over_runs = [&](auto figure) {
    return moments(runs, [&](const Report& run) { return figure(pick(run.measurement)); });
  };
  const Moments value = over_runs([](const Quantity& q) { return q.estimate.value; });
  const Moments noise = over_runs([](const Quantity& q) { return std::pow(q.estimate.error, 2); });
  const Moments accuracy =
      over_runs([](const Quantity& q) { return q.accuracy.value_or(kUnknown); });
  const double variance = std::max(noise.mean, value.spread * value.spread);
  Quantity mean{{value.mean, std::sqrt(variance / static_cast<double>(runs.size()))}, {}};
  if (!std::isnan(accuracy.mean)) mean.accuracy = accuracy.mean;
  return mean;
}

Measurement mean_measurement(const std::vector<Report>& runs) {
  Measurement mean;
  std::size_t levels = runs[0].measurement.energies.size();
  std::size_t observables = runs[0].measurement.observables.size();
  mean.converged = true;
  for (std::size_t r = 0; r < runs.size(); ++r) {
    const Measurement& one = runs[r].measurement;
    levels = std::min(levels, one.energies.size());
    if (one.observables.size() != observables) observables = 0;
    mean.tolerance = std::max(mean.tolerance, one.tolerance);
    mean.converged = mean.converged && one.converged;
    if (mean.unreliable.empty() && !one.unreliable.empty()) {
      mean.unreliable = fmt::format("replica {}: {}", r + 1, one.unreliable);
    }
    for (const std::string& note : one.notes) {
      if (std::count(mean.notes.begin(), mean.notes.end(), note) == 0) mean.notes.push_back(note);
    }
  }
  for (std::size_t k = 0; k < levels; ++k) {
    mean.energies.push_back(
        mean_quantity(runs, [&](const Measurement& one) { return one.energies[k]; }));
  }
  for (std::size_t k = 0; k < observables; ++k) {
    mean.observables.push_back(
        {runs[0].measurement.observables[k].name,
         mean_quantity(runs, [&](const Measurement& one) { return one.observables[k].quantity; })});
  }
  const Moments variance =
      moments(runs, [](const Report& run) { return run.measurement.variance.value_or(kUnknown); });
  if (!std::isnan(variance.mean)) mean.variance = variance.mean;
  return mean;
}

void set_mean_result(const std::vector<Report>& runs, Report& mean) {
  mean.measurement = mean_measurement(runs);
  mean.status = status_of(mean.measurement);
  if (!mean.measurement.energies.empty()) {
    const auto energy = [](const Report& run) {
      return run.measurement.energies[0].estimate.value;
    };
    mean.details.set("energy_spread", moments(runs, energy).spread);
  }
  if (runs[0].l2_error) {
    const Moments error =
        moments(runs, [](const Report& run) { return run.l2_error.value_or(kUnknown); });
    mean.l2_error = error.mean;
    mean.details.set("l2_error_spread", error.spread);
  }
}

Report without_result(Report report) {
  report.status = Status::kRunning;
  report.measurement = {};
  report.l2_error.reset();
  return report;
}

std::string group_name(std::size_t replica) {
  return std::to_string(replica + 1);
}

}  // namespace

Ensemble::Ensemble(const Record& contents, std::size_t size) : size_(size) {
  if (!contents.has("result")) return;
  if (size == 1) {
    for (const char* name : {"solution", "history", "result", "state"}) {
      replicas_[0].set_child(name, contents.child(name));
    }
    return;
  }
  const Record& groups = contents.child("replicas");
  for (std::size_t r = 0; r < size; ++r) {
    if (groups.has(group_name(r))) replicas_[r] = groups.child(group_name(r));
  }
}

const Record* Ensemble::find(std::size_t replica) const {
  return replicas_.contains(replica) ? &replicas_.at(replica) : nullptr;
}

void Ensemble::set(std::size_t replica, Record record) {
  replicas_[replica] = std::move(record);
}

bool Ensemble::ended(std::size_t replica) const {
  return find(replica) != nullptr && has_ended(report_in(*find(replica)).status);
}

bool Ensemble::ended() const {
  for (std::size_t r = 0; r < size_; ++r) {
    if (!ended(r)) return false;
  }
  return true;
}

double Ensemble::seconds(std::size_t replica) const {
  return find(replica) == nullptr ? 0 : find(replica)->child("result").real("seconds");
}

void Ensemble::reopen() {
  for (auto& [replica, record] : replicas_) {
    record.set_child("result", to_record(without_result(report_in(record))));
  }
}

Report Ensemble::report() const {
  std::vector<Report> runs;
  runs.reserve(replicas_.size());
  for (const auto& entry : replicas_) runs.push_back(report_in(entry.second));
  if (size_ == 1) return runs.at(0);
  Report mean = without_result(runs.at(0));
  mean.details.set_integer("replicas", static_cast<std::int64_t>(size_));
  mean.steps = std::llround(
      moments(runs, [](const Report& run) { return static_cast<double>(run.steps); }).mean);
  mean.train_seconds = moments(runs, [](const Report& run) { return run.train_seconds; }).mean;
  if (ended()) set_mean_result(runs, mean);
  return mean;
}

Record Ensemble::mean_history() const {
  // A replica that has just started would cut the others' histories short.
  const bool some_ended = std::any_of(replicas_.begin(), replicas_.end(),
                                      [&](const auto& entry) { return ended(entry.first); });
  std::map<std::int64_t, std::vector<History::Row>> rows;
  std::size_t count = 0;
  for (const auto& [replica, record] : replicas_) {
    if (some_ended && !ended(replica)) continue;
    ++count;
    for (auto& [step, row] : rows_of(record.child("history"))) rows[step].push_back(std::move(row));
  }
  History history;
  for (const auto& [step, all] : rows) {
    if (all.size() < count) continue;
    History::Row mean;
    for (const auto& entry : all[0]) {
      const std::string& name = entry.first;
      const Moments figure = moments(all, [&](const History::Row& row) {
        return row.contains(name) ? row.at(name) : kUnknown;
      });
      mean[name] = figure.mean;
      mean[name + "_spread"] = figure.spread;
    }
    history.add(step, mean);
  }
  return history.to_record();
}

void Ensemble::store(Record& contents) const {
  const Record& first = replicas_.at(0);
  contents.set_child("solution", first.child("solution"));
  if (size_ == 1) {
    contents.set_child("history", first.child("history"));
    contents.set_child("state", first.child("state"));
    return;
  }
  if (replicas_.size() == size_) contents.erase("initial");  // All have started.
  contents.set_child("history", mean_history());
  Record groups;
  for (const auto& [replica, record] : replicas_) groups.set_child(group_name(replica), record);
  contents.set_child("replicas", std::move(groups));
}

}  // namespace barron
