#pragma once

#include "io/record.hpp"
#include "parallel/communicator.hpp"
#include "run/controls.hpp"
#include "run/job.hpp"

namespace barron {

/// The one loop for all methods. It spreads the job's replicas over the ranks, and runs them until
/// they have ended or must stop, with checkpoints on the way. Returns the result file's contents.
/// Collective, and throws on all ranks or on none.
[[nodiscard]] Record run(const Job& job, const Controls& controls, Communicator ranks);

}  // namespace barron
