#pragma once

#include <span>

#include "natural/tally.hpp"

namespace barron::natural {

struct MeasuredPart {
  std::size_t copies;
  const Tally* ground;
  /// Null if only the ground state is sought.
  const Tally* excited;
  /// How far below the ground energy another well may still be.
  double doubt;
  /// Whether the state sits in one of two wells that mirror each other.
  bool symmetry_broken;
};

/// The problem's lowest levels and its observables, from those of its independent parts.
[[nodiscard]] Measurement combine(const Problem& problem, std::span<const MeasuredPart> parts);

}  // namespace barron::natural
