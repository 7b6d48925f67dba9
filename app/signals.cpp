#include "signals.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace barron::app {
namespace {

/// Atomic, since the signal may go to one of MPI's threads.
std::atomic<bool> stop_requested = false;

}  // namespace

void catch_signals() {
  for (const int number : {SIGUSR1, SIGTERM, SIGINT}) {
    std::signal(number, [](int /*number*/) { stop_requested = true; });
  }
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
}

bool stop_was_requested() {
  return stop_requested;
}

}  // namespace barron::app
