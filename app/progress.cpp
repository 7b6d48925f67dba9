#include "progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace barron::app {
namespace {

constexpr std::size_t kBarCells = 16;
constexpr const char* kClearLine = "\r\033[K";

std::string clock_text(double seconds) {
  const long long whole = std::llround(std::clamp(seconds, 0.0, 1e9));
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string state_text(const Progress& progress) {
  std::string text;
  if (progress.replicas > 1)
    text = fmt::format("run {}/{}  ", progress.replica + 1, progress.replicas);
  text += fmt::format("step {}", progress.steps);
  const auto energy = progress.figures.find("energy");
  if (energy != progress.figures.end() && !std::isnan(energy->second)) {
    text += fmt::format("  energy {:.9g}", energy->second);
  }
  return progress.measuring ? text + "  measuring" : text;
}

std::string bar_text(double fraction) {
  const auto full = static_cast<std::size_t>(std::clamp(fraction, 0.0, 1.0) * kBarCells);
  return "[" + std::string(full, '#') + std::string(kBarCells - full, '-') + "] ";
}

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressDisplay::ProgressDisplay(const std::optional<std::string>& style)
    : style_(style.value_or(isatty(STDERR_FILENO) != 0 ? "bar" : "lines")) {}

std::string ProgressDisplay::time_text(const Progress& progress) const {
  if (!progress.fraction) return clock_text(progress.seconds) + " so far";
  const double fraction = std::clamp(*progress.fraction, 0.0, 1.0);
  const double gained = fraction - first_->fraction.value_or(0);
  const double left = (1 - fraction) * (progress.seconds - first_->seconds) / gained;
  return fmt::format("{:3.0f}%  {} left", 100 * fraction, gained > 0 ? clock_text(left) : "-:--");
}

void ProgressDisplay::show(const Progress& progress) {
  if (!first_) {
    first_ = progress;
    next_line_ = progress.seconds;
  }
  const std::string text = time_text(progress) + "  " + state_text(progress);
  if (style_ == "bar") {
    const std::string bar = progress.fraction ? bar_text(*progress.fraction) : "";
    std::fputs((kClearLine + (bar + text).substr(0, terminal_columns() - 1)).c_str(), stderr);
    drawn_ = true;
  } else if (style_ == "lines" && progress.seconds >= next_line_) {
    // From one line a second to one a minute, so that a night's log stays short.
    next_line_ = progress.seconds + std::clamp((progress.seconds - first_->seconds) / 4, 1.0, 60.0);
    std::fputs((text + "\n").c_str(), stderr);
  }
}

void ProgressDisplay::clear() {
  if (drawn_) std::fputs(kClearLine, stderr);
  drawn_ = false;
}

}  // namespace barron::app
