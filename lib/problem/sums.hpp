#pragma once

#include <string>
#include <string_view>

#include "problem/field.hpp"
#include "problem/formulas.hpp"

/// The fields that the formula options state. Everything throws InputError.
namespace barron::formula {

/// A formula in x1 … xD.
[[nodiscard]] Field plain_field(Formulas& formulas, const std::string& option,
                                std::string_view text);
/// Σ_i text(x = x_i)
[[nodiscard]] Field site_field(Formulas& formulas, std::string_view text);
/// Σ_{i<D} text(x = x_i, y = x_{i+1})
[[nodiscard]] Field bond_field(Formulas& formulas, std::string_view text);
/// Σ_{i<j} text(x = x_i, y = x_j)
[[nodiscard]] Field pair_field(Formulas& formulas, std::string_view text);

}  // namespace barron::formula
