#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "natural/kernel.hpp"
#include "natural/part.hpp"
#include "natural/sampler.hpp"

namespace barron::natural {

/// The functions being trained: u_k = g_k · exp(f), with an envelope f and factors g_k.
struct Trial {
  enum class Role : std::uint8_t {
    kGround,   ///< f is trained, and there is no factor.
    kExcited,  ///< f is given. The factors, one a level from the lowest, share their terms.
    kPoisson,  ///< f holds only the hard walls, and u = scale · g_0 · exp(f).
  };

  Role role = Role::kGround;
  Network envelope;
  std::vector<Network> factors;
  /// The latest estimate of each level, from which residuals are counted.
  std::vector<double> energies{0};
  /// How many levels matter. A few more are kept, in case they overtake.
  std::size_t wanted = 1;
  double scale = 1;
  /// For excited states, the ground state's energy: no level lies much below it.
  double floor = 0;
  /// Among walkers, u counts as zero where |Δu/u| exceeds twice what W allows by this much: there a
  /// polynomial has left its samples and heads for a false peak. Zero sets no limit.
  double stray_margin = 0;
  /// In a finished solution, the small network that the walkers followed. Far from all samples the
  /// envelope may rise without reason, and is held near this.
  std::optional<Network> guide = std::nullopt;

  [[nodiscard]] Network& trained() { return role == Role::kGround ? envelope : factors.front(); }
  [[nodiscard]] const Network& trained() const {
    return role == Role::kGround ? envelope : factors.front();
  }
  /// Whether a constant added to the trained network changes nothing that matters.
  [[nodiscard]] bool free_constant() const {
    return role == Role::kGround || (role == Role::kPoisson && !envelope.basis().frame(0).walled());
  }
  /// ½∫κ|∇u|² - ∫fu for each unit of volume, from the means of g r and of Sample::load.
  [[nodiscard]] double poisson_energy(double overlap, double load) const;
  /// Arithmetic operations to evaluate it at a point.
  [[nodiscard]] double cost() const;
};

/// The envelope and its gradient, safe at any point of the windows.
void evaluate_envelope(const Trial& trial, const Points& points, Jet& jet);

[[nodiscard]] Record to_record(const Trial& trial);
[[nodiscard]] Trial trial_from(const Record& record);

/// A trial at this rank's points of a batch. With L = -Σ κ_i (∂_i² + 2 ∂_i f ∂_i),
///
///   E_L = W - Σ κ_i (∂_i² f + (∂_i f)²)      r_k = (H - λ_k) u_k / exp(f) = (L + E_L - λ_k) g_k.
///
/// For Poisson's equation W = λ = 0, and the source over scale · exp(f) is subtracted from r.
struct Sample {
  /// Evaluates the potential or source, which may throw on this rank alone.
  Sample(const Part& part, Batch points, const Trial& trial);
  /// Takes another trial at the same points.
  void assess(const Trial& trial);
  /// Subtracts a constant from f.
  void lower_envelope(double drop);

  [[nodiscard]] std::size_t size() const { return batch.points.columns(); }

  Batch batch;
  std::vector<double> field;
  /// What u² weighs in the field's term of the energy: W, or g · source / exp(f).
  std::vector<double> load;
  Jet envelope;
  /// exp(2f) over the density of the points.
  std::vector<double> weight;
  /// The points beyond Trial::stray_margin, in order. Their weight is zero.
  std::vector<std::size_t> strays;
  std::vector<double> local_energy;
  std::vector<double> kinetic;  ///< Σ κ_i (∂_i f)²
  Matrix<double> amplitude;     ///< g_k, a row a level.
  Matrix<double> residual;
};

/// Weighted sums over samples, and the means that follow from them.
class Moments {
 public:
  explicit Moments(const Trial& trial);
  void add(const Sample& sample) { add(sample, sample.weight); }
  void add(const Sample& sample, std::span<const double> weights);
  /// Collective.
  void reduce(Communicator ranks) { ranks.sum(sums_.storage()); }

  [[nodiscard]] double count() const { return sums_(0, kCount); }
  [[nodiscard]] double mass() const { return sums_(0, kMass); }
  /// How many equal weights would do as well.
  [[nodiscard]] double effective_count() const { return mass() * mass() / sums_(0, kSquares); }
  /// ⟨κ|∇f|²⟩.
  [[nodiscard]] double kinetic() const { return sums_(0, kKinetic) / mass(); }
  /// The mean of Sample::load.
  [[nodiscard]] double field() const { return sums_(0, kField) / mass(); }
  /// ⟨κ|∇f|² + W⟩: noisier than the mean of E_L, but never below the least W.
  [[nodiscard]] double bounded_energy() const { return kinetic() + field(); }

  /// ⟨g²⟩.
  [[nodiscard]] double norm(std::size_t level) const { return sums_(level + 1, kNorm) / mass(); }
  [[nodiscard]] double mean_residual(std::size_t level) const {
    return sums_(level + 1, kResidual) / mass();
  }
  /// The Rayleigh quotient minus the trial's energy.
  [[nodiscard]] double correction(std::size_t level) const {
    return sums_(level + 1, kOverlap) / sums_(level + 1, kNorm);
  }
  /// ‖(H - λ)u‖²/‖u‖², or the mean square residual of Poisson's equation.
  [[nodiscard]] double variance(std::size_t level) const;
  /// The largest among the levels that matter.
  [[nodiscard]] double variance() const;

 private:
  enum Common : std::size_t { kCount, kMass, kSquares, kKinetic, kField, kColumns };
  enum EachLevel : std::size_t { kNorm, kOverlap, kResidual, kResidualSquares };

  bool poisson_;
  bool free_constant_;
  std::size_t wanted_;
  Matrix<double> sums_;
};

}  // namespace barron::natural
