#pragma once

#include <vector>

#include "natural/trial.hpp"

/// Which terms a network starts with, and which it might gain. All are canonical and distinct.
namespace barron::natural {

/// Whether one term of the field joins many coordinates, as a function of their sum does. Products
/// of a few features serve local couplings best, and particles serve these.
[[nodiscard]] bool has_wide_term(const Couplings& couplings, std::size_t dimension);

/// A few features of each coordinate, and the simplest products of those that the field couples.
/// There are at least `fewest`, where the basis has that many.
[[nodiscard]] std::vector<Term> first_terms(const Basis& basis, const Couplings& couplings,
                                            std::size_t fewest = 0);

/// The lowest product for each pair of coordinates that the field couples, up to a few thousand.
/// Each may be too weak to stand out from the noise while all the others are missing.
[[nodiscard]] std::vector<Term> coupled_pairs(const Basis& basis, const Couplings& couplings);

/// Terms that the trial lacks: those that the couplings suggest, and near relatives of its own,
/// the likeliest first, up to `work` arithmetic operations a point.
[[nodiscard]] std::vector<Term> candidate_terms(const Trial& trial, const Couplings& couplings,
                                                double work, Random random);

}  // namespace barron::natural
