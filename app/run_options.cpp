#include "run_options.hpp"

#include "flow_options.hpp"
#include "parallel/errors.hpp"
#include "run/report.hpp"

namespace barron::app {

OptionGroup method_options() {
  return {"Method",
          {{"method", "NAME", "natural (the default, accurate) or flow (the paper's)"},
           {"particles", "M", "width of the network; by default chosen from the problem"},
           {"batch", "N", "sample points a step, over all ranks; by default chosen too"},
           {"seed", "S", "seed of the random numbers (default 0)"},
           {"replicas", "R", "make R independent runs, and report their mean and spread"},
           {"init", "FILE.h5", "start from the network in this result, as in a sweep"},
           {"continue", "",
            "if the --output file exists, resume it: for a job that is started again"}}};
}

OptionGroup limit_options() {
  return {"Limits",
          {{"tolerance", "T",
            "finish once the accuracy is T or better: in units of energy, or for Poisson a "
            "relative L2 error. Default: 1e-4 of the kinetic energy, or 1e-4. 0 runs to the limit"},
           {"steps", "N", "finish after N steps in all"},
           {"budget", "SECONDS", "finish within this running time, summed over resumes"},
           {"walltime", "SECONDS", "save and exit 75 before this invocation has run so long"}}};
}

OptionGroup output_options() {
  return {
      "Output",
      {{"output", "FILE.h5", "write result and checkpoints to this file"},
       {"overwrite", "", "replace the output file if it exists"},
       {"checkpoint-every", "SECONDS", "time between checkpoints (default 60)"},
       {"reference", "FILE.h5", "track energy and L2 error against a barron-reference result"},
       {"json", "", "print the result as one JSON object"},
       {"progress", "STYLE", "bar, lines or none; by default a bar on a terminal, else lines"}}};
}

std::filesystem::path read_path(const Options& options, const std::string& name) {
  const std::optional<std::string> path = options.text(name);
  if (path && path->empty()) throw InputError("--" + name + " needs the name of a file");
  return path.value_or("");
}

Limits read_limits(const Options& options) {
  return {options.integer("steps"), options.positive("budget"), options.real("tolerance")};
}

Settings read_settings(const Options& options) {
  Settings settings;
  if (options.choice("method", {"natural", "flow"}) == "flow") {
    settings.method = Algorithm::kFlow;
    settings.flow = read_flow_settings(options);
  } else {
    refuse_flow_options(options);
    settings.natural.particles = options.count("particles", natural::kMostParticles);
    settings.natural.batch = options.count("batch", natural::kMostBatch);
  }
  settings.seed = static_cast<std::uint64_t>(options.integer("seed").value_or(0));
  settings.replicas = options.count("replicas", kMostReplicas).value_or(1);
  settings.limits = read_limits(options);
  settings.reference = read_path(options, "reference");
  settings.init = read_path(options, "init");
  return settings;
}

Controls read_controls(const Options& options) {
  Controls controls;
  controls.output = read_path(options, "output");
  if (options.flag("overwrite")) controls.existing = Existing::kReplace;
  controls.checkpoint_every = options.real("checkpoint-every").value_or(controls.checkpoint_every);
  controls.walltime = options.positive("walltime");
  return controls;
}

}  // namespace barron::app
