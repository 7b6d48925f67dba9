#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "console.hpp"
#include "io/result_file.hpp"
#include "problem_options.hpp"
#include "reference/reference.hpp"
#include "reference/solvers.hpp"
#include "run/stopwatch.hpp"
#include "solution/comparison.hpp"

namespace barron::app {
namespace {

constexpr const char* kProgram = "barron-reference";

Command reference_command() {
  return {
      kProgram,
      "",
      "Solves an eigenvalue problem, or with --source Poisson's equation, by finite differences\n"
      "with extrapolation. The potential may couple up to three coordinates at a time.\n"
      "Arguments after -- go to PETSc and SLEPc.",
      {problem_options(std::nullopt),
       {"Grids",
        {{"tolerance", "T",
          "refine until the accuracy is T or better: in units of energy, or for Poisson a relative "
          "L2 error. Default: 1e-9 of the kinetic energy, or 1e-4. 0 refines to the limit"},
         {"grid", "N", "report the plain result on N cells a side, without extrapolation"}}},
       {"Output",
        {{"output", "FILE.h5", "write the result, for barron --reference, eval and barron-plot"},
         {"overwrite", "", "replace the output file if it exists"},
         {"json", "", "print the result as one JSON object"},
         {"progress", "STYLE", "lines (the default; bar is the same) or none"},
         {"version", "", "print the version"}}}},
      "Examples:\n"
      "  barron-reference --potential '-100*cos(2*pi*(x1-x2))' --states 3 --output reference.h5\n"
      "  barron-reference --boundary open --kinetic 0.5 --potential 'x1^4' --observe 'r2=x1^2'\n"
      "  barron-reference --boundary dirichlet --dim 2 --source 1\n"};
}

/// The file's /history: a row a grid.
class History {
 public:
  History(Stopwatch clock, bool printed) : clock_(clock), printed_(printed) {}

  void add(const reference::Rung& rung) {
    steps_.push_back(rows() + 1);
    cells_.push_back(static_cast<std::int64_t>(cell_count(rung.grid)));
    seconds_.push_back(clock_.seconds());
    energies_.push_back(rung.energy);
    accuracies_.push_back(rung.accuracy.value_or(std::numeric_limits<double>::quiet_NaN()));
    if (!printed_) return;
    reference::Coordinates coordinates;
    std::vector<std::size_t> shape;
    for (const GridAxis& axis : rung.grid) {
      coordinates.push_back(axis.coordinate);
      shape.push_back(axis.cells);
    }
    fmt::print(stderr, "grid in {}: {:>14} cells, energy {:<18.12g}{}\n",
               reference::names_of(coordinates), fmt::format("{}", fmt::join(shape, " x ")),
               rung.energy,
               rung.accuracy ? fmt::format(" limit known to {:.1e}", *rung.accuracy) : "");
  }

  [[nodiscard]] std::int64_t rows() const { return std::ssize(steps_); }

  [[nodiscard]] Record to_record() const {
    Record record;
    record.set_integers("step", steps_);
    record.set_integers("cells", cells_);
    record.set_reals("seconds", seconds_);
    record.set_reals("energy", energies_);
    record.set_reals("accuracy", accuracies_);
    return record;
  }

 private:
  Stopwatch clock_;
  bool printed_;
  std::vector<std::int64_t> steps_, cells_;
  std::vector<double> seconds_, energies_, accuracies_;
};

reference::Settings read_grid_settings(const Options& options) {
  reference::Settings settings;
  settings.grid = options.integer("grid", kStencilNodes);
  settings.tolerance = options.real("tolerance");
  return settings;
}

Record options_record(const reference::Settings& settings) {
  Record record;
  record.set("method", std::string("grid"));
  if (settings.grid) record.set_integer("grid", static_cast<std::int64_t>(*settings.grid));
  if (settings.tolerance) record.set("tolerance", *settings.tolerance);
  return record;
}

std::optional<double> error_against_exact(const Problem& problem, const Solution& solution,
                                          Communicator ranks) {
  constexpr std::size_t kPoints = 1 << 16;
  std::optional<KnownSolution> exact = exact_solution(problem);
  if (!exact) return std::nullopt;
  return Comparison(problem, std::move(*exact), kPoints, ranks).l2_error(solution);
}

int solve(const Options& options, std::span<const std::string> petsc_options, Stopwatch clock,
          Communicator ranks) {
  Statement statement = read_statement(options, std::nullopt);
  reference::Settings settings = read_grid_settings(options);
  const bool quiet = options.choice("progress", {"bar", "lines", "none"}) == "none";
  const std::optional<std::string> output = options.text("output");
  const Existing existing = options.flag("overwrite") ? Existing::kReplace : Existing::kRefuse;
  Problem problem;
  ranks.together([&] {
    problem = make_problem(statement);
    if (output && ranks.rank() == 0) check_output(*output, existing);
  });
  statement.dimension = problem.domain.dimension();

  History history(clock, !quiet && ranks.rank() == 0);
  settings.progress = [&](const reference::Rung& rung) { history.add(rung); };
  const reference::SolverSession session(petsc_options);
  const Stopwatch solving;
  reference::Result result = problem.equation == Equation::kPoisson
                                 ? reference::solve_poisson(problem, settings, ranks)
                                 : reference::solve_eigenproblem(problem, settings, ranks);
  const auto solution = make_grid_solution(std::move(result.states));

  Report report;
  report.equation = problem.equation;
  report.method = "grid";
  report.status = status_of(result.measurement);
  report.measurement = std::move(result.measurement);
  report.steps = history.rows();
  report.train_seconds = solving.seconds();
  report.l2_error = error_against_exact(problem, *solution, ranks);
  report.seconds = clock.seconds();
  report.ranks = ranks.size();

  ranks.together([&] {
    if (!output || ranks.rank() != 0) return;
    Record contents;
    contents.set_child("problem", to_record(statement));
    contents.set_child("options", options_record(settings));
    contents.set_child("solution", solution->to_record());
    contents.set_child("history", history.to_record());
    contents.set_child("result", to_record(report));
    write_result_file(*output, std::move(contents), existing);
  });
  return print_report(report, options.flag("json"), ranks);
}

int run_reference(const std::vector<std::string>& arguments, Stopwatch clock, Communicator ranks) {
  const auto separator = std::ranges::find(arguments, "--");
  const Command command = reference_command();
  std::optional<Options> options;
  ranks.together([&] { options.emplace(command, std::span(arguments.begin(), separator)); });
  if (options->wants_help() || arguments.empty()) {
    print_text(help_text(command), ranks);
    return 0;
  }
  if (options->flag("version")) {
    print_text(fmt::format("{} {}\n", kProgram, version()), ranks);
    return 0;
  }
  const auto petsc_options = separator == arguments.end() ? separator : separator + 1;
  return solve(*options, {petsc_options, arguments.end()}, clock, ranks);
}

}  // namespace
}  // namespace barron::app

int main(int argc, char** argv) {
  using namespace barron;
  const Stopwatch clock;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const MpiSession session;
  const Communicator ranks = Communicator::world();
  return app::exit_code_of(app::kProgram, ranks,
                           [&] { return app::run_reference(arguments, clock, ranks); });
}
