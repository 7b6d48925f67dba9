#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stats/estimate.hpp"

namespace barron {

/// A measured number, and how far it may be from the truth, bias and noise together.
struct Quantity {
  Estimate estimate;
  std::optional<double> accuracy;
};

struct NamedQuantity {
  std::string name;
  Quantity quantity;
};

/// What a method finds on samples that it did not train on.
struct Measurement {
  /// The levels, ascending. For Poisson's equation one entry: the energy ½∫κ|∇u|² - ∫fu, whose
  /// accuracy is the estimated relative L² error of u.
  std::vector<Quantity> energies;
  std::optional<double> variance;  ///< Of the local energy.
  /// In the ground state: "kinetic_energy", "potential_energy", then the problem's own.
  std::vector<NamedQuantity> observables;
  /// The tolerance that applied (the user's, or the method's default), and whether it is met.
  double tolerance = 0;
  bool converged = false;
  /// Why the result cannot be trusted; empty when it can.
  std::string unreliable;
  /// What else the user should know, such as a broken symmetry.
  std::vector<std::string> notes;
};

}  // namespace barron
