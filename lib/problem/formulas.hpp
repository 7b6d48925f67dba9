#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "problem/graph.hpp"
#include "problem/syntax.hpp"

namespace barron::formula {

struct NamedFormula {
  std::string name;
  std::string text;
};

/// Reads the NAME=EXPR values of an option, whose names must differ.
[[nodiscard]] std::vector<NamedFormula> named_formulas(std::string_view option,
                                                       std::span<const std::string> values);

/// The number of the highest coordinate that a formula names, or 0.
[[nodiscard]] std::size_t highest_coordinate(std::string_view option, std::string_view text);

/// Turns a problem's formulas into nodes of one graph, looking their names up.
/// Everything throws InputError, naming the option at fault.
class Formulas {
 public:
  /// The definitions (NAME=EXPR) may come in any order.
  Formulas(std::size_t dimension, std::span<const std::string> definitions);

  [[nodiscard]] NodeId compile(std::string_view option, std::string_view text, Variables allowed);
  /// The value of a formula without variables, which must be finite.
  [[nodiscard]] double number(std::string_view option, std::string_view text);

  [[nodiscard]] std::size_t dimension() const { return dimension_; }
  [[nodiscard]] const std::shared_ptr<Graph>& graph() const { return graph_; }

 private:
  struct Definition {
    std::vector<Token> tokens;
    std::optional<NodeId> node;
    std::size_t nesting = 0;  ///< The longest chain of definitions that starts here.
    bool in_progress = false;
  };

  const Definition& define(const std::string& name, std::size_t depth);
  NodeId build(std::span<const Token> tokens);
  NodeId look_up(const std::string& name);
  [[nodiscard]] std::string unknown(const std::string& name) const;

  std::size_t dimension_;
  std::shared_ptr<Graph> graph_ = std::make_shared<Graph>();
  std::map<std::string, Definition> definitions_;
};

}  // namespace barron::formula
