// Solves  ⟨O_p (L + E_L) O_q⟩ c = λ ⟨O_p O_q⟩ c  for its lowest pairs. The matrix on the left is
// not made symmetric, since only so does it have no sampling noise at the exact states (Nightingale
// and Melik-Alaverdian).

#include <algorithm>
#include <cmath>

#include "natural/algebra.hpp"
#include "natural/fit.hpp"

namespace barron::natural {
namespace {

constexpr std::size_t kIterations = 24;
constexpr std::size_t kSpareVectors = 10;
/// Here the ridge weighs on the coefficients and not on a step, so it must be far lighter.
constexpr double kRitzRidgeShare = 1e-4;

class RitzFit final : public Fit {
 public:
  RitzFit(const Trial& trial, Damping damping)
      : trial_(trial),
        damping_(damping),
        size_(trial.trained().parameters.size()),
        overlap_(size_, size_),
        hamiltonian_(size_, size_) {}

  void add(const Sample& sample, double /*earlier*/, double /*mean_weight*/) override {
    Blend blend(kBlendRows, sample.size());
    for (std::size_t k = 0; k < sample.size(); ++k) {
      const double root = std::sqrt(sample.weight[k]);
      blend(kTestValue, k) = blend(kTrialGenerator, k) = root;
      blend(kTrialValue, k) = root * (sample.local_energy[k] - trial_.floor);
    }
    for (const Range chunk : jacobian_chunks(sample.size())) {
      blend_jacobians(trial_.trained(), sample.batch.points, sample.envelope.gradient, blend, chunk,
                      values_, applied_);
      add_inner_products(values_, values_, overlap_);
      add_inner_products(values_, applied_, hamiltonian_);
    }
  }

  void reduce(const Moments& moments, Communicator ranks) override {
    for (Matrix<double>* matrix : {&overlap_, &hamiltonian_}) {
      ranks.sum(matrix->storage());
      for (double& entry : matrix->storage()) {
        entry /= moments.mass();
      }
    }
    resolution_ = std::sqrt(moments.variance());
  }

  [[nodiscard]] Trial solve(double ridge, double /*negligible*/) const override {
    Matrix<double> stiff = hamiltonian_;
    const std::vector<double> weights = ridge_weights(trial_.trained(), damping_.whole_window);
    for (std::size_t p = 0; p < size_; ++p) {
      stiff(p, p) += kRitzRidgeShare * ridge * weights[p];
    }
    const Matrix<double> span = lowest_span(stiff);
    const Eigenpairs pairs =
        generalised_eigenpairs(inner_products(span, inner_products(span, stiff)),
                               inner_products(span, inner_products(span, overlap_)));
    Matrix<double> vectors = product(pairs.vectors, span);
    Trial next = trial_;
    for (std::size_t level = 0; level < next.factors.size(); ++level) {
      separate(level, pairs, vectors);
      std::ranges::copy(vectors.row(level), next.factors[level].parameters.begin());
      next.energies[level] = trial_.floor + pairs.values[level].real();
    }
    return next;
  }

 private:
  /// Subspace iteration with the inverse, shifted to just below the lowest level.
  [[nodiscard]] Matrix<double> lowest_span(Matrix<double> shifted) const {
    const double below =
        damping_.kinetic / 100 + std::abs(trial_.energies.back() - trial_.floor) / 16;
    std::ranges::transform(shifted.storage(), std::span(overlap_.data(), shifted.storage().size()),
                           shifted.data(), [&](double h, double s) { return h + below * s; });
    const Factorisation inverse(std::move(shifted));
    Matrix<double> span;
    Random(0, 0).normal(0, std::min(size_, 2 * trial_.factors.size() + kSpareVectors), {0, size_},
                        span);
    for (std::size_t iteration = 0; iteration < kIterations; ++iteration) {
      span = inner_products(span, overlap_);
      inverse.solve(span);
      orthonormalise(span);
    }
    return span;
  }

  /// Normalises a level, and makes it orthogonal to lower ones too near to tell from it. Doing so
  /// against all of them would bring in the overlaps' sampling noise.
  void separate(std::size_t level, const Eigenpairs& pairs, Matrix<double>& vectors) const {
    const auto overlap = [&](std::size_t other) {
      double sum = 0;
      for (std::size_t p = 0; p < size_; ++p) {
        sum += vectors(other, p) * dot(overlap_.row(p), vectors.row(level));
      }
      return sum;
    };
    const std::span<double> vector = vectors.row(level);
    const double near = resolution_ + 1e-12 * damping_.crossover;
    for (std::size_t lower = 0; lower < level; ++lower) {
      if (pairs.values[level].real() - pairs.values[lower].real() < near) {
        const double share = overlap(lower);
        std::ranges::transform(vector, vectors.row(lower), vector.begin(),
                               [&](double own, double other) { return own - share * other; });
      }
    }
    const double norm = std::sqrt(overlap(level));
    std::ranges::transform(vector, vector.begin(), [&](double entry) { return entry / norm; });
  }

  Trial trial_;
  Damping damping_;
  std::size_t size_;
  Matrix<double> overlap_;
  Matrix<double> hamiltonian_;
  double resolution_ = 0;
  Matrix<double> values_;
  Matrix<double> applied_;
};

}  // namespace

std::unique_ptr<Fit> make_ritz_fit(const Trial& trial, Damping damping) {
  return std::make_unique<RitzFit>(trial, damping);
}

}  // namespace barron::natural
