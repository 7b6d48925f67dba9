#include "natural/axis.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "natural/algebra.hpp"
#include "parallel/errors.hpp"

namespace barron::natural {
namespace {

using std::numbers::pi;

constexpr std::size_t kNodes = 384;
/// The share of a uniform density in every marginal. It keeps features bounded in the tails.
constexpr double kUniformShare = 1e-4;

struct Rule {
  std::vector<double> nodes;
  std::vector<double> weights;  ///< They sum to 1.
};

/// Fejér's first rule on [-1, 1].
const Rule& fejer_rule() {
  static const Rule rule = [] {
    Rule made;
    for (std::size_t node = 0; node < kNodes; ++node) {
      const double angle = pi * (static_cast<double>(node) + 0.5) / kNodes;
      double weight = 1;
      for (std::size_t even = 2; even <= kNodes; even += 2) {
        const auto order = static_cast<double>(even);
        weight -= 2 * std::cos(order * angle) / (order * order - 1);
      }
      made.nodes.push_back(std::cos(angle));
      made.weights.push_back(weight / kNodes);
    }
    return made;
  }();
  return rule;
}

/// The rule's weights under a density that is constant on each cell.
std::vector<double> weights_under(std::span<const double> masses) {
  std::vector<double> weights = fejer_rule().weights;
  for (std::size_t node = 0; node < kNodes; ++node) {
    const auto cell = static_cast<std::size_t>((fejer_rule().nodes[node] + 1) / 2 * kCells);
    weights[node] *= masses[cell] * kCells;
  }
  return weights;
}

Matrix<double> primitives_at_nodes(bool periodic) {
  Matrix<double> primitives(Axis::kMostFeatures + Axis::kExtraPrimitives, kNodes);
  for (std::size_t j = 0; j < primitives.rows(); ++j) {
    const std::size_t harmonic = (j + 1) / 2;
    std::ranges::transform(fejer_rule().nodes, primitives.data(j), [&](double t) {
      if (!periodic) {
        return std::cos(static_cast<double>(j) * std::acos(t));
      }
      const double angle = pi * static_cast<double>(harmonic) * t;
      return j % 2 == 1 ? std::sin(angle) : std::cos(angle);
    });
  }
  return primitives;
}

/// The primitives of a knot, at a distance s from it.
std::array<double, Axis::kKnotPrimitives> knot_primitives(double s) {
  const double size = std::abs(s);
  return {2 * (std::copysign(1.0, s) - s), size * (2 - size) - 2.0 / 3,
          s * (size - (s * s + 2) / 3), s * s * (size - s * s / 4 - 1) / 3};
}

/// Writes a knot's primitives at the rule's nodes, from row `first` on. The rule is not exact for
/// them, so the two that features hold are shifted to their true means: Poisson's u rests on those.
void write_knot(double knot, bool periodic, std::size_t first, Matrix<double>& primitives) {
  for (std::size_t node = 0; node < kNodes; ++node) {
    const double s = fejer_rule().nodes[node] - knot;
    std::size_t row = first;
    for (const double value : knot_primitives(periodic ? std::remainder(s, 2) : s)) {
      primitives(row++, node) = value;
    }
  }
  const auto integrals = [](double s) {
    return std::array{knot_primitives(s).back(),
                      s * s * s * (std::abs(s) / 12 - s * s / 60 - 1.0 / 9)};
  };
  const double middle = periodic ? 0 : -knot;
  for (const std::size_t k : {0, 1}) {
    const std::span<double> row = primitives.row(first + 2 + k);
    const double mean = (integrals(middle + 1)[k] - integrals(middle - 1)[k]) / 2;
    const double shift = mean - dot(row, fejer_rule().weights);
    std::ranges::transform(row, row.begin(), [&](double value) { return value + shift; });
  }
}

/// The knots that the quadrature can tell from each other and from the ends, as values of t.
std::vector<double> usable_knots(const Frame& frame, std::span<const double> knots,
                                 std::size_t features) {
  constexpr double kApart = 0.0171;
  std::vector<double> usable;
  for (std::size_t k = 0; k < knots.size(); ++k) {
    const double t = frame.to_unit(knots[k]);
    const bool crowded = (k > 0 && t - frame.to_unit(knots[k - 1]) < kApart) ||
                         (k + 1 < knots.size() && frame.to_unit(knots[k + 1]) - t < kApart);
    if (frame.periodic() && std::abs(t + 1) < 1e-7) {
      usable.push_back(-1);
    } else if (!crowded && std::abs(t) < (frame.periodic() ? 1 - 1e-7 : 1 - kApart)) {
      usable.push_back(t);
    }
  }
  return 4 * usable.size() <= features ? usable : std::vector<double>();
}

/// Sums and differences of the knots' rough functions p′ and p, as series of their primitives.
/// If the knots are symmetric, these are odd and even in turn.
Matrix<double> rough_series(std::span<const double> knots) {
  constexpr std::size_t kEach = Axis::kKnotPrimitives;
  Matrix<double> series(2 * knots.size(), kEach * knots.size());
  std::size_t row = 0;
  for (std::size_t low = 0, end = knots.size(); low < end; ++low) {
    // The seam of a period is its own image.
    const std::size_t high = knots[low] == -1 ? low : --end;
    const auto add = [&](std::size_t primitive, double sign) {
      series(row, kEach * high + primitive) = sign;
      series(row++, kEach * low + primitive) = 1;
    };
    add(2, 1);
    if (high != low) {
      add(2, -1);
      add(3, -1);
    }
    add(3, 1);
  }
  return series;
}

Matrix<double> gram(const Matrix<double>& functions, std::span<const double> weights) {
  Matrix<double> weighted = functions;
  for (std::size_t row = 0; row < weighted.rows(); ++row) {
    std::ranges::transform(functions.row(row), weights, weighted.data(row), std::multiplies());
  }
  return inner_products(weighted, functions);
}

}  // namespace

double Frame::stretch(double x) const {
  return focus_width > 0 ? std::asinh((x - focus) / focus_width) : x;
}

double Frame::to_unit(double x) const {
  const double low = stretch(window.low);
  return 2 * (stretch(x) - low) / (stretch(window.high) - low) - 1;
}

double Frame::from_unit(double t) const {
  const double stretched = std::lerp(stretch(window.low), stretch(window.high), (t + 1) / 2);
  return focus_width > 0 ? focus + focus_width * std::sinh(stretched) : stretched;
}

double Frame::slope(double x) const {
  const double scale = 2 / (stretch(window.high) - stretch(window.low));
  return focus_width > 0 ? scale / std::hypot(focus_width, x - focus) : scale;
}

Matrix<double> Axis::at_nodes(const Matrix<double>& series) const {
  static const Matrix<double> waves = primitives_at_nodes(true);
  static const Matrix<double> polynomials = primitives_at_nodes(false);
  const std::size_t smooth = series.columns() - kKnotPrimitives * knots_.size();
  Matrix<double> primitives(series.columns(), kNodes);
  for (std::size_t j = 0; j < smooth; ++j) {
    std::ranges::copy((frame_.periodic() ? waves : polynomials).row(j), primitives.data(j));
  }
  for (std::size_t index = 0; index < knots_.size(); ++index) {
    write_knot(knots_[index], frame_.periodic(), smooth + kKnotPrimitives * index, primitives);
  }
  return product(series, primitives);
}

Matrix<double> Axis::differentiate(const Matrix<double>& series) const {
  const std::size_t smooth = series.columns() - kKnotPrimitives * knots_.size();
  Matrix<double> result(series.rows(), series.columns());
  for (std::size_t row = 0; row < series.rows(); ++row) {
    for (std::size_t j = smooth; j < series.columns(); j += kKnotPrimitives) {
      std::copy_n(series.data(row) + j + 1, kKnotPrimitives - 1, result.data(row) + j);
    }
    if (frame_.periodic()) {
      for (std::size_t sine = 1; sine + 1 < smooth; sine += 2) {
        const double frequency = pi * static_cast<double>(sine + 1) / 2;
        result(row, sine + 1) = frequency * series(row, sine);
        result(row, sine) = -frequency * series(row, sine + 1);
      }
      continue;
    }
    for (std::size_t j = smooth - 1; j > 0; --j) {
      const double higher = j + 1 < smooth ? result(row, j + 1) : 0;
      result(row, j - 1) = higher + 2 * static_cast<double>(j) * series(row, j);
    }
    result(row, 0) /= 2;
  }
  return result;
}

/// The constant, then the lowest combinations of primitives with zero slope at the flat ends.
Matrix<double> Axis::admissible_series(std::size_t features) const {
  const bool low = frame_.ends[0] == End::kFlat;
  const bool high = frame_.ends[1] == End::kFlat;
  const std::size_t lift = (low ? 1 : 0) + (high ? 1 : 0);
  const Matrix<double> rough = rough_series(knots_);
  Matrix<double> series(features + 1, features + kExtraPrimitives + rough.columns());
  for (std::size_t k = 0; k + rough.rows() <= features; ++k) {
    const std::size_t row = k > kSmoothFeatures ? k + rough.rows() : k;
    series(row, k) = 1;
    if (lift > 0) {
      const double ratio = static_cast<double>(k) / static_cast<double>(k + lift);
      series(row, k + lift) = (high ? -1 : 1) * ratio * ratio;
    }
  }
  for (std::size_t k = 0; k < rough.rows(); ++k) {
    const std::size_t row = kSmoothFeatures + 1 + k;
    std::ranges::copy(rough.row(k), series.data(row) + features + kExtraPrimitives);
    for (std::size_t j = 1; lift > 0 && j < rough.columns(); ++j) {
      // T₁ and T₂ take away the slope at both ends.
      const auto slope = [&](double end) {
        return knot_primitives(end - knots_[j / kKnotPrimitives])[(j - 1) % kKnotPrimitives];
      };
      series(row, 1) -= rough(k, j) * (slope(1) + slope(-1)) / 2;
      series(row, 2) -= rough(k, j) * (slope(1) - slope(-1)) / 8;
    }
  }
  return series;
}

Axis::Axis(const Frame& frame, std::span<const double> masses, std::size_t features,
           std::span<const double> knots)
    : frame_(frame), knots_(usable_knots(frame, knots, features)) {
  const double total = std::reduce(masses.begin(), masses.end());
  for (const double mass : masses) {
    masses_.push_back((1 - kUniformShare) * mass / total + kUniformShare / kCells);
  }
  Matrix<double> series = admissible_series(features);
  Matrix<double> values = at_nodes(series);
  const std::vector<double> weights = weights_under(masses_);
  for (std::size_t row = 0; row < values.rows(); ++row) {
    std::ranges::transform(values.row(row), weights, values.data(row),
                           [](double value, double weight) { return value * std::sqrt(weight); });
  }
  orthonormalise_like(std::move(values), series);
  series_.reset(features, series.columns());
  for (std::size_t k = 0; k < features; ++k) {
    std::ranges::copy(series.row(k + 1), series_.data(k));
  }
  tabulate();
  locate();
}

Axis::Axis(const Record& record)
    : masses_(record.reals("marginal")),
      knots_(record.reals("knots")),
      series_(record.matrix("series")) {
  const std::array<const char*, 2> sides{"low", "high"};
  for (std::size_t side = 0; side < 2; ++side) {
    frame_.ends[side] = static_cast<End>(record.integer(std::string("end_") + sides[side]) & 3);
    frame_.powers[side] = record.real(std::string("power_") + sides[side]);
  }
  frame_.window = {record.real("window_low"), record.real("window_high")};
  frame_.walls = {record.real("wall_low"), record.real("wall_high")};
  frame_.focus = record.real("focus");
  frame_.focus_width = record.real("focus_width");
  if (masses_.size() != kCells || series_.rows() % 2 != 0 || series_.rows() > kMostFeatures ||
      knots_.size() > kMostKnots ||
      series_.columns() != series_.rows() + kExtraPrimitives + kKnotPrimitives * knots_.size()) {
    throw InputError("the network's features have the wrong shape");
  }
  tabulate();
  locate();
}

Record Axis::to_record() const {
  Record record;
  record.set_integer("end_low", static_cast<std::int64_t>(frame_.ends[0]));
  record.set_integer("end_high", static_cast<std::int64_t>(frame_.ends[1]));
  record.set("power_low", frame_.powers[0]);
  record.set("power_high", frame_.powers[1]);
  record.set("window_low", frame_.window.low);
  record.set("window_high", frame_.window.high);
  record.set("wall_low", frame_.walls.low);
  record.set("wall_high", frame_.walls.high);
  record.set("focus", frame_.focus);
  record.set("focus_width", frame_.focus_width);
  record.set_reals("marginal", masses_);
  record.set_reals("knots", knots_);
  record.set_matrix("series", series_);
  return record;
}

void Axis::tabulate() {
  const Matrix<double> slopes = differentiate(series_);
  const Matrix<double> curvatures = differentiate(slopes);
  table_.reset(series_.rows(), 3 * series_.columns());
  for (std::size_t k = 0; k < series_.rows(); ++k) {
    for (std::size_t j = 0; j < series_.columns(); ++j) {
      table_(k, 3 * j) = series_(k, j);
      table_(k, 3 * j + 1) = slopes(k, j);
      table_(k, 3 * j + 2) = curvatures(k, j);
    }
  }
  std::vector<double> weights = weights_under(masses_);
  for (std::size_t node = 0; node < kNodes; ++node) {
    weights[node] *= std::pow(frame_.slope(frame_.from_unit(fejer_rule().nodes[node])), 2);
  }
  const Matrix<double> node_values = at_nodes(series_);
  const Matrix<double> node_slopes = at_nodes(slopes);
  stiffness_.assign(series_.rows(), 0);
  reach_.assign(series_.rows(), 0);
  const std::vector<double>& uniform = fejer_rule().weights;
  for (std::size_t k = 0; k < series_.rows(); ++k) {
    for (std::size_t node = 0; node < kNodes; ++node) {
      stiffness_[k] += weights[node] * node_slopes(k, node) * node_slopes(k, node);
      reach_[k] += uniform[node] * node_values(k, node) * node_values(k, node);
    }
  }
}

void Axis::locate() {
  double mean = 0;
  double square = 0;
  for (std::size_t cell = 0; cell < kCells; ++cell) {
    const double t = 2 * (static_cast<double>(cell) + 0.5) / kCells - 1;
    const double x = frame_.from_unit(t) - frame_.window.middle();
    mean += masses_[cell] * x;
    square += masses_[cell] * x * x;
  }
  mean_ = frame_.window.middle() + mean;
  spread_ = std::sqrt(square - mean * mean);
}

std::vector<double> Axis::fit_gaussian(std::size_t count) const {
  // The last two rows are the constant and the target.
  Matrix<double> series(count + 2, series_.columns());
  for (std::size_t k = 0; k < count; ++k) {
    std::ranges::copy(series_.row(k), series.data(k));
  }
  series(count, 0) = 1;
  Matrix<double> functions = at_nodes(series);
  for (std::size_t node = 0; node < kNodes; ++node) {
    const double z = (frame_.from_unit(fejer_rule().nodes[node]) - mean_) / spread_;
    // Under a focused map the tails are long, and an exponential suits them.
    functions(count + 1, node) = frame_.focus_width > 0 ? -std::hypot(2.0, z) : -z * z / 4;
  }
  const Matrix<double> products = gram(functions, fejer_rule().weights);
  Matrix<double> matrix(count + 1, count + 1);
  Matrix<double> fit(1, count + 1);
  for (std::size_t row = 0; row <= count; ++row) {
    std::copy_n(products.data(row), count + 1, matrix.data(row));
    fit(0, row) = products(row, count + 1);
  }
  Factorisation(std::move(matrix)).solve(fit);
  return {fit.data(), fit.data() + count};
}

}  // namespace barron::natural
