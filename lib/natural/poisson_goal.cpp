#include <algorithm>
#include <cmath>

#include "natural/algebra.hpp"
#include "natural/framing.hpp"
#include "natural/goal.hpp"
#include "natural/knots.hpp"
#include "natural/norm.hpp"
#include "natural/product_state.hpp"
#include "natural/proposals.hpp"
#include "stats/sobol.hpp"

namespace barron::natural {
namespace {

constexpr double kDefaultTolerance = 1e-4;

Workshop poisson_workshop(const Problem& problem, const Settings& settings, Communicator ranks) {
  Part part = poisson_part(problem);
  Couplings couplings = part.field.couplings();
  const double constant = problem.source.constant();
  part.field = part.field + Field(part.dimension(), "--source",
                                  [constant](const Points&, std::span<double> values) {
                                    std::ranges::fill(values, constant);
                                  });
  return {std::move(part), std::move(couplings), settings, ranks};
}

/// The solution shares the source's symmetry. The source has no wells, so all of the box is tested.
Terrain poisson_terrain(const Part& part, Random random) {
  Well whole;
  for (const Interval range : part.domain.box) {
    whole.centre.push_back(range.middle());
    whole.widths.push_back(range.length() / 2);
    whole.radii.push_back(0);
  }
  Terrain terrain{{{whole}, part.domain.box}, {}, {}};
  terrain.symmetry = find_symmetry(part, terrain.survey, random);
  // Pooled features would need many terms to cancel down to a product of distinct coordinates.
  terrain.symmetry.permutations = terrain.symmetry.permutations && part.dimension() > kHighestOrder;
  terrain.knots = find_knots(part, whole, terrain.symmetry, random);
  const double power = part.domain.boundary == Boundary::kDirichlet ? 1 : 0;
  terrain.powers.assign(part.dimension(), {power, power});
  return terrain;
}

class PoissonGoal final : public Goal {
 public:
  PoissonGoal(const Problem& problem, const Settings& settings, Random random, Communicator ranks)
      : domain_(problem.domain),
        workshop_(poisson_workshop(problem, settings, ranks)),
        random_(random),
        trainer_(start(first_trial())) {}

  double train(std::optional<double> allowance) override { return trainer_.step(allowance).work; }

  void wrap_up() override {
    trainer_.wrap_up();
    if (trainer_.trial().free_constant()) {
      trainer_.shift(-mean_value(trainer_.trial().trained(), workshop_.ranks));
    }
  }

  [[nodiscard]] Forecast forecast() const override {
    const Ledger& ledger = trainer_.ledger();
    const std::vector<double>& parameters = trainer_.trial().trained().parameters;
    Forecast forecast;
    forecast.energy = volume() * ledger.poisson_energy;
    forecast.variance = ledger.variance * std::pow(trainer_.trial().scale, 2);
    forecast.parameters = static_cast<double>(parameters.size());
    forecast.bias = std::sqrt(ledger.variance / std::max(ledger.norm, 1e-300)) / ledger.excitation;
    forecast.default_tolerance = kDefaultTolerance;
    forecast.settled = ledger.checks > 0;
    forecast.exhausted = trainer_.exhausted();
    return forecast;
  }

  [[nodiscard]] std::vector<Subject> subjects() const override { return {{&trainer_, 1}}; }

  [[nodiscard]] Measurement conclude(std::span<const Tally> tallies) const override {
    Quantity energy = tallies.front().poisson_energy();
    energy.estimate = {volume() * energy.estimate.value, volume() * energy.estimate.error};
    Measurement measurement;
    measurement.energies = {energy};
    return measurement;
  }

  [[nodiscard]] std::unique_ptr<Solution> solution() const override {
    return make_solution(
        {domain_, {{workshop_.part.copies, trainer_.trial(), std::nullopt}}, {{}}});
  }

  [[nodiscard]] Record save() const override { return trainer_.save(); }
  void load(const Record& state) override { trainer_ = Trainer(workshop_, state, random_); }

  void start_from(const Record& solution) override {
    SolvedPart earlier = initial_states(solution, domain_, Trial::Role::kPoisson).parts.front();
    const Basis& basis = trainer_.trial().trained().basis();
    const Basis& other = earlier.lowest.trained().basis();
    if (earlier.copies == workshop_.part.copies && basis.kinetic == other.kinetic &&
        to_record(basis.symmetry) == to_record(other.symmetry)) {
      trainer_ = start(std::move(earlier.lowest));
    }
  }

 private:
  [[nodiscard]] double volume() const {
    double product = 1;
    for (const Interval range : domain_.box) {
      product *= range.length();
    }
    return product;
  }

  [[nodiscard]] Trial first_trial() const {
    const auto basis = whole_box(workshop_.part, poisson_terrain(workshop_.part, random_));
    std::vector<Term> terms = first_terms(*basis, workshop_.couplings);
    Trial trial{Trial::Role::kPoisson, Network(basis), {}};
    if (!trial.free_constant()) {
      terms.insert(terms.begin(), Term());
    }
    trial.factors.emplace_back(basis, std::move(terms));
    // A scale that makes the factor about 1 in size lets the ridge and the particles work as usual.
    const double source = std::sqrt(Trainer(workshop_, trial, random_, 0).ledger().variance);
    trial.scale = source > 0 ? source / basis->least_stiffness() : 1;
    return trial;
  }

  [[nodiscard]] Trainer start(Trial trial) const {
    Trainer trainer(workshop_, std::move(trial), random_, 0);
    trainer.allow_growth();
    return trainer;
  }

  Domain domain_;
  Workshop workshop_;
  Random random_;
  Trainer trainer_;
};

}  // namespace

std::unique_ptr<Goal> make_poisson_goal(const Problem& problem, const Settings& settings,
                                        Random random, Communicator ranks) {
  return std::make_unique<PoissonGoal>(problem, settings, random, ranks);
}

}  // namespace barron::natural
