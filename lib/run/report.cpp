#include "run/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "parallel/errors.hpp"

namespace barron {
namespace {

constexpr std::array kStatusNames = {"running", "stopped", "finished", "converged", "unreliable"};

Status status_named(const std::string& name) {
  const auto* found = std::find(kStatusNames.begin(), kStatusNames.end(), name);
  if (found == kStatusNames.end()) throw InputError(fmt::format("'{}' is no status", name));
  return static_cast<Status>(found - kStatusNames.begin());
}

std::optional<double> known(double value) {
  return std::isnan(value) ? std::nullopt : std::optional(value);
}

std::optional<double> optional_real(const Record& record, const std::string& name) {
  return record.has(name) ? std::optional(record.real(name)) : std::nullopt;
}

void set_quantity(Record& record, const std::string& value_name, const Quantity& quantity) {
  record.set(value_name, quantity.estimate.value);
  record.set("error", quantity.estimate.error);
  record.set("accuracy", quantity.accuracy.value_or(kUnknown));
}

void set_levels(Record& record, const std::vector<Quantity>& levels) {
  set_quantity(record, "energy", levels.empty() ? Quantity{{kUnknown, kUnknown}, {}} : levels[0]);
  std::vector<double> energies;
  std::vector<double> errors;
  std::vector<double> accuracies;
  for (const Quantity& level : levels) {
    energies.push_back(level.estimate.value);
    errors.push_back(level.estimate.error);
    accuracies.push_back(level.accuracy.value_or(kUnknown));
  }
  record.set_reals("energies", energies);
  record.set_reals("errors", errors);
  record.set_reals("accuracies", accuracies);
}

void set_measurement(Record& record, const Measurement& measurement) {
  set_levels(record, measurement.energies);
  record.set("variance", measurement.variance.value_or(kUnknown));
  record.set("tolerance", measurement.tolerance);
  if (!measurement.unreliable.empty()) record.set("reason", measurement.unreliable);
  record.set("notes", fmt::format("{}", fmt::join(measurement.notes, "\n")));
  Record observables;
  for (const auto& [name, quantity] : measurement.observables) {
    Record observable;
    set_quantity(observable, "value", quantity);
    observables.set_child(name, observable);
  }
  record.set_child("observables", observables);
}

std::vector<Quantity> levels_from(const Record& record) {
  const auto& energies = record.reals("energies");
  const auto& errors = record.reals("errors");
  const auto& accuracies = record.reals("accuracies");
  if (errors.size() != energies.size() || accuracies.size() != energies.size()) {
    throw InputError("the energies and their errors differ in number");
  }
  std::vector<Quantity> levels;
  levels.reserve(energies.size());
  for (std::size_t k = 0; k < energies.size(); ++k) {
    levels.push_back({{energies[k], errors[k]}, known(accuracies[k])});
  }
  return levels;
}

Measurement measurement_from(const Record& record) {
  Measurement measurement;
  measurement.energies = levels_from(record);
  measurement.variance = known(record.real("variance"));
  measurement.tolerance = record.real("tolerance");
  if (record.has("reason")) measurement.unreliable = record.text("reason");
  std::istringstream notes(record.text("notes"));
  for (std::string note; std::getline(notes, note);) measurement.notes.push_back(note);
  auto& observables = measurement.observables;
  for (const auto& [name, entry] : record.child("observables").children()) {
    observables.push_back(
        {name, {{entry.real("value"), entry.real("error")}, known(entry.real("accuracy"))}});
  }
  std::stable_partition(observables.begin(), observables.end(), [](const NamedQuantity& entry) {
    return entry.name == "kinetic_energy" || entry.name == "potential_energy";
  });
  return measurement;
}

}  // namespace

std::string to_string(Status status) {
  return kStatusNames.at(static_cast<std::size_t>(status));
}

bool has_ended(Status status) {
  return status != Status::kRunning && status != Status::kStopped;
}

Status status_of(const Measurement& measurement) {
  if (!measurement.unreliable.empty()) return Status::kUnreliable;
  return measurement.converged ? Status::kConverged : Status::kFinished;
}

Record to_record(const Report& report) {
  Record record = report.details;
  record.set("equation", std::string(report.equation == Equation::kPoisson ? "poisson" : "ground"));
  record.set("method", report.method);
  record.set("status", to_string(report.status));
  set_measurement(record, report.measurement);
  if (report.reference_energy) {
    record.set("reference_energy", *report.reference_energy);
    record.set("energy_error", record.real("energy") - *report.reference_energy);
  }
  if (report.l2_error) record.set("l2_error", *report.l2_error);
  record.set_integer("steps", report.steps);
  record.set("train_seconds", report.train_seconds);
  record.set("seconds", report.seconds);
  record.set_integer("ranks", report.ranks);
  return record;
}

Report report_from(const Record& record) {
  Report report;
  if (record.text("equation") == "poisson") report.equation = Equation::kPoisson;
  report.method = record.text("method");
  report.status = status_named(record.text("status"));
  report.measurement = measurement_from(record);
  report.measurement.converged = report.status == Status::kConverged;
  report.reference_energy = optional_real(record, "reference_energy");
  report.l2_error = optional_real(record, "l2_error");
  report.steps = record.integer("steps");
  report.train_seconds = record.real("train_seconds");
  report.seconds = record.real("seconds");
  report.ranks = static_cast<int>(record.integer("ranks"));
  const Record standard = to_record(report);
  for (const auto& [name, value] : record.values()) {
    if (!standard.has(name)) report.details.set(name, value);
  }
  return report;
}

Report report_in(const Record& contents) {
  Report report = report_from(contents.child("result"));
  if (!contents.has("replicas")) return report;
  const Record& replicas = contents.child("replicas");
  for (std::size_t number = 1; number <= kMostReplicas; ++number) {
    const std::string name = std::to_string(number);
    if (replicas.has(name)) report.replicas.push_back(report_in(replicas.child(name)));
  }
  return report;
}

}  // namespace barron
