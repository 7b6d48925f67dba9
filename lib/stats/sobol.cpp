#include "stats/sobol.hpp"

#include <array>
#include <bit>
#include <boost/random/sobol.hpp>

namespace barron {
namespace {

/// The binary digits of a coordinate: a double's fraction.
constexpr unsigned kDigits = 52;
constexpr unsigned kSpareBits = 64 - kDigits;
constexpr std::size_t kRun = 4;

/// The middle of the cell that the digits name. They come under the exponent of 1.0.
double cell_middle(std::uint64_t digits) {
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
    const auto next = [&](std::size_t k) {
      out(row, k) = cell_middle(digits);
      digits ^= directions[std::countr_zero(points.first + k + 1)];
    };
    std::size_t k = 0;
    for (; k < points.count && (points.first + k) % kRun != 0; ++k) next(k);
    // Within an aligned run the Gray code is always the same, so its points are independent.
    const std::array<std::uint64_t, kRun> run{0, directions[0], directions[0] ^ directions[1],
                                              directions[1]};
    for (; k + kRun <= points.count; k += kRun) {
      double* values = out.data(row) + k;
      for (std::size_t j = 0; j < kRun; ++j) values[j] = cell_middle(digits ^ run[j]);
      digits ^= run.back() ^ directions[std::countr_zero(points.first + k + kRun)];
    }
    for (; k < points.count; ++k) next(k);
  }
}

}  // namespace barron
