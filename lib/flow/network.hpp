#pragma once

#include <memory>

#include "flow/frame.hpp"
#include "flow/particles.hpp"
#include "io/record.hpp"
#include "solution/solution.hpp"

namespace barron::flow {

/// The particles with their place in the box: a function of x.
struct Network {
  Frame frame;
  Particles<double> particles;

  void scale(double factor);
};

/// The layout is in docs/flow.md.
[[nodiscard]] Record to_record(const Network& network);
/// Throws InputError unless the record holds a whole network.
[[nodiscard]] Network network_from(const Record& record);

[[nodiscard]] std::unique_ptr<Solution> make_solution(Network network);

}  // namespace barron::flow
