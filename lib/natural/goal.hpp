#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "natural/tally.hpp"

namespace barron::natural {

/// What the trainers say of the result, before it is measured.
struct Forecast {
  double energy = 0;
  double variance = 0;
  double parameters = 0;
  /// The part of the accuracy that only training can lower.
  double bias = 0;
  /// The standard error times the square root of the work spent on measuring.
  double noise_at_unit_work = 0;
  double default_tolerance = 0;
  /// Whether the search is far enough on to be judged by its accuracy.
  bool settled = false;
  bool exhausted = false;
  /// Whether there is no result to be had, however long it runs.
  bool hopeless = false;
};

/// A trainer whose trial is part of the result, and how many times its errors count.
struct Subject {
  const Trainer* trainer;
  double multiplicity;
};

/// One equation's side of the method: what to train, and how measurements make up the result.
/// Collective, but for the const members other than save().
class Goal {
 public:
  virtual ~Goal() = default;

  /// One batch for each trainer that matters now. Returns the work done: zero if there is no time.
  virtual double train(std::optional<double> allowance) = 0;
  /// Brings the trainers to a state that can be measured.
  virtual void wrap_up() = 0;

  [[nodiscard]] virtual Forecast forecast() const = 0;
  [[nodiscard]] virtual std::vector<Subject> subjects() const = 0;
  /// From one tally for each subject. The caller fills in the tolerance.
  [[nodiscard]] virtual Measurement conclude(std::span<const Tally> tallies) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Solution> solution() const = 0;

  [[nodiscard]] virtual Record save() const = 0;
  virtual void load(const Record& state) = 0;
  virtual void start_from(const Record& solution) = 0;
};

[[nodiscard]] std::unique_ptr<Goal> make_spectrum_goal(const Problem& problem,
                                                       const Settings& settings, Random random,
                                                       Communicator ranks);

[[nodiscard]] std::unique_ptr<Goal> make_poisson_goal(const Problem& problem,
                                                      const Settings& settings, Random random,
                                                      Communicator ranks);

}  // namespace barron::natural
