#pragma once

#include "flow/network.hpp"
#include "flow/plan.hpp"
#include "stats/random.hpp"

namespace barron::flow {

/// Directions uniform on the sphere, biases as the plan says, and equal amplitudes: one for an
/// eigenfunction, which is yet to be normalised, and zero for Poisson's equation.
[[nodiscard]] Network random_network(const Plan& plan, Equation equation, Random random);

/// Another run's network, stretched to the planned box and seeing the planned coordinates too.
/// Throws InputError if it does not fit.
[[nodiscard]] Network inherited_network(const Record& solution, const Plan& plan,
                                        const Settings& settings);

}  // namespace barron::flow
