#include "problem/program.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <unordered_map>

namespace barron::formula {
namespace {

using simd::Address;
using simd::kLanes;

constexpr std::size_t kRegisters = 0;
constexpr std::size_t kOutputs = 1;
constexpr std::size_t kConstants = 2;
constexpr std::size_t kFirstInput = 3;

Address address(std::size_t bank, std::size_t row) {
  return {static_cast<std::uint32_t>(bank), static_cast<std::uint32_t>(row)};
}

double cost_of(Operation operation) {
  using enum Operation;
  if (operation == kPower || operation == kErf || operation == kErfc || operation == kGamma)
    return 100;
  if (operation == kSqrt || operation == kDivide) return 5;
  return (operation >= kCbrt && operation < kAdd) || operation == kAtan2 ? 15 : 1;
}

}  // namespace

/// Emits each term and at once adds it to its sum, reusing a register after its last reader, so
/// that a sum of thousands of terms needs a handful.
class Program::Compiler {
 public:
  Compiler(const Graph& graph, Program& program) : graph_(graph), program_(program) {}

  void compile(std::span<const std::vector<Term>> sums, const Inputs& inputs) {
    std::vector<NodeId> roots;
    for (const std::vector<Term>& sum : sums) {
      for (const Term& term : sum) roots.push_back(term.node);
    }
    const std::vector<NodeId> order =
        graph_.needed_by(roots, [&](NodeId id) { return place_leaf(id, inputs); });
    count_readers(roots, order);
    auto next = order.begin();
    for (std::size_t row = 0; row < sums.size(); ++row) {
      for (const Term& term : sums[row]) {
        while (!places_.contains(term.node)) emit(*next++);
        const Address total = address(kOutputs, row);
        program_.instructions_.push_back(
            {Operation::kMultiplyAdd, {constant(term.coefficient), read(term.node), total}, total});
      }
    }
  }

 private:
  bool place_leaf(NodeId id, const Inputs& inputs) {
    if (const auto value = graph_.value(id)) {
      places_[id] = constant(*value);
    } else if (const auto input = inputs(id)) {
      places_[id] = address(kFirstInput + input->bank, input->row);
    }
    return places_.contains(id);
  }

  void count_readers(std::span<const NodeId> roots, std::span<const NodeId> order) {
    for (const NodeId id : roots) ++readers_[id];
    for (const NodeId id : order) {
      if (places_.contains(id)) continue;
      for (const NodeId operand : graph_[id].operands()) ++readers_[operand];
    }
  }

  Address constant(double value) {
    const auto [entry, is_new] =
        constant_rows_.try_emplace(std::bit_cast<std::uint64_t>(value), constant_rows_.size());
    if (is_new) program_.constants_.insert(program_.constants_.end(), kLanes, value);
    return address(kConstants, entry->second);
  }

  Address read(NodeId id) {
    const Address place = places_.at(id);
    if (--readers_[id] == 0 && place.bank == kRegisters) free_.push_back(place);
    return place;
  }

  void emit(NodeId id) {
    if (places_.contains(id)) return;
    const Node& node = graph_[id];
    simd::Instruction instruction{node.operation, {}, {}};
    for (std::size_t k = 0; k < node.operands().size(); ++k) {
      instruction.operands[k] = read(node.slots[k]);
    }
    if (free_.empty()) free_.push_back(address(kRegisters, program_.registers_++));
    instruction.result = places_[id] = free_.back();
    free_.pop_back();
    program_.instructions_.push_back(instruction);
  }

  const Graph& graph_;
  Program& program_;
  std::unordered_map<NodeId, Address> places_;
  std::unordered_map<NodeId, std::size_t> readers_;
  std::unordered_map<std::uint64_t, std::size_t> constant_rows_;
  std::vector<Address> free_;
};

Program::Program(const Graph& graph, std::span<const std::vector<Term>> sums,
                 const Inputs& inputs) {
  Compiler(graph, *this).compile(sums, inputs);
}

Program::Program(const Graph& graph, const std::vector<Term>& sum,
                 std::span<const std::size_t> coordinates)
    : Program(graph, {&sum, 1}, [&](NodeId id) -> std::optional<Input> {
        if (graph[id].kind != Node::Kind::kVariable) return std::nullopt;
        const auto found = std::ranges::lower_bound(coordinates, graph[id].payload);
        return Input{0, static_cast<std::size_t>(found - coordinates.begin())};
      }) {}

void Program::add_to(simd::WritableBank out, std::span<const simd::Bank> inputs,
                     std::size_t length) const {
  // Long enough to hide the cost of an instruction, short enough for the registers to stay in L1.
  constexpr std::size_t kCacheNumbers = 2048;
  const std::size_t block =
      std::clamp<std::size_t>(std::bit_floor(kCacheNumbers / (registers_ + 1)), 32, 512);
  thread_local AlignedVector<double> registers;
  if (registers.size() < registers_ * block) registers.resize(registers_ * block);

  std::array<simd::Bank, kFirstInput + kMostBanks> sources;
  sources[kRegisters] = {registers.data(), block};
  sources[kConstants] = {constants_.data(), kLanes, true};
  for (std::size_t first = 0; first < length; first += block) {
    sources[kOutputs] = {out.data + first, out.stride};
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      sources[kFirstInput + k] = {inputs[k].data + first, inputs[k].stride};
    }
    const std::array<simd::WritableBank, 2> targets{
        {{registers.data(), block}, {out.data + first, out.stride}}};
    simd::execute(instructions_, sources, targets, std::min(block, length - first));
  }
}

double Program::cost() const {
  double total = 0;
  for (const simd::Instruction& instruction : instructions_)
    total += cost_of(instruction.operation);
  return total;
}

}  // namespace barron::formula
