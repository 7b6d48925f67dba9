// The ground state of -Δ + |x|² in all of R⁴, whose energy is 4.
#include <barron/solve/solve.hpp>
#include <cstdio>

int main() {
  const barron::MpiSession session;
  const auto ranks = barron::Communicator::world();

  const auto squared_length = [](const barron::Points& x, std::span<double> values) {
    for (std::size_t point = 0; point < x.columns(); ++point) {
      values[point] = 0;
      for (std::size_t i = 0; i < x.rows(); ++i) values[point] += x(i, point) * x(i, point);
    }
  };
  barron::Problem problem;
  problem.domain = {std::vector<barron::Interval>(4), barron::Boundary::kOpen};
  problem.potential = barron::Field(4, "the oscillator", squared_length);

  barron::Settings settings;
  settings.limits.tolerance = 1e-3;
  const barron::Outcome outcome = barron::solve(problem, settings, {}, ranks);

  const barron::Quantity& energy = outcome.report.measurement.energies.at(0);
  if (ranks.rank() == 0) {
    std::printf("energy %.6f within %.1e\n", energy.estimate.value, energy.accuracy.value_or(0));
  }
  return outcome.report.status == barron::Status::kConverged ? 0 : 1;
}
