#pragma once

#include <cstddef>
#include <ctime>
#include <functional>

namespace barron {

/// Processor time for one call.
inline double seconds_of(const std::function<void()>& work) {
  const std::clock_t start = std::clock();
  std::size_t calls = 0;
  for (; std::clock() - start < CLOCKS_PER_SEC / 10; calls += calls + 1) {
    for (std::size_t call = 0; call <= calls; ++call) work();
  }
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / static_cast<double>(calls);
}

}  // namespace barron
