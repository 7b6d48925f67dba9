#pragma once

#include <optional>
#include <string>

#include "run/controls.hpp"

namespace barron::app {

/// Shows a run's progress on standard error.
class ProgressDisplay {
 public:
  /// "bar", "lines" or "none". Absent: a bar on a terminal, else lines.
  explicit ProgressDisplay(const std::optional<std::string>& style);
  ~ProgressDisplay() { clear(); }
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;

  void show(const Progress& progress);
  /// Takes the bar off the screen.
  void clear();

 private:
  [[nodiscard]] std::string time_text(const Progress& progress) const;

  std::string style_;
  std::optional<Progress> first_;  ///< A resumed run's pace counts from here.
  double next_line_ = 0;
  bool drawn_ = false;
};

}  // namespace barron::app
