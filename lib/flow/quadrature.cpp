#include "flow/quadrature.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

namespace barron::flow {
namespace {

constexpr std::size_t kShifts = 32;
/// Points a shift.
constexpr std::size_t kFirstSlice = 32;
/// A rank's slice takes some tens of milliseconds.
constexpr double kSliceOperations = 5e8;

/// Beside the Integrals.
enum Extra : std::size_t {
  kFourth = kIntegrals,
  kNegative,
  kFlat,
  kSharpEnergy,
  kSharpSquare,
  kSums
};

std::size_t power_of_two(double about) {
  return std::bit_floor(std::max(static_cast<std::size_t>(about), kFirstSlice));
}

}  // namespace

Quadrature::Quadrature(Particles<double> particles, std::uint64_t label, double points)
    : operations_(static_cast<double>(particles.count() * (4 * particles.dimension() + 40))),
      evaluator_(std::move(particles)),
      first_shift_((label + 1) * kShifts),
      goal_(power_of_two(points / kShifts)),
      sums_(kSums, kShifts) {}

bool Quadrature::even() const {
  return std::has_single_bit(done_);
}

void Quadrature::add(const Sampler& sampler, const Batch& batch, Matrix<double>& sums,
                     std::size_t shift) {
  const std::vector<double>& kappa = sampler.kinetic();
  const Matrix<double>& jet = evaluator_.evaluate(batch);
  std::array<double, kSums> total{};
  for (std::size_t j = 0; j < batch.columns(); ++j) {
    double kinetic = 0;
    for (std::size_t i = 0; i < kappa.size(); ++i) kinetic += kappa[i] * jet(i, j) * jet(i, j);
    const double u = jet(kappa.size(), j);
    const double field =
        batch(kappa.size() + 1, j) * (sampler.equation() == Equation::kPoisson ? -u : u * u);
    total[kKinetic] += kinetic;
    total[kField] += field;
    total[kSquare] += u * u;
    total[kValue] += u;
    total[kFourth] += u * u * u * u;
    total[kNegative] += u < 0 ? u * u : 0;
    total[kFlat] += batch(kappa.size() + 1, j);
    total[kSharpEnergy] += std::abs(u) * (1.5 * 1.5 * kinetic + field);
    total[kSharpSquare] += std::abs(u) * u * u;
  }
  for (std::size_t sum = 0; sum < kSums; ++sum) sums(sum, shift) += total[sum];
}

void Quadrature::advance(Sampler& sampler, Communicator ranks) {
  const double affordable = kSliceOperations * ranks.size() / (operations_ + sampler.cost());
  const std::size_t slice = std::clamp(done_, kFirstSlice, power_of_two(affordable / kShifts));
  Matrix<double> sums(kSums, kShifts);
  ranks.together([&] {
    const Range own = ranks.share(kShifts * slice);
    for (std::size_t next = own.first, end = own.first + own.count; next < end;) {
      const std::size_t shift = next / slice;
      const Range points{done_ + next % slice, std::min(end, (shift + 1) * slice) - next};
      in_chunks(points, [&](Range chunk) {
        add(sampler, sampler.quasi_random(first_shift_ + shift, chunk), sums, shift);
      });
      next += points.count;
    }
  });
  ranks.sum(sums.storage());
  std::ranges::transform(sums_.storage(), sums.storage(), sums_.data(), std::plus());
  done_ += slice;
}

Findings Quadrature::findings(Equation equation) const {
  const bool poisson = equation == Equation::kPoisson;
  const auto total = [&](std::size_t sum) {
    return std::accumulate(sums_.data(sum), sums_.data(sum) + kShifts, 0.0);
  };
  std::vector<double> weights(kShifts);
  std::vector<double> energies(kShifts);
  std::vector<double> gains(kShifts);
  for (std::size_t s = 0; s < kShifts; ++s) {
    weights[s] = poisson ? static_cast<double>(done_) : sums_(kSquare, s);
    energies[s] = (poisson ? 0.5 : 1) * sums_(kKinetic, s) + sums_(kField, s);
    gains[s] = energies[s] - weights[s] * sums_(kSharpEnergy, s) / sums_(kSharpSquare, s);
  }
  const auto points = static_cast<double>(done_ * kShifts);
  const double negative = total(kNegative) / total(kSquare);
  return {.energy = ratio_of_sums(energies, weights),
          .kinetic = ratio_of_sums(sums_.row(kKinetic), weights),
          .potential = ratio_of_sums(sums_.row(kField), weights),
          .flat_energy = poisson ? 0 : total(kFlat) / points,
          .mean_square = total(kSquare) / points,
          .filling = total(kSquare) / total(kFourth) * total(kSquare) / points,
          .minor_sign = std::min(negative, 1 - negative),
          .sharpening_gain = ratio_of_sums(gains, weights),
          .points = points};
}

}  // namespace barron::flow
