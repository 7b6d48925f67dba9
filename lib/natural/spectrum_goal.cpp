#include <algorithm>
#include <cmath>
#include <deque>
#include <numbers>

#include "natural/excited_search.hpp"
#include "natural/goal.hpp"
#include "natural/product_state.hpp"
#include "natural/records.hpp"
#include "natural/spectrum.hpp"

namespace barron::natural {
namespace {

enum Stream : std::uint64_t { kSurvey, kGround, kExcited };

/// Trainers rest while their error is under this share of the largest.
constexpr double kRestingShare = 0.1;

/// The searches of one part. They point into it, so it never moves.
struct Branch {
  Branch(Workshop own, const Survey& survey, Random numbers)
      : workshop(std::move(own)),
        random(numbers),
        terrain(chart(workshop.part, survey, random.stream(kSurvey))),
        ground(workshop, terrain, random.stream(kGround)) {}
  Branch(const Branch&) = delete;
  Branch& operator=(const Branch&) = delete;
  ~Branch() = default;

  [[nodiscard]] double copies() const { return static_cast<double>(workshop.part.copies.size()); }
  [[nodiscard]] double ground_error() const {
    return copies() * (ground.best().bias() + ground.doubt());
  }

  Workshop workshop;
  Random random;
  Terrain terrain;
  GroundSearch ground;
  std::optional<ExcitedSearch> excited;
};

/// Each rank surveys its share of the parts, and all get the same numbers.
std::vector<Survey> survey_all(const std::vector<Part>& parts, Random random, Communicator ranks) {
  std::vector<double> own;
  ranks.together([&] {
    const Range share = ranks.share(parts.size());
    for (std::size_t index = share.first; index < share.first + share.count; ++index) {
      const std::vector<double> numbers =
          survey(parts[index], random.stream(index).stream(kSurvey)).pack();
      own.push_back(static_cast<double>(numbers.size()));
      own.append_range(numbers);
    }
  });
  const std::vector<double> all = ranks.concatenate(own);
  std::vector<Survey> surveys;
  for (std::size_t at = 0; at < all.size(); at += 1 + static_cast<std::size_t>(all[at])) {
    surveys.push_back(
        Survey::unpack(std::span(all).subspan(at + 1, static_cast<std::size_t>(all[at])),
                       parts[surveys.size()].dimension()));
  }
  return surveys;
}

class SpectrumGoal final : public Goal {
 public:
  SpectrumGoal(const Problem& problem, const Settings& settings, Random random, Communicator ranks)
      : problem_(problem) {
    std::vector<Part> parts = independent_parts(problem);
    const std::vector<Survey> surveys = survey_all(parts, random, ranks);
    for (std::size_t index = 0; index < parts.size(); ++index) {
      Couplings couplings = parts[index].field.couplings();
      branches_.emplace_back(
          Workshop{std::move(parts[index]), std::move(couplings), settings, ranks}, surveys[index],
          random.stream(index));
    }
  }

  double train(std::optional<double> allowance) override {
    std::vector<Task> tasks = open_tasks();
    const double largest = std::ranges::max(tasks, {}, &Task::error).error;
    std::erase_if(tasks, [&](const Task& task) { return task.error < kRestingShare * largest; });
    if (allowance) {
      *allowance /= static_cast<double>(tasks.size());
    }
    double work = 0;
    for (const Task& task : tasks) {
      Branch& branch = *task.branch;
      work += task.excited ? start_excited(branch).step(branch.ground.best(), allowance)
                           : branch.ground.step(allowance);
    }
    return work;
  }

  void wrap_up() override {
    for (Branch& branch : branches_) {
      branch.ground.wrap_up();
      if (problem_.states > 1) {
        // However short the run, the levels need one fit to differ at all.
        ExcitedSearch& excited = start_excited(branch);
        while (excited.trainer().ledger().rounds == 0) {
          excited.step(branch.ground.best(), std::nullopt);
        }
        excited.wrap_up();
      }
    }
  }

  [[nodiscard]] Forecast forecast() const override {
    Forecast forecast;
    forecast.energy = problem_.potential.constant();
    forecast.settled = forecast.exhausted = true;
    double kinetic = 0;
    double excited_bias = 0;
    const std::vector<bool> needed = excited_parts();
    for (std::size_t index = 0; index < branches_.size(); ++index) {
      const Branch& branch = branches_[index];
      const Trainer& ground = branch.ground.best();
      forecast.energy += branch.copies() * ground.trial().energies[0];
      forecast.variance += branch.copies() * ground.ledger().variance;
      forecast.bias += branch.ground_error();
      kinetic += branch.copies() * ground.ledger().kinetic;
      forecast.settled = forecast.settled && branch.ground.settled();
      forecast.exhausted = forecast.exhausted && branch.ground.exhausted();
      forecast.hopeless = forecast.hopeless || !branch.ground.failure().empty();
      if (needed[index]) {
        forecast.settled = forecast.settled && branch.excited && branch.excited->trainer().proven();
        forecast.exhausted =
            forecast.exhausted && branch.excited && branch.excited->trainer().exhausted();
        excited_bias =
            std::max(excited_bias, branch.excited ? branch.excited->trainer().bias() : 0);
      }
    }
    forecast.bias += excited_bias;
    for (const auto [trainer, multiplicity] : subjects()) {
      // Sobol points in few coordinates do far better than independent ones.
      const double advantage = trainer->sampler().covers_window() ? 10 : 1;
      forecast.noise_at_unit_work +=
          multiplicity * std::sqrt(2 * trainer->ledger().variance * trainer->sample_cost()) /
          advantage;
      forecast.parameters += static_cast<double>(trainer->trial().trained().parameters.size());
    }
    forecast.default_tolerance = kDefaultTolerance * std::max(kinetic, least_kinetic_energy());
    return forecast;
  }

  [[nodiscard]] std::vector<Subject> subjects() const override {
    std::vector<Subject> all;
    for (const Branch& branch : branches_) {
      all.push_back({&branch.ground.best(), branch.copies()});
      if (branch.excited) {
        all.push_back({&branch.excited->trainer(), 1});
      }
    }
    return all;
  }

  [[nodiscard]] Measurement conclude(std::span<const Tally> tallies) const override {
    std::vector<MeasuredPart> parts;
    std::string failure;
    const std::vector<bool> needed = excited_parts();
    auto tally = tallies.begin();
    for (const Branch& branch : branches_) {
      const bool matters = needed[parts.size()];
      parts.push_back({branch.workshop.part.copies.size(), &*tally++, nullptr,
                       branch.ground.doubt(), branch.ground.breaks_symmetry()});
      failure = failure.empty() ? branch.ground.failure() : failure;
      if (branch.excited) {
        parts.back().excited = &*tally++;
        failure = failure.empty() && matters ? branch.excited->failure() : failure;
      }
    }
    Measurement measurement = combine(problem_, parts);
    measurement.unreliable = failure.empty() ? measurement.unreliable : failure;
    return measurement;
  }

  [[nodiscard]] std::unique_ptr<Solution> solution() const override {
    ProductStates states{problem_.domain, {}, occupations(problem_.states)};
    for (const Branch& branch : branches_) {
      states.parts.push_back(
          {branch.workshop.part.copies, branch.ground.best().finished_trial(), std::nullopt});
      if (branch.excited) {
        states.parts.back().excited = branch.excited->trainer().finished_trial();
      }
    }
    return make_solution(std::move(states));
  }

  [[nodiscard]] Record save() const override {
    Record state;
    set_list(state, "parts", branches_, [](const Branch& branch) {
      Record record;
      record.set_child("ground", branch.ground.save());
      if (branch.excited) {
        record.set_child("excited", branch.excited->save());
      }
      return record;
    });
    return state;
  }

  void load(const Record& state) override {
    const std::vector<const Record*> parts = list_in(state, "parts");
    require_stored(parts.size() == branches_.size(), "parts");
    for (std::size_t index = 0; index < parts.size(); ++index) {
      Branch& branch = branches_[index];
      branch.ground = GroundSearch(branch.workshop, branch.terrain, branch.random.stream(kGround),
                                   parts[index]->child("ground"));
      if (parts[index]->has("excited")) {
        branch.excited.emplace(branch.workshop, branch.terrain, branch.random.stream(kExcited),
                               parts[index]->child("excited"));
      }
    }
  }

  void start_from(const Record& solution) override {
    const ProductStates earlier = initial_states(solution, problem_.domain, Trial::Role::kGround);
    for (Branch& branch : branches_) {
      for (const SolvedPart& part : earlier.parts) {
        if (std::ranges::contains(part.copies, branch.workshop.part.copies.front())) {
          branch.ground.start_from(part.lowest);
        }
      }
    }
  }

 private:
  static constexpr double kDefaultTolerance = 1e-4;

  struct Task {
    Branch* branch;
    bool excited;
    double error;
  };

  /// The searches that can still gain; all of them, if none can and the run must go on.
  [[nodiscard]] std::vector<Task> open_tasks() {
    constexpr double kUrgent = std::numeric_limits<double>::max();
    std::vector<Task> open;
    std::vector<Task> spent;
    const std::vector<bool> needed = excited_parts();
    for (std::size_t index = 0; index < branches_.size(); ++index) {
      Branch& branch = branches_[index];
      const GroundSearch& ground = branch.ground;
      (ground.exhausted() ? spent : open)
          .push_back({&branch, false, ground.settled() ? branch.ground_error() : kUrgent});
      if (needed[index] && ground.settled()) {
        const Trainer* trainer = branch.excited ? &branch.excited->trainer() : nullptr;
        // The envelope's errors are in every level, so the ground state keeps ahead.
        (trainer != nullptr && trainer->exhausted() ? spent : open)
            .push_back({&branch, true,
                        trainer != nullptr && trainer->proven() ? trainer->bias() * kRestingShare
                                                                : kUrgent});
      }
    }
    return open.empty() ? spent : open;
  }

  ExcitedSearch& start_excited(Branch& branch) const {
    if (!branch.excited) {
      branch.excited.emplace(branch.terrain, branch.ground.best(), problem_.states,
                             branch.random.stream(kExcited));
    }
    return *branch.excited;
  }

  [[nodiscard]] std::vector<Occupation> occupations(std::size_t count) const {
    std::vector<std::vector<double>> levels;
    std::vector<std::size_t> copies;
    for (const Branch& branch : branches_) {
      copies.push_back(branch.workshop.part.copies.size());
      levels.push_back(branch.excited ? branch.excited->trainer().trial().energies
                                      : std::vector{0.0});
      levels.back().resize(std::min(levels.back().size(), problem_.states));
    }
    return lowest_occupations(levels, copies, count);
  }

  /// Which parts have a level that may be in one of the states sought.
  [[nodiscard]] std::vector<bool> excited_parts() const {
    std::vector<bool> needed(branches_.size(), problem_.states > 1);
    if (problem_.states == 1 || !std::ranges::all_of(branches_, [](const Branch& branch) {
          return branch.excited && branch.excited->trainer().proven();
        })) {
      return needed;
    }
    const auto rise = [&](std::size_t part, std::size_t level) {
      const std::vector<double>& energies = branches_[part].excited->trainer().trial().energies;
      return energies[level] - energies[0];
    };
    double highest = 0;
    const std::vector<Occupation> states = occupations(problem_.states);
    for (const Excitation excitation : states.back()) {
      highest += rise(excitation.part, excitation.level);
    }
    for (std::size_t part = 0; part < branches_.size(); ++part) {
      needed[part] = rise(part, 1) - 10 * branches_[part].excited->trainer().bias() <= highest;
    }
    return needed;
  }

  /// κπ²/L², so that a flat state has a tolerance too.
  [[nodiscard]] double least_kinetic_energy() const {
    double least = std::numeric_limits<double>::max();
    for (std::size_t site = 0; site < problem_.kinetic.size(); ++site) {
      least =
          std::min(least, problem_.kinetic[site] *
                              std::pow(std::numbers::pi / problem_.domain.box[site].length(), 2));
    }
    return problem_.domain.boundary == Boundary::kOpen ? 0 : least;
  }

  Problem problem_;
  std::deque<Branch> branches_;
};

}  // namespace

std::unique_ptr<Goal> make_spectrum_goal(const Problem& problem, const Settings& settings,
                                         Random random, Communicator ranks) {
  return std::make_unique<SpectrumGoal>(problem, settings, random, ranks);
}

}  // namespace barron::natural
