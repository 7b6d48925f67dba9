#pragma once

#include <memory>
#include <optional>

#include "natural/fit.hpp"
#include "natural/growth.hpp"
#include "natural/ledger.hpp"
#include "natural/marginals.hpp"
#include "natural/plan.hpp"

namespace barron::natural {

/// Improves one trial in rounds, each of several steps of one batch. Rounds of fitting take a
/// Newton or Ritz step. Once these stop paying, a round of checking measures the trial on new
/// samples and grows the network. Everything here is collective but the accessors.
class Trainer {
 public:
  /// `number` picks this trainer's own stream of the random numbers.
  Trainer(const Workshop& workshop, Trial trial, Random random, std::size_t number);
  Trainer(const Workshop& workshop, const Record& state, Random random);
  /// The state at the start of the round; loading it takes the round's steps again.
  [[nodiscard]] Record save() const;

  struct Outcome {
    double work = 0;  ///< Arithmetic operations over all ranks; zero if no round could start.
    /// Where the states lie, if a round of checking has just ended.
    std::optional<Marginals> marginals;
  };

  /// `allowance` is the work left for this trainer, if that is limited.
  Outcome step(std::optional<double> allowance);
  /// Ends a round of fitting that is far enough on, and drops any other.
  void wrap_up();
  /// Lets the network grow from the next round of checking on.
  void allow_growth() { ledger_.growing = 1; }
  /// Adds a constant to the trained network, between rounds.
  void shift(double constant) { trial_.trained().offset += constant; }
  /// Gives excited states a better envelope on the same basis, between rounds.
  void replace_envelope(const Network& envelope);

  [[nodiscard]] const Workshop& workshop() const { return *workshop_; }
  [[nodiscard]] const Trial& trial() const { return trial_; }
  /// The trial, fit to be evaluated anywhere.
  [[nodiscard]] Trial finished_trial() const;
  [[nodiscard]] const Sampler& sampler() const { return *sampler_; }
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  [[nodiscard]] const Random& random() const { return random_; }
  [[nodiscard]] bool between_rounds() const { return !round_; }
  /// Roughly how far the energy is too high.
  [[nodiscard]] double bias() const { return ledger_.variance / ledger_.excitation; }
  /// Whether only rounding is left in the residual.
  [[nodiscard]] bool exact() const;
  [[nodiscard]] bool exhausted() const;
  /// Whether even the best trial keeps failing, so that only a new start can help.
  [[nodiscard]] bool beyond_repair() const { return ledger_.falls > 2; }
  /// Whether a check has followed a growth, or there is nothing to grow for.
  [[nodiscard]] bool proven() const { return ledger_.checks > 1 || exhausted(); }
  /// Arithmetic operations to draw and assess one sample.
  [[nodiscard]] double sample_cost() const { return plan().sample_cost(); }
  /// The size of the terms that add up to the energy, which sets its rounding error.
  [[nodiscard]] double energy_scale() const;
  /// Whether the means of E_L and of κ|∇f|² + W agree to within a scale, as they must unless the
  /// walkers are frozen or have fallen into a false peak of u.
  [[nodiscard]] bool consistent(double energy, double bounded_energy, double scale) const;

 private:
  enum Stream : std::uint64_t { kSampler, kCandidates, kParticles, kOutposts };
  /// A residual this small against the energy's terms is mostly rounding.
  static constexpr double kRoundingResidual = 2e-11;

  struct Round {
    std::unique_ptr<Sampler> first_sampler;
    Moments moments;
    std::unique_ptr<Fit> fit;
    std::optional<Audition> audition;
    std::optional<Marginals> marginals;
    std::size_t steps = 0;
    double samples = 0;
  };

  struct Snapshot {
    Trial trial;
    std::unique_ptr<Sampler> sampler;
  };

  [[nodiscard]] std::unique_ptr<Sampler> make_sampler(const Trial& trial) const;
  [[nodiscard]] Sample assessed(Batch batch) const;
  [[nodiscard]] std::size_t outpost_count() const;
  [[nodiscard]] Sample draw(Sampler::Purpose purpose);
  /// Within a round.
  [[nodiscard]] Sample draw_outposts();
  [[nodiscard]] std::vector<Sample> draw_for_validation(std::vector<Sample>* outposts);
  [[nodiscard]] Plan plan() const { return {*workshop_, trial_, ledger_, *sampler_}; }
  void follow();
  void begin_round();
  /// Returns the work done.
  double add_batch();
  void restrain_tails(double mass, double typical);
  void set_stray_margin(const std::vector<Sample>& samples);
  void keep_as_fallback(const Moments& moments);
  /// Whether the trial may still find a narrow well, which upsets weights and variance alike.
  [[nodiscard]] bool exploring() const;
  /// Whether the samples are in a false peak of u.
  [[nodiscard]] bool fell(const Moments& moments) const;
  /// Goes back to the best trial if a round shows that a step went wrong unseen.
  bool recover(const Moments& moments);
  void finish_fit();
  void finish_check(std::optional<double> allowance);
  void adopt(Trial next, std::vector<Sample>& samples);
  void grow(std::optional<double> allowance);
  [[nodiscard]] bool far_from_fitted(double gain, double held_back) const;
  [[nodiscard]] bool worth_another_fit(bool undone) const;

  const Workshop* workshop_;
  std::size_t number_;
  Random random_;
  Trial trial_;
  Ledger ledger_;
  std::unique_ptr<Sampler> sampler_;
  /// The best trial checked so far, to go back to after a bad step.
  std::optional<Snapshot> fallback_;
  std::optional<Round> round_;
};

}  // namespace barron::natural
