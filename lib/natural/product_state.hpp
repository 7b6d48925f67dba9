#pragma once

#include <optional>
#include <vector>

#include "natural/trial.hpp"
#include "solution/solution.hpp"

namespace barron::natural {

/// One copy of one part, in a level above its lowest.
struct Excitation {
  std::size_t part;
  std::size_t copy;
  std::size_t level;
};

/// A state of the whole: every copy of every part is in its lowest level, except these.
using Occupation = std::vector<Excitation>;

/// The lowest `count` states, given each part's levels in rising order and its number of copies.
[[nodiscard]] std::vector<Occupation> lowest_occupations(
    const std::vector<std::vector<double>>& levels, std::span<const std::size_t> copies,
    std::size_t count);

/// A part's functions, and the coordinates that they take.
struct SolvedPart {
  std::vector<std::vector<std::size_t>> copies;
  /// The ground state, or the solution of Poisson's equation.
  Trial lowest;
  std::optional<Trial> excited;
};

/// What a result file holds of the natural method.
struct ProductStates {
  Domain domain;
  std::vector<SolvedPart> parts;
  std::vector<Occupation> states;
};

[[nodiscard]] Record to_record(const ProductStates& states);
[[nodiscard]] ProductStates product_states_from(const Record& record);

/// The same for --init. Throws InputError unless the file is of this equation and domain.
[[nodiscard]] ProductStates initial_states(const Record& record, const Domain& domain,
                                           Trial::Role role);

[[nodiscard]] std::unique_ptr<Solution> make_solution(ProductStates states);

}  // namespace barron::natural
