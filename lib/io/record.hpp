#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "simd/matrix.hpp"

namespace barron {

/// A row-major array without padding.
template <class T>
struct Array {
  std::vector<std::size_t> shape;
  std::vector<T> values;
  bool operator==(const Array&) const = default;
};

/// A tree of named values, held in memory: what a file stores. In HDF5 a child is a group, an
/// array a dataset, and a number or text an attribute.
///
/// A getter throws InputError, naming the entry, when it is missing or of another type or rank.
class Record {
 public:
  using Value = std::variant<std::int64_t, double, std::string, Array<double>, Array<std::int64_t>>;

  void set(const std::string& name, Value value);
  void set_integer(const std::string& name, std::int64_t value);
  void set_reals(const std::string& name, std::span<const double> values);
  void set_integers(const std::string& name, std::span<const std::int64_t> values);
  void set_matrix(const std::string& name, const Matrix<double>& matrix);
  void set_child(const std::string& name, Record child);
  void erase(const std::string& name);

  [[nodiscard]] bool has(const std::string& name) const;
  [[nodiscard]] std::int64_t integer(const std::string& name) const;
  [[nodiscard]] double real(const std::string& name) const;
  [[nodiscard]] const std::string& text(const std::string& name) const;
  [[nodiscard]] const std::vector<double>& reals(const std::string& name) const;
  [[nodiscard]] const std::vector<std::int64_t>& integers(const std::string& name) const;
  [[nodiscard]] Matrix<double> matrix(const std::string& name) const;
  [[nodiscard]] const Record& child(const std::string& name) const;

  [[nodiscard]] const std::map<std::string, Value>& values() const { return values_; }
  [[nodiscard]] const std::map<std::string, Record>& children() const { return children_; }

  bool operator==(const Record&) const = default;

 private:
  std::map<std::string, Value> values_;
  std::map<std::string, Record> children_;
};

}  // namespace barron
