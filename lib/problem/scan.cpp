#include "problem/scan.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <vector>

#include "problem/part.hpp"
#include "stats/random.hpp"

namespace barron {
namespace {

/// A field in just the coordinates that it uses.
class Scan {
 public:
  Scan(const Field& field, const Domain& domain) : boundary_(domain.boundary) {
    const Couplings couplings = field.couplings();
    std::set<std::size_t> used;
    for (const auto& support : couplings.supports) used.insert(support.begin(), support.end());
    const std::vector<std::size_t> coordinates =
        couplings.all_pairs ? all_coordinates(field.dimension())
                            : std::vector<std::size_t>(used.begin(), used.end());
    field_ = field.restricted(coordinates);
    for (const std::size_t k : coordinates) {
      box_.push_back(boundary_ == Boundary::kOpen ? Interval{-1, 1} : domain.box[k]);
    }
  }

  /// False if nothing can be concluded, because the potential overflows near the origin: a state
  /// with open walls may lie far away, or be very narrow.
  [[nodiscard]] bool check_interior() const {
    const Points points = random_points(affordable_points());
    const std::vector<double> values = probe(points);
    const auto is_finite = [](double value) { return std::isfinite(value); };
    if (std::ranges::all_of(values, is_finite)) return true;
    const bool overflows = std::ranges::none_of(values, is_finite) ||
                           std::ranges::contains(values, std::numeric_limits<double>::infinity());
    if (boundary_ != Boundary::kOpen || !overflows) require_finite(points);
    return false;
  }

  void check_planes() const {
    constexpr std::size_t kPlanesACoordinate = 8;
    const std::size_t count = std::min(box_.size(), affordable_points() / kPlanesACoordinate);
    std::vector<Plane> planes;
    for (std::size_t n = 0; n < count; ++n) {
      add_planes(count == 1 ? 0 : n * (box_.size() - 1) / (count - 1), planes);
    }
    const Points base = random_points(planes.size());
    const std::vector<double> on = probe(beside(planes, base, 0));
    for (std::size_t n = 0; n < planes.size(); ++n) {
      if (!std::isfinite(on[n])) refuse_unless_removable(planes[n], base, n, on[n]);
    }
  }

 private:
  struct Plane {
    std::size_t coordinate;
    std::optional<double> position;  ///< If absent, that of the next coordinate.
  };

  static constexpr double kNear = 1e-6;
  static constexpr double kNearer = 1e-9;

  [[nodiscard]] std::size_t affordable_points() const {
    constexpr double kOperations = 3e7;
    const double cost = field_.cost() + 20 * static_cast<double>(box_.size());
    return static_cast<std::size_t>(std::clamp(kOperations / cost, 8.0, 2048.0));
  }

  [[nodiscard]] Points random_points(std::size_t count) const {
    Points points;
    Random(0, 0).uniform(0, box_.size(), {0, count}, points);
    for (std::size_t k = 0; k < box_.size(); ++k) {
      for (double& x : points.row(k)) x = box_[k].low + box_[k].length() * x;
    }
    return points;
  }

  [[nodiscard]] std::vector<double> probe(const Points& points) const {
    std::vector<double> values(points.columns());
    field_.probe(points, values);
    return values;
  }

  void require_finite(const Points& points) const {
    std::vector<double> values(points.columns());
    field_.evaluate(points, values);
  }

  void add_planes(std::size_t k, std::vector<Plane>& planes) const {
    const Interval range = box_[k];
    // Not so near a hard wall that a steep but honest singularity overflows.
    const double margin = boundary_ == Boundary::kDirichlet ? 1e-2 * range.length() : 0;
    const double quarter = range.length() / 4;
    for (const double x : {range.low + margin, range.high - margin, range.middle(),
                           range.low + quarter, range.high - quarter}) {
      planes.push_back({k, x});
    }
    if (range.low < 0 && range.high > 0) planes.push_back({k, 0.0});
    if (k + 1 < box_.size() && box_[k + 1] == range) planes.push_back({k, std::nullopt});
  }

  /// Moves point n onto plane n, and then inwards by a share of the box.
  [[nodiscard]] Points beside(std::span<const Plane> planes, Points points, double share) const {
    for (std::size_t n = 0; n < planes.size(); ++n) {
      const std::size_t k = planes[n].coordinate;
      const double x = planes[n].position ? *planes[n].position : points(k + 1, n);
      points(k, n) = x + std::copysign(share * box_[k].length(), box_[k].middle() - x);
    }
    return points;
  }

  void refuse_unless_removable(const Plane& plane, const Points& base, std::size_t column,
                               double value) const {
    Points point(box_.size(), 1);
    for (std::size_t k = 0; k < box_.size(); ++k) point(k, 0) = base(k, column);
    const double near = probe(beside({&plane, 1}, point, kNear))[0];
    const double nearer = probe(beside({&plane, 1}, point, kNearer))[0];
    const bool is_bounded = std::isfinite(nearer) && std::abs(nearer) <= 2 * std::abs(near) + 1;
    if (!std::isnan(value) || !is_bounded) require_finite(beside({&plane, 1}, point, 0));
  }

  Boundary boundary_;
  Field field_;
  std::vector<Interval> box_;
};

}  // namespace

void scan_interior(const Field& field, const Domain& domain) {
  static_cast<void>(Scan(field, domain).check_interior());
}

void scan_with_planes(const Field& field, const Domain& domain) {
  const Scan scan(field, domain);
  if (scan.check_interior()) scan.check_planes();
}

}  // namespace barron
