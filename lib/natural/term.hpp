#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "natural/symmetry.hpp"

namespace barron::natural {

/// Feature number `feature` of coordinate `site`.
struct Factor {
  std::uint16_t site = 0;
  std::uint16_t feature = 0;
  /// Whether a mirror changes its sign.
  [[nodiscard]] bool odd() const { return feature % 2 == 0; }
  auto operator<=>(const Factor&) const = default;
};

inline constexpr std::size_t kHighestOrder = 12;

/// A hidden unit that multiplies features, summed over its images under the symmetry.
struct Term {
  enum class Kind : std::uint8_t {
    kLocal,   ///< Π φ_k(x_i) over distinct coordinates.
    kShared,  ///< The same, summed over all its positions along a chain.
    kPooled,  ///< Π Φ_k, where Φ_k = Σ_i φ_k(x_i)/√d. Its factors' sites are zero.
  };

  Kind kind = Kind::kLocal;
  std::array<Factor, kHighestOrder> slots{};
  std::uint8_t order = 0;

  [[nodiscard]] std::span<const Factor> factors() const { return {slots.data(), order}; }
  [[nodiscard]] std::span<Factor> factors() { return {slots.data(), order}; }
  [[nodiscard]] bool uses(std::size_t site) const;
  [[nodiscard]] bool odd() const;
  [[nodiscard]] Term with(std::size_t site, std::size_t feature) const;
  [[nodiscard]] Term without(std::size_t position) const;
  auto operator<=>(const Term&) const = default;
};

struct TermHash {
  std::size_t operator()(const Term& term) const;
};

/// The one term that stands for all of this one's images, or none if they cancel.
[[nodiscard]] std::optional<Term> canonical(Term term, const Symmetry& symmetry,
                                            std::size_t dimension);

/// A product of features, and its copies moved up by 1 … repeats - 1 sites.
struct Image {
  Term term;
  std::size_t repeats = 1;
};

/// The distinct products that a canonical term sums.
[[nodiscard]] std::vector<Image> images(const Term& term, const Symmetry& symmetry,
                                        std::size_t dimension);

}  // namespace barron::natural
