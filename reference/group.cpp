#include "group.hpp"

#include <fmt/core.h>

#include <boost/pending/disjoint_sets.hpp>
#include <map>
#include <set>

#include "parallel/errors.hpp"
#include "solution/grid.hpp"

namespace barron::reference {

std::vector<Coordinates> linked_coordinates(const Field& field, const std::string& name) {
  Couplings couplings = field.couplings();
  for (std::size_t i = 1; couplings.all_pairs && i < field.dimension(); ++i) {
    couplings.supports.push_back({0, i});
  }
  boost::disjoint_sets_with_storage<> sets(field.dimension());
  std::set<std::size_t> mentioned;
  for (const Coordinates& support : couplings.supports) {
    for (const std::size_t i : support) sets.union_set(support.front(), i);
    mentioned.insert(support.begin(), support.end());
  }
  std::map<std::size_t, Coordinates> by_root;
  for (const std::size_t i : mentioned) by_root[sets.find_set(i)].push_back(i);

  std::vector<Coordinates> groups;
  for (const auto& [root, group] : by_root) {
    require_few(group, name + " couples");
    groups.push_back(group);
  }
  return groups;
}

void require_few(const Coordinates& coordinates, const std::string& cause) {
  if (coordinates.size() <= kMaxGridAxes) return;
  const Coordinates shown(coordinates.begin(), coordinates.begin() + kMaxGridAxes + 1);
  throw InputError(fmt::format("{} {} coordinates ({}{}), and a grid spans at most {}; use barron",
                               cause, coordinates.size(), names_of(shown),
                               shown == coordinates ? "" : ", ...", kMaxGridAxes));
}

Group::Group(const Problem& problem, const Field& whole, const Coordinates& chosen)
    : coordinates(chosen), boundary(problem.domain.boundary), field(whole.restricted(chosen)) {
  for (const std::size_t i : chosen) {
    box.push_back(problem.domain.box[i]);
    kinetic.push_back(problem.kinetic[i]);
  }
}

Grid Group::uniform_grid(std::size_t cells) const {
  Grid grid;
  for (std::size_t a = 0; a < dimension(); ++a) grid.push_back({coordinates[a], box[a], cells});
  return grid;
}

std::string names_of(const Coordinates& coordinates) {
  std::string names;
  for (const std::size_t i : coordinates) {
    names += fmt::format("{}x{}", names.empty() ? "" : ", ", i + 1);
  }
  return names;
}

}  // namespace barron::reference
