#pragma once

#include "problem/problem.hpp"

/// Quick looks at a field, so that a value that is not finite is found before a run and not hours
/// into it. They throw InputError, naming the option and the point.
namespace barron {

/// At random points of the box; with open walls, near the origin.
void scan_interior(const Field& field, const Domain& domain);

/// As scan_interior(), and also on the planes where formulas tend to be singular: walls other than
/// hard ones, round values of a coordinate, and two coordinates equal. A singular point in several
/// coordinates, such as Coulomb's, passes, and so does a 0/0 with a finite limit.
void scan_with_planes(const Field& field, const Domain& domain);

}  // namespace barron
