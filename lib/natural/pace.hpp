#pragma once

#include <algorithm>
#include <cmath>

namespace barron::natural {

/// Turns seconds into work, from the rate of the last second or so.
class Pace {
 public:
  explicit Pace(int ranks) : work_(kUsualRate * ranks * seconds_) {}

  /// `work` is the total so far.
  void observe(double seconds, double work) {
    if (last_seconds_ >= 0 && seconds > last_seconds_) {
      const double memory = std::exp(-(seconds - last_seconds_) / std::max(0.3, seconds / 4));
      seconds_ = memory * seconds_ + seconds - last_seconds_;
      work_ = memory * work_ + work - last_work_;
    }
    if (seconds > last_seconds_) {
      last_seconds_ = seconds;
      last_work_ = work;
    }
  }

  /// Keeps the rate, for work that is counted anew.
  void restart() { last_seconds_ = -1; }

  [[nodiscard]] double work_in(double seconds) const {
    return std::max(0.0, seconds) * work_ / seconds_;
  }

 private:
  static constexpr double kUsualRate = 1e10;

  double seconds_ = 0.02;
  double work_;
  double last_seconds_ = -1;
  double last_work_ = 0;
};

}  // namespace barron::natural
