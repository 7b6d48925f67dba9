#include "natural/proposals.hpp"

#include <algorithm>
#include <cmath>

#include "natural/coupling_graph.hpp"
#include "natural/pool.hpp"

namespace barron::natural {
namespace {

using Kind = Term::Kind;
constexpr std::size_t kMostSeedPairs = 6000;
constexpr std::size_t kMostParents = 1200;
/// Higher powers of a sum have tails too long to fit.
constexpr std::size_t kHighestPooledOrder = 4;
/// How far in from each end of a chain a shared term gets a correction of its own.
constexpr std::size_t kEndDepth = 2;

/// The kind of term that carries the bulk of a state with this symmetry.
Kind main_kind(const Symmetry& symmetry) {
  if (symmetry.permutations) {
    return Kind::kPooled;
  }
  return symmetry.translations ? Kind::kShared : Kind::kLocal;
}

/// Offers the products on `sites` whose features are below `features` and sum to at most `excess`.
void offer_products(const Term& stem, std::span<const std::size_t> sites, std::size_t features,
                    std::size_t excess, double merit, Pool& pool) {
  if (sites.empty()) {
    pool.offer(stem, merit);
    return;
  }
  for (std::size_t feature = 0; feature < features && feature <= excess; ++feature) {
    offer_products(stem.with(sites[0], feature), sites.subspan(1), features, excess - feature,
                   merit / static_cast<double>(feature + 1), pool);
  }
}

/// The term with one feature changed by up to two, or two changed by one each.
void offer_other_features(const Term& term, double merit, Pool& pool) {
  const auto changed = [](Term result, std::size_t position, int change) {
    // Below zero this wraps round to a feature that no basis has.
    result.slots[position].feature =
        static_cast<std::uint16_t>(result.slots[position].feature + change);
    return result;
  };
  for (std::size_t a = 0; a < term.order; ++a) {
    pool.offer(term.without(a), merit);
    for (const int change : {-2, -1, 1, 2}) {
      pool.offer(changed(term, a, change), merit);
    }
    // Few coordinates need high degrees, and would otherwise take many rounds to reach them.
    for (int change = 3; term.order <= 2 && change <= 2 + term.slots[a].feature / 2; ++change) {
      pool.offer(changed(term, a, change), merit / change);
    }
    for (int change = 2; term.order == 2 && change <= 2 + term.slots[a].feature / 2; ++change) {
      pool.offer(changed(changed(term, a, change), 1 - a, change), merit / change);
      pool.offer(changed(changed(term, a, change), 1 - a, change - 2), merit / change);
    }
    for (std::size_t b = 0; b < term.order; ++b) {
      if (b != a) {
        pool.offer(changed(changed(term, a, 1), b, a < b ? 1 : -1), merit / 2);
        pool.offer(changed(changed(term, a, -1), b, 1), merit / 2);
      }
    }
  }
}

/// The term with a factor moved to another site, or with a new factor there.
void offer_other_sites(const Term& term, const Support& sites, double merit, Pool& pool) {
  const bool pooled = term.kind == Kind::kPooled;
  const std::size_t highest = pooled ? kHighestPooledOrder : kHighestOrder;
  const bool room = term.order < highest;
  for (std::size_t index = 0; index < sites.size(); ++index) {
    const std::size_t site = sites[index];
    for (std::size_t a = 0; a < term.order; ++a) {
      const Term rest = term.without(a);
      const Factor factor = term.slots[a];
      pool.offer(rest.with(site, factor.feature), merit / 2);
      // These keep the parity, which a mirror requires.
      for (const int change : {-1, 1}) {
        if (room && factor.feature + change >= 0) {
          pool.offer(rest.with(factor.site, factor.feature + change).with(site, 0), merit / 2);
        }
      }
    }
    for (std::size_t feature = 0; room && feature < 2; ++feature) {
      pool.offer(term.with(site, feature), merit / 2);
    }
    for (std::size_t other = pooled ? index : index + 1;
         term.order + 1U < highest && other < std::min(sites.size(), index + 3); ++other) {
      pool.offer(term.with(site, 0).with(sites[other], 0), merit / 4);
    }
  }
}

Term moved_up(Term term, std::size_t shift) {
  for (Factor& factor : term.factors()) {
    factor.site = static_cast<std::uint16_t>(factor.site + shift);
  }
  return term;
}

void offer_relatives(Term term, const Basis& basis, const CouplingGraph& graph, double merit,
                     std::uint64_t luck, Pool& pool) {
  if (term.kind == Kind::kShared) {
    const std::size_t slack = basis.dimension() - 1 - term.factors().back().site;
    Term local = term;
    local.kind = Kind::kLocal;
    for (std::size_t depth = 0; depth < kEndDepth && depth <= slack; ++depth) {
      pool.offer(moved_up(local, depth), 4 * merit);
      pool.offer(moved_up(local, slack - depth), 4 * merit);
    }
    term = moved_up(term, slack / 2);  // So that it has neighbours on both sides.
  }
  offer_other_features(term, merit, pool);
  offer_other_sites(term, term.kind == Kind::kPooled ? Support{0} : graph.near(term, luck), merit,
                    pool);
  if (term.kind == Kind::kLocal && term.order > 0 && basis.symmetry.translations) {
    pool.offer(moved_up(term, 1), merit);
  }
}

/// What the field itself suggests, whatever the network has so far.
void offer_seeds(const Basis& basis, const Couplings& couplings, const CouplingGraph& graph,
                 double merit, Pool& pool) {
  const std::size_t dimension = basis.dimension();
  const Term stem{main_kind(basis.symmetry)};
  const bool chain = !basis.symmetry.permutations && basis.axes.size() == 1 && dimension > 8;
  for (std::size_t site = 0; stem.kind != Kind::kPooled && site < dimension; ++site) {
    offer_products({}, Support{site}, 4, 4, merit, pool);
    if (chain && site > 0) {
      offer_products(stem, Support{0, site}, 2, 2, merit, pool);
    }
  }
  for (const Support& support : couplings.supports) {
    if (support.size() <= kHighestOrder) {
      const std::size_t features = support.size() <= 4 ? 4 : 2;
      offer_products(stem, support, features, features * support.size(), merit, pool);
    }
  }
  for (const Support& pair : graph.pairs(kMostSeedPairs)) {
    offer_products(stem, pair, 2, 2, merit, pool);
  }
  // Powers of the chain's mean carry its soft collective mode.
  for (std::size_t order = 2; chain && order <= 4; ++order) {
    offer_products({Kind::kPooled}, Support(order), 2, 2, merit, pool);
  }
}

/// Roughly the square root of the energy that each term saves, the largest first.
std::vector<std::pair<double, Term>> parents(const Trial& trial) {
  const Network& network = trial.trained();
  std::vector<std::pair<double, Term>> ranking;
  for (std::size_t p = 0; p < network.terms().size(); ++p) {
    double size = std::abs(network.parameters[p]);
    for (const Network& factor : trial.factors) {
      size = std::max(size, std::abs(factor.parameters[p]));
    }
    const Term& term = network.terms()[p];
    ranking.emplace_back(
        size * std::sqrt(network.wiring().copies[p] * network.basis().stiffness(term)), term);
  }
  std::ranges::sort(ranking, std::greater());
  ranking.resize(std::min(ranking.size(), kMostParents));
  return ranking;
}

}  // namespace

bool has_wide_term(const Couplings& couplings, std::size_t dimension) {
  return std::ranges::any_of(couplings.supports, [&](const Support& support) {
    return support.size() > std::clamp<std::size_t>(dimension - 1, 5, 7);
  });
}

std::vector<Term> first_terms(const Basis& basis, const Couplings& couplings, std::size_t fewest) {
  constexpr std::array<std::size_t, kFewCoordinates> kDegrees{12, 8, 6};
  constexpr std::size_t kMostPairs = 100;
  const std::size_t dimension = basis.dimension();
  const Term stem{main_kind(basis.symmetry)};
  const bool few = dimension <= kFewCoordinates;
  const std::vector<Support> pairs =
      CouplingGraph(couplings, dimension).pairs(std::max(kMostPairs, dimension - 1));
  std::size_t degree = few                                            ? kDegrees[dimension - 1]
                       : basis.axes.size() > 24                       ? 4
                       : dimension > 64 && stem.kind != Kind::kPooled ? 6
                                                                      : 8;
  Pool pool(basis);
  do {
    for (std::size_t site = 0; site < dimension; ++site) {
      const std::size_t features = degree + 2 * basis.axis(site).knots().size();
      offer_products(stem, Support{site}, features, features, 1, pool);
    }
    if (stem.kind == Kind::kPooled && !has_wide_term(couplings, dimension)) {
      offer_products(stem, Support(2), degree, 2 * degree, 1, pool);
    }
    for (const Support& pair : stem.kind == Kind::kPooled ? std::vector<Support>() : pairs) {
      offer_products(stem, pair,
                     few                                                     ? degree
                     : pairs.size() > 2 * dimension && basis.axes.size() > 1 ? 1
                                                                             : 3,
                     few ? degree - 2 : 2, 1, pool);
    }
    if (dimension == kFewCoordinates) {
      offer_products(stem, Support{0, 1, 2}, degree, degree - 3, 1, pool);
    }
    degree += 2;
  } while (pool.size() < fewest && degree <= basis.features());
  std::vector<Term> terms = pool.ranked(nullptr);
  std::ranges::sort(terms);
  return terms;
}

std::vector<Term> coupled_pairs(const Basis& basis, const Couplings& couplings) {
  Pool pool(basis);
  for (const Support& pair : CouplingGraph(couplings, basis.dimension()).pairs(kMostSeedPairs)) {
    offer_products({main_kind(basis.symmetry)}, pair, 1, 0, 1, pool);
  }
  return pool.ranked(nullptr);
}

std::vector<Term> candidate_terms(const Trial& trial, const Couplings& couplings, double work,
                                  Random random) {
  const Basis& basis = trial.trained().basis();
  const CouplingGraph graph(couplings, basis.dimension());
  Pool pool(basis);
  double typical = 1e-300;
  std::uint64_t index = 0;
  for (const auto& [size, term] : parents(trial)) {
    const double merit = std::sqrt(size);
    offer_relatives(term, basis, graph, merit, random.bits(1, 0, index++)[0] >> 8U, pool);
    typical = std::max(typical, merit);
  }
  offer_seeds(basis, couplings, graph, typical, pool);
  for (const Term& term : trial.trained().terms()) {
    pool.remove(term);
  }
  std::vector<Term> terms = pool.ranked(&random);
  // Powers of a sum grow wildly in its tails, and particles do their job.
  if (trial.trained().wiring().particles.count > 0) {
    std::erase_if(terms,
                  [](const Term& term) { return term.kind == Kind::kPooled && term.order > 1; });
  }
  const auto dimension = static_cast<double>(basis.dimension());
  const auto unaffordable = std::ranges::find_if(terms, [&](const Term& term) {
    const bool repeated =
        term.kind == Kind::kShared || (basis.symmetry.ring && term.kind == Kind::kLocal);
    work -= 30 + (repeated ? dimension : 1) * (basis.symmetry.reversal ? 2 : 1) * (term.order + 1);
    return work < 0;
  });
  terms.erase(unaffordable, terms.end());
  return terms;
}

}  // namespace barron::natural
