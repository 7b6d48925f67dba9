#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "flow/frame.hpp"
#include "flow/kernel.hpp"
#include "problem/problem.hpp"
#include "stats/sobol.hpp"

namespace barron::flow {

/// Points are drawn this many at a time, so that memory does not grow with the batch.
inline constexpr std::size_t kChunk = 256;

template <class Body>
void in_chunks(Range points, const Body& body) {
  for (std::size_t done = 0; done < points.count; done += kChunk) {
    body(Range{points.first + done, std::min(kChunk, points.count - done)});
  }
}

/// W or f, whichever the equation has.
[[nodiscard]] const Field& field_of(const Problem& problem);

/// Resets `inputs` to `rows` rows, and fills the first with y and 1 at points of the unit cube.
void place(const Frame& frame, const Points& cube, std::size_t rows, Matrix<double>& inputs);

/// The problem as the kernels see it: in the network's inputs and units. Not collective. Drawing
/// throws InputError where W or f is not finite, and the batch lasts until the next draw.
class Sampler {
 public:
  Sampler(const Problem& problem, Frame frame, Units units, Random random);

  /// Points of the Sobol sequence under a random shift.
  [[nodiscard]] const Batch& quasi_random(std::uint64_t shift, Range points);
  /// Independent points, always the same for the same indices: the paper's dataset.
  [[nodiscard]] const Batch& independent(Range points);
  /// Given points of the unit cube.
  [[nodiscard]] const Batch& at(const Points& cube);

  [[nodiscard]] Equation equation() const { return equation_; }
  [[nodiscard]] const Frame& frame() const { return frame_; }
  [[nodiscard]] const Units& units() const { return units_; }
  [[nodiscard]] double cost() const { return field_.cost(); }
  /// κ for each input.
  [[nodiscard]] const std::vector<double>& kinetic() const { return kinetic_; }

  /// The user's energy is energy_origin() + energy_unit() × the kernels'.
  [[nodiscard]] double energy_origin() const;
  [[nodiscard]] double energy_unit() const;

 private:
  Equation equation_;
  Frame frame_;
  Units units_;
  Field field_;
  double constant_;
  std::vector<double> kinetic_;
  Random random_;
  Sobol sobol_;
  Points cube_;
  Points positions_;
  Batch batch_;
};

}  // namespace barron::flow
