#include "solve/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <type_traits>

#include "parallel/errors.hpp"
#include "run/report.hpp"

namespace barron {
namespace {

namespace fs = std::filesystem;

/// The one list of what is stored, for writing and for reading.
template <class AnySettings, class Visit>
void for_each_field(AnySettings& settings, const Visit& visit) {
  visit("seed", settings.seed);
  visit("replicas", settings.replicas);
  visit("steps", settings.limits.steps);
  visit("budget", settings.limits.budget);
  visit("tolerance", settings.limits.tolerance);
  visit("reference", settings.reference);
  visit("init", settings.init);
  if (settings.method == Algorithm::kNatural) {
    visit("particles", settings.natural.particles);
    visit("batch", settings.natural.batch);
    return;
  }
  flow::for_each_setting(settings.flow, visit);
}

template <class T>
void store(Record& record, const std::string& name, const T& field) {
  if constexpr (requires { field.has_value(); }) {
    if (field) store(record, name, *field);
  } else if constexpr (std::is_same_v<T, fs::path>) {
    // Absolute, so that the run can be resumed from any folder.
    if (!field.empty()) record.set(name, fs::absolute(field).string());
  } else if constexpr (std::is_enum_v<T>) {
    record.set(name, names_of(field)[static_cast<std::size_t>(field)]);
  } else if constexpr (std::is_floating_point_v<T>) {
    record.set(name, field);
  } else {
    record.set_integer(name, static_cast<std::int64_t>(field));
  }
}

template <class T>
void restore(const Record& record, const std::string& name, T& field) {
  if (!record.has(name)) return;
  if constexpr (requires { field.has_value(); }) {
    restore(record, name, field.emplace());
  } else if constexpr (std::is_same_v<T, fs::path>) {
    field = record.text(name);
  } else if constexpr (std::is_enum_v<T>) {
    const auto names = names_of(field);
    const auto* const found = std::find(names.begin(), names.end(), record.text(name));
    if (found == names.end()) throw InputError(fmt::format("the option '{}' is not valid", name));
    field = static_cast<T>(found - names.begin());
  } else if constexpr (std::is_floating_point_v<T>) {
    field = record.real(name);
  } else {
    field = static_cast<T>(record.integer(name));
  }
}

}  // namespace

std::string to_string(Algorithm method) {
  return method == Algorithm::kFlow ? "flow" : "natural";
}

void check(const Settings& settings) {
  const auto& [steps, budget, tolerance] = settings.limits;
  if (settings.replicas < 1 || settings.replicas > kMostReplicas) {
    throw InputError(fmt::format("--replicas must be from 1 to {}", kMostReplicas));
  }
  if (steps && *steps < 0) throw InputError("--steps must not be negative");
  if (budget && !(*budget > 0)) throw InputError("--budget must be positive");
  if (tolerance && !(*tolerance >= 0)) throw InputError("--tolerance must not be negative");
  if (settings.method == Algorithm::kFlow && tolerance.value_or(0) != 0) {
    throw InputError(
        "--tolerance: the flow cannot estimate its accuracy, so it takes only 0; give --steps or "
        "--budget, or use --method natural");
  }
  if (settings.method == Algorithm::kNatural && tolerance == 0 && !steps && !budget) {
    throw InputError("--tolerance 0 runs to the limit, so it needs --steps or --budget");
  }
}

Record to_record(const Settings& settings) {
  Record record;
  record.set("method", to_string(settings.method));
  for_each_field(settings,
                 [&](const char* name, const auto& field) { store(record, name, field); });
  return record;
}

Settings settings_from(const Record& record) {
  Settings settings;
  if (record.text("method") == to_string(Algorithm::kFlow)) settings.method = Algorithm::kFlow;
  for_each_field(settings, [&](const char* name, auto& field) { restore(record, name, field); });
  return settings;
}

}  // namespace barron
