#include "slice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "number.hpp"
#include "parallel/errors.hpp"
#include "point_reader.hpp"
#include "problem/formulas.hpp"
#include "problem/part.hpp"
#include "problem/text.hpp"

namespace barron::app {
namespace {

/// 2 for "x3" and "3".
std::size_t coordinate_in(std::string_view option, std::string_view text, std::size_t dimension) {
  const std::size_t number =
      coordinate_number(text).value_or(number_in<std::size_t>(text).value_or(0));
  if (number >= 1 && number <= dimension) return number - 1;
  throw InputError(
      fmt::format("{}: {} is not a coordinate from x1 to x{}", option, in_quotes(text), dimension));
}

double position_in(std::string_view text, const Domain& domain, std::size_t coordinate) {
  const double x = formula::Formulas(domain.dimension(), {}).number("--at", text);
  try {
    return inside(domain, coordinate, x);
  } catch (const InputError& error) {
    throw InputError(std::string("--at: ") + error.what());
  }
}

}  // namespace

std::vector<std::size_t> axes_of(const Options& options, std::size_t dimension) {
  const auto list = options.text("axes");
  if (!list) return all_coordinates(std::min<std::size_t>(dimension, 2));
  std::vector<std::size_t> axes;
  for (const std::string_view text : split_outside_brackets(*list, ',')) {
    const std::size_t axis = coordinate_in("--axes", text, dimension);
    if (std::ranges::contains(axes, axis) || axes.size() == Slice::kMostAxes) {
      throw InputError("--axes takes one to three different coordinates, not " + in_quotes(*list));
    }
    axes.push_back(axis);
  }
  return axes;
}

Slice::Slice(const Options& options, const Domain& domain, const std::vector<Interval>& extent)
    : extent_(extent),
      axes_(axes_of(options, extent.size())),
      side_(static_cast<std::size_t>(options.integer("grid", 2, kMostPoints).value())) {
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    size_ *= side_;
    if (size_ > kMostPoints) {
      throw InputError(fmt::format("--grid: a grid has at most {} points", kMostPoints));
    }
  }
  for (const Interval& range : extent) fixed_.push_back(range.middle());
  for (const std::string& list : options.texts("at")) {
    for (const std::string_view setting : split_outside_brackets(list, ',')) {
      const std::vector<std::string_view> sides = split_outside_brackets(setting, '=');
      if (sides.size() != 2)
        throw InputError("--at: " + in_quotes(setting) + " is not like x3=0.5");
      const std::size_t k = coordinate_in("--at", sides[0], extent.size());
      if (std::ranges::contains(axes_, k)) {
        throw InputError(fmt::format("--at: x{} is one of the grid's --axes", k + 1));
      }
      fixed_[k] = position_in(sides[1], domain, k);
    }
  }
}

double Slice::node(std::size_t axis, std::size_t index) const {
  const Interval range = extent_[axes_[axis]];
  return std::lerp(range.low, range.high,
                   static_cast<double>(index) / static_cast<double>(side_ - 1));
}

Points Slice::points(Range range) const {
  Points points(fixed_.size(), range.count);
  for (std::size_t k = 0; k < fixed_.size(); ++k) std::ranges::fill(points.row(k), fixed_[k]);
  for (std::size_t column = 0; column < range.count; ++column) {
    std::size_t digits = range.first + column;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis, digits /= side_) {
      points(axes_[axis], column) = node(axis, digits % side_);
    }
  }
  return points;
}

}  // namespace barron::app
