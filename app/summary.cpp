#include "summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <type_traits>

namespace barron::app {
namespace {

std::string line(const std::string& label, const std::string& text) {
  return fmt::format("{:<17} {}\n", label, text);
}

/// With digits down to the second one of `uncertainty`.
std::string rounded(double value, double uncertainty) {
  const double digits =
      std::floor(std::log10(std::abs(value))) - std::floor(std::log10(uncertainty)) + 2;
  return fmt::format("{:#.{}g}", value,
                     std::isfinite(digits) ? static_cast<int>(std::clamp(digits, 2.0, 15.0)) : 12);
}

std::string text_of(const Quantity& quantity) {
  const auto [value, error] = quantity.estimate;
  std::string text = rounded(value, error > 0 ? error : quantity.accuracy.value_or(0));
  if (error > 0) text += fmt::format(" ± {:.2g}", error);
  if (quantity.accuracy) text += fmt::format("  (accuracy {:.2g})", *quantity.accuracy);
  return text;
}

std::string level_lines(const Report& report) {
  const auto& levels = report.measurement.energies;
  if (report.equation == Equation::kPoisson && !levels.empty()) {
    std::string text = line("energy", text_of({levels[0].estimate, {}}));
    if (!levels[0].accuracy) return text;
    return text + line("accuracy",
                       fmt::format("{:.2g}  (estimated relative L2 error)", *levels[0].accuracy));
  }
  std::string text;
  for (std::size_t k = 0; k < levels.size(); ++k) {
    text +=
        line(levels.size() == 1 ? "energy" : fmt::format("energy {}", k + 1), text_of(levels[k]));
  }
  return text;
}

std::string comparison_lines(const Report& report) {
  std::string text;
  if (report.reference_energy && !report.measurement.energies.empty()) {
    const double error = report.measurement.energies[0].estimate.value - *report.reference_energy;
    text += line("reference energy", fmt::format("{:.11g}", *report.reference_energy));
    text += line("energy error", fmt::format("{:.2g}", error));
  }
  if (report.l2_error) text += line("L2 error", fmt::format("{:.3g}", *report.l2_error));
  return text;
}

std::string detail_lines(const Record& details) {
  std::string text;
  for (const auto& entry : details.values()) {
    std::visit(
        [&](const auto& value) {
          if constexpr (std::is_same_v<decltype(value), const double&>) {
            text += line(entry.first, fmt::format("{:.3g}", value));
          } else if constexpr (!requires { value.values; }) {
            text += line(entry.first, fmt::format("{}", value));
          }
        },
        entry.second);
  }
  return text;
}

std::string status_text(const Report& report) {
  std::string status = to_string(report.status);
  const Measurement& measurement = report.measurement;
  if (report.status == Status::kUnreliable) return status + ": " + measurement.unreliable;
  if (!has_ended(report.status) || !(measurement.tolerance > 0)) return status;
  return fmt::format("{}: {} the tolerance of {:.2g}", status,
                     report.status == Status::kConverged ? "within" : "short of",
                     measurement.tolerance);
}

}  // namespace

std::string summary_text(const Report& report) {
  const Measurement& measurement = report.measurement;
  std::string text = line("status", status_text(report)) + level_lines(report);
  if (measurement.variance) text += line("variance", fmt::format("{:.3g}", *measurement.variance));
  for (const auto& [name, quantity] : measurement.observables)
    text += line(name, text_of(quantity));
  text += comparison_lines(report) + detail_lines(report.details);
  text += line("run", fmt::format("{}, {} step{}, {:.2f} s on {} rank{}", report.method,
                                  report.steps, report.steps == 1 ? "" : "s", report.seconds,
                                  report.ranks, report.ranks == 1 ? "" : "s"));
  for (const std::string& note : measurement.notes) text += line("note", note);
  return text;
}

}  // namespace barron::app
