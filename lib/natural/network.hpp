#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "io/record.hpp"
#include "natural/axis.hpp"
#include "natural/radial.hpp"
#include "natural/symmetry.hpp"
#include "natural/term.hpp"

namespace barron::natural {

/// The features of all coordinates: the network's inputs.
struct Basis {
  Symmetry symmetry;
  std::vector<Axis> axes;       ///< One a class of the symmetry.
  std::vector<double> kinetic;  ///< κ, one a coordinate.

  [[nodiscard]] std::size_t dimension() const { return kinetic.size(); }
  [[nodiscard]] const Axis& axis(std::size_t site) const {
    return axes[symmetry.class_of(site, dimension())];
  }
  [[nodiscard]] const Frame& frame(std::size_t site) const { return axis(site).frame(); }
  [[nodiscard]] std::size_t features() const { return axes.front().features(); }
  [[nodiscard]] std::size_t most_knots() const;
  /// Roughly the excitation energy of a term: κ⟨|∇T|²⟩ / ⟨T²⟩.
  [[nodiscard]] double stiffness(const Term& term) const;
  /// That of the first feature: an energy scale that never vanishes.
  [[nodiscard]] double least_stiffness() const { return stiffness(Term().with(0, 0)); }
};

/// Hidden units a·tanh(w·y + b), where y is the first `features` features of every coordinate, or
/// the pooled ones. Under a mirror each unit is summed with its image.
struct ParticleShape {
  std::size_t count = 0;
  std::size_t features = 0;
  bool pooled = false;

  [[nodiscard]] std::size_t inputs(std::size_t dimension) const {
    return pooled ? features : features * dimension;
  }
  /// a, b, then w.
  [[nodiscard]] std::size_t parameters_each(std::size_t dimension) const {
    return 2 + inputs(dimension);
  }
};

/// The hidden layer, laid out for the kernels. Input k·d + i is φ_k(x_i).
struct Wiring {
  /// A product of the `order` inputs listed from inputs[first], and `repeats` - 1 more with every
  /// input's number raised by one each time.
  struct Run {
    std::uint32_t first;
    std::uint16_t order;
    std::uint16_t repeats;
  };

  /// Some of the terms, sorted so that the kernels' branches are predictable.
  struct Layer {
    std::array<std::vector<std::uint32_t>, kHighestOrder + 1> by_order;
    std::vector<std::uint32_t> pooled;
    std::size_t size = 0;
  };

  Wiring(const Basis& basis, std::vector<Term> all_terms, ParticleShape particle_shape,
         std::vector<Radial> all_radials);

  std::vector<Term> terms;
  ParticleShape particles;
  std::vector<Radial> radials;
  std::vector<std::uint32_t> inputs;
  std::vector<Run> runs;
  std::vector<std::uint32_t> first_run;  ///< Of each term, then the number of runs.
  Layer direct;
  /// With two images, the odd terms; else none.
  Layer gated;
  std::vector<double> copies;  ///< How many products each term sums.
  std::size_t site_features = 0;
  std::size_t pooled_features = 0;
  double cost = 0;  ///< Rough arithmetic operations a point.
};

/// The two-layer network  F(x) = offset + Σ θ_p term_p(x) + Σ a tanh(w·y(x) + b) + radial
/// units, or that with log cosh(Σ θ_p term_p(x)) in place of the odd terms.
/// A copy shares the basis and the wiring, and has its own parameters.
class Network {
 public:
  Network() = default;
  /// With all parameters zero.
  explicit Network(std::shared_ptr<const Basis> basis, std::vector<Term> terms = {},
                   ParticleShape particles = {}, std::vector<Radial> radials = {});
  Network(const std::shared_ptr<const Basis>& basis, const Record& record);
  /// Without the basis.
  [[nodiscard]] Record to_record() const;

  [[nodiscard]] const Basis& basis() const { return *basis_; }
  [[nodiscard]] const std::shared_ptr<const Basis>& shared_basis() const { return basis_; }
  [[nodiscard]] std::size_t dimension() const { return basis_->dimension(); }
  [[nodiscard]] const Wiring& wiring() const { return *wiring_; }
  [[nodiscard]] const std::vector<Term>& terms() const { return wiring_->terms; }
  [[nodiscard]] std::span<const double> particle(std::size_t index) const;
  [[nodiscard]] std::span<double> particle(std::size_t index);
  /// Where the coefficients of one kind of radial unit start among the parameters.
  [[nodiscard]] std::size_t first_of_radial(std::size_t kind) const {
    return parameters.size() - (wiring_->radials.size() - kind) * Radial::kUnits;
  }

  /// The same function, with room for more terms and, in all, `particles`.
  [[nodiscard]] Network extended(std::span<const Term> more, ParticleShape particles) const;

  /// The network of the listed terms, and all the other units.
  [[nodiscard]] Network only(std::span<const std::size_t> kept) const;

  /// The terms' coefficients, each particle's parameters, then the radial units' coefficients.
  std::vector<double> parameters;
  double offset = 0;

 private:
  std::shared_ptr<const Basis> basis_;
  std::shared_ptr<const Wiring> wiring_;
};

[[nodiscard]] Record to_record(const Basis& basis);
[[nodiscard]] std::shared_ptr<const Basis> basis_from(const Record& record);

}  // namespace barron::natural
