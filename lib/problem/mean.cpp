#include "problem/mean.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <iterator>
#include <map>
#include <optional>
#include <vector>

#include "problem/program.hpp"
#include "stats/estimate.hpp"
#include "stats/sobol.hpp"

namespace barron::formula {
namespace {

using enum Operation;
using Coordinates = std::vector<std::size_t>;

/// Every rule is drawn at random this often. The spread is then an honest error even across a step,
/// where two fixed rules can agree and both be wrong.
constexpr std::size_t kRepeats = 8;
constexpr std::size_t kBlock = 512;

bool are_independent(const Graph& graph, std::span<const NodeId> nodes) {
  Coordinates all;
  for (const NodeId node : nodes) std::ranges::copy(graph.support(node), std::back_inserter(all));
  std::ranges::sort(all);
  return std::ranges::adjacent_find(all) == all.end();
}

/// Nodes whose product is this one; just itself if it is no product.
std::vector<NodeId> multiplicands(Graph& graph, NodeId id) {
  const Node node = graph[id];
  const auto [a, b, unused] = node.slots;
  if (node.is(kMultiply)) return {a, b};
  if (node.is(kNegate)) return {graph.constant(-1), a};
  if (node.is(kDivide) && graph.value(a) != 1.0) {
    return {a, graph.apply(kDivide, graph.constant(1), b)};
  }
  if (!node.is(kExp)) return {id};
  // The exponent's constant is shared out, so that no factor overflows on its own.
  const Sum exponent = opened(graph, {0, {{1, a}}});
  if (exponent.terms.size() < 2) return {id};
  const NodeId share =
      graph.constant(exponent.constant / static_cast<double>(exponent.terms.size()));
  std::vector<NodeId> factors;
  for (const Term& term : exponent.terms) {
    const NodeId scaled = graph.apply(kMultiply, graph.constant(term.coefficient), term.node);
    factors.push_back(graph.apply(kExp, graph.apply(kAdd, scaled, share)));
  }
  return factors;
}

/// Factors in different coordinates, so that the mean of the product is the product of the means.
std::vector<NodeId> independent_factors(Graph& graph, NodeId term) {
  std::vector<NodeId> factors;
  for (std::vector<NodeId> pending{term}; !pending.empty();) {
    const NodeId id = pending.back();
    pending.pop_back();
    const std::vector<NodeId> parts = multiplicands(graph, id);
    if (parts.size() > 1 && are_independent(graph, parts)) {
      pending.append_range(parts);
    } else {
      factors.push_back(id);
    }
  }
  return factors;
}

/// A random rule for the mean over the unit cube: in few dimensions Gauss's on panels with random
/// ends, which is exact to rounding for a smooth function, and otherwise shifted Sobol points.
class Rule {
 public:
  Rule(std::size_t dimension, std::size_t points, Random random)
      : dimension_(dimension), size_(std::bit_floor(points)), random_(random) {
    const double a_side = std::pow(static_cast<double>(points), 1 / static_cast<double>(dimension));
    panels_ = std::min(static_cast<std::size_t>(a_side) / kOrder, kMostPanels);
    if (panels_ < 3) {
      sobol_.emplace(dimension, random);
      return;
    }
    size_ = 1;
    for (std::size_t k = 0; k < dimension; ++k) size_ *= panels_ * kOrder;
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  void draw(std::size_t repeat) {
    repeat_ = repeat;
    if (sobol_) return;
    Matrix<double> ends;
    random_.uniform(repeat, dimension_, {0, panels_ + 1}, ends);
    nodes_.reset(dimension_, panels_ * kOrder);
    weights_.reset(dimension_, panels_ * kOrder);
    for (std::size_t k = 0; k < dimension_; ++k) {
      const auto end = [&](std::size_t n) {
        const double jitter = n == 0 || n == panels_ ? 0 : ends(k, n) - 0.5;
        return (static_cast<double>(n) + jitter) / static_cast<double>(panels_);
      };
      for (std::size_t n = 0; n < nodes_.columns(); ++n) {
        const double half = (end(n / kOrder + 1) - end(n / kOrder)) / 2;
        nodes_(k, n) = end(n / kOrder) + half * (1 + kNodes[n % kOrder]);
        weights_(k, n) = half * kWeights[n % kOrder];
      }
    }
  }

  void fill(Range range, Points& points, std::vector<double>& weights) const {
    if (sobol_) {
      sobol_->fill(repeat_, range, points);
      weights.assign(range.count, 1 / static_cast<double>(size_));
      return;
    }
    points.reset(dimension_, range.count);
    weights.assign(range.count, 1);
    for (std::size_t p = 0; p < range.count; ++p) {
      std::size_t digits = range.first + p;
      for (std::size_t k = 0; k < dimension_; ++k, digits /= nodes_.columns()) {
        points(k, p) = nodes_(k, digits % nodes_.columns());
        weights[p] *= weights_(k, digits % nodes_.columns());
      }
    }
  }

 private:
  static constexpr std::size_t kMostPanels = 20000;
  static constexpr std::size_t kOrder = 5;
  static constexpr std::array<double, kOrder> kNodes{-0.9061798459386640, -0.5384693101056831, 0,
                                                     0.5384693101056831, 0.9061798459386640};
  static constexpr std::array<double, kOrder> kWeights{0.2369268850561891, 0.4786286704993665,
                                                       0.5688888888888889, 0.4786286704993665,
                                                       0.2369268850561891};

  std::size_t dimension_;
  std::size_t size_;
  Random random_;
  std::size_t panels_ = 0;
  std::size_t repeat_ = 0;
  std::optional<Sobol> sobol_;
  Matrix<double> nodes_;
  Matrix<double> weights_;
};

struct Means {
  std::array<double, kRepeats> repeats{};
  double magnitude = 0;  ///< The mean of the absolute value.
};

Means constant_means(double value) {
  Means means{{}, std::abs(value)};
  means.repeats.fill(value);
  return means;
}

Means integrate(const Graph& graph, NodeId factor, std::span<const Interval> box, double operations,
                Random random) {
  if (const auto value = graph.value(factor)) return constant_means(*value);
  const Coordinates support = graph.support(factor);
  const Program program(graph, {{1, factor}}, support);
  const double cost = kRepeats * (program.cost() + 20 * static_cast<double>(support.size()));
  Rule rule(support.size(), static_cast<std::size_t>(std::max(operations / cost, 256.0)), random);
  Means means;
  Points points;
  std::vector<double> weights;
  for (std::size_t repeat = 0; repeat < kRepeats; ++repeat) {
    rule.draw(repeat);
    for (std::size_t first = 0; first < rule.size(); first += kBlock) {
      rule.fill({first, std::min(kBlock, rule.size() - first)}, points, weights);
      for (std::size_t k = 0; k < support.size(); ++k) {
        for (double& x : points.row(k)) x = box[support[k]].low + box[support[k]].length() * x;
      }
      AlignedVector<double> values(points.stride());
      const simd::Bank input{points.data(), points.stride()};
      program.add_to({values.data(), 0}, {&input, 1}, values.size());
      for (std::size_t p = 0; p < weights.size(); ++p) {
        means.repeats[repeat] += weights[p] * values[p];
        means.magnitude += weights[p] * std::abs(values[p]) / kRepeats;
      }
    }
  }
  return means;
}

struct Product {
  double coefficient;
  std::vector<NodeId> factors;
};

Mean estimate_mean(const Graph& graph, std::span<const Product> products,
                   std::span<const Interval> box, double operations, Random random) {
  constexpr double kStandardErrors = 6;
  constexpr double kRounding = 1e-7;
  std::map<NodeId, Means> integrals;
  for (const Product& product : products) {
    for (const NodeId factor : product.factors) integrals[factor] = {};
  }
  for (auto& [factor, means] : integrals) {
    means = integrate(graph, factor, box, operations / static_cast<double>(integrals.size()),
                      random.stream(factor));
  }
  Means total;
  for (const Product& product : products) {
    Means term = constant_means(product.coefficient);
    for (const NodeId factor : product.factors) {
      for (std::size_t r = 0; r < kRepeats; ++r) term.repeats[r] *= integrals[factor].repeats[r];
      term.magnitude *= integrals[factor].magnitude;
    }
    for (std::size_t r = 0; r < kRepeats; ++r) total.repeats[r] += term.repeats[r];
    total.magnitude = std::hypot(total.magnitude, term.magnitude);
  }
  const Estimate mean = ratio_of_sums(total.repeats, constant_means(1).repeats);
  return {mean.value,
          std::abs(mean.value) > kStandardErrors * mean.error + kRounding * total.magnitude};
}

}  // namespace

Mean mean_over_box(Graph& graph, NodeId root, std::span<const Interval> box) {
  const Sum sum = opened(graph, {0, {{1, root}}});
  std::vector<Product> products{{sum.constant, {}}};
  for (const Term& term : sum.terms) {
    products.push_back({term.coefficient, independent_factors(graph, term.node)});
  }
  const Mean quick = estimate_mean(graph, products, box, 5e7, Random(0, 0));
  // A refusal, or a subtraction, deserves a closer and independent look.
  return quick.differs_from_zero ? estimate_mean(graph, products, box, 5e8, Random(1, 0)) : quick;
}

}  // namespace barron::formula
