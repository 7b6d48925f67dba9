#include "solve/solve.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "solve/launch.hpp"
#include "solve/likeness.hpp"

namespace barron {
namespace {

/// As much of a compiled problem as text can say: enough to evaluate and plot its solution.
Statement outline_of(const Problem& problem) {
  constexpr std::array kWalls = {"neumann", "dirichlet", "periodic", "open"};
  Statement statement;
  statement.equation = problem.equation;
  statement.plugin = kCompiledProblem;
  statement.states = problem.states;
  statement.boundary = kWalls.at(static_cast<std::size_t>(problem.domain.boundary));
  statement.kinetic = fmt::format("{}", fmt::join(problem.kinetic, ","));
  if (problem.domain.boundary == Boundary::kOpen) return statement;
  for (const Interval& range : problem.domain.box) {
    statement.box +=
        fmt::format("{}{}:{}", statement.box.empty() ? "" : ",", range.low, range.high);
  }
  return statement;
}

Outcome start(Statement statement, Problem problem, const Settings& settings,
              const Controls& controls, Communicator ranks) {
  statement.dimension = problem.domain.dimension();
  Record stated = to_record(statement);
  if (!statement.plugin.empty()) {
    // The file cannot hold the code, so resume() recognises it by its values.
    ranks.together(
        [&] { stated.set_reals("fingerprint", fingerprint(problem, problem.domain.box)); });
  }
  Job job;
  job.problem = std::move(problem);
  job.contents.set_child("problem", std::move(stated));
  return launch(std::move(job), settings, statement.plugin, controls, ranks);
}

}  // namespace

Outcome solve(const Statement& statement, const Settings& settings, const Controls& controls,
              Communicator ranks) {
  Problem problem;
  ranks.together([&] { problem = make_problem(statement); });
  return start(statement, std::move(problem), settings, controls, ranks);
}

Outcome solve(Problem problem, const Settings& settings, const Controls& controls,
              Communicator ranks) {
  problem = completed(std::move(problem));
  Statement statement = outline_of(problem);
  return start(std::move(statement), std::move(problem), settings, controls, ranks);
}

}  // namespace barron
