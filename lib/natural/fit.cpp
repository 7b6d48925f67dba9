#include "natural/fit.hpp"

#include <algorithm>
#include <cmath>

namespace barron::natural {

std::size_t block_size(const Trial& trial, std::size_t parameters) {
  constexpr std::size_t kLargestDense = 3200;
  constexpr std::size_t kBlock = 480;
  // Among very many unlike coordinates, distant ones barely interact.
  constexpr std::size_t kManyClasses = 24;
  const bool spread_out = trial.trained().basis().axes.size() > kManyClasses;
  if (trial.role == Trial::Role::kExcited ||
      parameters <= (spread_out ? 2 * kBlock : kLargestDense)) {
    return parameters;
  }
  const std::size_t blocks = (parameters + kBlock - 1) / kBlock;
  return (parameters + blocks - 1) / blocks;
}

std::vector<double> ridge_weights(const Network& network, bool whole_window) {
  constexpr double kMildPower = 0.3;
  std::vector<double> weights(network.parameters.size(), 1);
  for (std::size_t p = 0; p < network.terms().size(); ++p) {
    double reach = 1;
    double farthest = 1;
    for (const Factor factor : network.terms()[p].factors()) {
      const double own = network.basis().axis(factor.site).reach(factor.feature);
      reach *= own;
      farthest = std::max(farthest, own);
    }
    weights[p] = network.wiring().copies[p] *
                 (whole_window ? reach : farthest * std::pow(reach / farthest, kMildPower));
  }
  return weights;
}

std::vector<Range> jacobian_chunks(std::size_t columns) {
  constexpr std::size_t kLongest = 264;
  std::vector<Range> chunks;
  for (std::size_t left = (columns + kLongest - 1) / kLongest, first = 0; left > 0; --left) {
    const std::size_t even = round_up((columns - first) / left, kVectorBytes / sizeof(double));
    chunks.push_back({first, std::min(even, columns - first)});
    first += chunks.back().count;
  }
  return chunks;
}

}  // namespace barron::natural
