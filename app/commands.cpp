#include "commands.hpp"

#include "flow_options.hpp"
#include "problem_options.hpp"
#include "run_options.hpp"

namespace barron::app {

std::string overview_text() {
  return R"(Usage: barron COMMAND [OPTIONS]

Ground states and Poisson's equation in high dimension, with two-layer networks.

Commands:
  ground    the lowest eigenvalues and states of -κΔ + W
  poisson   the solution of -κΔu = f
  resume    continue a stopped run, or extend a finished one
  eval      u and its gradient from a result file, at your points or on a grid
  density   one-coordinate densities of a state in a result file

Examples:
  barron ground --dim 8 --potential '-100*cos(2*pi*(x1-x2))'
  mpirun -n 2 barron ground --dim 32 --bond '-20*cos(pi*(x-y))' --budget 60 --output chain.h5
  barron resume chain.h5 --budget 120

'barron COMMAND --help' lists a command's options, and 'barron --version' the version.
Exit codes: 0 done, 2 bad input, 3 result not to be trusted, 75 stopped and resumable, 1 other.
)";
}

Command solve_command(Equation equation) {
  Command command;
  command.groups = {problem_options(equation), method_options(), limit_options(), output_options(),
                    flow_options()};
  if (equation == Equation::kPoisson) {
    command.name = "barron poisson";
    command.summary = "Solves -κΔu = f on a box.";
    command.examples =
        R"(Examples:
  barron poisson --dim 8 --source '2*pi^2*cos(pi*x1)*cos(pi*x2)' --exact 'cos(pi*x1)*cos(pi*x2)'
  barron poisson --dim 3 --boundary dirichlet --source 1 --output torsion.h5
)";
    return command;
  }
  command.name = "barron ground";
  command.summary = "Finds the lowest eigenvalues and states of -κΔ + W.";
  command.examples = R"(Examples:
  barron ground --dim 8 --potential '-100*cos(2*pi*(x1-x2))'
  barron ground --dim 4 --boundary open --kinetic 0.5 --site 'x^2/2' --states 2 --json
  barron ground --method flow --dim 8 --potential '100*cos(2*pi*x1)' --replicas 4
  mpirun -n 2 barron ground --dim 32 --bond '-20*cos(pi*(x-y))' --budget 60 --output chain.h5
)";
  return command;
}

Command resume_command() {
  return {
      "barron resume",
      "FILE.h5",
      "Continues a run that was stopped or killed, on any number of ranks, or extends one that\n"
      "has ended. Limits are totals over all invocations. It saves to FILE.h5 unless --output\n"
      "names another file.",
      {limit_options(),
       output_options(),
       {"Problem", {{"plugin", "FILE.so", "the run's plugin, if it had one"}}}},
      R"(Examples:
  barron resume chain.h5
  mpirun -n 4 barron resume chain.h5 --budget 600
  barron resume chain.h5 --tolerance 1e-6 --output finer.h5
)"};
}

}  // namespace barron::app
