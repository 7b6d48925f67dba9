#pragma once

#include <optional>

#include "options.hpp"
#include "problem/statement.hpp"

namespace barron::app {

/// The rows that state a problem. Given an equation, the other equation's rows are hidden.
[[nodiscard]] OptionGroup problem_options(std::optional<Equation> equation);

/// Without an equation (barron-reference) it is Poisson's if there is a --source.
/// The formulas are checked later, by make_problem.
[[nodiscard]] Statement read_statement(const Options& options, std::optional<Equation> equation);

}  // namespace barron::app
