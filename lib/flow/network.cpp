#include "flow/network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "flow/flow.hpp"
#include "flow/hat.hpp"
#include "flow/kernel.hpp"
#include "flow/sampler.hpp"
#include "parallel/errors.hpp"
#include "stats/estimate.hpp"

namespace barron::flow {
namespace {

void require(bool condition, const char* entry) {
  if (!condition) throw InputError(fmt::format("the network's entry '{}' is not valid", entry));
}

Frame frame_from(const Record& record) {
  Frame frame{{}, {}, record.real("centre"), record.real("hat_width")};
  require(std::isfinite(frame.centre), "centre");
  require(frame.width > 0 && std::isfinite(frame.width), "hat_width");
  const Matrix<double> box = record.matrix("box");
  require(box.columns() == 2, "box");
  for (std::size_t i = 0; i < box.rows(); ++i) {
    require(box(i, 0) < box(i, 1), "box");
    frame.box.push_back({box(i, 0), box(i, 1)});
  }
  std::int64_t last = 0;
  for (const std::int64_t coordinate : record.integers("coordinates")) {
    require(coordinate > last && std::cmp_less_equal(coordinate, box.rows()), "coordinates");
    frame.coordinates.push_back(coordinate - 1);
    last = coordinate;
  }
  require(last > 0, "coordinates");
  return frame;
}

class FlowSolution final : public Solution {
 public:
  explicit FlowSolution(Network network) : network_(std::move(network)) {}

  [[nodiscard]] std::size_t states() const override { return 1; }
  [[nodiscard]] std::vector<Interval> extent() const override { return network_.frame.box; }
  [[nodiscard]] Record to_record() const override { return flow::to_record(network_); }

  void evaluate(std::size_t /*state*/, const Points& points, std::span<double> values,
                Points* gradient) const override {
    const Frame& frame = network_.frame;
    if (gradient != nullptr) gradient->reset(frame.box.size(), points.columns());
    Evaluator evaluator(network_.particles);
    Points cube;
    Matrix<double> inputs;
    in_chunks({0, points.columns()}, [&](Range chunk) {
      cube.reset(frame.inputs(), chunk.count);
      for (std::size_t i = 0; i < frame.inputs(); ++i) {
        std::ranges::transform(
            points.row(frame.coordinates[i]).subspan(chunk.first, chunk.count), cube.data(i),
            [side = frame.side(i)](double x) { return (x - side.low) / side.length(); });
      }
      place(frame, cube, frame.inputs() + 1, inputs);
      const Matrix<double>& jet = evaluator.evaluate(inputs);
      std::ranges::copy(jet.row(frame.inputs()), &values[chunk.first]);
      for (std::size_t i = 0; gradient != nullptr && i < frame.inputs(); ++i) {
        std::ranges::transform(jet.row(i), &(*gradient)(frame.coordinates[i], chunk.first),
                               [length = frame.length(i)](double slope) { return slope / length; });
      }
    });
  }

  double normalise(std::size_t /*state*/) override {
    constexpr std::size_t kShifts = 16;
    constexpr std::size_t kPoints = 4096;
    const Frame& frame = network_.frame;
    const Sobol sobol(frame.inputs(), Random(0, 0));
    Evaluator evaluator(network_.particles);
    std::vector<double> squares(kShifts);
    Points cube;
    Matrix<double> inputs;
    for (std::size_t shift = 0; shift < kShifts; ++shift) {
      in_chunks({0, kPoints}, [&](Range chunk) {
        sobol.fill(shift, chunk, cube);
        place(frame, cube, frame.inputs() + 1, inputs);
        for (const double u : evaluator.evaluate(inputs).row(frame.inputs()))
          squares[shift] += u * u;
      });
    }
    const Estimate mean = ratio_of_sums(squares, std::vector<double>(kShifts, kPoints));
    network_.scale(1 / std::sqrt(mean.value * frame.volume()));
    return mean.error / mean.value / 2;
  }

 private:
  Network network_;
};

}  // namespace

void Network::scale(double factor) {
  for (double& amplitude : particles.parameters.row(particles.amplitude_row())) amplitude *= factor;
}

Record to_record(const Network& network) {
  const auto& [frame, particles] = network;
  Matrix<double> box(frame.box.size(), 2);
  for (std::size_t i = 0; i < box.rows(); ++i) {
    box(i, 0) = frame.box[i].low;
    box(i, 1) = frame.box[i].high;
  }
  std::vector<std::int64_t> coordinates;
  coordinates.reserve(frame.coordinates.size());
  for (const std::size_t i : frame.coordinates)
    coordinates.push_back(static_cast<std::int64_t>(i + 1));
  Matrix<double> directions(particles.count(), particles.dimension());
  std::vector<double> amplitudes;
  for (std::size_t k = 0; k < particles.count(); ++k) {
    for (std::size_t i = 0; i < frame.inputs(); ++i) directions(k, i) = particles.parameters(i, k);
    amplitudes.push_back(particles.parameters(particles.amplitude_row(), k) *
                         static_cast<double>(particles.count()));
  }

  Record record;
  record.set("kind", "flow");
  record.set("formula",
             "u(x) = mean over k of amplitudes[k] * hat(directions[k] . y + biases[k]), where "
             "y = ((x - low) / (high - low) - centre) / hat_width in the listed coordinates");
  record.set("tau", particles.tau);
  record.set("centre", frame.centre);
  record.set("hat_width", frame.width);
  record.set_matrix("box", box);
  record.set_integers("coordinates", coordinates);
  record.set_matrix("directions", directions);
  record.set_reals("biases", particles.parameters.row(particles.bias_row()));
  record.set_reals("amplitudes", amplitudes);
  return record;
}

Network network_from(const Record& record) {
  Frame frame = frame_from(record);
  const Matrix<double> directions = record.matrix("directions");
  const std::size_t count = directions.rows();
  const auto& biases = record.reals("biases");
  const auto& amplitudes = record.reals("amplitudes");
  require(count > 0 && directions.columns() == frame.inputs(), "directions");
  require(biases.size() == count, "biases");
  require(amplitudes.size() == count, "amplitudes");

  Particles<double> particles{{frame.inputs() + 2, count}, record.real("tau")};
  require(particles.tau >= hat::kLeastTau && particles.tau <= hat::kMostTau, "tau");
  for (std::size_t k = 0; k < count; ++k) {
    for (std::size_t i = 0; i < frame.inputs(); ++i) particles.parameters(i, k) = directions(k, i);
    particles.parameters(particles.bias_row(), k) = biases[k];
    particles.parameters(particles.amplitude_row(), k) = amplitudes[k] / static_cast<double>(count);
  }
  return {std::move(frame), std::move(particles)};
}

std::unique_ptr<Solution> make_solution(Network network) {
  return std::make_unique<FlowSolution>(std::move(network));
}

std::unique_ptr<Solution> load_solution(const Record& record) {
  return make_solution(network_from(record));
}

}  // namespace barron::flow
