#include <algorithm>
#include <chrono>
#include <span>
#include <string>
#include <vector>

#include "commands.hpp"
#include "console.hpp"
#include "density.hpp"
#include "eval.hpp"
#include "io/result_file.hpp"
#include "parallel/errors.hpp"
#include "problem/text.hpp"
#include "signals.hpp"
#include "solving.hpp"

namespace barron::app {
namespace {

int dispatch(const std::string& command, std::span<const std::string> arguments,
             std::chrono::steady_clock::time_point start, Communicator ranks) {
  if (command == "ground") return run_solver(Equation::kEigenvalue, arguments, start, ranks);
  if (command == "poisson") return run_solver(Equation::kPoisson, arguments, start, ranks);
  if (command == "resume") return run_solver(std::nullopt, arguments, start, ranks);
  if (command == "--version") {
    print_text("barron " + version() + "\n", ranks);
    return 0;
  }
  if (command == "--help" || command == "-h" || command == "help") {
    print_text(overview_text(), ranks);
    return 0;
  }
  const std::string advice =
      "the commands are ground, poisson, resume, eval and density (see barron --help)";
  if (command.empty() || command.starts_with('-'))
    throw InputError("name a command first; " + advice);
  const std::vector<std::string> commands = {"ground", "poisson", "resume", "eval", "density"};
  const std::string guess = suggestion(command, commands);
  throw InputError(in_quotes(command) + " is no command" + (guess.empty() ? "; " + advice : guess));
}

}  // namespace
}  // namespace barron::app

int main(int argc, char** argv) {
  using namespace barron;
  const auto start = std::chrono::steady_clock::now();
  const std::string command = argc > 1 ? argv[1] : "";
  const std::vector<std::string> arguments(argv + std::min(argc, 2), argv + argc);
  if (command == "eval" || command == "density") {
    const auto run = command == "eval" ? app::run_eval : app::run_density;
    return app::exit_code_of("barron", Communicator::alone(), [&] { return run(arguments); });
  }
  app::catch_signals();
  const MpiSession session;
  const Communicator ranks = Communicator::world();
  return app::exit_code_of("barron", ranks,
                           [&] { return app::dispatch(command, arguments, start, ranks); });
}
