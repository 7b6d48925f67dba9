#include "flow/sampler.hpp"

#include <array>
#include <utility>

namespace barron::flow {
namespace {

enum PointStream : std::uint64_t { kSobolShifts, kDataset };

/// to = origin + slope · from. Working on whole cache lines lets the compiler use vectors.
void stretch(const double* from, std::size_t count, double origin, double slope, double* to) {
  constexpr std::size_t kLine = kVectorBytes / sizeof(double);
  for (std::size_t first = 0; first < count; first += kLine) {
    std::array<double, kLine> line{};
#pragma GCC unroll 8
    for (std::size_t j = 0; j < kLine; ++j) line[j] = origin + slope * from[first + j];
#pragma GCC unroll 8
    for (std::size_t j = 0; j < kLine; ++j) to[first + j] = line[j];
  }
}

void reshape(Matrix<double>& matrix, std::size_t rows, std::size_t columns) {
  if (matrix.rows() != rows || matrix.columns() != columns) matrix.reset(rows, columns);
}

}  // namespace

const Field& field_of(const Problem& problem) {
  return problem.equation == Equation::kPoisson ? problem.source : problem.potential;
}

void place(const Frame& frame, const Points& cube, std::size_t rows, Matrix<double>& inputs) {
  reshape(inputs, rows, cube.columns());
  for (std::size_t i = 0; i < frame.inputs(); ++i) {
    stretch(cube.data(i), cube.columns(), frame.input_at(0), 1 / frame.width, inputs.data(i));
  }
  std::ranges::fill(inputs.row(frame.inputs()), 1);
}

Sampler::Sampler(const Problem& problem, Frame frame, Units units, Random random)
    : equation_(problem.equation),
      frame_(std::move(frame)),
      units_(units),
      field_(field_of(problem).restricted(frame_.coordinates)),
      constant_(field_of(problem).constant()),
      random_(random.stream(kDataset)),
      sobol_(frame_.inputs(), random.stream(kSobolShifts)) {
  for (std::size_t i = 0; i < frame_.inputs(); ++i) {
    const double length = frame_.length(i);
    kinetic_.push_back(problem.kinetic[frame_.coordinates[i]] / length / length / units_.energy);
  }
}

const Batch& Sampler::quasi_random(std::uint64_t shift, Range points) {
  sobol_.fill(shift, points, cube_);
  return at(cube_);
}

const Batch& Sampler::independent(Range points) {
  random_.uniform(0, frame_.inputs(), points, cube_);
  return at(cube_);
}

const Batch& Sampler::at(const Points& cube) {
  const std::size_t count = cube.columns();
  place(frame_, cube, frame_.inputs() + 2, batch_);
  reshape(positions_, frame_.inputs(), count);
  for (std::size_t i = 0; i < frame_.inputs(); ++i) {
    stretch(cube.data(i), count, frame_.side(i).low, frame_.side(i).length(), positions_.data(i));
  }
  const std::span<double> values = batch_.row(frame_.inputs() + 1);
  field_.evaluate(positions_, values);
  const double shift = equation_ == Equation::kPoisson ? constant_ : -units_.offset;
  const double scale = 1 / (units_.energy * units_.value);
  for (double& value : values) value = (value + shift) * scale;
  return batch_;
}

double Sampler::energy_origin() const {
  return equation_ == Equation::kPoisson ? 0 : constant_ + units_.offset;
}

double Sampler::energy_unit() const {
  if (equation_ == Equation::kEigenvalue) return units_.energy;
  return units_.energy * units_.value * units_.value * frame_.volume();
}

}  // namespace barron::flow
