#include "stats/sobol.hpp"

#include <bit>
#include <boost/random/sobol.hpp>

namespace barron {
namespace {

/// The binary digits of a coordinate: a double's fraction.
constexpr unsigned kDigits = 52;
constexpr unsigned kSpareBits = 64 - kDigits;

/// The middle of the cell that the digits name. They come under the exponent of 1.0.
double to_unit(std::uint64_t digits) {
  return std::bit_cast<double>(digits) - (1 - 0x1p-53);
}

}  // namespace

Sobol::Sobol(std::size_t dimension, Random random)
    : random_(random), directions_(dimension, kDigits) {
  if (dimension == 0) return;
  boost::random::sobol sequence(dimension);
  for (unsigned bit = 0; bit < kDigits; ++bit) {
    // In Gray code order, point 2^(bit+1) - 1 is direction `bit` alone. Boost skips point 0.
    sequence.seed((std::uint64_t{2} << bit) - 2);
    for (std::size_t row = 0; row < dimension; ++row) {
      directions_(row, bit) = sequence() >> kSpareBits;
    }
  }
}

void Sobol::fill(std::uint64_t shift, Range points, Points& out) const {
  out.reset(directions_.rows(), points.count);
  Random::Bits shifts{};
  for (std::size_t row = 0; row < directions_.rows(); ++row) {
    if (row % shifts.size() == 0) shifts = random_.bits(shift, row, 0);
    const std::uint64_t* directions = directions_.data(row);
    std::uint64_t digits =
        std::bit_cast<std::uint64_t>(1.0) | shifts[row % shifts.size()] >> kSpareBits;
    for (auto gray = points.first ^ (points.first >> 1U); gray != 0; gray &= gray - 1) {
      digits ^= directions[std::countr_zero(gray)];
    }
    std::size_t index = points.first;
    for (double& value : out.row(row)) {
      value = to_unit(digits);
      digits ^= directions[std::countr_zero(++index)];
    }
  }
}

}  // namespace barron
