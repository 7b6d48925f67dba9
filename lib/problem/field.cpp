#include "problem/field.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "parallel/errors.hpp"
#include "problem/part.hpp"

namespace barron {
namespace {

class CompiledFunction : public FieldPart {
 public:
  CompiledFunction(std::size_t dimension, Field::Batch function)
      : dimension_(dimension), function_(std::move(function)) {}

  void add_to(std::span<double> totals, const Points& points) const override {
    std::vector<double> values(points.columns());
    function_(points, values);
    for (std::size_t point = 0; point < values.size(); ++point) totals[point] += values[point];
  }
  void add_to(Couplings& couplings) const override {
    couplings.supports.push_back(all_coordinates(dimension_));
  }
  [[nodiscard]] std::shared_ptr<const FieldPart> restricted(
      std::span<const std::size_t> /*coordinates*/) const override {
    return nullptr;
  }
  /// A guess: one elementary function a coordinate.
  [[nodiscard]] double cost() const override { return 20.0 * static_cast<double>(dimension_); }

 private:
  std::size_t dimension_;
  Field::Batch function_;
};

/// The part's value at one of the points, from its terms in the given coordinates alone.
double value_at(const FieldPart& part, const Points& points, std::size_t column,
                std::span<const std::size_t> coordinates) {
  Points point(coordinates.size(), 1);
  for (std::size_t k = 0; k < coordinates.size(); ++k) point(k, 0) = points(coordinates[k], column);
  Matrix<double> total(1, 1);
  if (coordinates.size() == points.rows()) {
    part.add_to(total.storage(), point);
  } else if (const auto fewer = part.restricted(coordinates)) {
    fewer->add_to(total.storage(), point);
  }
  return total(0, 0);
}

/// Few coordinates in which the part is still not finite, found by leaving out ever shorter runs.
std::vector<std::size_t> culprits(const FieldPart& part, const Points& points, std::size_t column) {
  constexpr std::size_t kMostRuns = 64;
  std::vector<std::size_t> kept = all_coordinates(points.rows());
  for (std::size_t run = (kept.size() + 1) / 2; run > 0 && kept.size() <= kMostRuns * run;
       run /= 2) {
    for (std::size_t first = 0; first < kept.size();) {
      std::vector<std::size_t> fewer = kept;
      const auto start = fewer.begin() + static_cast<std::ptrdiff_t>(first);
      fewer.erase(start, start + static_cast<std::ptrdiff_t>(std::min(run, kept.size() - first)));
      if (std::isfinite(value_at(part, points, column, fewer))) {
        first += run;
      } else {
        kept = std::move(fewer);
      }
    }
  }
  return kept;
}

}  // namespace

std::vector<std::size_t> picked(std::span<const std::size_t> values,
                                std::span<const std::size_t> chosen) {
  std::vector<std::size_t> result;
  result.reserve(chosen.size());
  for (const std::size_t index : chosen) result.push_back(values[index]);
  return result;
}

std::vector<std::size_t> all_coordinates(std::size_t dimension) {
  std::vector<std::size_t> coordinates(dimension);
  std::ranges::iota(coordinates, 0);
  return coordinates;
}

struct Field::Terms {
  struct Named {
    std::string name;
    std::shared_ptr<const FieldPart> part;
  };
  std::size_t dimension = 0;
  /// What the user calls each coordinate, counted from 0; empty while they are the same.
  std::vector<std::size_t> labels;
  double constant = 0;
  std::vector<Named> parts;
};

Field::Field(Terms terms) : terms_(std::make_shared<const Terms>(std::move(terms))) {}

Field::Field(std::size_t dimension) : Field(Terms{dimension, {}, 0, {}}) {}

Field::Field(std::size_t dimension, std::string name, Batch function)
    : Field(dimension, std::move(name), 0,
            std::make_shared<CompiledFunction>(dimension, std::move(function))) {}

Field::Field(std::size_t dimension, std::string name, double constant,
             std::shared_ptr<const FieldPart> part) {
  if (!std::isfinite(constant)) {
    throw InputError(fmt::format("{} is not finite: it has the constant term {}", name,
                                 std::isnan(constant) ? std::abs(constant) : constant));
  }
  Terms terms{dimension, {}, constant, {}};
  if (part) terms.parts.push_back({std::move(name), std::move(part)});
  terms_ = std::make_shared<const Terms>(std::move(terms));
}

std::size_t Field::dimension() const {
  return terms_->dimension;
}

double Field::constant() const {
  return terms_->constant;
}

void Field::probe(const Points& points, std::span<double> values) const {
  if (points.rows() != dimension() || values.size() != points.columns()) {
    throw std::invalid_argument("a field needs a row for each coordinate and a value a point");
  }
  if (values.empty()) return;
  AlignedVector<double> totals(points.stride());
  for (const auto& named : terms_->parts) named.part->add_to(totals, points);
  for (std::size_t point = 0; point < values.size(); ++point) {
    values[point] = totals[point] + terms_->constant;
  }
}

void Field::evaluate(const Points& points, std::span<double> values) const {
  probe(points, values);
  const auto fault = std::ranges::find_if(values, [](double v) { return !std::isfinite(v); });
  if (fault != values.end()) refuse(points, static_cast<std::size_t>(fault - values.begin()));
}

void Field::refuse(const Points& points, std::size_t column) const {
  constexpr std::size_t kMostShown = 12;
  std::vector<std::size_t> shown = all_coordinates(dimension());
  // If every part is finite, their sum has overflowed.
  std::string name = terms_->parts.empty() ? "the constant" : terms_->parts.back().name;
  for (const auto& named : terms_->parts) {
    if (std::isfinite(value_at(*named.part, points, column, shown))) continue;
    name = named.name;
    if (shown.size() > kMostShown) shown = culprits(*named.part, points, column);
    break;
  }
  std::string place;
  for (std::size_t k = 0; k < std::min(shown.size(), kMostShown); ++k) {
    const std::size_t label = terms_->labels.empty() ? shown[k] : terms_->labels[shown[k]];
    place +=
        fmt::format("{}x{} = {:.10g}", k == 0 ? "" : ", ", label + 1, points(shown[k], column));
  }
  throw InputError(fmt::format("{} is not finite at {}{}", name, place,
                               shown.size() > kMostShown ? ", ..." : ""));
}

Couplings Field::couplings() const {
  Couplings couplings;
  for (const auto& named : terms_->parts) named.part->add_to(couplings);
  auto& supports = couplings.supports;
  std::ranges::sort(supports);
  supports.erase(std::unique(supports.begin(), supports.end()), supports.end());
  return couplings;
}

Field Field::restricted(std::span<const std::size_t> coordinates) const {
  Terms fewer{coordinates.size(), {std::from_range, coordinates}, 0, {}};
  if (!terms_->labels.empty()) fewer.labels = picked(terms_->labels, coordinates);
  for (const auto& [name, whole] : terms_->parts) {
    auto part = coordinates.size() == dimension() ? whole : whole->restricted(coordinates);
    if (part) fewer.parts.push_back({name, std::move(part)});
  }
  return Field(std::move(fewer));
}

std::vector<Field> Field::terms_on(std::span<const std::size_t> coordinates) const {
  const Field fewer = restricted(coordinates);
  std::vector<Field> found;
  for (const auto& [name, whole] : fewer.terms_->parts) {
    for (const auto& part : whole->widest_terms().value_or(std::vector{whole})) {
      Field term(coordinates.size(), name, 0, part);
      // A sum over pairs is whole, but on more than two coordinates it is no single term.
      if (coordinates.size() == 2 || !term.couplings().all_pairs) found.push_back(std::move(term));
    }
  }
  return found;
}

double Field::cost() const {
  double total = 1;
  for (const auto& named : terms_->parts) total += named.part->cost();
  return total;
}

Field operator+(const Field& left, const Field& right) {
  if (left.dimension() != right.dimension()) {
    throw std::invalid_argument("fields of different dimensions cannot be added");
  }
  Field::Terms sum = *left.terms_;
  if (sum.labels.empty()) sum.labels = right.terms_->labels;
  sum.constant += right.constant();
  sum.parts.insert(sum.parts.end(), right.terms_->parts.begin(), right.terms_->parts.end());
  return Field(std::move(sum));
}

}  // namespace barron
