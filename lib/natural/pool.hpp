#pragma once

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "natural/network.hpp"

namespace barron::natural {

/// Canonical terms, each with the sum of the merits under which it was proposed.
class Pool {
 public:
  explicit Pool(const Basis& basis) : basis_(basis) {}

  void offer(Term term, double merit) {
    for (Factor& factor : term.factors()) {
      if (factor.feature >= basis_.features() || factor.site >= basis_.dimension()) {
        return;
      }
      factor.site = term.kind == Term::Kind::kPooled ? 0 : factor.site;
    }
    if (const auto form = canonical(term, basis_.symmetry, basis_.dimension());
        form && form->order > 0) {
      merits_[*form] += merit;
    }
  }

  void remove(const Term& term) { merits_.erase(term); }
  [[nodiscard]] std::size_t size() const { return merits_.size(); }

  /// Best first, each merit scaled at random so that all get their turn in time.
  [[nodiscard]] std::vector<Term> ranked(const Random* random) const {
    const std::uint64_t salt = random != nullptr ? random->bits(0, 0, 0)[0] | 1U : 0;
    std::vector<std::pair<double, Term>> entries;
    entries.reserve(merits_.size());
    for (const auto& [term, merit] : merits_) {
      const double luck = std::ldexp(static_cast<double>(TermHash()(term) * salt), -64);
      entries.emplace_back(-merit * (0.1 + luck * luck), term);
    }
    std::ranges::sort(entries);
    std::vector<Term> terms;
    terms.reserve(entries.size());
    for (const auto& entry : entries) {
      terms.push_back(entry.second);
    }
    return terms;
  }

 private:
  const Basis& basis_;
  std::unordered_map<Term, double, TermHash> merits_;
};

}  // namespace barron::natural
