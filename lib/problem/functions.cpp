#include "problem/functions.hpp"

#include <algorithm>
#include <array>

namespace barron::formula {
namespace {

using enum Operation;
using Arguments = std::span<const NodeId>;

template <Operation kOperation>
NodeId unary(Graph& graph, Arguments x) {
  return graph.apply(kOperation, x[0]);
}

/// Applies a binary operation from left to right.
template <Operation kOperation>
NodeId fold(Graph& graph, Arguments x) {
  NodeId result = x[0];
  for (const NodeId next : x.subspan(1)) result = graph.apply(kOperation, result, next);
  return result;
}

template <Operation kOperation>
NodeId swapped(Graph& graph, Arguments x) {
  return graph.apply(kOperation, x[1], x[0]);
}

template <Operation kOperation>
NodeId inverse_of(Graph& graph, Arguments x) {
  const NodeId value = graph.apply(kOperation, x[0]);
  return graph.apply(kDivide, graph.constant(1), value);
}

NodeId choice(Graph& graph, Arguments x) {
  return graph.apply(kSelect, x[0], x[1], x[2]);
}

NodeId is_true(Graph& graph, NodeId x) {
  return graph.apply(kSelect, x, graph.constant(1), graph.constant(0));
}

NodeId both(Graph& graph, Arguments x) {
  return graph.apply(kSelect, x[0], is_true(graph, x[1]), graph.constant(0));
}

NodeId either(Graph& graph, Arguments x) {
  return graph.apply(kSelect, x[0], graph.constant(1), is_true(graph, x[1]));
}

NodeId unequal(Graph& graph, Arguments x) {
  return graph.apply(kSubtract, graph.constant(1), graph.apply(kEqual, x[0], x[1]));
}

NodeId step(Graph& graph, Arguments x) {
  return graph.apply(kLessEqual, graph.constant(0), x[0]);
}

NodeId sign(Graph& graph, Arguments x) {
  const NodeId zero = graph.constant(0);
  const NodeId positive = graph.apply(kLess, zero, x[0]);
  return graph.apply(kSubtract, positive, graph.apply(kLess, x[0], zero));
}

NodeId ceiling(Graph& graph, Arguments x) {
  return graph.apply(kNegate, graph.apply(kFloor, graph.apply(kNegate, x[0])));
}

NodeId nearest(Graph& graph, Arguments x) {
  return graph.apply(kFloor, graph.apply(kAdd, x[0], graph.constant(0.5)));
}

NodeId modulo(Graph& graph, Arguments x) {
  const NodeId quotient = graph.apply(kFloor, graph.apply(kDivide, x[0], x[1]));
  return graph.apply(kSubtract, x[0], graph.apply(kMultiply, quotient, x[1]));
}

NodeId average(Graph& graph, Arguments x) {
  const NodeId total = fold<kAdd>(graph, x);
  return graph.apply(kDivide, total, graph.constant(static_cast<double>(x.size())));
}

NodeId length(Graph& graph, Arguments x) {
  NodeId squares = graph.constant(0);
  for (const NodeId part : x) {
    squares = graph.apply(kAdd, squares, graph.apply(kMultiply, part, part));
  }
  return graph.apply(kSqrt, squares);
}

constexpr std::size_t kAny = Function::kAnyNumber;

constexpr auto kNamed = std::to_array<Function>({
    {"abs", 1, unary<kAbs>},
    {"sqrt", 1, unary<kSqrt>},
    {"cbrt", 1, unary<kCbrt>},
    {"exp", 1, unary<kExp>},
    {"expm1", 1, unary<kExpm1>},
    {"log", 1, unary<kLog>},
    {"ln", 1, unary<kLog>},
    {"log1p", 1, unary<kLog1p>},
    {"log2", 1, unary<kLog2>},
    {"log10", 1, unary<kLog10>},
    {"sin", 1, unary<kSin>},
    {"cos", 1, unary<kCos>},
    {"tan", 1, unary<kTan>},
    {"sec", 1, inverse_of<kCos>},
    {"csc", 1, inverse_of<kSin>},
    {"cot", 1, inverse_of<kTan>},
    {"asin", 1, unary<kAsin>},
    {"acos", 1, unary<kAcos>},
    {"atan", 1, unary<kAtan>},
    {"arcsin", 1, unary<kAsin>},
    {"arccos", 1, unary<kAcos>},
    {"arctan", 1, unary<kAtan>},
    {"atan2", 2, fold<kAtan2>},
    {"sinh", 1, unary<kSinh>},
    {"cosh", 1, unary<kCosh>},
    {"tanh", 1, unary<kTanh>},
    {"sech", 1, inverse_of<kCosh>},
    {"csch", 1, inverse_of<kSinh>},
    {"coth", 1, inverse_of<kTanh>},
    {"asinh", 1, unary<kAsinh>},
    {"acosh", 1, unary<kAcosh>},
    {"atanh", 1, unary<kAtanh>},
    {"erf", 1, unary<kErf>},
    {"erfc", 1, unary<kErfc>},
    {"gamma", 1, unary<kGamma>},
    {"floor", 1, unary<kFloor>},
    {"ceil", 1, ceiling},
    {"round", 1, nearest},
    {"rint", 1, nearest},
    {"sign", 1, sign},
    {"step", 1, step},
    {"mod", 2, modulo},
    {"pow", 2, fold<kPower>},
    {"hypot", kAny, length},
    {"min", kAny, fold<kMin>},
    {"max", kAny, fold<kMax>},
    {"sum", kAny, fold<kAdd>},
    {"avg", kAny, average},
});

constexpr auto kOperators = std::to_array<Function>({
    {"+", 2, fold<kAdd>},
    {"-", 2, fold<kSubtract>},
    {"*", 2, fold<kMultiply>},
    {"/", 2, fold<kDivide>},
    {"^", 2, fold<kPower>},
    {"<", 2, fold<kLess>},
    {"<=", 2, fold<kLessEqual>},
    {">", 2, swapped<kLess>},
    {">=", 2, swapped<kLessEqual>},
    {"==", 2, fold<kEqual>},
    {"!=", 2, unequal},
    {"&&", 2, both},
    {"||", 2, either},
    {"?", 3, choice},
    {"(-)", 1, unary<kNegate>},
});

}  // namespace

std::span<const Function> named_functions() {
  return kNamed;
}

const Function* find_function(std::string_view name) {
  for (const auto table : {std::span<const Function>(kOperators), named_functions()}) {
    const auto found = std::ranges::find(table, name, &Function::name);
    if (found != table.end()) return &*found;
  }
  return nullptr;
}

}  // namespace barron::formula
