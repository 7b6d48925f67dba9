#pragma once

#include <functional>
#include <string>
#include <vector>

#include "parallel/errors.hpp"
#include "problem/statement.hpp"
#include "stats/random.hpp"

namespace barron::test {

/// The message of the InputError that `work` throws.
inline std::string refusal_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

inline std::string refusal(const Statement& statement) {
  return refusal_of([&] { static_cast<void>(make_problem(statement)); });
}

/// A statement in `dimension` coordinates, with one option set.
inline Statement stating(std::size_t dimension, std::string Statement::* option, std::string text) {
  Statement statement;
  statement.dimension = dimension;
  statement.*option = std::move(text);
  return statement;
}

inline Points unit_points(std::size_t dimension, std::size_t count) {
  Points points;
  Random(7, 0).uniform(0, dimension, {0, count}, points);
  return points;
}

inline std::vector<double> values_of(const Field& field, const Points& points) {
  std::vector<double> values(points.columns());
  field.probe(points, values);
  return values;
}

}  // namespace barron::test
