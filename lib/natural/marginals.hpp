#pragma once

#include <vector>

#include "natural/trial.hpp"

namespace barron::natural {

/// Histograms of Σ u_k² along each class of coordinates, over the windows of a trial.
class Marginals {
 public:
  explicit Marginals(const Trial& trial);

  /// Not collective.
  void add(const Sample& sample);
  /// Sums over ranks, makes mirror images equal, and normalises. Collective.
  void reduce(Communicator ranks);

  [[nodiscard]] const Basis& basis() const { return *basis_; }
  /// The mass below x.
  [[nodiscard]] double below(std::size_t axis, double x) const;
  /// The x beyond which, on the given side (0 or 1), lies `mass`.
  [[nodiscard]] double quantile(std::size_t axis, std::size_t side, double mass) const;
  /// The mass in the outermost thirty-second of the window.
  [[nodiscard]] double edge_mass(std::size_t axis, std::size_t side) const;
  /// The slowest rate at which diffusion evens out a marginal: an estimate of the spectral gap
  /// that sees tunnelling. Modes that the symmetry rules out do not count.
  [[nodiscard]] double gap() const;
  /// The part of the lowest level's bias that shows in single coordinates. It holds the slowest
  /// modes, such as weight misplaced between two wells, which a short diffusion cannot see.
  [[nodiscard]] double slow_bias() const;
  /// Whether the coordinates, taken together, favour either side of their mirror over the middle.
  [[nodiscard]] bool two_wells() const;

 private:
  [[nodiscard]] double edge(std::size_t axis, std::size_t bin) const;

  std::shared_ptr<const Basis> basis_;
  std::size_t levels_;
  Matrix<double> bins_;
  Matrix<double> residuals_;  ///< The same sums, of the lowest level's residual.
  /// Weighted sums of 1, M² and M⁴, where M is the summed distance from the mirror.
  std::array<double, 3> order_{};
};

}  // namespace barron::natural
