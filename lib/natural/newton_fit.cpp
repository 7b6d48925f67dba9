// The step δ solves  ⟨(O + LO/ν) (r + (L + μ) O·δ)⟩ + ε D δ = 0  on the samples.
//
// Under u², ⟨O LO⟩ is the energy's Hessian κ⟨∇O·∇O⟩ and ⟨O r⟩ is its gradient, so this is Newton's
// method on energy + variance/ν. The unsymmetric form makes one matrix product do, and has no
// sampling noise once the network can hold the exact state.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "natural/algebra.hpp"
#include "natural/fit.hpp"

namespace barron::natural {
namespace {

/// Blocks that move at once overshoot where they overlap.
constexpr double kBlockRelaxation = 0.75;

/// In many coordinates, matrices above this size are summed in single precision. Rounding then
/// changes the step by a small share of itself, which the next step makes good.
constexpr std::size_t kLargestDouble = 300;
constexpr double kSingleRounding = 2e-6;

/// Sets terms to zero one by one, the least useful first, and moves the others to make up for each
/// (Hassibi and Stork's optimal brain surgeon). A term that others can stand in for goes, however
/// large its coefficient.
void prune(const Matrix<double>& inverse, std::span<const Term> terms, double negligible,
           std::span<double> parameters) {
  const std::size_t size = parameters.size();
  std::vector<double> diagonal(size);
  for (std::size_t p = 0; p < size; ++p) {
    diagonal[p] = inverse(p, p);
  }
  // The inverse without the terms gone so far is the full one minus Σ columns[k] rows[k]ᵀ.
  std::vector<std::vector<double>> rows;
  std::vector<std::vector<double>> columns;
  std::vector<bool> gone(size);
  while (2 * rows.size() < terms.size()) {
    std::size_t weakest = size;
    double least = negligible;
    for (std::size_t p = 0; p < terms.size(); ++p) {
      const double saving = parameters[p] * parameters[p] / std::abs(diagonal[p]);
      if (!gone[p] && terms[p].order > 1 && saving < least) {
        weakest = p;
        least = saving;
      }
    }
    if (weakest == size) {
      break;
    }
    std::vector<double> row(std::from_range, inverse.row(weakest));
    std::vector<double> column(size);
    for (std::size_t p = 0; p < size; ++p) {
      column[p] = inverse(p, weakest);
    }
    for (std::size_t k = 0; k < rows.size(); ++k) {
      add_scaled(-columns[k][weakest], rows[k], row);
      add_scaled(-rows[k][weakest], columns[k], column);
    }
    const double pivot = row[weakest];
    add_scaled(-parameters[weakest] / pivot, column, parameters);
    for (std::size_t p = 0; p < size; ++p) {
      row[p] /= pivot;
      diagonal[p] -= column[p] * row[p];
    }
    gone[weakest] = true;
    rows.push_back(std::move(row));
    columns.push_back(std::move(column));
  }
  for (std::size_t p = 0; p < size; ++p) {
    parameters[p] = gone[p] ? 0 : parameters[p];
  }
}

class NewtonFit final : public Fit {
 public:
  NewtonFit(const Trial& trial, Damping damping)
      : trial_(trial),
        damping_(damping),
        test_sums_(2, trial.trained().parameters.size()),
        trial_sums_(1, test_sums_.columns()) {
    const std::size_t parameters = test_sums_.columns();
    const std::size_t size = block_size(trial, parameters);
    single_ = size > kLargestDouble && trial.envelope.dimension() > kFewCoordinates;
    for (std::size_t first = 0; first < parameters; first += size) {
      const std::size_t count = std::min(size, parameters - first);
      Block& block = blocks_.emplace_back(Block{{first, count}, {}, {}});
      single_ ? block.single.reset(count, count) : block.matrix.reset(count, count);
    }
  }

  void add(const Sample& sample, double earlier, double mean_weight) override {
    const bool poisson = trial_.role == Trial::Role::kPoisson;
    Blend blend(kBlendRows, sample.size());
    for (std::size_t k = 0; k < sample.size(); ++k) {
      const double root = std::sqrt(damping_.weight(sample, k, mean_weight));
      blend(kTestValue, k) = root > 0 ? sample.weight[k] / root : 0;
      blend(kTestGenerator, k) = root / damping_.crossover;
      blend(kTrialValue, k) = root * (poisson ? sample.local_energy[k] : damping_.inertia);
      blend(kTrialGenerator, k) = root;
    }
    with_matrix_ = blocks_.size() == 1 ||
                   earlier < kBlockOversampling * static_cast<double>(blocks_[0].rows.count);
    matrix_mass_ += with_matrix_ ? std::reduce(sample.weight.begin(), sample.weight.end()) : 0;
    accumulate(sample, blend);
  }

  void restrain(const Sample& outposts, double cost, double scale) override {
    Blend blend(kBlendRows, outposts.size());
    for (std::size_t k = 0; k < outposts.size(); ++k) {
      const double root = std::sqrt(cost) / std::hypot(outposts.residual(0, k), scale);
      blend(kTestGenerator, k) = root / damping_.crossover;
      blend(kTrialGenerator, k) = root;
    }
    accumulate(outposts, blend);
  }

  void hold_down(const Sample& outposts, std::span<const double> ceilings, double cost) override {
    constexpr double kLeastDistance = 3;
    Blend blend(kBlendRows, outposts.size());
    std::vector<double> pulls(outposts.size());
    for (std::size_t k = 0; k < outposts.size(); ++k) {
      const double excess = outposts.envelope.value[k] - ceilings[k];
      const double root = std::sqrt(cost) / (kLeastDistance + std::abs(excess));
      blend(kTestValue, k) = blend(kTrialValue, k) = root;
      pulls[k] = root * std::max(0.0, excess);
    }
    for (const Range chunk : jacobian_chunks(outposts.size())) {
      add_to_matrix(outposts, blend, chunk);
      add_products(test_columns_, std::span(pulls).subspan(chunk.first, chunk.count),
                   test_sums_.row(1));
    }
  }

  void reduce(const Moments& moments, Communicator ranks) override {
    test_columns_ = trial_columns_ = {};
    ranks.sum({&matrix_mass_, 1});
    ranks.sum(test_sums_.storage());
    ranks.sum(trial_sums_.storage());
    // With a free constant, means are taken out: the energy is an unknown too.
    const double centring = trial_.free_constant() ? 1 / moments.mass() : 0;
    for (Block& block : blocks_) {
      if (single_) {
        ranks.sum(block.single.storage());
        block.matrix.reset(block.rows.count, block.rows.count);
        for (std::size_t row = 0; row < block.rows.count; ++row) {
          std::ranges::copy(block.single.row(row), block.matrix.data(row));
        }
        block.single = {};
      } else {
        ranks.sum(block.matrix.storage());
      }
      for (std::size_t row = 0; row < block.rows.count; ++row) {
        const double mean = centring * test_sums_(0, block.rows.first + row) / moments.mass();
        const double* trial_sums = trial_sums_.data() + block.rows.first;
        for (std::size_t column = 0; column < block.rows.count; ++column) {
          double& entry = block.matrix(row, column);
          entry = entry / matrix_mass_ - mean * trial_sums[column];
        }
      }
    }
    for (std::size_t p = 0; p < test_sums_.columns(); ++p) {
      gradient_.push_back(test_sums_(1, p) / moments.mass() -
                          centring * test_sums_(0, p) * moments.mean_residual(0));
    }
  }

  [[nodiscard]] Trial solve(double ridge, double negligible) const override {
    Trial next = trial_;
    const std::vector<double> weights = ridge_weights(trial_.trained(), damping_.whole_window);
    const double relaxation = blocks_.size() == 1 ? 1 : kBlockRelaxation;
    for (const Block& block : blocks_) {
      const std::span<double> parameters =
          std::span(next.trained().parameters).subspan(block.rows.first, block.rows.count);
      Matrix<double> matrix = block.matrix;
      Matrix<double> step(1, block.rows.count);
      for (std::size_t row = 0; row < block.rows.count; ++row) {
        const double rounding = single_ ? kSingleRounding * std::abs(matrix(row, row)) : 0;
        matrix(row, row) += ridge * weights[block.rows.first + row] + rounding;
        step(0, row) = gradient_[block.rows.first + row];
      }
      Factorisation factors(std::move(matrix));
      factors.solve(step);
      add_scaled(-relaxation, step.row(0), parameters);
      if (negligible > 0 && blocks_.size() == 1) {
        prune(std::move(factors).inverse(), next.trained().terms(), negligible, parameters);
      }
    }
    return next;
  }

 private:
  struct Block {
    Range rows;
    Matrix<double> matrix;
    Matrix<float> single;
  };

  /// Leaves the chunk's test and trial columns behind.
  void add_to_matrix(const Sample& sample, const Blend& blend, Range chunk) {
    blend_jacobians(trial_.trained(), sample.batch.points, sample.envelope.gradient, blend, chunk,
                    test_columns_, trial_columns_);
    for (std::size_t index = 0; with_matrix_ && index < blocks_.size(); ++index) {
      Block& block = blocks_[index];
      single_ ? add_inner_products(test_columns_, trial_columns_, block.rows, block.single)
              : add_inner_products(test_columns_, trial_columns_, block.rows, block.matrix);
    }
  }

  void accumulate(const Sample& sample, const Blend& blend) {
    for (const Range chunk : jacobian_chunks(sample.size())) {
      add_to_matrix(sample, blend, chunk);
      Matrix<double> targets(2, chunk.count);
      for (std::size_t k = 0; k < chunk.count; ++k) {
        targets(0, k) = blend(kTrialGenerator, chunk.first + k);
        targets(1, k) = targets(0, k) * sample.residual(0, chunk.first + k);
      }
      add_products(test_columns_, targets.row(0), test_sums_.row(0));
      add_products(test_columns_, targets.row(1), test_sums_.row(1));
      add_products(trial_columns_, blend.row(kTestValue).subspan(chunk.first), trial_sums_.row(0));
    }
  }

  Trial trial_;
  Damping damping_;
  bool single_ = false;
  std::vector<Block> blocks_;
  /// Each parameter's test function summed against 1 and against r, and its trial function
  /// against 1.
  Matrix<double> test_sums_;
  Matrix<double> trial_sums_;
  std::vector<double> gradient_;
  double matrix_mass_ = 0;
  bool with_matrix_ = true;
  Matrix<double> test_columns_;
  Matrix<double> trial_columns_;
};

}  // namespace

std::unique_ptr<Fit> make_newton_fit(const Trial& trial, Damping damping) {
  return std::make_unique<NewtonFit>(trial, damping);
}

}  // namespace barron::natural
