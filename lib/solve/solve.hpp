#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "parallel/communicator.hpp"
#include "parallel/errors.hpp"
#include "problem/problem.hpp"
#include "problem/statement.hpp"
#include "run/controls.hpp"
#include "solve/result.hpp"
#include "solve/settings.hpp"

/// The library's front door. Calls are collective, return the same on every rank, and throw on all
/// ranks or on none: InputError for bad input.
namespace barron {

/// Solves a problem given by formulas.
[[nodiscard]] Outcome solve(const Statement& statement, const Settings& settings = {},
                            const Controls& controls = {},
                            Communicator ranks = Communicator::alone());

/// Solves a problem given by compiled functions. Without `kinetic`, κ is 1.
[[nodiscard]] Outcome solve(Problem problem, const Settings& settings = {},
                            const Controls& controls = {},
                            Communicator ranks = Communicator::alone());

/// What resume() needs beyond the file.
struct Continuation {
  /// New limits, as totals over all invocations. Those of a run that has ended are dropped.
  Limits limits;
  /// The run's plugin. A file never decides what code is loaded.
  std::string plugin;
  /// The run's problem, if it was given by compiled functions.
  std::optional<Problem> problem;
  /// Where the run's reference is now, if it has moved.
  std::filesystem::path reference;
};

/// Continues a run, saving to `file` unless `controls` names another output. A run that has ended
/// goes on only under new limits; otherwise its result is returned as it is.
[[nodiscard]] Outcome resume(const std::filesystem::path& file,
                             const Continuation& continuation = {}, Controls controls = {},
                             Communicator ranks = Communicator::alone());

/// For a job that is simply started again: resumes the output file if it exists, and otherwise
/// solves. Throws InputError if the file is of another problem, or of settings other than limits.
[[nodiscard]] Outcome solve_or_resume(const Statement& statement, const Settings& settings,
                                      const Controls& controls,
                                      Communicator ranks = Communicator::alone());

}  // namespace barron
