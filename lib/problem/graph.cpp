#include "problem/graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numbers>
#include <unordered_set>
#include <utility>

#include "parallel/errors.hpp"
#include "problem/limits.hpp"

namespace barron::formula {
namespace {

using enum Operation;

/// The terms that `term` is a sum of; none if it does not open.
std::vector<Term> summands(const Graph& graph, Term term) {
  const Node& node = graph[term.node];
  const auto [a, b, unused] = node.slots;
  const double factor = term.coefficient;
  if (node.is(kNegate)) return {{-factor, a}};
  if (node.is(kAdd)) return {{factor, a}, {factor, b}};
  if (node.is(kSubtract)) return {{factor, a}, {-factor, b}};
  if (node.is(kMultiply)) {
    if (const auto value = graph.value(a)) return {{factor * *value, b}};
    if (const auto value = graph.value(b)) return {{factor * *value, a}};
  }
  if (node.is(kDivide)) {
    if (const auto value = graph.value(b)) return {{factor / *value, a}};
  }
  return {};
}

bool has_exact_inverse(double value) {
  int exponent = 0;
  return std::abs(std::frexp(value, &exponent)) == 0.5 && std::isnormal(1 / value);
}

/// base^exponent by products and a square root, which cost a small part of pow; nothing unless
/// twice the exponent is a small whole number.
std::optional<NodeId> power_by_products(Graph& graph, NodeId base, double exponent) {
  constexpr double kLargestExponent = 64;
  const double halves = 2 * std::abs(exponent);
  if (halves != std::floor(halves) || halves > 2 * kLargestExponent) return std::nullopt;
  const auto count = static_cast<unsigned>(halves);
  NodeId result = count % 2 == 1 ? graph.apply(kSqrt, base) : graph.constant(1);
  for (unsigned whole = count / 2; whole != 0; whole /= 2) {
    if (whole % 2 == 1) result = graph.apply(kMultiply, result, base);
    if (whole > 1) base = graph.apply(kMultiply, base, base);
  }
  return exponent < 0 ? graph.apply(kDivide, graph.constant(1), result) : result;
}

}  // namespace

std::size_t Graph::Hash::operator()(const Node& node) const {
  constexpr std::uint64_t kMixer = 0x9E3779B97F4A7C15;
  std::uint64_t hash = node.payload ^ static_cast<std::uint64_t>(node.operation);
  for (const NodeId slot : node.slots) hash = (std::rotl(hash, 29) ^ slot) * kMixer;
  return hash;
}

NodeId Graph::intern(const Node& node) {
  const auto [entry, is_new] = known_.try_emplace(node, static_cast<NodeId>(nodes_.size()));
  if (is_new) nodes_.push_back(node);
  if (nodes_.size() > kMostOperations) {
    throw InputError(fmt::format("the formulas have more than {} operations", kMostOperations));
  }
  return entry->second;
}

NodeId Graph::constant(double value) {
  return intern({.payload = std::bit_cast<std::uint64_t>(value)});
}

NodeId Graph::coordinate(std::size_t index) {
  return intern({.kind = Node::Kind::kVariable, .variables = kCoordinates, .payload = index});
}

NodeId Graph::variable(Variables which) {
  return intern({.kind = Node::Kind::kVariable, .variables = which});
}

std::optional<double> Graph::value(NodeId id) const {
  if (nodes_[id].kind != Node::Kind::kConstant) return std::nullopt;
  return std::bit_cast<double>(nodes_[id].payload);
}

std::optional<NodeId> Graph::simplified(Operation operation, NodeId a, NodeId b, NodeId c) {
  const std::optional<double> first = value(a);
  const std::optional<double> second = value(b);
  switch (operation) {
    case kAdd:
      if (first == 0.0) return b;
      [[fallthrough]];
    case kSubtract:
      if (second == 0.0) return a;
      break;
    case kMultiply:
      if (first == 1.0 || second == 0.0) return b;
      [[fallthrough]];
    case kDivide:
      if (first == 0.0 || second == 1.0) return a;
      if (operation == kDivide && second && has_exact_inverse(*second)) {
        return apply(kMultiply, a, constant(1 / *second));
      }
      break;
    case kPower:
      if (first == std::numbers::e) return apply(kExp, b);
      if (second) return power_by_products(*this, a, *second);
      break;
    case kSelect:
      if (first == 0.0) return c;
      if (first && !std::isnan(*first)) return b;
      break;
    default:
      break;
  }
  return std::nullopt;
}

NodeId Graph::apply(Operation operation, NodeId a, NodeId b, NodeId c) {
  if ((operation == kAdd || operation == kMultiply) && b < a) std::swap(a, b);
  Node node{.kind = Node::Kind::kOperation, .operation = operation, .slots = {a, b, c}};
  std::array<double, 3> values{};
  for (std::size_t k = 0; k < node.operands().size(); ++k) {
    node.variables |= nodes_[node.slots[k]].variables;
    values[k] = value(node.slots[k]).value_or(0);
  }
  if (node.variables == 0) return constant(simd::apply(operation, values));
  if (const auto simpler = simplified(operation, a, b, c)) return *simpler;
  return intern(node);
}

std::vector<NodeId> Graph::needed_by(std::span<const NodeId> roots,
                                     const std::function<bool(NodeId)>& is_leaf) const {
  struct Visit {
    NodeId id;
    std::span<const NodeId> operands_left;
  };
  std::vector<NodeId> order;
  std::unordered_set<NodeId> seen;
  std::vector<Visit> path{{0, roots}};
  while (path.size() > 1 || !path.back().operands_left.empty()) {
    auto& [id, operands_left] = path.back();
    if (operands_left.empty()) {
      order.push_back(id);
      path.pop_back();
      continue;
    }
    const NodeId next = operands_left.front();
    operands_left = operands_left.subspan(1);
    if (!seen.insert(next).second) continue;
    const bool stops = is_leaf && is_leaf(next);
    path.push_back({next, stops ? std::span<const NodeId>() : nodes_[next].operands()});
  }
  return order;
}

std::vector<std::size_t> Graph::support(NodeId root) const {
  std::vector<std::size_t> coordinates;
  for (const NodeId id : needed_by({&root, 1})) {
    const Node& node = nodes_[id];
    if (node.kind == Node::Kind::kVariable && node.variables == kCoordinates) {
      coordinates.push_back(node.payload);
    }
  }
  std::ranges::sort(coordinates);
  return coordinates;
}

std::vector<NodeId> nodes_of(std::span<const Term> terms) {
  std::vector<NodeId> nodes;
  nodes.reserve(terms.size());
  for (const Term& term : terms) nodes.push_back(term.node);
  return nodes;
}

Sum opened(const Graph& graph, const Sum& sum) {
  // Taking the latest node first opens a shared sum once, however many paths lead to it.
  std::map<NodeId, double, std::greater<>> pending;
  for (const Term& term : sum.terms) pending[term.node] += term.coefficient;
  Sum result{sum.constant, {}};
  for (auto entry = pending.begin(); entry != pending.end(); entry = pending.erase(entry)) {
    const Term term{entry->second, entry->first};
    if (term.coefficient == 0) continue;
    if (const auto value = graph.value(term.node)) {
      result.constant += term.coefficient * *value;
      continue;
    }
    const std::vector<Term> parts = summands(graph, term);
    if (parts.empty()) result.terms.push_back(term);
    for (const Term& part : parts) pending[part.node] += part.coefficient;
  }
  std::ranges::reverse(result.terms);
  return result;
}

}  // namespace barron::formula
