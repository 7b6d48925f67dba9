#include "solving.hpp"

#include <fmt/chrono.h>
#include <unistd.h>

#include <cstdio>
#include <ctime>

#include "commands.hpp"
#include "console.hpp"
#include "problem_options.hpp"
#include "progress.hpp"
#include "run_options.hpp"
#include "signals.hpp"
#include "solve/solve.hpp"

namespace barron::app {
namespace {

/// Where a run without --output is saved if it is stopped.
std::string new_file_name(Communicator ranks) {
  std::string name =
      fmt::format("barron-{:%Y%m%d-%H%M%S}-{}.h5", fmt::localtime(std::time(nullptr)), getpid());
  ranks.broadcast(name, 0);
  return name;
}

std::string shell_word(const std::string& text) {
  std::string word = text.starts_with('-') ? "./" + text : text;
  constexpr const char* kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./";
  if (word.find_first_not_of(kPlain) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return quoted + "'";
}

void tell_how_to_resume(const std::string& file, const std::optional<std::string>& plugin) {
  std::string command = "barron resume " + shell_word(file);
  if (plugin) command += " --plugin " + shell_word(*plugin);
  std::fputs(("Stopped and saved. To go on:  " + command + "\n").c_str(), stderr);
}

Outcome carry_out(const Options& options, std::optional<Equation> equation,
                  const Controls& controls, Communicator ranks) {
  if (!equation) {
    const Continuation continuation{
        read_limits(options), read_path(options, "plugin"), {}, read_path(options, "reference")};
    return resume(options.operand(), continuation, controls, ranks);
  }
  const Statement statement = read_statement(options, equation);
  const Settings settings = read_settings(options);
  return options.flag("continue") ? solve_or_resume(statement, settings, controls, ranks)
                                  : solve(statement, settings, controls, ranks);
}

}  // namespace

int run_solver(std::optional<Equation> equation, std::span<const std::string> arguments,
               std::chrono::steady_clock::time_point start, Communicator ranks) {
  const Command command = equation ? solve_command(*equation) : resume_command();
  std::optional<Options> given;
  ranks.together([&] { given.emplace(command, arguments); });
  const Options& options = *given;
  if (options.wants_help()) {
    print_text(help_text(command), ranks);
    return 0;
  }

  ProgressDisplay display(options.choice("progress", {"bar", "lines", "none"}));
  Controls controls = read_controls(options);
  controls.start = start;
  controls.stop_requested = stop_was_requested;
  controls.progress = [&](const Progress& progress) { display.show(progress); };
  if (equation && controls.output.empty()) {
    if (options.flag("continue")) throw InputError("--continue needs --output");
    controls.output = new_file_name(ranks);
    controls.only_if_stopped = true;
  }
  const bool json = options.flag("json");
  Report report = carry_out(options, equation, controls, ranks).report;
  display.clear();

  if (report.status == Status::kStopped) {
    const std::string file = controls.output.empty() ? options.operand() : controls.output.string();
    report.details.set("output", file);
    if (ranks.rank() == 0) tell_how_to_resume(file, options.text("plugin"));
  }
  return print_report(report, json, ranks);
}

}  // namespace barron::app
