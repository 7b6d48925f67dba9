#pragma once

#include <cstddef>
#include <optional>

#include "group.hpp"
#include "parallel/communicator.hpp"
#include "run/result.hpp"
#include "settings.hpp"
#include "tensor.hpp"

namespace barron::reference {

/// The default tolerance, as a share of the kinetic energy.
inline constexpr double kToleranceShare = 1e-9;

/// The lowest levels of one group of coordinates.
struct Spectrum {
  Values energies;
  Values accuracies;
  std::optional<double> continuum;  ///< Where it starts, if that is why there are no more levels.
  double scale = 0;                 ///< As in Level.
  double tolerance = 0;
  Quantity kinetic_energy;
  bool degenerate_ground = false;  ///< To within the accuracy.
  GridFunctions states;
  /// Another estimate of the ground state, whose distance from the first shows that one's error.
  GridFunctions alternative;
};

/// Collective. The settings' tolerance is this group's own.
[[nodiscard]] Spectrum solve_spectrum(const Group& group, std::size_t wanted,
                                      const Settings& settings, Communicator ranks);

}  // namespace barron::reference
