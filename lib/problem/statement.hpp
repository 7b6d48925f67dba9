#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "io/record.hpp"
#include "problem/problem.hpp"

namespace barron {

/// A problem as the user wrote it, one member an option; empty text means "not given". This is
/// what result files store.
struct Statement {
  Equation equation = Equation::kEigenvalue;
  std::optional<std::size_t> dimension;  ///< If absent, the highest coordinate named.
  std::string potential;
  std::string site;
  std::string bond;
  std::string pair;
  std::vector<std::string> definitions;  ///< NAME=EXPR
  std::string plugin;
  std::string source;
  std::string exact;
  bool subtract_mean = false;
  std::string box;
  std::string boundary;
  std::string kinetic;
  std::size_t states = 1;
  std::vector<std::string> observables;  ///< NAME=EXPR
};

/// Compiles and checks the statement, loading its plugin. Throws InputError. Not collective.
[[nodiscard]] Problem make_problem(const Statement& statement);

/// The domain alone; it never loads a plugin.
[[nodiscard]] Domain make_domain(const Statement& statement);

[[nodiscard]] Record to_record(const Statement& statement);
[[nodiscard]] Statement statement_from(const Record& record);

}  // namespace barron
