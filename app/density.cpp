#include "density.hpp"

#include <fmt/core.h>

#include "console.hpp"
#include "eval.hpp"
#include "parallel/errors.hpp"
#include "problem/text.hpp"
#include "slice.hpp"
#include "solution/density.hpp"
#include "solve/result.hpp"

namespace barron::app {
namespace {

Command density_command() {
  return {"barron density",
          "FILE.h5",
          "Writes, as CSV, a state's u^2 integrated over all coordinates but one.",
          {{"Options",
            {{"axes", "LIST", "one to three coordinates, each with its density (default x1,x2)"},
             {"state", "K", "which state, counted from 1 for the ground state (default 1)"}}}},
          "Example:\n  barron density run.h5 --axes x1,x16 > density.csv\n"};
}

std::string table_of(const std::vector<std::size_t>& axes, const std::vector<Density>& columns) {
  std::string text;
  for (const std::size_t i : axes) text += fmt::format("x{0},density_x{0},", i + 1);
  text.back() = '\n';
  for (std::size_t j = 0; j < kDensityPositions; ++j) {
    for (const Density& density : columns) {
      text += fmt::format("{},{:.6g},", density.positions[j], density.values[j]);
    }
    text.back() = '\n';
  }
  return text;
}

}  // namespace

int run_density(std::span<const std::string> arguments) {
  const Command command = density_command();
  const Options options(command, arguments);
  if (options.wants_help()) {
    print_text(help_text(command), Communicator::alone());
    return 0;
  }
  const SavedResult saved = open_result(options.operand());
  if (saved.statement.equation == Equation::kPoisson) {
    throw InputError(in_quotes(options.operand()) +
                     " solves Poisson's equation, and only an eigenfunction has a density");
  }
  const Solution& solution = *saved.solution;
  const std::vector<std::size_t> axes = axes_of(options, solution.extent().size());
  print_text(table_of(axes, densities(solution, state_of(options, solution), axes)),
             Communicator::alone());
  return 0;
}

}  // namespace barron::app
