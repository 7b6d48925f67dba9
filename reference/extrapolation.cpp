#include "extrapolation.hpp"

#include <lapacke.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <stdexcept>

namespace barron::reference {
namespace {

void check_lapack(int info) {
  if (info != 0) throw std::runtime_error("LAPACK failed on the grids' states");
}

/// The product of two row-major matrices of size n.
Values product(const Values& left, const Values& right, std::size_t n) {
  Values result(n * n);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t k = 0; k < n; ++k) {
      for (std::size_t j = 0; j < n; ++j) result[i * n + j] += left[i * n + k] * right[k * n + j];
    }
  }
  return result;
}

/// The rotation of a grid's states that brings them nearest to the finest grid's (Procrustes).
Values rotation_towards(const Level& level, const Level& finest, Ends ends) {
  const std::size_t n = level.states.size();
  const Resampler resample(finest.grid, ends, nodes_of(level.grid));
  Values overlaps(n * n);
  for (std::size_t j = 0; j < n; ++j) {
    const Values target = resample(finest.states[j]);
    for (std::size_t i = 0; i < n; ++i) {
      overlaps[i * n + j] = inner_product(level.differences.volumes(), level.states[i], target);
    }
  }
  Values left(n * n), right(n * n), singular(n), work(n);
  const auto size = static_cast<int>(n);
  check_lapack(LAPACKE_dgesvd(LAPACK_ROW_MAJOR, 'A', 'A', size, size, overlaps.data(), size,
                              singular.data(), left.data(), size, right.data(), size, work.data()));
  return product(left, right, n);
}

}  // namespace

void make_ground_state_positive(const Values& volumes, std::size_t count,
                                std::vector<Values>& states) {
  const Values ones(volumes.size(), 1);
  Values& ground = states.front();
  for (std::size_t k = 1; k < count; ++k) {
    const double angle =
        std::atan2(inner_product(volumes, ones, states[k]), inner_product(volumes, ones, ground));
    const double cosine = std::cos(angle);
    const double sine = std::sin(angle);
    for (std::size_t c = 0; c < ground.size(); ++c) {
      const double first = ground[c];
      ground[c] = cosine * first + sine * states[k][c];
      states[k][c] = cosine * states[k][c] - sine * first;
    }
  }
  if (inner_product(volumes, ones, ground) < 0) add_multiple(-2, ground, ground);
}

Extrapolation::Extrapolation(const std::vector<Level>& levels,
                             const std::vector<Roughness>& roughness, std::size_t wanted,
                             Boundary boundary)
    : levels_(levels),
      wanted_(wanted),
      count_(levels.back().states.size()),
      ends_(ends_between_grids(boundary)) {
  std::vector<Values> corrected;
  for (std::size_t l = 0; l < levels.size(); ++l) {
    richardson_.add(levels[l].grid);
    rotations_.push_back(rotation_towards(levels[l], levels.back(), ends_));
    plain_energies_.push_back(levels[l].energies);
    add_multiple(1, roughness[l].corrections, corrected.emplace_back(levels[l].energies));
  }

  // For a smooth W the corrections are negligible noise; for a rough one they are most of the
  // error.
  const Roughness& last = roughness.back();
  Values doubts = last.uncertainties;
  for (double& doubt : doubts) doubt += last.hidden_depth + levels.back().residual;
  Values plain_doubts = doubts;
  for (std::size_t k = 0; k < count_; ++k) plain_doubts[k] += 2 * last.sizes[k];
  order_ = consider(plain_energies_, plain_doubts, true);
  consider(corrected, doubts, false);
}

Values Extrapolation::diagonalise(const Richardson::Weights& weights,
                                  const std::vector<Values>& energies, Square& vectors) const {
  const std::size_t n = count_;
  const double origin = levels_.back().energies.front();
  vectors.assign(n * n, 0);
  for (std::size_t l = 0; l < weights.size(); ++l) {
    if (weights[l] == 0) continue;
    Square scaled(n * n);
    for (std::size_t k = 0; k < n; ++k) {
      for (std::size_t i = 0; i < n; ++i) {
        scaled[i * n + k] = rotations_[l][k * n + i] * (energies[l][k] - origin);
      }
    }
    add_multiple(weights[l], product(scaled, rotations_[l], n), vectors);
  }
  Values eigenvalues(n);
  const auto size = static_cast<int>(n);
  check_lapack(
      LAPACKE_dsyev(LAPACK_ROW_MAJOR, 'V', 'U', size, vectors.data(), size, eigenvalues.data()));
  for (double& eigenvalue : eigenvalues) eigenvalue += origin;
  return eigenvalues;
}

std::size_t Extrapolation::consider(const std::vector<Values>& energies, const Values& doubts,
                                    bool smooth) {
  std::map<Richardson::Weights, Values> known;
  const auto levels_of = [&](const Richardson::Weights& weights) -> const Values& {
    Square vectors;
    if (!known.contains(weights)) known[weights] = diagonalise(weights, energies, vectors);
    return known[weights];
  };
  const auto distance = [&](std::size_t first, std::size_t end) -> Richardson::Distance {
    return [&, first, end](const auto& one, const auto& other) {
      const Values& ones = levels_of(one);
      const Values& others = levels_of(other);
      double largest = 0;
      for (std::size_t k = first; k < end; ++k) {
        largest = std::max(largest, std::abs(ones[k] - others[k]));
      }
      return largest;
    };
  };
  const std::size_t order = richardson_.best_order(distance(0, wanted_), smooth);
  Values values = levels_of(richardson_.weights(order));
  Values accuracies;
  for (std::size_t k = 0; k < wanted_; ++k) {
    const double rounding = 16 * std::numeric_limits<double>::epsilon() * std::abs(values[k]);
    accuracies.push_back(richardson_.error(order, distance(k, k + 1), smooth) + doubts[k] +
                         rounding + 1e-12 * levels_.back().scale);
  }
  if (accuracies_.empty() || std::ranges::max(accuracies) < std::ranges::max(accuracies_)) {
    energies_ = std::move(values);
    accuracies_ = std::move(accuracies);
  }
  return order;
}

Quantity Extrapolation::kinetic_energy() const {
  Values values;
  for (const Level& level : levels_) values.push_back(level.kinetic_energy());
  const Richardson::Distance distance = [&](const auto& one, const auto& other) {
    return std::abs(combine(one, values) - combine(other, values));
  };
  const std::size_t order = richardson_.best_order(distance);
  return {{combine(richardson_.weights(order), values), 0},
          richardson_.error(order, distance) + 4 * accuracies_.front()};
}

std::size_t Extrapolation::unresolved_levels() const {
  const double resolution = std::min(accuracies_.front(), 1e-6 * levels_.back().scale);
  return static_cast<std::size_t>(
      std::ranges::upper_bound(energies_, energies_.front() + resolution) - energies_.begin());
}

std::vector<Values> Extrapolation::states(std::size_t skipped) const {
  const Richardson::Weights weights = richardson_.weights(order_, skipped);
  Square vectors;
  static_cast<void>(diagonalise(weights, plain_energies_, vectors));
  const Level& finest = levels_.back();
  const std::size_t unresolved = unresolved_levels();
  std::vector<Values> result(std::max(wanted_, unresolved), Values(cell_count(finest.grid)));
  for (std::size_t l = 0; l < levels_.size(); ++l) {
    if (weights[l] == 0) continue;
    const Square mixture = product(rotations_[l], vectors, count_);
    const Resampler resample(levels_[l].grid, ends_, nodes_of(finest.grid));
    for (std::size_t k = 0; k < result.size(); ++k) {
      Values state(cell_count(levels_[l].grid));
      for (std::size_t i = 0; i < count_; ++i) {
        add_multiple(mixture[i * count_ + k], levels_[l].states[i], state);
      }
      add_multiple(weights[l], resample(std::move(state)), result[k]);
    }
  }
  make_ground_state_positive(finest.differences.volumes(), unresolved, result);
  result.resize(wanted_);
  return result;
}

}  // namespace barron::reference
