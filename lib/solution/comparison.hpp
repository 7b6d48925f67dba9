#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "parallel/communicator.hpp"
#include "problem/problem.hpp"
#include "solution/product_density.hpp"
#include "solution/solution.hpp"
#include "stats/sobol.hpp"

namespace barron {

/// The true ground state, or solution of Poisson's equation.
struct KnownSolution {
  Field::Batch values;
  /// Where to compare. Empty: wherever the solution under test lives.
  std::vector<Interval> extent;
  std::optional<double> energy;
};

/// The problem's `exact` formula, if it has one.
[[nodiscard]] std::optional<KnownSolution> exact_solution(const Problem& problem);

/// Relative L² errors against a known solution v, on Sobol points that the ranks share out.
///
///   eigenfunctions:  min over ± of ‖u/‖u‖ ± v/‖v‖‖       Poisson:  ‖u - v‖ / ‖v‖,
///
/// the latter without the means of u and v where the walls leave a constant free. The points are
/// uniform, unless an eigenfunction is so concentrated that points which follow it do better.
class Comparison {
 public:
  Comparison(const Problem& problem, KnownSolution known, std::size_t points, Communicator ranks);

  /// Collective. NaN if v is so concentrated that the points miss it. Throws InputError where v is
  /// not finite.
  [[nodiscard]] double l2_error(const Solution& solution);

 private:
  void choose_points(std::vector<Interval> box);
  /// The function at all the points, weighted and without what the equation leaves free.
  [[nodiscard]] std::vector<double> sample(const Field::Batch& function,
                                           const ProductDensity& density) const;

  Equation equation_;
  bool free_constant_;
  KnownSolution known_;
  std::size_t points_;
  Communicator ranks_;
  Sobol sobol_;
  ProductDensity density_;
  std::vector<double> truth_;  ///< v, sampled.
};

}  // namespace barron
