#pragma once

#include "natural/network.hpp"

/// Where a network on a new basis starts.
namespace barron::natural {

/// A network of the given basis's first terms that is flat, or a Gaussian like the basis's
/// marginals wherever those are peaked.
[[nodiscard]] Network first_network(const std::shared_ptr<const Basis>& basis,
                                    const Couplings& couplings, const std::vector<Radial>& radials);

/// Changes the terms of `network`, in few coordinates, until log u is near that of `earlier`, which
/// has another basis. Past the earlier windows, u goes on falling. Not collective.
void imitate(const Network& earlier, Network& network);

}  // namespace barron::natural
