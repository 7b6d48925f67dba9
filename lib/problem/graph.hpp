#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "simd/instructions.hpp"

namespace barron::formula {

using simd::Operation;

/// A node's place in its graph. Operands come before the nodes that use them.
using NodeId = std::uint32_t;

/// A set of the variables of --site, --bond and --pair, and of "any of x1 … xD".
using Variables = unsigned;
inline constexpr Variables kX = 1;
inline constexpr Variables kY = 2;
inline constexpr Variables kI = 4;
inline constexpr Variables kJ = 8;
inline constexpr Variables kCoordinates = 16;

struct Node {
  enum class Kind : std::uint8_t { kConstant, kVariable, kOperation };
  Kind kind = Kind::kConstant;
  Operation operation = Operation::kNegate;
  Variables variables = 0;  ///< Those that its value depends on.
  std::array<NodeId, 3> slots{};
  std::uint64_t payload = 0;  ///< The bits of a constant, or a coordinate counted from 0.

  [[nodiscard]] std::span<const NodeId> operands() const {
    return {slots.data(), kind == Kind::kOperation ? simd::operand_count(operation) : 0};
  }
  [[nodiscard]] bool is(Operation wanted) const {
    return kind == Kind::kOperation && operation == wanted;
  }
  [[nodiscard]] bool uses_only(Variables allowed) const { return (variables & ~allowed) == 0; }
  bool operator==(const Node&) const = default;
};

/// Formulas as one acyclic graph, in which equal sub-formulas are one node and constants are
/// folded. A factor that is exactly zero removes what it multiplies.
class Graph {
 public:
  NodeId constant(double value);
  NodeId coordinate(std::size_t index);
  /// One of kX, kY, kI and kJ.
  NodeId variable(Variables which);
  /// Throws InputError once the graph has kMostOperations nodes.
  NodeId apply(Operation operation, NodeId a, NodeId b = 0, NodeId c = 0);

  [[nodiscard]] const Node& operator[](NodeId id) const { return nodes_[id]; }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] std::optional<double> value(NodeId id) const;

  /// The nodes that `roots` need, depth first and each after its operands. The operands of a node
  /// for which `is_leaf` holds are not visited.
  [[nodiscard]] std::vector<NodeId> needed_by(
      std::span<const NodeId> roots, const std::function<bool(NodeId)>& is_leaf = {}) const;
  /// The coordinates that a node depends on, sorted.
  [[nodiscard]] std::vector<std::size_t> support(NodeId root) const;

 private:
  struct Hash {
    std::size_t operator()(const Node& node) const;
  };

  NodeId intern(const Node& node);
  std::optional<NodeId> simplified(Operation operation, NodeId a, NodeId b, NodeId c);

  std::vector<Node> nodes_;
  std::unordered_map<Node, NodeId, Hash> known_;
};

struct Term {
  double coefficient = 1;
  NodeId node = 0;
};

[[nodiscard]] std::vector<NodeId> nodes_of(std::span<const Term> terms);

struct Sum {
  double constant = 0;
  std::vector<Term> terms;
};

/// The same sum, opened through additions, signs and constant factors, with like terms collected.
[[nodiscard]] Sum opened(const Graph& graph, const Sum& sum);

}  // namespace barron::formula
