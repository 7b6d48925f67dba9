#include "flow/verdict.hpp"

#include <fmt/core.h>

#include <cmath>
#include <string>

namespace barron::flow {
namespace {

std::string doubt(const Findings& found, const Training& training) {
  if (!(found.energy.value <= training.ceiling + 1)) return "the flow diverged; lower --rate";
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
  measurement.unreliable = doubt(found, training);
  return measurement;
}

}  // namespace barron::flow
