#pragma once

#include <cstddef>

#include "natural/axis.hpp"

namespace barron::natural {

/// One coordinate of all walkers. The arrays are aligned, and padded to `count`.
struct LeapRow {
  double* position;
  double* momentum;
  const double* force;
  const double* jitter;
  std::size_t count;
  double length;
};

/// momentum += share · length · jitter · force, with the full kick capped. Any force that depends
/// on the position alone keeps the move exact, and a cap frees walkers beside a hard wall.
void kick(const LeapRow& row, double power, double share);

/// position += length · jitter · momentum, inside the frame's window.
void drift(const LeapRow& row, const Frame& frame);

/// Adds sign · momentum²/2 to each walker's energy.
void add_kinetic(const LeapRow& row, double sign, double* energy);

/// Copies the entries whose `chosen` is positive.
void copy_chosen(const double* from, const double* chosen, std::size_t count, double* to);

}  // namespace barron::natural
