#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "io/record.hpp"
#include "run/result.hpp"
#include "solution/solution.hpp"

namespace barron {

/// What lies ahead of a method, the same on all its ranks. Times are running time summed over
/// resumes. Methods read no clock, and without a budget they decide nothing from `seconds`, so
/// that such runs repeat bit for bit.
struct Outlook {
  std::optional<std::int64_t> step_limit;
  /// When the present phase, training or measuring, must be over. Set only under a budget.
  std::optional<double> deadline;
  /// The time at the ranks' last agreement, a few milliseconds or one call ago.
  double seconds = 0;
  /// Absent: the method's default. Zero: run to the limit.
  std::optional<double> tolerance;
};

/// A way of solving a problem, as the run loop sees it. Calls are collective unless noted, are
/// short (well under a second), and throw on all ranks or on none.
///
/// The loop steps until a limit is reached or step() asks for a measurement, then calls measure()
/// until that returns one. The run ends there, unless the measurement is neither converged nor
/// unreliable, no limit is reached and exhausted() is false: then training goes on.
class Method {
 public:
  Method() = default;
  virtual ~Method() = default;
  Method(const Method&) = delete;
  Method& operator=(const Method&) = delete;

  enum class Next { kStep, kMeasure };

  /// Trains on one batch, and abandons any measurement under way.
  virtual Next step(const Outlook& outlook) = 0;
  /// Does one slice of a measurement, and returns the measurement once it is complete.
  virtual std::optional<Measurement> measure(const Outlook& outlook) = 0;

  /// Everything needed to go on, on any number of ranks; complete on every rank. A method may
  /// save the state of a slightly earlier step, so the loop reads steps() again after load().
  [[nodiscard]] virtual Record save() const = 0;
  virtual void load(const Record& state) = 0;
  /// Starts from another run's /solution group, or throws InputError if it does not fit.
  virtual void start_from(const Record& solution) = 0;

  // The rest is not collective.

  [[nodiscard]] virtual std::int64_t steps() const = 0;
  /// The step at which the method will stop of itself, if it knows: for the progress bar.
  [[nodiscard]] virtual std::optional<std::int64_t> planned_steps() const { return std::nullopt; }
  /// True when more training would not help.
  [[nodiscard]] virtual bool exhausted() const = 0;
  /// How many seconds of the budget to keep for measuring.
  [[nodiscard]] virtual double measuring_seconds(double budget) const = 0;
  /// Running figures for the history and the progress bar: always the same names, "energy" among
  /// them, and NaN while one is unknown.
  [[nodiscard]] virtual std::map<std::string, double> figures() const = 0;
  [[nodiscard]] virtual std::unique_ptr<Solution> solution() const = 0;
};

}  // namespace barron
