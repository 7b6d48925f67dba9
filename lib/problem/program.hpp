#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "problem/graph.hpp"
#include "simd/instructions.hpp"

namespace barron::formula {

/// A row of one of the banks that Program::add_to() is given.
struct Input {
  std::size_t bank = 0;
  std::size_t row = 0;
};

/// Sums of terms, compiled for the vector machine.
class Program {
 public:
  /// Where a node's values will be found, or nothing for one that the program must compute.
  /// It is asked once a node, and must answer for every variable.
  using Inputs = std::function<std::optional<Input>(NodeId)>;
  static constexpr std::size_t kMostBanks = 3;

  Program() = default;
  Program(const Graph& graph, std::span<const std::vector<Term>> sums, const Inputs& inputs);
  /// One sum, whose only bank is points with a row for each of `coordinates` (sorted).
  Program(const Graph& graph, const std::vector<Term>& sum,
          std::span<const std::size_t> coordinates);

  /// Adds sum number k to row k of `out`. `length` is a multiple of simd::kLanes.
  void add_to(simd::WritableBank out, std::span<const simd::Bank> inputs, std::size_t length) const;

  /// Rough arithmetic operations for each number of a row.
  [[nodiscard]] double cost() const;

 private:
  class Compiler;

  std::vector<simd::Instruction> instructions_;
  AlignedVector<double> constants_;
  std::size_t registers_ = 0;
};

}  // namespace barron::formula
