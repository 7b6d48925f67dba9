#include "problem/sums.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "parallel/errors.hpp"
#include "problem/limits.hpp"
#include "problem/pair_sum.hpp"
#include "problem/term_sum.hpp"

namespace barron::formula {
namespace {

using enum Operation;

/// A formula in x, y, i and j, to be written out for particular coordinates.
class Pattern {
 public:
  Pattern(Graph& graph, NodeId root) : graph_(graph), root_(root) {
    const auto is_fixed = [&](NodeId id) { return graph[id].uses_only(kCoordinates); };
    varying_ = graph.needed_by({&root, 1}, is_fixed);
    std::erase_if(varying_, is_fixed);
  }

  /// The most nodes that `copies` calls of at() add to the graph.
  [[nodiscard]] std::size_t operations(std::size_t copies) const {
    return copies * varying_.size();
  }

  void require_room(std::string_view option, std::size_t copies) const {
    if (graph_.size() + operations(copies) > kMostOperations) {
      throw InputError(fmt::format(
          "{}: written out for every coordinate, the formulas have more than {} operations", option,
          kMostOperations));
    }
  }

  /// With x and i those of coordinate `first`, and y and j those of `second`.
  NodeId at(std::size_t first, std::size_t second) {
    for (const NodeId id : varying_) {
      Node node = graph_[id];
      if (node.kind == Node::Kind::kVariable) {
        const std::size_t coordinate = node.uses_only(kX | kI) ? first : second;
        copies_[id] = node.uses_only(kX | kY)
                          ? graph_.coordinate(coordinate)
                          : graph_.constant(static_cast<double>(coordinate + 1));
        continue;
      }
      for (std::size_t k = 0; k < node.operands().size(); ++k)
        node.slots[k] = copy_of(node.slots[k]);
      copies_[id] = graph_.apply(node.operation, node.slots[0], node.slots[1], node.slots[2]);
    }
    return copy_of(root_);
  }

 private:
  [[nodiscard]] NodeId copy_of(NodeId id) const {
    const auto found = copies_.find(id);
    return found == copies_.end() ? id : found->second;
  }

  Graph& graph_;
  NodeId root_;
  std::vector<NodeId> varying_;
  std::unordered_map<NodeId, NodeId> copies_;
};

/// The sum over the first `count` coordinates, each with its successor as y.
Field chain_field(Formulas& formulas, const std::string& option, std::string_view text,
                  Variables allowed, std::size_t count) {
  Pattern pattern(*formulas.graph(), formulas.compile(option, text, allowed | kCoordinates));
  pattern.require_room(option, count);
  Sum sum;
  for (std::size_t k = 0; k < count; ++k) sum.terms.push_back({1, pattern.at(k, k + 1)});
  return field_of(formulas.graph(), sum, formulas.dimension(), option);
}

/// A formula in i and j that is 0 only where `root` vanishes for every x and y.
NodeId presence(Graph& graph, NodeId root) {
  const auto is_index = [&](NodeId id) { return graph[id].uses_only(kI | kJ); };
  const NodeId zero = graph.constant(0);
  const NodeId one = graph.constant(1);
  std::unordered_map<NodeId, NodeId> present;
  for (const NodeId id : graph.needed_by({&root, 1}, is_index)) {
    const Node node = graph[id];
    const auto [a, b, c] = node.slots;
    NodeId result = one;
    if (is_index(id)) {
      result = graph.apply(kSubtract, one, graph.apply(kEqual, id, zero));
    } else if (node.is(kMultiply)) {
      result = graph.apply(kMultiply, present[a], present[b]);
    } else if (node.is(kAdd) || node.is(kSubtract)) {
      result = graph.apply(kMax, present[a], present[b]);
    } else if (node.is(kNegate) || node.is(kDivide)) {
      result = present[a];
    } else if (node.is(kSelect) && is_index(a)) {
      result = graph.apply(kSelect, a, present[b], present[c]);
    }
    present[id] = result;
  }
  return present[root];
}

/// Sorts the terms of a --pair formula into those that couple all coordinates and the rest, which
/// are written out so that the field reports the couplings that there really are.
class PairTerms {
 public:
  PairTerms(Graph& graph, std::size_t dimension)
      : graph_(graph), coordinates_(all_coordinates(dimension)) {}

  void add(Term term) {
    const Node node = graph_[term.node];
    if (node.uses_only(kX | kI) || node.uses_only(kY | kJ)) {
      add_for_each_partner(term, node.uses_only(kX | kI));
    } else if (node.uses_only(kI | kJ)) {
      const std::vector<double> table = index_table(graph_, term.node, coordinates_);
      written_out_.constant += term.coefficient * std::reduce(table.begin(), table.end());
    } else if (!add_if_few(term, (node.variables & kX) != 0 && (node.variables & kY) != 0)) {
      dense_.push_back(term);
    }
  }

  [[nodiscard]] const Sum& written_out() const { return written_out_; }
  [[nodiscard]] const std::vector<Term>& dense() const { return dense_; }

 private:
  void add_for_each_partner(Term term, bool is_first) {
    Pattern pattern(graph_, term.node);
    pattern.require_room("--pair", coordinates_.size());
    for (const std::size_t k : coordinates_) {
      const auto partners = static_cast<double>(is_first ? coordinates_.size() - 1 - k : k);
      if (partners > 0)
        written_out_.terms.push_back({term.coefficient * partners, pattern.at(k, k)});
    }
  }

  /// Writes the term out if it couples nothing, or leaves out many pairs, as on a lattice.
  bool add_if_few(Term term, bool couples) {
    const NodeId present = presence(graph_, term.node);
    if (couples && graph_.value(present) == 1.0) return false;
    const std::vector<double> table = index_table(graph_, present, coordinates_);
    const auto count = table.size() - static_cast<std::size_t>(std::ranges::count(table, 0.0));
    Pattern pattern(graph_, term.node);
    if (couples && 3 * count > 2 * table.size()) return false;
    if (graph_.size() + pattern.operations(count) > kMostOperations / 2) return false;
    auto entry = table.begin();
    for (std::size_t shift = 1; shift < coordinates_.size(); ++shift) {
      for (std::size_t k = 0; k + shift < coordinates_.size(); ++k) {
        if (*entry++ != 0)
          written_out_.terms.push_back({term.coefficient, pattern.at(k, k + shift)});
      }
    }
    return true;
  }

  Graph& graph_;
  std::vector<std::size_t> coordinates_;
  Sum written_out_;
  std::vector<Term> dense_;
};

}  // namespace

Field plain_field(Formulas& formulas, const std::string& option, std::string_view text) {
  const Sum sum{0, {{1, formulas.compile(option, text, kCoordinates)}}};
  return field_of(formulas.graph(), sum, formulas.dimension(), option);
}

Field site_field(Formulas& formulas, std::string_view text) {
  return chain_field(formulas, "--site", text, kX | kI, formulas.dimension());
}

Field bond_field(Formulas& formulas, std::string_view text) {
  return chain_field(formulas, "--bond", text, kX | kY | kI, formulas.dimension() - 1);
}

Field pair_field(Formulas& formulas, std::string_view text) {
  const std::string option = "--pair";
  const std::size_t dimension = formulas.dimension();
  const NodeId root = formulas.compile(option, text, kX | kY | kI | kJ);
  const Sum sum = opened(*formulas.graph(), {0, {{1, root}}});
  PairTerms terms(*formulas.graph(), dimension);
  for (const Term& term : sum.terms) terms.add(term);
  return field_of(formulas.graph(), terms.written_out(), dimension, option) +
         Field(dimension, option, sum.constant * static_cast<double>(pair_count(dimension)),
               pair_sum(formulas.graph(), terms.dense(), all_coordinates(dimension)));
}

}  // namespace barron::formula
