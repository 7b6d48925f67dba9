#pragma once

#include <limits>
#include <vector>

#include "group.hpp"
#include "tensor.hpp"

namespace barron::reference {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// A low point of the potential.
struct Well {
  Values position;
  double value = 0;
};

/// The open search reaches this far from the origin, and to features of the inverse size.
inline constexpr double kSearchRadius = 0x1p40;

/// Local minima, by descent from the lowest of many points in each part of the domain, deepest
/// first. Where W only falls or is flat, they are just low points.
[[nodiscard]] std::vector<Well> find_wells(const Group& group);

/// The minimum that a descent from `start` reaches, with first steps shorter than a cell.
[[nodiscard]] Well bottom_near(const Group& group, const Grid& grid, const Well& start);

/// For each axis, the distance from the well's bottom at which W has risen enough to hold a state,
/// or at which a weaker well ends.
[[nodiscard]] Values well_widths(const Group& group, const Well& well);

}  // namespace barron::reference
