#include "problem/formulas.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <set>

#include "parallel/errors.hpp"
#include "problem/limits.hpp"
#include "problem/text.hpp"

namespace barron::formula {
namespace {

struct Placeholder {
  const char* name;
  Variables variable;
  const char* options;
};

constexpr std::array<Placeholder, 4> kPlaceholders{{{"x", kX, "--site, --bond and --pair"},
                                                    {"y", kY, "--bond and --pair"},
                                                    {"i", kI, "--site, --bond and --pair"},
                                                    {"j", kJ, "--pair"}}};

/// Runs `work`, and puts the option's name before the message of an InputError.
template <class Work>
auto blaming(std::string_view option, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", option, error.what()));
  }
}

bool is_pi(std::string_view name) {
  return lower_case(name) == "pi" || name == "_pi";
}

}  // namespace

std::vector<NamedFormula> named_formulas(std::string_view option,
                                         std::span<const std::string> values) {
  std::vector<NamedFormula> formulas;
  std::set<std::string_view> names;
  for (const std::string_view value : values) {
    const std::size_t equals = value.find('=');
    const std::string_view name = trimmed(value.substr(0, equals));
    if (equals == std::string_view::npos || !is_name(name)) {
      throw InputError(fmt::format(
          "{}: {} is not NAME=EXPR, with a name of letters, digits and _ that starts with a letter",
          option, in_quotes(value)));
    }
    if (!names.insert(name).second) {
      throw InputError(fmt::format("{}: {} is given twice", option, in_quotes(name)));
    }
    formulas.push_back({std::string(name), std::string(value.substr(equals + 1))});
  }
  return formulas;
}

std::size_t highest_coordinate(std::string_view option, std::string_view text) {
  std::size_t highest = 0;
  for (const Token& token : blaming(option, [&] { return parse(text); })) {
    if (const auto* name = std::get_if<std::string>(&token)) {
      highest = std::max(highest, coordinate_number(*name).value_or(0));
    }
  }
  return highest;
}

Formulas::Formulas(std::size_t dimension, std::span<const std::string> definitions)
    : dimension_(dimension) {
  if (definitions.size() > kMostDefinitions) {
    throw InputError(fmt::format("--define: at most {} definitions", kMostDefinitions));
  }
  for (const NamedFormula& formula : named_formulas("--define", definitions)) {
    const std::string& name = formula.name;
    const std::size_t number = coordinate_number(name).value_or(0);
    if (name == "d" || is_pi(name) || number > 0) {
      throw InputError(fmt::format("--define: the name {} is built in; choose another", name));
    }
    definitions_[name].tokens = blaming("--define " + name, [&] { return parse(formula.text); });
  }
  for (const auto& entry : definitions_) define(entry.first, 1);
}

const Formulas::Definition& Formulas::define(const std::string& name, std::size_t depth) {
  Definition& definition = definitions_.at(name);
  if (definition.node) return definition;
  const std::string option = "--define " + name;
  if (definition.in_progress) throw InputError(option + ": it is defined in terms of itself");
  definition.in_progress = true;
  definition.nesting = 1;
  for (const Token& token : definition.tokens) {
    const auto* used = std::get_if<std::string>(&token);
    if (used == nullptr || !definitions_.contains(*used)) continue;
    const std::size_t below = depth < kMostNesting ? define(*used, depth + 1).nesting : depth;
    definition.nesting = std::max(definition.nesting, below + 1);
    if (definition.nesting > kMostNesting) {
      throw InputError(
          fmt::format("{}: definitions are nested more than {} deep", option, kMostNesting));
    }
  }
  definition.node = blaming(option, [&] { return build(definition.tokens); });
  return definition;
}

NodeId Formulas::build(std::span<const Token> tokens) {
  std::vector<NodeId> stack;
  for (const Token& token : tokens) {
    if (const auto* number = std::get_if<double>(&token)) {
      stack.push_back(graph_->constant(*number));
    } else if (const auto* name = std::get_if<std::string>(&token)) {
      stack.push_back(look_up(*name));
    } else {
      const auto [function, arguments] = std::get<Call>(token);
      if (arguments == 0 || arguments > stack.size()) throw InputError("an argument is missing");
      const NodeId result = function->build(*graph_, std::span(stack).last(arguments));
      stack.resize(stack.size() - arguments);
      stack.push_back(result);
    }
  }
  if (stack.size() != 1) throw InputError("a comma is out of place; decimals take a point");
  return stack.front();
}

NodeId Formulas::look_up(const std::string& name) {
  if (definitions_.contains(name)) return definitions_.at(name).node.value();
  for (const Placeholder& placeholder : kPlaceholders) {
    if (name == placeholder.name) return graph_->variable(placeholder.variable);
  }
  if (is_pi(name)) return graph_->constant(std::numbers::pi);
  if (name == "e" || name == "_e") return graph_->constant(std::numbers::e);
  if (name == "d") return graph_->constant(static_cast<double>(dimension_));
  const std::size_t number = coordinate_number(name).value_or(0);
  if (number == 0 || number > dimension_) throw InputError(unknown(name));
  return graph_->coordinate(number - 1);
}

std::string Formulas::unknown(const std::string& name) const {
  if (coordinate_number(name) == 0) return name + " is not defined; coordinates count from x1";
  if (coordinate_number(name)) return fmt::format("{} is beyond --dim {}", name, dimension_);
  if (!is_name(name)) return in_quotes(name) + " is not a number that a double can hold";
  if (find_function(name) != nullptr) {
    return fmt::format("{0} is not defined; the function is written {0}(...)", name);
  }
  std::vector<std::string> known{"pi"};
  for (const auto& entry : definitions_) known.push_back(entry.first);
  const std::string advice = suggestion(name, known);
  return fmt::format("unknown name {}{}", in_quotes(name),
                     advice.empty() ? "; give it a value with --define" : advice);
}

NodeId Formulas::compile(std::string_view option, std::string_view text, Variables allowed) {
  const NodeId root = blaming(option, [&] { return build(parse(text)); });
  const Variables misplaced = (*graph_)[root].variables & ~allowed;
  for (const auto& [name, variable, options] : kPlaceholders) {
    if ((misplaced & variable) != 0) {
      throw InputError(fmt::format("{}: {} belongs to {}{}", option, name, options,
                                   allowed == kCoordinates ? "; here, write x1, x2, ..." : ""));
    }
    if ((allowed & variable) != 0 && definitions_.contains(name)) {
      throw InputError(fmt::format("--define: {} needs the name {}; choose another", option, name));
    }
  }
  if (misplaced != 0) throw InputError(fmt::format("{} cannot use x1, x2, ...", option));
  return root;
}

double Formulas::number(std::string_view option, std::string_view text) {
  const double value = graph_->value(compile(option, text, 0)).value();
  if (!std::isfinite(value)) {
    throw InputError(fmt::format("{}: {} is not finite", option, in_quotes(text)));
  }
  return value;
}

}  // namespace barron::formula
