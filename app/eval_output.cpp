#include "eval_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <charconv>
#include <sstream>

#include "io/hdf5.hpp"
#include "io/result_file.hpp"
#include "parallel/errors.hpp"

namespace barron::app {
namespace {

using Xml = boost::property_tree::ptree;

std::size_t block_size(std::size_t dimension) {
  constexpr std::size_t kNumbers = 16384;
  return round_up(std::clamp<std::size_t>(kNumbers / dimension, 64, 2048), 64);
}

std::string csv_header(std::size_t dimension, const Quantities& quantities) {
  std::string header;
  for (std::size_t k = 1; k <= dimension; ++k) header += fmt::format("x{},", k);
  for (const std::string& name : quantities.names) header += name + ",";
  header.back() = '\n';
  return header;
}

void append_rows(const Points& points, const Matrix<double>& values, std::string& text) {
  constexpr std::size_t kLongestNumber = 32;
  const std::size_t start = text.size();
  text.resize(start + points.columns() * (points.rows() + values.rows()) * kLongestNumber);
  char* out = &text[start];
  for (std::size_t column = 0; column < points.columns(); ++column) {
    for (const Matrix<double>* matrix : {&points, &values}) {
      for (std::size_t row = 0; row < matrix->rows(); ++row) {
        out = std::to_chars(out, out + kLongestNumber, (*matrix)(row, column)).ptr;
        *out++ = ',';
      }
    }
    out[-1] = '\n';
  }
  text.resize(static_cast<std::size_t>(out - text.data()));
}

/// XDMF wants three axes, listed as z, y, x.
std::vector<std::size_t> xdmf_shape(const Slice& slice) {
  std::vector<std::size_t> shape(Slice::kMostAxes, 1);
  std::fill_n(shape.rbegin(), slice.axes().size(), slice.side());
  return shape;
}

std::string axis_name(const Slice& slice, std::size_t axis) {
  return axis < slice.axes().size() ? fmt::format("x{}", slice.axes()[axis] + 1) : "flat";
}

Record xdmf_numbers(const Slice& slice, std::size_t dimension, const Quantities& quantities) {
  std::vector<Array<double>> arrays(quantities.names.size(), {xdmf_shape(slice), {}});
  const PointSource source = points_of(slice);
  for (Points points; (points = source(block_size(dimension))).columns() > 0;) {
    const Matrix<double> values = quantities.compute(points);
    for (std::size_t row = 0; row < arrays.size(); ++row) {
      std::ranges::copy(values.row(row), std::back_inserter(arrays[row].values));
    }
  }
  Record record;
  for (std::size_t row = 0; row < arrays.size(); ++row) {
    record.set(quantities.names[row], std::move(arrays[row]));
  }
  for (std::size_t axis = 0; axis < Slice::kMostAxes; ++axis) {
    std::vector<double> nodes(axis < slice.axes().size() ? slice.side() : 1);
    for (std::size_t n = 0; n < nodes.size() && nodes.size() > 1; ++n)
      nodes[n] = slice.node(axis, n);
    record.set_reals(axis_name(slice, axis), nodes);
  }
  return record;
}

Xml& add_element(Xml& parent, const std::string& tag,
                 std::initializer_list<std::pair<std::string, std::string>> attributes) {
  Xml& element = parent.add_child(tag, {});
  for (const auto& [name, value] : attributes) element.put("<xmlattr>." + name, value);
  return element;
}

std::string xdmf_text(const Slice& slice, const Quantities& quantities,
                      const std::string& numbers_file) {
  const std::vector<std::size_t> shape = xdmf_shape(slice);
  const std::string all = fmt::format("{} {} {}", shape[0], shape[1], shape[2]);
  const auto add_data = [&](Xml& parent, const std::string& name, const std::string& dimensions) {
    add_element(parent, "DataItem",
                {{"Dimensions", dimensions},
                 {"NumberType", "Float"},
                 {"Precision", "8"},
                 {"Format", "HDF"}})
        .put_value(numbers_file + ":/" + name);
  };
  Xml document;
  Xml& domain = add_element(add_element(document, "Xdmf", {{"Version", "2.0"}}), "Domain", {});
  Xml& grid = add_element(domain, "Grid", {{"Name", "barron"}, {"GridType", "Uniform"}});
  add_element(grid, "Topology", {{"TopologyType", "3DRectMesh"}, {"Dimensions", all}});
  Xml& geometry = add_element(grid, "Geometry", {{"GeometryType", "VXVYVZ"}});
  for (std::size_t axis = 0; axis < Slice::kMostAxes; ++axis) {
    add_data(geometry, axis_name(slice, axis), std::to_string(shape[Slice::kMostAxes - 1 - axis]));
  }
  for (const std::string& name : quantities.names) {
    add_data(add_element(grid, "Attribute",
                         {{"Name", name}, {"AttributeType", "Scalar"}, {"Center", "Node"}}),
             name, all);
  }
  std::ostringstream text;
  write_xml(text, document, boost::property_tree::xml_writer_settings<std::string>(' ', 2));
  return text.str();
}

}  // namespace

PointSource points_of(const Slice& slice) {
  return [slice, done = std::size_t{0}](std::size_t most) mutable {
    const Range range{done, std::min(most, slice.size() - done)};
    done += range.count;
    return slice.points(range);
  };
}

void write_csv(const PointSource& source, std::size_t dimension, const Quantities& quantities,
               const AppendBytes& append) {
  // The header waits for the first block, so that a short file with a fault prints nothing.
  std::string text = csv_header(dimension, quantities);
  for (Points points; (points = source(block_size(dimension))).columns() > 0; text.clear()) {
    append_rows(points, quantities.compute(points), text);
    append(text);
  }
}

void write_xdmf(const Slice& slice, std::size_t dimension, const Quantities& quantities,
                const std::filesystem::path& path, Existing existing) {
  constexpr std::size_t kMostNumbers = 40'000'000;
  if (slice.size() * quantities.names.size() > kMostNumbers) {
    throw InputError(fmt::format("--grid: an XDMF file holds at most {} numbers", kMostNumbers));
  }
  const std::filesystem::path numbers = path.string() + ".h5";
  if (numbers.filename().string().contains(':')) {
    throw InputError("--output: XDMF cannot refer to a file with a colon in its name");
  }
  check_output(numbers, existing);
  write_atomically(numbers, to_hdf5(xdmf_numbers(slice, dimension, quantities)), existing);
  write_atomically(path, xdmf_text(slice, quantities, numbers.filename().string()), existing);
}

}  // namespace barron::app
