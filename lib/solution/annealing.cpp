#include "solution/annealing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "stats/random.hpp"

namespace barron {
namespace {

constexpr int kLeapfrogSteps = 5;
constexpr int kFinalMoves = 12;
/// Each rise of β keeps this share of the effective sample.
constexpr double kKeptShare = 0.8;

/// Points with log u² and its gradient.
struct Walkers {
  Points positions;
  Points slopes;
  std::vector<double> logarithms;

  void evaluate(const Solution& solution, std::size_t state) {
    logarithms.resize(positions.columns());
    solution.evaluate(state, positions, logarithms, &slopes);
    for (std::size_t i = 0; i < slopes.rows(); ++i) {
      for (std::size_t p = 0; p < logarithms.size(); ++p) {
        slopes(i, p) = std::isnormal(logarithms[p]) ? 2 * slopes(i, p) / logarithms[p] : 0;
      }
    }
    for (double& u : logarithms) u = 2 * std::log(std::abs(u));
  }

  void take(std::size_t to, const Walkers& other, std::size_t from) {
    for (std::size_t i = 0; i < positions.rows(); ++i) {
      positions(i, to) = other.positions(i, from);
      slopes(i, to) = other.slopes(i, from);
    }
    logarithms[to] = other.logarithms[from];
  }
};

class Annealing {
 public:
  Annealing(const Solution& solution, std::size_t state, std::size_t count)
      : solution_(solution), state_(state), box_(solution.extent()), all_{0, count} {
    random_.uniform(draws_++, box_.size(), all_, walkers_.positions);
    for (std::size_t i = 0; i < box_.size(); ++i) {
      for (double& x : walkers_.positions.row(i)) x = box_[i].low + x * box_[i].length();
    }
    walkers_.evaluate(solution, state);
    if (!std::isfinite(std::ranges::max(walkers_.logarithms))) {
      throw std::runtime_error("the state is zero or not finite at all the points that were tried");
    }
  }

  Points run() && {
    while (power_ < 1) {
      double rise = 1 - power_;
      while (rise > 1e-6 && effective_share(weights(rise)) < kKeptShare) rise *= 0.8;
      resample(weights(rise));
      power_ += rise;
      move();
      mirror();
    }
    for (int k = 0; k < kFinalMoves; ++k) move();
    mirror();
    return std::move(walkers_.positions);
  }

 private:
  [[nodiscard]] std::vector<double> weights(double rise) const {
    std::vector<double> result = walkers_.logarithms;
    const double largest = std::ranges::max(result);
    for (double& weight : result) weight = std::exp(rise * (weight - largest));
    return result;
  }

  void resample(const std::vector<double>& weights) {
    const Walkers parents = walkers_;
    const double spacing = std::reduce(weights.begin(), weights.end()) / all_.count;
    std::size_t parent = 0;
    double reached = weights.front();
    for (std::size_t p = 0; p < all_.count; ++p) {
      while (reached < (p + 0.5) * spacing && parent + 1 < all_.count) reached += weights[++parent];
      walkers_.take(p, parents, parent);
    }
  }

  /// For each coordinate, the length over which the density changes.
  [[nodiscard]] std::vector<double> lengths() const {
    std::vector<double> result;
    std::vector<double> sizes(all_.count);
    for (std::size_t i = 0; i < box_.size(); ++i) {
      std::ranges::transform(walkers_.slopes.row(i), sizes.begin(),
                             [](double slope) { return std::abs(slope); });
      const auto median = sizes.begin() + std::ssize(sizes) / 2;
      std::ranges::nth_element(sizes, median);
      result.push_back(1 / (power_ * *median + 4 / box_[i].length()));
    }
    return result;
  }

  void kick(const Walkers& walkers, const std::vector<double>& steps, Points& momenta) const {
    for (std::size_t i = 0; i < box_.size(); ++i) {
      for (std::size_t p = 0; p < all_.count; ++p) {
        momenta(i, p) += steps[i] / 2 * power_ * walkers.slopes(i, p);
      }
    }
  }

  void drift(Points& positions, const std::vector<double>& steps, Points& momenta) const {
    for (std::size_t i = 0; i < box_.size(); ++i) {
      for (std::size_t p = 0; p < all_.count; ++p) {
        double offset = positions(i, p) + steps[i] * momenta(i, p) - box_[i].low;
        if (offset < 0 || offset > box_[i].length()) {
          offset = std::remainder(offset, 2 * box_[i].length());
          if (offset < 0) momenta(i, p) = -momenta(i, p);
        }
        positions(i, p) = box_[i].low + std::abs(offset);
      }
    }
  }

  /// The Hamiltonian of each walker.
  [[nodiscard]] std::vector<double> energies(const Walkers& walkers, const Points& momenta) const {
    std::vector<double> result = walkers.logarithms;
    for (double& energy : result) energy *= -power_;
    for (std::size_t i = 0; i < box_.size(); ++i) {
      for (std::size_t p = 0; p < all_.count; ++p) result[p] += momenta(i, p) * momenta(i, p) / 2;
    }
    return result;
  }

  /// One Hamiltonian move, mirrored at the walls; the step follows the share that is accepted.
  void move() {
    std::vector<double> steps = lengths();
    for (double& step : steps) step *= step_;
    Points momenta;
    random_.normal(draws_++, box_.size(), all_, momenta);
    const std::vector<double> before = energies(walkers_, momenta);
    Walkers trial = walkers_;
    for (int k = 0; k < kLeapfrogSteps; ++k) {
      kick(trial, steps, momenta);
      drift(trial.positions, steps, momenta);
      trial.evaluate(solution_, state_);
      kick(trial, steps, momenta);
    }
    const std::vector<double> after = energies(trial, momenta);
    Points chances;
    random_.uniform(draws_++, 1, all_, chances);
    double accepted = 0;
    for (std::size_t p = 0; p < all_.count; ++p) {
      if (!(std::log(chances(0, p)) < before[p] - after[p])) continue;
      walkers_.take(p, trial, p);
      ++accepted;
    }
    step_ = std::min(0.4, step_ * std::exp(accepted / all_.count - 0.8));
  }

  /// Offers walkers their image through the middle of the box. Moves even out mirror-image wells
  /// slowly or never, and resampling lets their weights wander.
  void mirror() {
    Walkers images = walkers_;
    for (std::size_t i = 0; i < box_.size(); ++i) {
      for (double& x : images.positions.row(i)) x = box_[i].low + box_[i].high - x;
    }
    images.evaluate(solution_, state_);
    Points chances;
    random_.uniform(draws_++, 1, all_, chances);
    for (std::size_t p = 0; p < all_.count; ++p) {
      const double odds = std::exp(power_ * (walkers_.logarithms[p] - images.logarithms[p]));
      if (chances(0, p) < 1 / (1 + odds)) walkers_.take(p, images, p);
    }
  }

  const Solution& solution_;
  std::size_t state_;
  std::vector<Interval> box_;
  Range all_;
  Random random_{0, 0};
  std::uint64_t draws_ = 0;
  Walkers walkers_;
  double power_ = 0;  ///< β
  double step_ = 0.25;
};

}  // namespace

double effective_share(std::span<const double> weights) {
  const double sum = std::reduce(weights.begin(), weights.end());
  const double squares = std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
  return sum * sum / squares / static_cast<double>(weights.size());
}

Points draw_from_state(const Solution& solution, std::size_t state, std::size_t count) {
  return Annealing(solution, state, count).run();
}

}  // namespace barron
