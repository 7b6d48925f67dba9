#include "natural/spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "natural/product_state.hpp"

namespace barron::natural {
namespace {

/// The second-order estimate of the bias is itself uncertain, and misses the slowest modes.
constexpr double kBiasMargin = 1.6;
constexpr double kStandardErrors = 3;

/// Adds up quantities whose noise is independent and whose biases are not.
class Sum {
 public:
  explicit Sum(double constant) : value_(constant) {}

  void add(double count, Estimate estimate, double systematic) {
    value_ += count * estimate.value;
    error_ = std::hypot(error_, count * estimate.error);
    systematic_ += count * systematic;
  }
  void add(double count, const Quantity& quantity) {
    add(count, quantity.estimate,
        quantity.accuracy.value_or(0) - kStandardErrors * quantity.estimate.error);
  }

  [[nodiscard]] Quantity total() const {
    const double rounding = 2 * std::numeric_limits<double>::epsilon() * std::abs(value_);
    return {{value_, error_}, systematic_ + kStandardErrors * error_ + rounding};
  }

 private:
  double value_;
  double error_ = 0;
  double systematic_ = 0;
};

double systematic(const Level& level) {
  return kBiasMargin * level.bias + level.allowance;
}

double spread(const Level& level) {
  return 2 * (systematic(level) + kStandardErrors * level.energy.error);
}

std::vector<Level> levels_of(const MeasuredPart& part, std::size_t count) {
  std::vector<Level> levels{part.ground->level(0)};
  levels[0].allowance += part.doubt;
  for (std::size_t index = 1; part.excited != nullptr && index < count; ++index) {
    levels.push_back(part.excited->level(index));
    // The lowest level is found twice. A difference beyond both errors counts against the others.
    const Level again = part.excited->level(0);
    levels.back().allowance += std::max(0.0, std::abs(again.energy.value - levels[0].energy.value) -
                                                 spread(again) - spread(levels[0]));
  }
  return levels;
}

std::vector<Quantity> energies(const Problem& problem, std::span<const MeasuredPart> parts) {
  std::vector<std::vector<Level>> levels;
  std::vector<std::vector<double>> values;
  std::vector<std::size_t> copies;
  for (const MeasuredPart& part : parts) {
    levels.push_back(levels_of(part, problem.states));
    std::ranges::transform(levels.back(), std::back_inserter(values.emplace_back()),
                           [](const Level& level) { return level.energy.value; });
    copies.push_back(part.copies);
  }
  std::vector<Quantity> found;
  for (const Occupation& occupation : lowest_occupations(values, copies, problem.states)) {
    std::map<std::pair<std::size_t, std::size_t>, double> counts;
    for (std::size_t part = 0; part < parts.size(); ++part) {
      counts[{part, 0}] = static_cast<double>(copies[part]);
    }
    for (const Excitation excitation : occupation) {
      --counts[{excitation.part, 0}];
      ++counts[{excitation.part, excitation.level}];
    }
    Sum sum(problem.potential.constant());
    for (const auto& [which, count] : counts) {
      const Level& level = levels[which.first][which.second];
      sum.add(count, level.energy, systematic(level));
    }
    found.push_back(sum.total());
  }
  std::ranges::stable_sort(found, {}, [](const Quantity& level) { return level.estimate.value; });
  return found;
}

}  // namespace

Measurement combine(const Problem& problem, std::span<const MeasuredPart> parts) {
  Measurement measurement;
  measurement.energies = energies(problem, parts);
  double variance = 0;
  std::vector<Sum> sums{Sum(0), Sum(problem.potential.constant())};
  std::vector<std::string> names{"kinetic_energy", "potential_energy"};
  for (const Observable& observable : problem.observables) {
    sums.emplace_back(observable.field.constant());
    names.push_back(observable.name);
  }
  for (const MeasuredPart& part : parts) {
    const auto copies = static_cast<double>(part.copies);
    variance += copies * part.ground->level(0).variance;
    sums[0].add(copies, part.ground->kinetic_energy());
    for (std::size_t index = 1; index < sums.size(); ++index) {
      sums[index].add(copies, part.ground->mean(index - 1));
    }
    if (part.ground->wild()) {
      measurement.unreliable =
          "single samples rule the local energy's variance, so no error can be given";
    }
    if (part.ground->frozen()) {
      measurement.unreliable =
          "the samples do not follow the state: two estimates of its kinetic energy disagree";
    }
  }
  measurement.variance = variance;
  for (std::size_t index = 0; index < sums.size(); ++index) {
    measurement.observables.push_back({names[index], sums[index].total()});
  }
  if (std::ranges::any_of(parts, &MeasuredPart::symmetry_broken)) {
    measurement.notes.emplace_back(
        "the mirror symmetry is broken: the state sits in one of two equal wells, which leaves the "
        "energy as it is but not observables that tell the wells apart");
  }
  return measurement;
}

}  // namespace barron::natural
