#include "natural/part.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <cmath>
#include <limits>
#include <map>

#include "parallel/errors.hpp"
#include "problem/part.hpp"
#include "stats/sobol.hpp"

namespace barron::natural {
namespace {

using Group = std::vector<std::size_t>;

std::vector<Group> coupled_groups(const Problem& problem) {
  const std::size_t dimension = problem.domain.dimension();
  boost::disjoint_sets_with_storage<> sets(dimension);
  const auto join = [&](const Couplings& couplings) {
    for (const Group& support : couplings.supports) {
      for (const std::size_t site : support) {
        sets.union_set(support.front(), site);
      }
    }
    for (std::size_t site = 1; couplings.all_pairs && site < dimension; ++site) {
      sets.union_set(site - 1, site);
    }
  };
  join(problem.potential.couplings());
  for (const Observable& observable : problem.observables) {
    join(observable.field.couplings());
  }
  std::map<std::size_t, Group> by_root;
  for (std::size_t site = 0; site < dimension; ++site) {
    by_root[sets.find_set(site)].push_back(site);
  }
  std::vector<Group> groups;
  groups.reserve(by_root.size());
  for (auto& entry : by_root) {
    groups.push_back(std::move(entry.second));
  }
  std::ranges::sort(groups);
  return groups;
}

Part part_on(const Problem& problem, const Field& field, const Group& group) {
  Part part{{group}, {{}, problem.domain.boundary}, {}, field.restricted(group), {}};
  for (const std::size_t site : group) {
    part.domain.box.push_back(problem.domain.box[site]);
    part.kinetic.push_back(problem.kinetic[site]);
  }
  for (const Observable& observable : problem.observables) {
    part.observables.push_back(observable.field.restricted(group));
  }
  return part;
}

/// A hash of everything that defines a part, with its functions sampled finely enough to tell
/// apart any two that the search for wells can. Open coordinates are sampled on every scale.
std::pair<std::size_t, std::vector<double>> fingerprint(const Part& part) {
  constexpr std::array<std::size_t, kFewCoordinates> kSamples{1U << 14U, 1U << 18U, 1U << 19U};
  const std::size_t count = kSamples[part.dimension() - 1];
  Points points;
  Sobol(part.dimension(), Random(0, 0)).fill(0, {0, count}, points);
  std::vector<double> settings = part.kinetic;
  for (std::size_t site = 0; site < part.dimension(); ++site) {
    const Interval box = part.domain.box[site];
    settings.insert(settings.end(), {box.low, box.high});
    for (double& x : points.row(site)) {
      x = part.open() ? 1e-3 * std::sinh(52 * x - 26) : box.low + x * box.length();
    }
  }
  std::vector<Field> functions = part.observables;
  functions.push_back(part.field);
  std::vector<double> values(functions.size() * count);
  for (std::size_t index = 0; index < functions.size(); ++index) {
    functions[index].probe(points, std::span(values).subspan(index * count, count));
  }
  const std::span<const std::byte> bytes = std::as_bytes(std::span(values));
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());  // NOLINT
  return {std::hash<std::string_view>()(text), settings};
}

}  // namespace

double wrap(double x, Interval period) {
  return x - period.length() * std::floor((x - period.low) / period.length());
}

void Part::evaluate(const Field& function, const Points& points, std::span<double> values) const {
  if (!periodic()) {
    function.evaluate(points, values);
    return;
  }
  Points wrapped = points;
  for (std::size_t site = 0; site < dimension(); ++site) {
    for (double& x : wrapped.row(site)) {
      x = wrap(x, domain.box[site]);
    }
  }
  function.evaluate(wrapped, values);
}

std::vector<double> Part::probe(Points& points) const {
  for (std::size_t site = 0; !open() && site < dimension(); ++site) {
    const Interval box = domain.box[site];
    for (double& x : points.row(site)) {
      if (x < box.low || x > box.high) {
        x = periodic()
                ? wrap(x, box)
                : box.high - std::abs(box.high - wrap(x, {box.low, box.high + box.length()}));
      }
    }
  }
  std::vector<double> values(points.columns());
  field.probe(points, values);
  std::ranges::replace_if(
      values, [](double value) { return std::isnan(value); },
      std::numeric_limits<double>::infinity());
  return values;
}

std::vector<Part> independent_parts(const Problem& problem) {
  const std::vector<Group> groups = coupled_groups(problem);
  std::vector<Part> parts;
  std::map<std::pair<std::size_t, std::vector<double>>, std::size_t> known;
  for (const Group& group : groups) {
    Part part = part_on(problem, problem.potential, group);
    const Couplings couplings = part.field.couplings();
    if (part.open() && couplings.supports.empty() && !couplings.all_pairs) {
      throw InputError(fmt::format(
          "--boundary open: nothing is bound, since the potential does not depend on x{}",
          group.front() + 1));
    }
    if (groups.size() > 1 && part.few()) {
      const auto [entry, fresh] = known.emplace(fingerprint(part), parts.size());
      if (!fresh) {
        parts[entry->second].copies.push_back(group);
        continue;
      }
    }
    parts.push_back(std::move(part));
  }
  return parts;
}

Part poisson_part(const Problem& problem) {
  const Couplings couplings = problem.source.couplings();
  Group active;
  for (const Group& support : couplings.supports) {
    active.append_range(support);
  }
  std::ranges::sort(active);
  active.erase(std::unique(active.begin(), active.end()), active.end());
  if (problem.domain.boundary == Boundary::kDirichlet || couplings.all_pairs) {
    active = all_coordinates(problem.domain.dimension());
  }
  if (active.empty()) {
    active.push_back(0);
  }
  return part_on(problem, problem.source, active);
}

bool same_values(std::span<const double> left, std::span<const double> right) {
  constexpr double kRounding = 1e-12;
  double typical = 0;
  for (const double value : left) {
    typical += std::isfinite(value) ? std::abs(value) / static_cast<double>(left.size()) : 0;
  }
  return std::ranges::equal(left, right, [&](double a, double b) {
    return a == b || std::abs(a - b) <= kRounding * (std::abs(a) + typical);
  });
}

}  // namespace barron::natural
