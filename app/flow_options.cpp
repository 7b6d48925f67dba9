#include "flow_options.hpp"

#include <algorithm>
#include <limits>
#include <type_traits>

#include "parallel/errors.hpp"

namespace barron::app {
namespace {

template <class T>
std::optional<T> read(const Options& options, const std::string& name) {
  if constexpr (std::is_enum_v<T>) {
    const flow::Names names = names_of(T{});
    const auto chosen = options.choice(name, {std::from_range, names});
    if (!chosen) return std::nullopt;
    return static_cast<T>(std::find(names.begin(), names.end(), *chosen) - names.begin());
  } else if constexpr (std::is_floating_point_v<T>) {
    return options.real(name, std::numeric_limits<double>::lowest());
  } else {
    return options.integer(name);
  }
}

}  // namespace

OptionGroup flow_options() {
  return {
      "Only for --method flow (the defaults need no tuning)",
      {{"recipe", "NAME", "tuned (the default) or paper: where the other defaults come from"},
       {"tau", "T", "sharpness of the smoothed hat, at least 1.5 (default 2; paper 20)"},
       {"hat-width", "H",
        "from a hat's peak to its foot, in sides of the box (default from the problem; paper 1)"},
       {"mobility", "NAME", "adaptive (the default) or constant (the paper's plain descent)"},
       {"rate", "R", "first step size (default 0.01; with constant mobility 1/(τm))"},
       {"amplitude-mobility", "A",
        "of the amplitudes, relative to directions and biases (default 100 or more; with constant "
        "mobility m², and 1 is the theorem's flow)"},
       {"memory", "B", "weight of earlier steps in the running means (default 0.9; paper 0)"},
       {"decay", "P", "the step size falls as (1 - progress)^P (default 1; paper 0)"},
       {"dataset", "N",
        "train on N fixed points (paper 1e5); by default, or with 0, on fresh ones"},
       {"start", "NAME", "box (the default: hats centred in it) or support (the theorem's biases)"},
       {"coordinates", "NAME",
        "what the network sees: used (the default: those in the formula) or all (the paper)"}}};
}

flow::Settings read_flow_settings(const Options& options) {
  flow::Settings settings;
  flow::for_each_setting(settings, [&]<class T>(const char* name, std::optional<T>& setting) {
    setting = read<T>(options, name);
  });
  return settings;
}

void refuse_flow_options(const Options& options) {
  for (const Option& option : flow_options().options) {
    if (options.has(option.name)) {
      throw InputError("--" + option.name + " applies only to --method flow");
    }
  }
}

}  // namespace barron::app
