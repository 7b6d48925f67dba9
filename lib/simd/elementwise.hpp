#pragma once

#include <span>

/// Elementary functions of arrays, in vector instructions chosen at run time, with IEEE results
/// for NaN, infinities and arguments outside the domain. `out` has the size of `in` and may be it.
namespace barron::simd {

void exp(std::span<const double> in, std::span<double> out);
void log(std::span<const double> in, std::span<double> out);
void sin(std::span<const double> in, std::span<double> out);
void cos(std::span<const double> in, std::span<double> out);
void asinh(std::span<const double> in, std::span<double> out);

}  // namespace barron::simd
