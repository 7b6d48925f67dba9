#include "problem_options.hpp"

#include <fmt/core.h>

#include "problem/limits.hpp"

namespace barron::app {

OptionGroup problem_options(std::optional<Equation> equation) {
  const bool poisson = equation == Equation::kPoisson;
  const bool eigenvalue = equation == Equation::kEigenvalue;
  return {
      "The problem",
      {{"dim", "D",
        fmt::format("the dimension, 1 to {} (default: the highest coordinate named)",
                    kMostDimensions)},
       {"potential", "EXPR", "W, a formula in x1 ... xD; the next four options add to it", false,
        poisson},
       {"site", "EXPR", "adds the sum over i of EXPR, with x = x_i", false, poisson},
       {"bond", "EXPR", "adds the sum over i < D of EXPR, with x = x_i and y = x_(i+1)", false,
        poisson},
       {"pair", "EXPR", "adds the sum over i < j of EXPR, with x = x_i and y = x_j", false,
        poisson},
       {"plugin", "FILE.so", "adds a potential compiled from C, C++ or Fortran", false, poisson},
       {"source", "EXPR", "Poisson's f, a formula in x1 ... xD", false, eigenvalue},
       {"subtract-mean", "", "subtract the source's mean, if it is not zero", false, eigenvalue},
       {"define", "NAME=EXPR", "a constant or a sub-formula; repeatable. pi, e and d are built in",
        true},
       {"exact", "EXPR", "a known solution, to report the L2 error against"},
       {"box", "LO:HI", "every coordinate's range, or a comma-separated list (default 0:1)"},
       {"boundary", "KIND",
        poisson ? "neumann (default), dirichlet or periodic"
                : "neumann (default), dirichlet, periodic, or open for all of space"},
       {"kinetic", "K", "the factor of the Laplacian, or one for each coordinate (default 1)"},
       {"states", "K", "find the lowest K states (default 1)", false, poisson},
       {"observe", "NAME=EXPR", "measure the mean of EXPR in the ground state; repeatable", true,
        poisson}}};
}

Statement read_statement(const Options& options, std::optional<Equation> equation) {
  const auto text = [&](const std::string& name) { return options.text(name).value_or(""); };
  return {.equation =
              equation.value_or(options.has("source") ? Equation::kPoisson : Equation::kEigenvalue),
          .dimension = options.count("dim", kMostDimensions),
          .potential = text("potential"),
          .site = text("site"),
          .bond = text("bond"),
          .pair = text("pair"),
          .definitions = options.texts("define"),
          .plugin = text("plugin"),
          .source = text("source"),
          .exact = text("exact"),
          .subtract_mean = options.flag("subtract-mean"),
          .box = text("box"),
          .boundary = text("boundary"),
          .kinetic = text("kinetic"),
          .states = options.count("states", kMostStates).value_or(1),
          .observables = options.texts("observe")};
}

}  // namespace barron::app
