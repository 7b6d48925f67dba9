#pragma once

#include "natural/network.hpp"

namespace barron::natural {

/// Changes the terms of `network`, in few coordinates, until log u is near that of `earlier`, which
/// has another basis. Past the earlier windows, u goes on falling. Not collective.
void imitate(const Network& earlier, Network& network);

}  // namespace barron::natural
