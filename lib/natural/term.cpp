#include "natural/term.hpp"

#include <algorithm>

namespace barron::natural {
namespace {

Term sorted(Term term) {
  std::ranges::sort(term.factors());
  return term;
}

/// Moves each factor from site i to site (sign · i + shift) mod d.
Term moved(Term term, bool reverse, std::size_t shift, std::size_t dimension) {
  for (Factor& factor : term.factors()) {
    const std::size_t site = reverse ? dimension - factor.site : factor.site;
    factor.site = static_cast<std::uint16_t>((site + shift) % dimension);
  }
  return sorted(term);
}

std::size_t last_site(const Term& term) {
  return term.factors().back().site;
}

Term reversed(const Term& term, std::size_t dimension) {
  const bool shared = term.kind == Term::Kind::kShared;
  return moved(term, true, shared ? last_site(term) : dimension - 1, dimension);
}

bool cancels(const Term& term, const Symmetry& symmetry) {
  return (symmetry.mirror && !symmetry.two_images && term.odd()) ||
         std::ranges::any_of(term.factors(), [&](Factor factor) {
           return factor.odd() && symmetry.alone_mirrored(factor.site);
         });
}

/// The least of a term's turns around a ring: one of its factors is then on site 0.
Term least_turn(const Term& term, bool reversal, std::size_t dimension) {
  Term least = term;
  for (const Factor factor : term.factors()) {
    least = std::min(least, moved(term, false, dimension - factor.site, dimension));
    if (reversal) {
      least = std::min(least, moved(term, true, factor.site, dimension));
    }
  }
  return least;
}

void add_turns(const Term& term, std::size_t dimension, std::vector<Image>& found) {
  for (std::size_t shift = 0; shift < dimension;) {
    const Term turned = moved(term, false, shift, dimension);
    const std::size_t repeats = std::min(dimension - last_site(turned), dimension - shift);
    found.push_back({turned, repeats});
    shift += repeats;
  }
}

}  // namespace

bool Term::uses(std::size_t site) const {
  return std::ranges::any_of(factors(), [&](Factor factor) { return factor.site == site; });
}

bool Term::odd() const {
  return std::ranges::count_if(factors(), &Factor::odd) % 2 == 1;
}

Term Term::with(std::size_t site, std::size_t feature) const {
  Term longer = *this;
  longer.slots.at(longer.order++) = {static_cast<std::uint16_t>(site),
                                     static_cast<std::uint16_t>(feature)};
  return longer;
}

Term Term::without(std::size_t position) const {
  Term shorter = *this;
  --shorter.order;
  shorter.slots[position] = slots[shorter.order];
  shorter.slots[shorter.order] = {};
  return shorter;
}

std::size_t TermHash::operator()(const Term& term) const {
  constexpr std::size_t kMultiplier = 0x9E3779B97F4A7C15;
  auto hash = static_cast<std::size_t>(term.kind);
  for (const Factor factor : term.factors()) {
    hash = (hash + (std::size_t{factor.site} << 8U) + factor.feature + 1) * kMultiplier;
  }
  return hash;
}

std::optional<Term> canonical(Term term, const Symmetry& symmetry, std::size_t dimension) {
  if (cancels(term, symmetry)) {
    return std::nullopt;
  }
  term = sorted(term);
  if (term.kind == Term::Kind::kPooled || term.order == 0) {
    return term;
  }
  if (symmetry.ring) {
    return least_turn(term, symmetry.reversal, dimension);
  }
  if (term.kind == Term::Kind::kShared) {
    term = moved(term, false, dimension - term.slots[0].site, dimension);
  }
  return symmetry.reversal ? std::min(term, reversed(term, dimension)) : term;
}

std::vector<Image> images(const Term& term, const Symmetry& symmetry, std::size_t dimension) {
  if (term.kind == Term::Kind::kPooled || term.order == 0) {
    return {{term, 1}};
  }
  std::vector<Image> found;
  const Term other = reversed(term, dimension);
  if (symmetry.ring) {
    add_turns(term, dimension, found);
    if (symmetry.reversal && least_turn(other, false, dimension) != term) {
      add_turns(other, dimension, found);
    }
    return found;
  }
  const std::size_t repeats = term.kind == Term::Kind::kShared ? dimension - last_site(term) : 1;
  found.push_back({term, repeats});
  if (symmetry.reversal && other != term) {
    found.push_back({other, repeats});
  }
  return found;
}

}  // namespace barron::natural
