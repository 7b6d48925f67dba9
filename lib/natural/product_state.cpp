#include "natural/product_state.hpp"

#include <algorithm>

#include "natural/records.hpp"

namespace barron::natural {
namespace {

Record part_record(const SolvedPart& part) {
  std::vector<std::int64_t> coordinates;
  for (const auto& copy : part.copies) {
    coordinates.append_range(copy);
  }
  Record record;
  record.set_integers("coordinates", coordinates);
  record.set_child("lowest", to_record(part.lowest));
  if (part.excited) {
    record.set_child("excited", to_record(*part.excited));
  }
  return record;
}

SolvedPart part_from(const Record& record, std::size_t dimension) {
  SolvedPart part{{}, trial_from(record.child("lowest")), std::nullopt};
  const std::size_t each = part.lowest.envelope.dimension();
  if (record.has("excited")) {
    part.excited = trial_from(record.child("excited"));
    require_stored(part.excited->envelope.dimension() == each, "coordinates");
  }
  for (const std::int64_t coordinate : record.integers("coordinates")) {
    require_stored(static_cast<std::size_t>(coordinate) < dimension, "coordinates");
    if (part.copies.empty() || part.copies.back().size() == each) {
      part.copies.emplace_back();
    }
    part.copies.back().push_back(static_cast<std::size_t>(coordinate));
  }
  require_stored(!part.copies.empty() && part.copies.back().size() == each, "coordinates");
  return part;
}

}  // namespace

std::vector<Occupation> lowest_occupations(const std::vector<std::vector<double>>& levels,
                                           std::span<const std::size_t> copies, std::size_t count) {
  using State = std::pair<double, Occupation>;
  std::vector<State> states{{0, {}}};
  for (std::size_t part = 0; part < levels.size(); ++part) {
    for (std::size_t copy = 0; copy < std::min(copies[part], count); ++copy) {
      const std::size_t known = states.size();
      for (std::size_t level = 1; level < levels[part].size(); ++level) {
        // Rounding may put a level of a tunnelling pair a hair below the lowest.
        const double rise = std::max(0.0, levels[part][level] - levels[part][0]);
        for (std::size_t index = 0; index < known; ++index) {
          State raised = states[index];
          raised.first += rise;
          raised.second.push_back({part, copy, level});
          states.push_back(std::move(raised));
        }
      }
      std::ranges::stable_sort(states, {}, &State::first);
      states.resize(std::min(states.size(), count));
    }
  }
  std::vector<Occupation> occupations;
  std::ranges::transform(states, std::back_inserter(occupations), &State::second);
  return occupations;
}

Record to_record(const ProductStates& states) {
  Record record;
  record.set("kind", std::string("natural"));
  Matrix<double> box(states.domain.dimension(), 2);
  for (std::size_t site = 0; site < box.rows(); ++site) {
    box(site, 0) = states.domain.box[site].low;
    box(site, 1) = states.domain.box[site].high;
  }
  record.set_matrix("box", box);
  record.set_integer("boundary", static_cast<std::int64_t>(states.domain.boundary));
  set_list(record, "parts", states.parts, part_record);
  set_list(record, "states", states.states, [](const Occupation& occupation) {
    std::vector<std::int64_t> triples;
    for (const Excitation excitation : occupation) {
      for (const std::size_t number : {excitation.part, excitation.copy, excitation.level}) {
        triples.push_back(static_cast<std::int64_t>(number));
      }
    }
    Record state;
    state.set_integers("part_copy_level", triples);
    return state;
  });
  return record;
}

ProductStates product_states_from(const Record& record) {
  ProductStates states;
  const Matrix<double> box = record.matrix("box");
  const std::size_t boundary = count_in(record, "boundary");
  require_stored(box.columns() == 2 && boundary <= static_cast<std::size_t>(Boundary::kOpen),
                 "walls");
  states.domain.boundary = static_cast<Boundary>(boundary);
  for (std::size_t site = 0; site < box.rows(); ++site) {
    states.domain.box.push_back({box(site, 0), box(site, 1)});
  }
  for (const Record* part : list_in(record, "parts")) {
    states.parts.push_back(part_from(*part, box.rows()));
  }
  for (const Record* state : list_in(record, "states")) {
    const std::vector<std::int64_t>& triples = state->integers("part_copy_level");
    Occupation& occupation = states.states.emplace_back();
    for (std::size_t at = 0; at + 2 < triples.size(); at += 3) {
      const auto number = [&](std::size_t k) { return static_cast<std::size_t>(triples[at + k]); };
      require_stored(number(0) < states.parts.size(), "states");
      const SolvedPart& part = states.parts[number(0)];
      require_stored(number(1) < part.copies.size() && part.excited &&
                         number(2) < part.excited->factors.size(),
                     "states");
      occupation.push_back({number(0), number(1), number(2)});
    }
  }
  require_stored(!states.parts.empty() && !states.states.empty(), "states");
  return states;
}

ProductStates initial_states(const Record& record, const Domain& domain, Trial::Role role) {
  if (record.text("kind") != "natural") {
    throw InputError("--init: the file is not a result of --method natural");
  }
  ProductStates states = product_states_from(record);
  if (states.parts.front().lowest.role != role) {
    throw InputError("--init: the file is for the other equation");
  }
  if (states.domain.box != domain.box || states.domain.boundary != domain.boundary) {
    throw InputError("--init: the file has another --dim, --box or --boundary");
  }
  return states;
}

}  // namespace barron::natural
