#include "io/record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "parallel/errors.hpp"

namespace barron {
namespace {

template <class Map>
const auto& entry(const Map& entries, const std::string& name) {
  const auto found = entries.find(name);
  if (found == entries.end()) throw InputError(fmt::format("the entry '{}' is missing", name));
  return found->second;
}

[[noreturn]] void refuse(const std::string& name, const char* expected) {
  throw InputError(fmt::format("the entry '{}' is not {}", name, expected));
}

template <class T>
const T& typed(const Record& record, const std::string& name, const char* expected) {
  const T* value = std::get_if<T>(&entry(record.values(), name));
  if (value == nullptr) refuse(name, expected);
  return *value;
}

template <class T>
const Array<T>& array(const Record& record, const std::string& name, std::size_t rank,
                      const char* expected) {
  const auto& found = typed<Array<T>>(record, name, expected);
  if (found.shape.size() != rank) refuse(name, expected);
  return found;
}

}  // namespace

void Record::set(const std::string& name, Value value) {
  values_.insert_or_assign(name, std::move(value));
}

void Record::set_integer(const std::string& name, std::int64_t value) {
  set(name, value);
}

void Record::set_reals(const std::string& name, std::span<const double> values) {
  set(name, Array<double>{{values.size()}, {std::from_range, values}});
}

void Record::set_integers(const std::string& name, std::span<const std::int64_t> values) {
  set(name, Array<std::int64_t>{{values.size()}, {std::from_range, values}});
}

void Record::set_matrix(const std::string& name, const Matrix<double>& matrix) {
  Array<double> packed{{matrix.rows(), matrix.columns()}, {}};
  packed.values.reserve(matrix.rows() * matrix.columns());
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    packed.values.insert(packed.values.end(), matrix.row(row).begin(), matrix.row(row).end());
  }
  set(name, std::move(packed));
}

void Record::set_child(const std::string& name, Record child) {
  children_.insert_or_assign(name, std::move(child));
}

void Record::erase(const std::string& name) {
  values_.erase(name);
  children_.erase(name);
}

bool Record::has(const std::string& name) const {
  return values_.contains(name) || children_.contains(name);
}

std::int64_t Record::integer(const std::string& name) const {
  return typed<std::int64_t>(*this, name, "an integer");
}

double Record::real(const std::string& name) const {
  return typed<double>(*this, name, "a real number");
}

const std::string& Record::text(const std::string& name) const {
  return typed<std::string>(*this, name, "text");
}

const std::vector<double>& Record::reals(const std::string& name) const {
  return array<double>(*this, name, 1, "a list of real numbers").values;
}

const std::vector<std::int64_t>& Record::integers(const std::string& name) const {
  return array<std::int64_t>(*this, name, 1, "a list of integers").values;
}

Matrix<double> Record::matrix(const std::string& name) const {
  const auto& packed = array<double>(*this, name, 2, "a matrix");
  Matrix<double> padded(packed.shape[0], packed.shape[1]);
  for (std::size_t row = 0; row < padded.rows(); ++row) {
    std::copy_n(packed.values.data() + row * padded.columns(), padded.columns(), padded.data(row));
  }
  return padded;
}

const Record& Record::child(const std::string& name) const {
  return entry(children_, name);
}

}  // namespace barron
