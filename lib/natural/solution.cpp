#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "natural/natural.hpp"
#include "natural/norm.hpp"
#include "natural/product_state.hpp"
#include "simd/elementwise.hpp"

namespace barron::natural {
namespace {

/// A product G · exp(F) over parts, built up with its gradient.
class Product {
 public:
  Product(const Domain& domain, const Points& points)
      : domain_(domain),
        points_(points),
        logarithm_(points.columns()),
        factor_(points.columns(), 1),
        slope_(points.rows(), points.columns()) {}

  void multiply(const Trial& trial, std::size_t level, std::span<const std::size_t> coordinates) {
    const Points own = inside_windows(trial.envelope.basis(), coordinates);
    evaluate_envelope(trial, own, jet_);
    std::ranges::transform(logarithm_, jet_.value, logarithm_.begin(), std::plus());
    for (std::size_t site = 0; site < coordinates.size(); ++site) {
      std::ranges::transform(jet_.gradient.row(site), factor_, slope_.data(coordinates[site]),
                             std::multiplies());
    }
    if (trial.factors.empty()) {
      return;
    }
    evaluate(trial.factors[level], own, Derivatives::kGradient, jet_);
    for (std::size_t site = 0; site < slope_.rows(); ++site) {
      std::ranges::transform(slope_.row(site), jet_.value, slope_.data(site), std::multiplies());
    }
    for (std::size_t k = 0; k < factor_.size(); ++k) {
      for (std::size_t site = 0; site < coordinates.size(); ++site) {
        slope_(coordinates[site], k) += factor_[k] * jet_.gradient(site, k);
      }
      factor_[k] *= jet_.value[k];
    }
  }

  void write(double log_scale, std::span<double> values, Points* gradient) && {
    for (double& value : logarithm_) {
      value += log_scale;
    }
    simd::exp(logarithm_, logarithm_);
    std::ranges::transform(logarithm_, factor_, values.begin(), std::multiplies());
    for (const std::size_t k : on_hard_wall_) {
      values[k] = 0;
    }
    for (std::size_t site = 0; gradient != nullptr && site < slope_.rows(); ++site) {
      std::ranges::transform(slope_.row(site), logarithm_, slope_.data(site), std::multiplies());
    }
    if (gradient != nullptr) {
      *gradient = std::move(slope_);
    }
  }

 private:
  /// The part's coordinates. Where one is outside its window, u is zero.
  Points inside_windows(const Basis& basis, std::span<const std::size_t> coordinates) {
    Points own(coordinates.size(), points_.columns());
    for (std::size_t site = 0; site < coordinates.size(); ++site) {
      const Frame& frame = basis.frame(site);
      const Interval period{frame.window.low,
                            frame.window.low + domain_.box[coordinates[site]].length()};
      for (std::size_t k = 0; k < points_.columns(); ++k) {
        const double given = points_(coordinates[site], k);
        const double x = domain_.boundary == Boundary::kPeriodic ? wrap(given, period) : given;
        own(site, k) = std::clamp(x, frame.window.low, frame.window.high);
        const std::size_t side = x < frame.window.middle() ? 0 : 1;
        if (own(site, k) != x && frame.ends[side] == End::kCut) {
          logarithm_[k] = -std::numeric_limits<double>::infinity();
        } else if (frame.ends[side] == End::kHard &&
                   (x <= frame.window.low || x >= frame.window.high)) {
          on_hard_wall_.push_back(k);
        }
      }
    }
    return own;
  }

  const Domain& domain_;
  const Points& points_;
  std::vector<double> logarithm_;
  std::vector<double> factor_;
  /// The gradient over exp(F).
  Points slope_;
  std::vector<std::size_t> on_hard_wall_;
  Jet jet_;
};

class ProductSolution final : public Solution {
 public:
  explicit ProductSolution(ProductStates states)
      : states_(std::move(states)),
        log_scales_(states_.states.size(), std::log(states_.parts.front().lowest.scale)) {}

  [[nodiscard]] std::size_t states() const override { return states_.states.size(); }

  [[nodiscard]] std::vector<Interval> extent() const override {
    std::vector<Interval> box = states_.domain.box;
    for (const SolvedPart& part : states_.parts) {
      const Basis& basis = (part.excited ? *part.excited : part.lowest).envelope.basis();
      for (const auto& copy : part.copies) {
        for (std::size_t site = 0; states_.domain.boundary == Boundary::kOpen && site < copy.size();
             ++site) {
          box[copy[site]] = basis.frame(site).window;
        }
      }
    }
    return box;
  }

  void evaluate(std::size_t state, const Points& points, std::span<double> values,
                Points* gradient) const override {
    Product product(states_.domain, points);
    each_factor(state, [&](std::size_t part, std::size_t copy, std::size_t level) {
      product.multiply(trial(part, level), level, states_.parts[part].copies[copy]);
    });
    std::move(product).write(log_scales_[state], values, gradient);
  }

  double normalise(std::size_t state) override {
    std::map<std::pair<std::size_t, std::size_t>, double> counts;
    each_factor(state, [&](std::size_t part, std::size_t /*copy*/, std::size_t level) {
      ++counts[{part, level}];
    });
    log_scales_[state] = 0;
    double error = 0;
    for (const auto& [factor, count] : counts) {
      const Estimate norm = log_square_norm(trial(factor.first, factor.second), factor.second);
      log_scales_[state] -= count * norm.value / 2;
      error = std::hypot(error, count * norm.error / 2);
    }
    return error;
  }

  [[nodiscard]] Record to_record() const override { return natural::to_record(states_); }

 private:
  [[nodiscard]] const Trial& trial(std::size_t part, std::size_t level) const {
    const SolvedPart& solved = states_.parts[part];
    return level > 0 && solved.excited ? *solved.excited : solved.lowest;
  }

  template <class Visit>
  void each_factor(std::size_t state, Visit visit) const {
    for (std::size_t part = 0; part < states_.parts.size(); ++part) {
      for (std::size_t copy = 0; copy < states_.parts[part].copies.size(); ++copy) {
        std::size_t level = 0;
        for (const Excitation excitation : states_.states.at(state)) {
          level = excitation.part == part && excitation.copy == copy ? excitation.level : level;
        }
        visit(part, copy, level);
      }
    }
  }

  ProductStates states_;
  std::vector<double> log_scales_;
};

}  // namespace

std::unique_ptr<Solution> make_solution(ProductStates states) {
  return std::make_unique<ProductSolution>(std::move(states));
}

std::unique_ptr<Solution> load_solution(const Record& record) {
  return make_solution(product_states_from(record));
}

}  // namespace barron::natural
