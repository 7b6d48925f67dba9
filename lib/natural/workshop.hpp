#pragma once

#include "natural/natural.hpp"
#include "natural/part.hpp"

namespace barron::natural {

/// What the trainers of one part have in common. It outlives them.
struct Workshop {
  Part part;
  Couplings couplings;
  Settings settings;
  Communicator ranks;
};

}  // namespace barron::natural
