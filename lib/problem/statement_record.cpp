#include <algorithm>
#include <array>
#include <cstdint>
#include <sstream>
#include <utility>

#include "parallel/errors.hpp"
#include "problem/statement.hpp"
#include "problem/text.hpp"

namespace barron {
namespace {

constexpr auto kTexts = std::to_array<std::pair<const char*, std::string Statement::*>>({
    {"potential", &Statement::potential},
    {"site", &Statement::site},
    {"bond", &Statement::bond},
    {"pair", &Statement::pair},
    {"plugin", &Statement::plugin},
    {"source", &Statement::source},
    {"exact", &Statement::exact},
    {"box", &Statement::box},
    {"boundary", &Statement::boundary},
    {"kinetic", &Statement::kinetic},
});

/// Stored as one text, with a line for each value.
constexpr auto kLists =
    std::to_array<std::pair<const char*, std::vector<std::string> Statement::*>>(
        {{"define", &Statement::definitions}, {"observe", &Statement::observables}});

std::string as_lines(const std::vector<std::string>& values) {
  std::string lines;
  for (std::string value : values) {
    std::ranges::replace(value, '\n', ' ');
    lines += (lines.empty() ? "" : "\n") + value;
  }
  return lines;
}

}  // namespace

Record to_record(const Statement& statement) {
  Record record;
  record.set("equation", statement.equation == Equation::kPoisson ? "poisson" : "eigenvalue");
  if (statement.dimension)
    record.set_integer("dim", static_cast<std::int64_t>(*statement.dimension));
  record.set_integer("states", static_cast<std::int64_t>(statement.states));
  record.set_integer("subtract_mean", statement.subtract_mean ? 1 : 0);
  for (const auto& [name, member] : kTexts) {
    if (!(statement.*member).empty()) record.set(name, statement.*member);
  }
  for (const auto& [name, member] : kLists) {
    if (!(statement.*member).empty()) record.set(name, as_lines(statement.*member));
  }
  return record;
}

Statement statement_from(const Record& record) {
  Statement statement;
  const std::string& equation = record.text("equation");
  if (equation != "poisson" && equation != "eigenvalue") {
    throw InputError("the stored equation " + in_quotes(equation) + " is unknown");
  }
  statement.equation = equation == "poisson" ? Equation::kPoisson : Equation::kEigenvalue;
  if (record.has("dim")) statement.dimension = static_cast<std::size_t>(record.integer("dim"));
  statement.states = static_cast<std::size_t>(record.integer("states"));
  statement.subtract_mean = record.integer("subtract_mean") != 0;
  for (const auto& [name, member] : kTexts) {
    if (record.has(name)) statement.*member = record.text(name);
  }
  for (const auto& [name, member] : kLists) {
    std::istringstream lines(record.has(name) ? record.text(name) : "");
    for (std::string line; std::getline(lines, line);) (statement.*member).push_back(line);
  }
  return statement;
}

}  // namespace barron
