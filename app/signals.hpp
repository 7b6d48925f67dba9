#pragma once

namespace barron::app {

/// From now on USR1, TERM and Ctrl-C ask for a stop, and a write that fails (a closed pipe, a file
/// size limit) is an error and not a signal.
void catch_signals();

[[nodiscard]] bool stop_was_requested();

}  // namespace barron::app
