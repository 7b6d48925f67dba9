#pragma once

#include "natural/trial.hpp"
#include "stats/estimate.hpp"

/// Integrals of a trial over its windows, on one rank.
namespace barron::natural {

/// log ∫u_k², with its standard error.
[[nodiscard]] Estimate log_square_norm(const Trial& trial, std::size_t level);

/// The mean of F over its windows.
[[nodiscard]] double mean_value(const Network& network, Communicator ranks);

}  // namespace barron::natural
