#include "natural/natural.hpp"

#include <algorithm>
#include <cmath>

#include "natural/goal.hpp"
#include "natural/pace.hpp"
#include "natural/records.hpp"

namespace barron::natural {
namespace {

/// Without a budget, a last measurement gets this share of the work of training.
constexpr double kMeasuringShare = 0.4;
constexpr double kLeastMeasuringWork = 2e8;
/// An observable has noise even in the exact state, so it gets about half a second at least.
constexpr double kLeastObservingWork = 8e9;
/// A slice of a measurement: about ten milliseconds.
constexpr double kSliceWork = 2e8;

/// Plans a run: when to stop training, and how long to measure. Work is counted in arithmetic
/// operations by a model, so that only a budget makes a run depend on the clock.
class NaturalMethod final : public Method {
 public:
  NaturalMethod(std::unique_ptr<Goal> goal, bool observing, Communicator ranks)
      : goal_(std::move(goal)),
        least_work_(observing ? kLeastObservingWork : 0),
        forecast_(goal_->forecast()),
        pace_(ranks.size()) {}

  Next step(const Outlook& outlook) override {
    tallies_.clear();
    pace_.observe(outlook.seconds, work_);
    const double work = goal_->train(time_left(outlook));
    out_of_time_ = work == 0;
    steps_ += out_of_time_ ? 0 : 1;
    work_ += work;
    forecast_ = goal_->forecast();
    // With no tolerance, a run goes on to its last step even if nothing is left to gain.
    const bool to_the_last_step = outlook.tolerance == 0 && outlook.step_limit;
    spent_ = forecast_.hopeless || (forecast_.exhausted && !to_the_last_step);
    probing_ = !exhausted() && within_reach(tolerance(outlook));
    return probing_ || exhausted() ? Next::kMeasure : Next::kStep;
  }

  std::optional<Measurement> measure(const Outlook& outlook) override {
    if (tallies_.empty()) {
      begin_measurement(outlook);
    }
    measuring_pace_.observe(outlook.seconds, measured_work_);
    const double slice = advance_tallies();
    if (!std::ranges::all_of(tallies_, &Tally::ready)) {
      return std::nullopt;
    }
    Measurement measurement = goal_->conclude(tallies_);
    measurement.tolerance = tolerance(outlook);
    double accuracy = 0;
    double bias = 0;
    for (const Quantity& level : measurement.energies) {
      const double noise = forecast_.noise_at_unit_work > 0 ? 3 * level.estimate.error : 0;
      accuracy = std::max(accuracy, level.accuracy.value_or(0));
      bias = std::max(bias, level.accuracy.value_or(0) - noise);
    }
    measurement.converged = forecast_.settled && measurement.unreliable.empty() &&
                            accuracy <= measurement.tolerance && measurement.tolerance > 0;
    const bool last = !probing_ || (outlook.step_limit && steps_ >= *outlook.step_limit);
    const double since_ready = measured_work_ - ready_work_;
    ready_work_ = measured_work_;
    const bool no_time =
        outlook.deadline && measuring_pace_.work_in(*outlook.deadline - outlook.seconds) <
                                slice + std::min(since_ready, measured_work_ / 8);
    const bool no_work = (!last || !outlook.deadline) && measured_work_ >= planned_work_;
    const bool no_hope = forecast_.hopeless || (!last && bias > 0.8 * measurement.tolerance);
    const bool too_short = (measurement.converged || last) && measured_work_ < least_work_;
    if (!(no_time || no_hope || (!too_short && (measurement.converged || no_work)))) {
      return std::nullopt;
    }
    // The forecast was too hopeful, so the next attempt waits for a better one.
    next_probe_ = std::min(next_probe_,
                           forecast_.bias * std::min(0.5, 0.7 * measurement.tolerance / accuracy));
    probing_ = false;
    pace_.restart();
    tallies_.clear();
    return measurement;
  }

  [[nodiscard]] Record save() const override {
    Record state;
    state.set_child("goal", goal_->save());
    state.set_integer("steps", steps_);
    state.set("work", work_);
    state.set("next_probe", next_probe_);
    state.set_integer("probing", probing_ ? 1 : 0);
    state.set_integer("spent", spent_ ? 1 : 0);
    state.set("planned_work", planned_work_);
    state.set("measured_work", measured_work_);
    set_list(state, "tallies", tallies_, &Tally::save);
    state.set_reals("tally_work", tally_work_);
    return state;
  }

  void load(const Record& state) override {
    goal_->load(state.child("goal"));
    forecast_ = goal_->forecast();
    steps_ = state.integer("steps");
    work_ = state.real("work");
    next_probe_ = state.real("next_probe");
    probing_ = state.integer("probing") != 0;
    spent_ = state.integer("spent") != 0;
    planned_work_ = state.real("planned_work");
    ready_work_ = measured_work_ = state.real("measured_work");
    tally_work_ = state.reals("tally_work");
    const std::vector<Subject> subjects = goal_->subjects();
    const std::vector<const Record*> tallies = list_in(state, "tallies");
    require_stored(tallies.empty() ||
                       (tallies.size() == subjects.size() && tallies.size() == tally_work_.size()),
                   "measurements");
    for (std::size_t index = 0; index < tallies.size(); ++index) {
      tallies_.emplace_back(*subjects[index].trainer, *tallies[index]);
    }
  }

  void start_from(const Record& solution) override {
    goal_->start_from(solution);
    forecast_ = goal_->forecast();
  }

  [[nodiscard]] std::int64_t steps() const override { return steps_; }
  [[nodiscard]] bool exhausted() const override { return spent_ || out_of_time_; }

  /// More where noise, not bias, will limit the accuracy.
  [[nodiscard]] double measuring_seconds(double budget) const override {
    const double noise = 2 * forecast_.noise_at_unit_work / std::sqrt(pace_.work_in(budget / 3));
    const double noise_share = noise > 0 ? noise / (noise + forecast_.bias) : 0;
    return budget * (0.08 + 0.42 * noise_share);
  }

  [[nodiscard]] std::map<std::string, double> figures() const override {
    return {{"energy", forecast_.energy},
            {"variance", forecast_.variance},
            {"parameters", forecast_.parameters}};
  }

  [[nodiscard]] std::unique_ptr<Solution> solution() const override { return goal_->solution(); }

 private:
  [[nodiscard]] double tolerance(const Outlook& outlook) const {
    return outlook.tolerance.value_or(forecast_.default_tolerance);
  }

  [[nodiscard]] std::optional<double> time_left(const Outlook& outlook) const {
    return outlook.deadline ? std::optional(pace_.work_in(*outlook.deadline - outlook.seconds))
                            : std::nullopt;
  }

  /// Whether a measurement that costs no more than the training so far should meet the tolerance.
  [[nodiscard]] bool within_reach(double tolerance) const {
    const double noise =
        forecast_.noise_at_unit_work / std::sqrt(std::max(work_, kLeastMeasuringWork));
    return tolerance > 0 && forecast_.settled && forecast_.bias <= next_probe_ &&
           2.5 * forecast_.bias + 3 * noise <= tolerance;
  }

  void begin_measurement(const Outlook& outlook) {
    goal_->wrap_up();
    forecast_ = goal_->forecast();
    planned_work_ = std::max((probing_ ? 2 : kMeasuringShare) * work_, kLeastMeasuringWork);
    planned_work_ = probing_ ? planned_work_ : time_left(outlook).value_or(planned_work_);
    ready_work_ = measured_work_ = 0;
    measuring_pace_ = pace_;
    measuring_pace_.restart();
    const std::vector<Subject> subjects = goal_->subjects();
    for (const Subject& subject : subjects) {
      tallies_.emplace_back(*subject.trainer, planned_work_ / static_cast<double>(subjects.size()));
    }
    tally_work_.assign(subjects.size(), 0);
  }

  /// Gives a slice of work to the tallies that are not ready, or else to the one whose noise it
  /// lowers most.
  double advance_tallies() {
    const std::vector<Subject> subjects = goal_->subjects();
    const auto need = [&](std::size_t index) {
      const Trainer& trainer = *subjects[index].trainer;
      return subjects[index].multiplicity *
             std::sqrt(trainer.ledger().variance * trainer.sample_cost()) / tally_work_[index];
    };
    std::size_t chosen = static_cast<std::size_t>(
        std::ranges::find_if_not(tallies_, &Tally::ready) - tallies_.begin());
    if (chosen == tallies_.size()) {
      chosen = 0;
      for (std::size_t index = 1; index < tallies_.size(); ++index) {
        chosen = need(index) > need(chosen) ? index : chosen;
      }
    }
    // A tally that has caught up stops, so that all can be ready at once.
    const double wanted = tallies_[chosen].ready() ? tally_work_[chosen] / 10 : 0;
    double work = 0;
    do {
      work += tallies_[chosen].advance();
    } while (work < kSliceWork && (!tallies_[chosen].ready() || work < wanted));
    tally_work_[chosen] += work;
    measured_work_ += work;
    return work;
  }

  std::unique_ptr<Goal> goal_;
  double least_work_;  ///< Of a measurement that ends the run.
  Forecast forecast_;
  Pace pace_;
  Pace measuring_pace_ = pace_;
  std::int64_t steps_ = 0;
  double work_ = 0;
  bool out_of_time_ = false;
  bool spent_ = false;

  /// Whether the measurement under way only tests the tolerance, and the bias at which to try next.
  bool probing_ = false;
  double next_probe_ = std::numeric_limits<double>::max();
  std::vector<Tally> tallies_;
  std::vector<double> tally_work_;
  double planned_work_ = 0;
  double measured_work_ = 0;
  double ready_work_ = 0;
};

}  // namespace

std::unique_ptr<Method> make_method(const Problem& problem, const Settings& settings, Random random,
                                    Communicator ranks) {
  if (problem.states > kMostStates) {
    throw InputError("--states: the natural method finds at most " + std::to_string(kMostStates) +
                     " levels");
  }
  const auto make_goal =
      problem.equation == Equation::kPoisson ? make_poisson_goal : make_spectrum_goal;
  return std::make_unique<NaturalMethod>(make_goal(problem, settings, random, ranks),
                                         !problem.observables.empty(), ranks);
}

}  // namespace barron::natural
