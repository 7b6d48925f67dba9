#include "eval.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "eval_output.hpp"
#include "io/result_file.hpp"
#include "options.hpp"
#include "point_reader.hpp"
#include "problem/text.hpp"
#include "solve/result.hpp"

namespace barron::app {
namespace {

namespace fs = std::filesystem;

Command eval_command() {
  return {
      "barron eval",
      "FILE.h5",
      "Evaluates the solution in a result file of barron or barron-reference, and writes CSV.\n"
      "An eigenfunction is normalised in L2, and the ground state is positive.",
      {{"Where",
        {{"points", "FILE.csv", "at these points, one a row; - is standard input"},
         {"grid", "N", "on a grid with N points a side, from wall to wall"},
         {"axes", "LIST", "the one to three coordinates that the grid spans (default x1,x2)"},
         {"at", "xK=VALUE", "where another coordinate is held (default: the middle); repeatable",
          true}}},
       {"What",
        {{"state", "K", "which state, counted from 1 for the ground state (default 1)"},
         {"gradient", "", "add the columns du_dx1, du_dx2, ..."},
         {"with-potential", "", "add the column W, or f for Poisson's equation"},
         {"plugin", "FILE.so", "the run's plugin, which --with-potential needs if it had one"}}},
       {"Output",
        {{"output", "FILE",
          "a CSV file, or with --grid FILE.xdmf for ParaView (default: standard output)"},
         {"overwrite", "", "replace an existing file"}}}},
      "Examples:\n"
      "  barron eval run.h5 --points points.csv --gradient > values.csv\n"
      "  barron eval run.h5 --grid 200 --axes x1,x3 --at x2=0.25 --output slice.xdmf\n"};
}

bool wants_xdmf(const Options& options) {
  const std::string extension =
      lower_case(fs::path(options.text("output").value_or("")).extension().string());
  return extension == ".xdmf" || extension == ".xmf";
}

Existing existing_of(const Options& options) {
  return options.flag("overwrite") ? Existing::kReplace : Existing::kRefuse;
}

void check_combination(const Options& options) {
  if (options.has("points") == options.has("grid")) {
    throw InputError("give either --points FILE.csv or --grid N");
  }
  for (const auto& [option, needed] :
       {std::pair{"axes", "grid"}, {"at", "grid"}, {"plugin", "with-potential"}}) {
    if (options.has(option) && !options.has(needed)) {
      throw InputError(fmt::format("--{} needs --{}", option, needed));
    }
  }
  const auto output = options.text("output");
  if (!output) return;
  if (wants_xdmf(options) && !options.has("grid")) throw InputError("--output: XDMF needs --grid");
  if (fs::path(*output).extension() == ".h5") {
    throw InputError("--output: eval writes CSV or XDMF, not a .h5 file");
  }
  std::error_code absent;
  for (const std::string& input : {options.operand(), options.text("points").value_or("")}) {
    if (fs::equivalent(*output, input, absent) ||
        (wants_xdmf(options) && fs::equivalent(*output + ".h5", input, absent))) {
      throw InputError("--output would replace the input " + in_quotes(input));
    }
  }
  check_output(*output, existing_of(options));
}

/// W, or Poisson's f. A result file only names its plugin; the code comes from the command line.
Field potential_of(const Options& options, Statement statement) {
  if (statement.plugin.empty() == options.has("plugin")) {
    throw InputError(statement.plugin.empty()
                         ? "--plugin: the run had no plugin"
                         : "--with-potential needs --plugin, since the run had the plugin " +
                               in_quotes(statement.plugin));
  }
  statement.plugin = options.text("plugin").value_or("");
  const Problem problem = make_problem(statement);
  return problem.equation == Equation::kPoisson ? problem.source : problem.potential;
}

Quantities quantities_of(const Options& options, const SavedResult& saved, std::size_t state,
                         std::size_t dimension) {
  std::vector<std::string> names{"u"};
  const bool with_gradient = options.flag("gradient");
  for (std::size_t k = 1; with_gradient && k <= dimension; ++k)
    names.push_back(fmt::format("du_dx{}", k));
  std::optional<Field> potential;
  if (options.flag("with-potential")) {
    potential = potential_of(options, saved.statement);
    names.emplace_back(saved.statement.equation == Equation::kPoisson ? "f" : "W");
  }
  return {names, [=, rows = names.size(), solution = saved.solution.get()](const Points& points) {
            Matrix<double> values(rows, points.columns());
            Points gradient;
            solution->evaluate(state, points, values.row(0), with_gradient ? &gradient : nullptr);
            for (std::size_t k = 0; k < gradient.rows(); ++k) {
              std::ranges::copy(gradient.row(k), values.data(1 + k));
            }
            if (potential) potential->probe(points, values.row(rows - 1));
            return values;
          }};
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

void write_table(const Options& options, const PointSource& source, std::size_t dimension,
                 const Quantities& quantities) {
  const auto write = [&](const AppendBytes& append) {
    write_csv(source, dimension, quantities, append);
  };
  const auto output = options.text("output");
  if (!output) return write(print);
  stream_atomically(*output, existing_of(options), write);
}

}  // namespace

std::size_t state_of(const Options& options, const Solution& solution) {
  const auto state = static_cast<std::size_t>(options.integer("state").value_or(1));
  if (state >= 1 && state <= solution.states()) return state - 1;
  throw InputError(fmt::format("--state counts from 1, the ground state, and {} holds {} state{}",
                               in_quotes(options.operand()), solution.states(),
                               solution.states() == 1 ? "" : "s"));
}

int run_eval(std::span<const std::string> arguments) {
  const Command command = eval_command();
  const Options options(command, arguments);
  if (options.wants_help()) {
    print(help_text(command));
    return 0;
  }
  check_combination(options);
  const SavedResult saved = open_result(options.operand());
  const Domain domain = make_domain(saved.statement);
  const std::size_t state = state_of(options, *saved.solution);
  const Quantities quantities = quantities_of(options, saved, state, domain.dimension());
  std::optional<Slice> slice;
  std::optional<PointReader> reader;
  if (options.has("grid")) slice.emplace(options, domain, saved.solution->extent());
  if (options.has("points")) reader.emplace(*options.text("points"), domain);

  std::optional<double> norm_error;
  if (saved.statement.equation == Equation::kEigenvalue)
    norm_error = saved.solution->normalise(state);
  try {
    if (wants_xdmf(options)) {
      write_xdmf(*slice, domain.dimension(), quantities, *options.text("output"),
                 existing_of(options));
    } else {
      const PointSource from_file = [&](std::size_t most) { return reader->next(most); };
      write_table(options, slice ? points_of(*slice) : from_file, domain.dimension(), quantities);
    }
  } catch (const std::system_error& error) {
    if (!options.has("output")) throw;
    throw std::runtime_error(fmt::format("--output: cannot write {}: {}",
                                         in_quotes(*options.text("output")), error.what()));
  }
  if (norm_error) {
    fmt::print(stderr, "u is normalised in L2, with a relative standard error of {:.1e}\n",
               *norm_error);
  }
  if (saved.report.status != Status::kConverged && saved.report.status != Status::kFinished) {
    fmt::print(stderr, "note: the status of this run is '{}'\n", to_string(saved.report.status));
  }
  return 0;
}

}  // namespace barron::app
