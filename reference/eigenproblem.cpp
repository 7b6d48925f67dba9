#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "observables.hpp"
#include "parallel/errors.hpp"
#include "reference.hpp"
#include "spectrum.hpp"

namespace barron::reference {
namespace {

/// A product of one state from each part of the problem so far.
struct Product {
  double energy = 0;
  double accuracy = 0;
  std::vector<std::size_t> levels;  ///< One a coordinate.
  bool bound = true;
};

/// The `count` lowest products of these with a state of one more part.
std::vector<Product> multiply(const std::vector<Product>& products, const Coordinates& coordinates,
                              const Spectrum& part, std::size_t count) {
  struct Pair {
    double energy;
    std::size_t product, level;
  };
  Values energies = part.energies;
  if (part.continuum) energies.push_back(*part.continuum);
  std::vector<Pair> pairs;
  for (std::size_t level = 0; level < energies.size(); ++level) {
    for (std::size_t p = 0; p < products.size() && (p + 1) * (level + 1) <= count; ++p) {
      pairs.push_back({products[p].energy + energies[level], p, level});
    }
  }
  std::ranges::stable_sort(pairs, {}, &Pair::energy);
  pairs.resize(std::min(pairs.size(), count));

  std::vector<Product> result;
  for (const auto& [energy, p, level] : pairs) {
    Product& product = result.emplace_back(products[p]);
    product.energy = energy;
    if (level < part.accuracies.size()) product.accuracy += part.accuracies[level];
    product.bound = product.bound && level < part.energies.size();
    for (const std::size_t i : coordinates) product.levels[i] = level;
  }
  return result;
}

/// The exact levels of a coordinate that the potential does not mention.
Spectrum free_spectrum(const Problem& problem, std::size_t coordinate) {
  const Interval range = problem.domain.box[coordinate];
  const double kinetic = problem.kinetic[coordinate];
  Spectrum spectrum;
  for (std::size_t level = 0; level < problem.states; ++level) {
    const FreeMode mode(problem.domain.boundary, range, level);
    spectrum.energies.push_back(kinetic * mode.wavenumber * mode.wavenumber);
    spectrum.accuracies.push_back(0);
  }
  spectrum.kinetic_energy = {{spectrum.energies.front(), 0}, 0};
  return spectrum;
}

Coordinates unmentioned(const Problem& problem, const std::vector<Coordinates>& groups) {
  std::vector<bool> mentioned(problem.domain.dimension());
  for (const Coordinates& group : groups) {
    for (const std::size_t i : group) mentioned[i] = true;
  }
  Coordinates rest;
  for (std::size_t i = 0; i < mentioned.size(); ++i) {
    if (!mentioned[i]) rest.push_back(i);
  }
  if (problem.domain.boundary == Boundary::kOpen && !rest.empty()) {
    throw InputError("--boundary open: nothing is bound, since the potential does not depend on " +
                     names_of({rest.front()}));
  }
  return rest;
}

/// The parts of a separable problem, gathered one at a time.
class Assembly {
 public:
  explicit Assembly(const Problem& problem)
      : problem_(problem), products_{{0, 0, Coordinates(problem.domain.dimension())}} {
    result_.states.domain = problem.domain;
  }

  void add(const Coordinates& coordinates, Spectrum part) {
    products_ = multiply(products_, coordinates, part, problem_.states);
    kinetic_ += part.kinetic_energy.estimate.value;
    kinetic_accuracy_ += part.kinetic_energy.accuracy.value_or(0);
    result_.measurement.tolerance += part.tolerance;
    if (part.states.grid.empty()) return;
    doubt_ = std::max(doubt_, part.accuracies.front() / part.scale);
    result_.states.factors.push_back(std::move(part.states));
    alternatives_.push_back(std::move(part.alternative));
    if (part.degenerate_ground && result_.measurement.notes.empty()) {
      result_.measurement.notes.emplace_back(
          "the lowest levels are too close to tell apart; the ground state is taken as their "
          "positive combination");
    }
  }

  /// Not collective.
  Result finish(std::optional<double> tolerance) && {
    Measurement& measurement = result_.measurement;
    measurement.tolerance = tolerance.value_or(measurement.tolerance);
    measurement.converged = true;
    for (const Product& product : products_) {
      if (!product.bound) {
        throw InputError(fmt::format("--states {}: the potential binds only {}", problem_.states,
                                     measurement.energies.size()));
      }
      const double energy = product.energy + problem_.potential.constant();
      const double rounding = 4 * std::numeric_limits<double>::epsilon() * std::abs(energy);
      measurement.energies.push_back({{energy, 0}, product.accuracy + rounding});
      measurement.converged = measurement.converged && product.accuracy <= measurement.tolerance;
      result_.states.levels.push_back(product.levels);
    }
    const Quantity& ground = measurement.energies.front();
    measurement.observables = {
        {"kinetic_energy", {{kinetic_, 0}, kinetic_accuracy_}},
        {"potential_energy",
         {{ground.estimate.value - kinetic_, 0}, kinetic_accuracy_ + ground.accuracy.value_or(0)}}};
    for (const Observable& observable : problem_.observables) {
      measurement.observables.push_back(
          {observable.name, expectation(observable, problem_.domain, result_.states.factors,
                                        alternatives_, doubt_)});
    }
    return std::move(result_);
  }

 private:
  const Problem& problem_;
  std::vector<Product> products_;
  std::vector<GridFunctions> alternatives_;
  double kinetic_ = 0;
  double kinetic_accuracy_ = 0;
  double doubt_ = 0;
  Result result_;
};

}  // namespace

Result solve_eigenproblem(const Problem& problem, const Settings& settings, Communicator ranks) {
  const std::vector<Coordinates> groups = linked_coordinates(problem.potential, "the potential");
  const Coordinates free = unmentioned(problem, groups);
  for (const Observable& observable : problem.observables) check_observable(observable);

  Assembly assembly(problem);
  Settings each = settings;
  if (each.tolerance) *each.tolerance /= static_cast<double>(groups.size());
  for (const Coordinates& coordinates : groups) {
    const Group group(problem, problem.potential, coordinates);
    assembly.add(coordinates, solve_spectrum(group, problem.states, each, ranks));
  }
  for (const std::size_t i : free) assembly.add({i}, free_spectrum(problem, i));

  Result result;
  ranks.together([&] { result = std::move(assembly).finish(settings.tolerance); });
  return result;
}

}  // namespace barron::reference
