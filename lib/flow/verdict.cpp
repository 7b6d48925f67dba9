#include "flow/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>

namespace barron::flow {
namespace {

constexpr const char* kUseNatural = "; use --method natural, which samples u² itself";
/// A run this long should have found the shape of the state; a shorter one is merely short.
constexpr double kSettledSteps = 1000;

double surely_above(Estimate estimate) {
  return estimate.value - 3 * estimate.error;
}

/// Why nothing can be made of the result, or nothing.
std::string breakdown(const Findings& found, const Training& training, Equation equation) {
  if (equation == Equation::kEigenvalue && found.mean_square <= kNegligibleSquare) {
    return "the network collapsed to u = 0, since no hat meets the box; use more --particles or a "
           "lower --rate";
  }
  // One of the kernels' units is about the kinetic energy.
  const double ceiling = std::max(training.first_energy, found.flat_energy) + 1;
  if (!(surely_above(found.energy) <= ceiling)) return "the flow diverged; lower --rate";
  if (equation == Equation::kPoisson) return "";
  if (found.filling * std::max(training.batch, 1000.0) < 1 || found.filling * found.points < 30) {
    return fmt::format("u² has collapsed onto {:.1g} of the box, so uniform points miss it{}",
                       found.filling, kUseNatural);
  }
  return "";
}

/// Proof that u is far from the ground state, or nothing.
std::string misshape(const Findings& found, double energy_unit) {
  // No power of the ground state has a lower energy than it has.
  const double gain = surely_above(found.sharpening_gain);
  if (gain > 0.1 * found.kinetic.value && gain > 1e-3) {
    return fmt::format(
        "the energy is at least {:.2g} too high, since the state is more concentrated than the "
        "network has drawn it",
        gain * energy_unit);
  }
  if (found.minor_sign > 0.1) return "u changes sign, which a ground state does not";
  return "";
}

}  // namespace

Measurement judge(const Findings& found, const Training& training, const Sampler& sampler) {
  const auto quantity = [&](Estimate estimate, double origin) {
    const double unit = sampler.energy_unit();
    return Quantity{{origin + unit * estimate.value, unit * estimate.error}, std::nullopt};
  };
  Measurement measurement;
  measurement.energies = {quantity(found.energy, sampler.energy_origin())};
  if (sampler.equation() == Equation::kEigenvalue) {
    measurement.observables = {
        {"kinetic_energy", quantity(found.kinetic, 0)},
        {"potential_energy", quantity(found.potential, sampler.energy_origin())}};
  }
  measurement.unreliable = breakdown(found, training, sampler.equation());
  if (sampler.equation() == Equation::kPoisson || !measurement.unreliable.empty()) {
    return measurement;
  }
  const std::string fault = misshape(found, sampler.energy_unit());
  if (fault.empty()) return measurement;
  if (training.steps < kSettledSteps) {
    measurement.notes.push_back(fault + "; run for longer");
  } else {
    measurement.unreliable = fault + kUseNatural;
  }
  return measurement;
}

}  // namespace barron::flow
