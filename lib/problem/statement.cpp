#include "problem/statement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "parallel/errors.hpp"
#include "problem/formulas.hpp"
#include "problem/limits.hpp"
#include "problem/mean.hpp"
#include "problem/plugin.hpp"
#include "problem/scan.hpp"
#include "problem/sums.hpp"
#include "problem/text.hpp"

namespace barron {
namespace {

using formula::Formulas;

void refuse_if(bool condition, const std::string& message) {
  if (condition) throw InputError(message);
}

Boundary boundary_of(const Statement& statement) {
  const std::vector<std::string> names{"neumann", "dirichlet", "periodic", "open"};
  if (statement.boundary.empty()) return Boundary::kNeumann;
  const auto found = std::ranges::find(names, lower_case(trimmed(statement.boundary)));
  refuse_if(found == names.end(),
            fmt::format("--boundary: {} is not neumann, dirichlet, periodic or open{}",
                        in_quotes(statement.boundary), suggestion(statement.boundary, names)));
  return static_cast<Boundary>(found - names.begin());
}

/// The parts of the potential that act on every coordinate, however many there are.
std::vector<std::pair<const char*, const std::string*>> summed_options(const Statement& statement) {
  return {{"--site", &statement.site},
          {"--bond", &statement.bond},
          {"--pair", &statement.pair},
          {"--plugin", &statement.plugin}};
}

void check_combination(const Statement& statement) {
  const Boundary boundary = boundary_of(statement);
  refuse_if(statement.states < 1 || statement.states > kMostStates,
            fmt::format("--states must be from 1 to {}", kMostStates));
  refuse_if(statement.observables.size() > kMostObservables,
            fmt::format("--observe: at most {} observables", kMostObservables));
  if (statement.equation == Equation::kEigenvalue) {
    const std::string reason = " is for Poisson's equation, not for an eigenvalue problem";
    refuse_if(!statement.source.empty(), "--source" + reason);
    refuse_if(statement.subtract_mean, "--subtract-mean" + reason);
    return;
  }
  const std::string reason = " is for eigenvalue problems, not for Poisson's equation";
  refuse_if(!statement.potential.empty(), "--potential" + reason);
  for (const auto& [option, text] : summed_options(statement)) {
    refuse_if(!text->empty(), option + reason);
  }
  refuse_if(statement.states != 1, "--states" + reason);
  refuse_if(!statement.observables.empty(), "--observe" + reason);
  refuse_if(boundary == Boundary::kOpen, "--boundary open" + reason);
  refuse_if(statement.source.empty(), "Poisson's equation needs a --source");
  refuse_if(statement.subtract_mean && boundary == Boundary::kDirichlet,
            "--subtract-mean is not for --boundary dirichlet, where a source may have any mean");
}

std::size_t inferred_dimension(const Statement& statement) {
  std::size_t dimension = std::max(split_outside_brackets(statement.box, ',').size(),
                                   split_outside_brackets(statement.kinetic, ',').size());
  for (const auto& [option, text] : summed_options(statement)) {
    refuse_if(!text->empty() && dimension == 1, fmt::format("{} needs --dim", option));
  }
  refuse_if(statement.potential.empty() && statement.source.empty() && statement.box.empty() &&
                dimension == 1,
            "no problem is stated; give --dim and --potential, or see --help");
  const auto include = [&](const std::string& option, const std::string& text) {
    if (!text.empty()) dimension = std::max(dimension, formula::highest_coordinate(option, text));
  };
  include("--potential", statement.potential);
  include("--source", statement.source);
  include("--exact", statement.exact);
  for (const auto& [name, text] : formula::named_formulas("--define", statement.definitions)) {
    include("--define " + name, text);
  }
  for (const auto& [name, text] : formula::named_formulas("--observe", statement.observables)) {
    include("--observe " + name, text);
  }
  return dimension;
}

Formulas formulas_of(const Statement& statement) {
  const std::size_t dimension =
      statement.dimension ? *statement.dimension : inferred_dimension(statement);
  refuse_if(dimension < 1 || dimension > kMostDimensions,
            fmt::format("--dim must be from 1 to {}, not {}", kMostDimensions, dimension));
  return {dimension, statement.definitions};
}

/// One value for all coordinates, or one for each, each read by `read`.
template <class Read>
auto for_each_coordinate(std::string_view option, std::string_view list, std::size_t dimension,
                         const Read& read) {
  const std::vector<std::string_view> texts = split_outside_brackets(list, ',');
  refuse_if(texts.size() != 1 && texts.size() != dimension,
            fmt::format("{} has {} comma-separated values, but takes one, or one for each of the "
                        "{} coordinates",
                        option, texts.size(), dimension));
  std::vector values(dimension, read(texts[0]));
  for (std::size_t k = 1; k < texts.size(); ++k) values[k] = read(texts[k]);
  return values;
}

bool is_ordinary_scale(double value) {
  return value >= 1 / kLargestScale && value <= kLargestScale;
}

Interval read_range(Formulas& formulas, std::string_view text) {
  constexpr double kLeastRelativeLength = 1e-9;
  const std::vector<std::string_view> ends = split_outside_brackets(text, ':');
  const std::string subject = "--box: " + in_quotes(text);
  refuse_if(ends.size() != 2, subject + " is not LO:HI");
  const Interval range{formulas.number("--box", ends[0]), formulas.number("--box", ends[1])};
  refuse_if(range.low >= range.high, subject + " does not have LO below HI");
  refuse_if(!is_ordinary_scale(range.length()),
            fmt::format("{} must have a length from {:g} to {:g}", subject, 1 / kLargestScale,
                        kLargestScale));
  refuse_if(range.length() < kLeastRelativeLength * std::abs(range.middle()),
            subject + " is too short for its distance from 0; shift the coordinate");
  return range;
}

Domain domain_of(const Statement& statement, Formulas& formulas) {
  Domain domain{std::vector<Interval>(formulas.dimension()), boundary_of(statement)};
  if (statement.box.empty()) return domain;
  refuse_if(domain.boundary == Boundary::kOpen,
            "--box is not for --boundary open, which is all of space");
  domain.box =
      for_each_coordinate("--box", statement.box, formulas.dimension(),
                          [&](std::string_view text) { return read_range(formulas, text); });
  return domain;
}

std::vector<double> kinetic_of(const Statement& statement, Formulas& formulas) {
  const auto read = [&](std::string_view text) {
    const double kappa = formulas.number("--kinetic", text);
    refuse_if(!is_ordinary_scale(kappa),
              fmt::format("--kinetic must be positive (from {:g} to {:g}), not {}",
                          1 / kLargestScale, kLargestScale, in_quotes(text)));
    return kappa;
  };
  return for_each_coordinate("--kinetic", statement.kinetic.empty() ? "1" : statement.kinetic,
                             formulas.dimension(), read);
}

Field potential_of(const Statement& statement, Formulas& formulas, const Domain& domain) {
  Field sum(formulas.dimension());
  if (!statement.potential.empty()) {
    sum = formula::plain_field(formulas, "--potential", statement.potential);
  }
  if (!statement.site.empty()) sum = sum + formula::site_field(formulas, statement.site);
  if (!statement.bond.empty()) sum = sum + formula::bond_field(formulas, statement.bond);
  if (!statement.pair.empty()) sum = sum + formula::pair_field(formulas, statement.pair);
  if (!statement.plugin.empty()) sum = sum + load_plugin(statement.plugin, formulas.dimension());
  scan_with_planes(sum, domain);
  return sum;
}

Field source_of(const Statement& statement, Formulas& formulas, const Domain& domain) {
  const std::string option = "--source";
  if (statement.source.empty()) return Field(formulas.dimension());
  Field source = formula::plain_field(formulas, option, statement.source);
  scan_with_planes(source, domain);
  if (domain.boundary == Boundary::kDirichlet) return source;
  const formula::NodeId root = formulas.compile(option, statement.source, formula::kCoordinates);
  const formula::Mean mean = formula::mean_over_box(*formulas.graph(), root, domain.box);
  refuse_if(!std::isfinite(mean.value), "--source is not finite in part of the box");
  if (!mean.differs_from_zero) return source;
  refuse_if(
      !statement.subtract_mean,
      fmt::format("--source has the mean {:.6g}, but with {} walls there is a solution only "
                  "if its mean is zero; --subtract-mean subtracts it",
                  mean.value, domain.boundary == Boundary::kNeumann ? "Neumann" : "periodic"));
  return source + Field(formulas.dimension(), option, -mean.value, nullptr);
}

Field scanned_field(const std::string& option, const std::string& text, Formulas& formulas,
                    const Domain& domain) {
  Field field = formula::plain_field(formulas, option, text);
  scan_interior(field, domain);
  return field;
}

}  // namespace

Domain make_domain(const Statement& statement) {
  Formulas formulas = formulas_of(statement);
  return domain_of(statement, formulas);
}

Problem make_problem(const Statement& statement) {
  check_combination(statement);
  Formulas formulas = formulas_of(statement);
  Problem problem;
  problem.equation = statement.equation;
  problem.states = statement.states;
  problem.domain = domain_of(statement, formulas);
  problem.kinetic = kinetic_of(statement, formulas);
  problem.potential = potential_of(statement, formulas, problem.domain);
  problem.source = source_of(statement, formulas, problem.domain);
  if (!statement.exact.empty()) {
    problem.exact = scanned_field("--exact", statement.exact, formulas, problem.domain);
  }
  for (const auto& [name, text] : formula::named_formulas("--observe", statement.observables)) {
    refuse_if(name == "kinetic_energy" || name == "potential_energy",
              "--observe: " + name + " is always measured; choose another name");
    problem.observables.push_back(
        {name, scanned_field("--observe " + name, text, formulas, problem.domain)});
  }
  return problem;
}

}  // namespace barron
