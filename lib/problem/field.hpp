#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "simd/matrix.hpp"

namespace barron {

/// Which coordinates (counted from 0) the additive terms of a field involve. Sums are opened
/// through definitions, signs and constant factors, so `2*(a(x1,x2) + b(x2,x3))` has two terms.
struct Couplings {
  /// Distinct, each sorted and not empty. A compiled function involves every coordinate.
  std::vector<std::vector<std::size_t>> supports;
  /// Every pair of coordinates has a term too; those are not listed.
  bool all_pairs = false;
};

class FieldPart;

/// A real function of x ∈ R^d, evaluated over batches: a potential, a source or an observable.
/// Immutable, and cheap to copy.
class Field {
 public:
  /// Writes the function's value at each column of the points.
  using Batch = std::function<void(const Points&, std::span<double>)>;

  /// Zero.
  explicit Field(std::size_t dimension = 0);
  /// A compiled function. Messages call it `name`.
  Field(std::size_t dimension, std::string name, Batch function);
  /// A constant plus a part, which may be null: how formulas become fields.
  Field(std::size_t dimension, std::string name, double constant,
        std::shared_ptr<const FieldPart> part);

  [[nodiscard]] std::size_t dimension() const;

  /// `values` has one entry a point. Throws InputError, naming the option and the point, where
  /// the result is not finite. Not collective.
  void evaluate(const Points& points, std::span<double> values) const;
  /// The same, but leaves NaN and infinities in `values`: for probing walls and far tails.
  void probe(const Points& points, std::span<double> values) const;

  [[nodiscard]] Couplings couplings() const;
  /// The sum of the terms that involve no coordinate.
  [[nodiscard]] double constant() const;
  /// The terms that involve only `coordinates` (sorted), without the constant, as a field of those
  /// coordinates alone. Its cost is that of those terms, and messages keep the user's names.
  [[nodiscard]] Field restricted(std::span<const std::size_t> coordinates) const;
  /// Each term that involves all of `coordinates` (sorted) and no other, as a field of those.
  [[nodiscard]] std::vector<Field> terms_on(std::span<const std::size_t> coordinates) const;
  /// Rough arithmetic operations a point, from the formula alone: for planning without a clock.
  [[nodiscard]] double cost() const;

  friend Field operator+(const Field& left, const Field& right);

 private:
  struct Terms;
  explicit Field(Terms terms);
  [[noreturn]] void refuse(const Points& points, std::size_t column) const;

  std::shared_ptr<const Terms> terms_;
};

}  // namespace barron
