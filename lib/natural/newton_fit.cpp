// The step δ solves  ⟨(O + LO/ν) (r + (L + μ) O·δ)⟩ + ε D δ = 0  on the samples.
//
// Under u², ⟨O LO⟩ is the energy's Hessian κ⟨∇O·∇O⟩ and ⟨O r⟩ is its gradient, so this is Newton's
// method on energy + variance/ν. The unsymmetric form makes one matrix product do, and has no
// sampling noise once the network can hold the exact state.

#include <algorithm>
#include <cmath>

#include "natural/algebra.hpp"
#include "natural/fit.hpp"

namespace barron::natural {
namespace {

/// Blocks are only a preconditioner, so this many samples a parameter of a block suffice.
constexpr double kBlockOversampling = 16;
/// Blocks that move at once overshoot where they overlap.
constexpr double kBlockRelaxation = 0.75;

class NewtonFit final : public Fit {
 public:
  NewtonFit(const Trial& trial, Damping damping, Communicator ranks)
      : trial_(trial),
        damping_(damping),
        ranks_(ranks),
        test_sums_(2, trial.trained().parameters.size()),
        trial_sums_(2, test_sums_.columns()) {
    const std::size_t parameters = test_sums_.columns();
    const std::size_t size = block_size(trial, parameters);
    for (std::size_t first = 0; first < parameters; first += size) {
      const std::size_t count = std::min(size, parameters - first);
      blocks_.push_back({{first, count}, Matrix<double>(count, count)});
    }
  }

  void add(const Sample& sample) override {
    const bool with_matrix = blocks_.size() == 1 ||
                             seen_ < kBlockOversampling * static_cast<double>(blocks_[0].rows.count);
    const Blend blend = blend_of(sample);
    for (const Range chunk : jacobian_chunks(sample.size())) {
      blend_jacobians(trial_.trained(), sample.batch.points, sample.envelope.gradient, blend, chunk,
                      test_columns_, trial_columns_);
      Matrix<double> targets(2, chunk.count);
      for (std::size_t k = 0; k < chunk.count; ++k) {
        targets(0, k) = blend(kTestValue, chunk.first + k);
        targets(1, k) = targets(0, k) * sample.residual(0, chunk.first + k);
        matrix_mass_ += with_matrix ? sample.weight[chunk.first + k] : 0;
      }
      add_inner_products(targets, test_columns_, test_sums_);
      add_inner_products(targets, trial_columns_, trial_sums_);
      for (std::size_t index = 0; with_matrix && index < blocks_.size(); ++index) {
        add_inner_products(test_columns_, trial_columns_, blocks_[index].rows, blocks_[index].matrix);
      }
    }
    seen_ += static_cast<double>(sample.size()) * ranks_.size();
  }

  void reduce(const Moments& moments, Communicator ranks) override {
    test_columns_ = trial_columns_ = {};
    ranks.sum({&matrix_mass_, 1});
    ranks.sum(test_sums_.storage());
    ranks.sum(trial_sums_.storage());
    // With a free constant, means are taken out: the energy is an unknown too.
    const double centring = trial_.free_constant() ? 1 / moments.mass() : 0;
    for (Block& block : blocks_) {
      ranks.sum(block.matrix.storage());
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

  [[nodiscard]] Trial solve(double ridge) const override {
    Trial next = trial_;
    const std::vector<double> weights = ridge_weights(trial_.trained(), damping_.whole_window);
    const double relaxation = blocks_.size() == 1 ? 1 : kBlockRelaxation;
    for (const Block& block : blocks_) {
      Matrix<double> matrix = block.matrix;
      Matrix<double> step(1, block.rows.count);
      for (std::size_t row = 0; row < block.rows.count; ++row) {
        matrix(row, row) += ridge * weights[block.rows.first + row];
        step(0, row) = gradient_[block.rows.first + row];
      }
      Factorisation(std::move(matrix)).solve(step);
      for (std::size_t row = 0; row < block.rows.count; ++row) {
        next.trained().parameters[block.rows.first + row] -= relaxation * step(0, row);
      }
    }
    return next;
  }

 private:
  struct Block {
    Range rows;
    Matrix<double> matrix;
  };

  [[nodiscard]] Blend blend_of(const Sample& sample) const {
    const bool poisson = trial_.role == Trial::Role::kPoisson;
    Blend blend(kBlendRows, sample.size());
    for (std::size_t k = 0; k < sample.size(); ++k) {
      const double root = std::sqrt(sample.weight[k]);
      blend(kTestValue, k) = root;
      blend(kTestGenerator, k) = root / damping_.crossover;
      blend(kTrialValue, k) = root * (poisson ? sample.local_energy[k] : damping_.inertia);
      blend(kTrialGenerator, k) = root;
    }
    return blend;
  }

  Trial trial_;
  Damping damping_;
  Communicator ranks_;
  std::vector<Block> blocks_;
  /// Each parameter's test and trial function, summed against 1 and against r.
  Matrix<double> test_sums_;
  Matrix<double> trial_sums_;
  std::vector<double> gradient_;
  double matrix_mass_ = 0;
  double seen_ = 0;
  Matrix<double> test_columns_;
  Matrix<double> trial_columns_;
};

}  // namespace

std::unique_ptr<Fit> make_newton_fit(const Trial& trial, Damping damping, Communicator ranks) {
  return std::make_unique<NewtonFit>(trial, damping, ranks);
}

}  // namespace barron::natural
