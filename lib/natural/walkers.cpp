#include "natural/walkers.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "natural/leap.hpp"

namespace barron::natural {

Walkers::Walkers(Network guide, double power, Points points, std::size_t first)
    : guide_(std::move(guide)), power_(power), points_(std::move(points)), first_(first) {
  evaluate_logarithm(guide_, points_, Derivatives::kGradient, jet_);
}

double Walkers::move(const Stride& stride, const Random& random, std::uint64_t step) {
  // A block stays in cache through all its leaps. Few coordinates allow a longer one.
  const std::size_t length = 136 * (1 + 128 / points_.rows());
  double accepted = 0;
  for (std::size_t first = 0; first < points_.columns(); first += length) {
    accepted +=
        move_block({first, std::min(length, points_.columns() - first)}, stride, random, step);
  }
  return accepted;
}

double Walkers::move_block(Range block, const Stride& stride, const Random& random,
                           std::uint64_t step) {
  constexpr double kDivergence = 8;
  Points trial(points_.rows(), block.count);
  const std::size_t padded = trial.stride();
  for (std::size_t site = 0; site < points_.rows(); ++site) {
    std::copy_n(points_.data(site) + block.first, padded, trial.data(site));
  }
  Points momenta;
  Matrix<double> coins;
  const Range own{first_ + block.first, block.count};
  random.stream(0).normal(step, points_.rows(), own, momenta);
  random.stream(1).uniform(step, 2, own, coins);
  for (double& jitter : coins.row(0)) {
    jitter = stride.jitter ? 0.5 + jitter : 1;
  }
  Jet arrival;
  AlignedVector<double> gain(padded);
  for (std::size_t leap = 0; leap <= stride.leaps; ++leap) {
    const bool first = leap == 0;
    const bool last = leap == stride.leaps;
    if (!first) {
      evaluate_logarithm(guide_, trial, Derivatives::kGradient, arrival);
    }
    for (std::size_t site = 0; site < points_.rows(); ++site) {
      const LeapRow row{
          trial.data(site),
          momenta.data(site),
          first ? jet_.gradient.data(site) + block.first : arrival.gradient.data(site),
          coins.data(0),
          padded,
          stride.lengths[site]};
      if (first) {
        add_kinetic(row, 1, gain.data());
      }
      kick(row, power_, first || last ? 0.5 : 1);
      if (last) {
        add_kinetic(row, -1, gain.data());
      } else {
        drift(row, guide_.basis().frame(site));
      }
    }
  }
  double accepted = 0;
  for (std::size_t k = 0; k < block.count; ++k) {
    const double log_chance =
        gain[k] + 2 * power_ * (arrival.value[k] - jet_.value[block.first + k]);
    // A diverged trajectory may land in a false peak. Refusing both signs keeps detailed balance.
    const double chance =
        std::abs(log_chance) < kDivergence ? std::exp(std::min(0.0, log_chance)) : 0;
    accepted += chance;
    gain[k] = chance - coins(1, k);
  }
  copy_chosen(arrival.value.data(), gain.data(), padded, jet_.value.data() + block.first);
  for (std::size_t site = 0; site < points_.rows(); ++site) {
    copy_chosen(trial.data(site), gain.data(), padded, points_.data(site) + block.first);
    copy_chosen(arrival.gradient.data(site), gain.data(), padded,
                jet_.gradient.data(site) + block.first);
  }
  return accepted;
}

void Walkers::reflect(const Random& random, std::uint64_t step) {
  const Symmetry& symmetry = guide_.basis().symmetry;
  // Particles have an image under the whole mirror only.
  const bool singly = !symmetry.own_mirror.empty() && guide_.wiring().particles.count == 0;
  Matrix<double> coins;
  random.stream(2).uniform(step, singly ? points_.rows() + 1 : 1, share(), coins);
  for (std::size_t site = 0; site < points_.rows(); ++site) {
    const bool alone = singly && symmetry.alone_mirrored(site);
    for (std::size_t k = 0; (alone || symmetry.mirror) && k < points_.columns(); ++k) {
      const double sign = std::copysign(1.0, coins(alone ? site + 1 : 0, k) - 0.5);
      const double centre = symmetry.centres[site];
      points_(site, k) = centre + sign * (points_(site, k) - centre);
    }
  }
}

void map_to_marginals(const Basis& basis, Points& points, std::span<double> log_density) {
  for (std::size_t site = 0; site < basis.dimension(); ++site) {
    const Axis& axis = basis.axis(site);
    std::array<double, kCells> below{};
    std::exclusive_scan(axis.masses().begin(), axis.masses().end(), below.begin(), 0.0);
    for (std::size_t k = 0; k < points.columns(); ++k) {
      double& x = points(site, k);
      const auto cell =
          static_cast<std::size_t>(std::ranges::upper_bound(below, x) - below.begin() - 1);
      const double mass = axis.masses()[cell];
      const double position = static_cast<double>(cell) + std::min(1.0, (x - below[cell]) / mass);
      x = axis.frame().from_unit(2 * position / kCells - 1);
      if (!log_density.empty()) {
        log_density[k] += std::log(mass * kCells / 2 * axis.frame().slope(x));
      }
    }
  }
}

void map_to_windows(const Basis& basis, Points& points, std::span<double> log_density) {
  for (std::size_t site = 0; site < basis.dimension(); ++site) {
    const Frame& frame = basis.frame(site);
    for (std::size_t k = 0; k < points.columns(); ++k) {
      points(site, k) = frame.from_unit(2 * points(site, k) - 1);
      log_density[k] += std::log(frame.slope(points(site, k)) / 2);
    }
  }
}

void map_to_edges(const Basis& basis, Points& points) {
  constexpr double kInside = 1 - 1e-5;  // W may be infinite on a wall.
  for (std::size_t site = 0; site < basis.dimension(); ++site) {
    for (double& x : points.row(site)) {
      x = basis.frame(site).from_unit(kInside * std::cos(std::numbers::pi * x));
    }
  }
}

Points select_columns(const Points& points, std::span<const std::size_t> columns) {
  Points result(points.rows(), columns.size());
  for (std::size_t site = 0; site < points.rows(); ++site) {
    std::ranges::transform(columns, result.data(site),
                           [&](std::size_t column) { return points(site, column); });
  }
  return result;
}

Points gather(const Points& points, Range wanted, Communicator ranks) {
  const std::size_t dimension = points.rows();
  std::vector<double> own(dimension * points.columns());
  for (std::size_t index = 0; index < own.size(); ++index) {
    own[index] = points(index % dimension, index / dimension);
  }
  const std::vector<double> fetched =
      ranks.fetch(own, {dimension * wanted.first, dimension * wanted.count});
  Points result(dimension, wanted.count);
  for (std::size_t index = 0; index < fetched.size(); ++index) {
    result(index % dimension, index / dimension) = fetched[index];
  }
  return result;
}

Points scatter(const Points& all, Communicator ranks) {
  const Range share = ranks.share(all.columns());
  std::vector<std::size_t> columns(share.count);
  std::ranges::iota(columns, share.first);
  return select_columns(all, columns);
}

Resampled resample(const Points& points, std::span<const double> log_weights, std::size_t count,
                   Communicator ranks) {
  std::vector<double> cumulative = ranks.concatenate(log_weights);
  const double largest = std::ranges::max(cumulative);
  double total = 0;
  for (double& entry : cumulative) {
    entry = total += std::exp(entry - largest);
  }
  const Range share = ranks.share(count);
  std::vector<std::size_t> chosen;
  for (std::size_t k = share.first; k < share.first + share.count; ++k) {
    const double level = (static_cast<double>(k) + 0.5) / static_cast<double>(count) * total;
    const auto found = std::lower_bound(cumulative.begin(), cumulative.end() - 1, level);
    chosen.push_back(static_cast<std::size_t>(found - cumulative.begin()));
  }
  // The choices rise with k, so they lie on few ranks.
  const Range sources =
      chosen.empty() ? Range{} : Range{chosen.front(), chosen.back() + 1 - chosen.front()};
  for (std::size_t& index : chosen) {
    index -= sources.first;
  }
  return {select_columns(gather(points, sources, ranks), chosen),
          largest + std::log(total / static_cast<double>(cumulative.size()))};
}

}  // namespace barron::natural
