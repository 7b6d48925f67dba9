#include "solve/launch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/result_file.hpp"
#include "parallel/errors.hpp"
#include "problem/limits.hpp"
#include "run/run.hpp"
#include "solve/reference.hpp"

namespace barron {
namespace {

namespace fs = std::filesystem;

void require(bool condition, const std::string& message) {
  if (!condition) throw InputError(message);
}

Record initial_solution(const Settings& settings, const Problem& problem, Communicator ranks) {
  try {
    const SavedResult saved = open_result(settings.init, ranks);
    const std::string name = "'" + settings.init.string() + "'";
    require(saved.report.method == to_string(settings.method),
            fmt::format("{} was made by the method {}, and this run uses {}", name,
                        saved.report.method, to_string(settings.method)));
    require(saved.statement.equation == problem.equation, name + " solves the other equation");
    return saved.contents.child("solution");
  } catch (const InputError& error) {
    throw InputError(std::string("--init: ") + error.what());
  }
}

void check_files(const Settings& settings, const Controls& controls) {
  // A run that may never write its file is not refused for a read-only folder.
  if (controls.output.empty() || (controls.only_if_stopped && !controls.walltime)) return;
  std::error_code missing;
  require(!fs::equivalent(controls.output, settings.reference, missing),
          "--output names the --reference file; choose another name");
  check_output(controls.output, controls.existing);
}

}  // namespace

Problem completed(Problem problem) {
  const std::size_t dimension = problem.domain.dimension();
  require(dimension >= 1 && dimension <= kMostDimensions,
          fmt::format("the box must have from 1 to {} coordinates", kMostDimensions));
  require(problem.states >= 1 && problem.states <= kMostStates,
          fmt::format("the number of states must be from 1 to {}", kMostStates));
  if (problem.kinetic.empty()) problem.kinetic = {1};
  if (problem.kinetic.size() == 1) problem.kinetic.resize(dimension, problem.kinetic[0]);
  require(problem.kinetic.size() == dimension, "give one kinetic factor, or one a coordinate");
  for (std::size_t i = 0; i < dimension; ++i) {
    const double length = problem.domain.box[i].length();
    require(length > 0 && std::isfinite(length), "each range of the box must have low < high");
    require(problem.kinetic[i] > 0 && std::isfinite(problem.kinetic[i]),
            "kinetic factors must be positive");
  }
  std::vector<Field*> fields = {&problem.potential, &problem.source};
  if (problem.exact) fields.push_back(&*problem.exact);
  for (Observable& observable : problem.observables) fields.push_back(&observable.field);
  for (Field* field : fields) {
    if (field->dimension() == 0) *field = Field(dimension);
    require(field->dimension() == dimension, "a function and the box differ in dimension");
  }
  return problem;
}

Outcome launch(Job job, const Settings& settings, const std::string& plugin,
               const Controls& controls, Communicator ranks) {
  check(settings);
  ranks.together([&] {
    if (ranks.rank() == 0) check_files(settings, controls);
  });
  job.method = to_string(settings.method);
  job.replicas = settings.replicas;
  job.limits = settings.limits;
  job.known = exact_solution(job.problem);
  if (!settings.reference.empty()) {
    KnownSolution reference = open_reference(settings.reference, job.problem, plugin, ranks);
    // An exact formula is the better truth for u, but says nothing of the energy.
    if (job.known) {
      job.known->energy = reference.energy;
    } else {
      job.known = std::move(reference);
    }
  }
  if (job.contents.has("initial")) {
    job.initial = job.contents.child("initial");
  } else if (!settings.init.empty() && !job.contents.has("result")) {
    job.initial = initial_solution(settings, job.problem, ranks);
    // Replicas that start after a resume need it too, and its file may have changed by then.
    if (job.replicas > 1) job.contents.set_child("initial", *job.initial);
  }
  job.make_method = [&](std::uint32_t replica, Communicator team) {
    const Random random(settings.seed, replica);
    return settings.method == Algorithm::kFlow
               ? flow::make_method(job.problem, settings.flow, random, team)
               : natural::make_method(job.problem, settings.natural, random, team);
  };
  job.contents.set_child("options", to_record(settings));
  return outcome_of(run(job, controls, ranks));
}

}  // namespace barron
