#include <fmt/core.h>

#include <array>
#include <utility>

#include "io/result_file.hpp"
#include "solve/launch.hpp"
#include "solve/likeness.hpp"
#include "solve/solve.hpp"

namespace barron {
namespace {

namespace fs = std::filesystem;

/// `old`, with the limits that are given in its place.
Limits overlaid(Limits old, const Limits& given) {
  if (given.steps) old.steps = given.steps;
  if (given.budget) old.budget = given.budget;
  if (given.tolerance) old.tolerance = given.tolerance;
  return old;
}

/// The limits that ended a run would end it again at once.
Limits extended(const Limits& old, const Limits& given, const Report& report) {
  if (given.steps && *given.steps <= report.steps) {
    throw InputError(
        fmt::format("--steps is a total, and this run has already taken {}", report.steps));
  }
  if (given.budget && *given.budget <= report.seconds) {
    throw InputError(
        fmt::format("--budget is a total, and this run has already used {:.2f} s", report.seconds));
  }
  const bool converged = report.status == Status::kConverged;
  return overlaid({{}, {}, converged ? 0 : old.tolerance}, given);
}

Problem problem_of(const SavedResult& saved, const Continuation& continuation) {
  Statement statement = saved.statement;
  if (statement.plugin.empty()) {
    if (!continuation.plugin.empty()) throw InputError("--plugin: this run has no plugin");
    return make_problem(statement);
  }
  const bool compiled = statement.plugin == kCompiledProblem;
  if (compiled && !continuation.problem) {
    throw InputError("this run's problem is compiled into a program, which alone can resume it");
  }
  if (!compiled && continuation.plugin.empty()) {
    throw InputError(fmt::format(
        "this run used the plugin '{}'; name it with --plugin, since a file never loads code",
        statement.plugin));
  }
  statement.plugin = continuation.plugin;
  Problem problem = compiled ? completed(*continuation.problem) : make_problem(statement);
  if (!alike(saved.contents.child("problem").reals("fingerprint"),
             fingerprint(problem, problem.domain.box))) {
    throw InputError(
        fmt::format("{} gives other values than when the run began; to go on with it, "
                    "start a new run with --init",
                    compiled ? "the problem" : "--plugin"));
  }
  return problem;
}

/// Whether the saved run was begun with this problem and these settings, limits and paths aside.
bool same_run(const SavedResult& saved, Statement statement, Settings settings) {
  if (saved.report.method != to_string(settings.method)) return false;
  const Settings earlier = settings_from(saved.contents.child("options"));
  statement.dimension = make_domain(statement).dimension();
  settings.limits = earlier.limits;
  settings.reference = earlier.reference;
  settings.init = earlier.init;
  return to_record(statement) == to_record(saved.statement) &&
         to_record(settings) == to_record(earlier);
}

}  // namespace

Outcome resume(const fs::path& file, const Continuation& continuation, Controls controls,
               Communicator ranks) {
  SavedResult saved = open_result(file, ranks);
  if (!saved.contents.has("state") && !saved.contents.has("replicas")) {
    throw InputError(fmt::format("'{}' holds no run that can be resumed", file.string()));
  }
  std::error_code missing;
  const bool in_place = controls.output.empty() || fs::equivalent(controls.output, file, missing);
  if (in_place) {
    controls.output = file;
    controls.existing = Existing::kReplace;
  }
  Settings settings = settings_from(saved.contents.child("options"));
  if (!continuation.reference.empty()) settings.reference = continuation.reference;
  const Limits limits = overlaid(settings.limits, continuation.limits);
  const bool ended = has_ended(saved.report.status);
  Job job;
  job.extend = limits != settings.limits;
  if (ended && !job.extend) {
    ranks.together([&] {
      if (in_place || ranks.rank() != 0) return;
      check_output(controls.output, controls.existing);
      write_result_file(controls.output, saved.contents, controls.existing);
    });
    return outcome_of(std::move(saved.contents));
  }
  settings.limits = ended ? extended(settings.limits, continuation.limits, saved.report) : limits;
  ranks.together([&] { job.problem = problem_of(saved, continuation); });
  job.contents = std::move(saved.contents);
  return launch(std::move(job), settings, continuation.plugin, controls, ranks);
}

Outcome solve_or_resume(const Statement& statement, const Settings& settings,
                        const Controls& controls, Communicator ranks) {
  std::error_code missing;
  std::array<double, 1> exists = {fs::exists(controls.output, missing) ? 1.0 : 0.0};
  ranks.broadcast(exists);
  if (exists[0] == 0) return solve(statement, settings, controls, ranks);
  if (!same_run(open_result(controls.output, ranks), statement, settings)) {
    throw InputError(
        fmt::format("--continue: '{}' was begun with another problem or other settings",
                    controls.output.string()));
  }
  return resume(controls.output, {settings.limits, statement.plugin, {}, settings.reference},
                controls, ranks);
}

}  // namespace barron
