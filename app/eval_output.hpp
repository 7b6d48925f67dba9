#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "io/atomic_file.hpp"
#include "slice.hpp"

namespace barron::app {

/// What is written for each point: `compute` gives a row for each name and a column a point.
struct Quantities {
  std::vector<std::string> names;
  std::function<Matrix<double>(const Points&)> compute;
};

/// Gives the next points, at most so many; none at the end.
using PointSource = std::function<Points(std::size_t)>;

[[nodiscard]] PointSource points_of(const Slice& slice);

/// Streams a header, and then each point with its quantities, in digits that read back exactly.
void write_csv(const PointSource& source, std::size_t dimension, const Quantities& quantities,
               const AppendBytes& append);

/// Writes the XDMF file, and its numbers to the same name with ".h5" added. Throws InputError.
void write_xdmf(const Slice& slice, std::size_t dimension, const Quantities& quantities,
                const std::filesystem::path& path, Existing existing);

}  // namespace barron::app
