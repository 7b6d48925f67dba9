#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include "stats/estimate.hpp"
#include "stats/random.hpp"
#include "stats/sobol.hpp"

namespace barron {
namespace {

double moment(std::span<const double> values, int power) {
  double sum = 0;
  for (const double value : values) sum += std::pow(value, power);
  return sum / static_cast<double>(values.size());
}

/// `draw(points, out)` gives a point the same numbers whichever range it is asked in.
template <class Draw>
void expect_independent_of_the_range(Draw draw) {
  Matrix<double> whole;
  Matrix<double> part;
  draw(Range{0, 700}, whole);
  for (const Range points : {Range{0, 1}, Range{3, 4}, Range{13, 600}, Range{699, 0}}) {
    draw(points, part);
    ASSERT_EQ(part.columns(), points.count);
    for (std::size_t row = 0; row < whole.rows(); ++row) {
      EXPECT_TRUE(
          std::ranges::equal(part.row(row), whole.row(row).subspan(points.first, points.count)));
    }
  }
}

TEST(Random, NumbersBelongToGlobalPoints) {
  const Random random(1, 2);
  expect_independent_of_the_range([&](Range at, auto& out) { random.uniform(5, 3, at, out); });
  expect_independent_of_the_range([&](Range at, auto& out) { random.normal(5, 3, at, out); });
}

TEST(Random, SeedsReplicasStreamsStepsAndRowsAllDiffer) {
  const Random base(0, 0);
  std::set<double> seen;
  Matrix<double> out;
  for (const Random& random : {base, Random(1, 0), Random(0, 1), base.stream(0), base.stream(1),
                               base.stream(0).stream(1), base.stream(1).stream(0)}) {
    for (const std::uint64_t step : {0, 1}) {
      random.uniform(step, 2, {0, 10}, out);
      for (const std::size_t row : {0, 1}) seen.insert(out.row(row).begin(), out.row(row).end());
    }
  }
  EXPECT_EQ(seen.size(), 7 * 2 * 2 * 10);
}

TEST(Random, HasTheRightMoments) {
  Matrix<double> out;
  Random(3, 0).uniform(0, 1, {0, 100'000}, out);
  EXPECT_NEAR(moment(out.row(0), 1), 1.0 / 2, 0.004);
  EXPECT_NEAR(moment(out.row(0), 2), 1.0 / 3, 0.004);
  Random(3, 0).normal(0, 1, {0, 100'000}, out);
  EXPECT_NEAR(moment(out.row(0), 1), 0, 0.013);
  EXPECT_NEAR(moment(out.row(0), 2), 1, 0.02);
  EXPECT_NEAR(moment(out.row(0), 4), 3, 0.13);
}

TEST(Sobol, NumbersBelongToGlobalPoints) {
  const Sobol sobol(5, Random(1, 2));
  expect_independent_of_the_range([&](Range at, auto& out) { sobol.fill(7, at, out); });
}

TEST(Sobol, AnAlignedRunHasOnePointInEachCell) {
  Points points;
  Sobol(3000, Random(0, 0)).fill(1, {std::size_t{64} << 30U, 64}, points);
  for (std::size_t row = 0; row < points.rows(); ++row) {
    std::set<int> cells;
    for (const double x : points.row(row)) cells.insert(static_cast<int>(64 * x));
    ASSERT_EQ(cells.size(), 64) << "coordinate " << row;
  }
  std::set<int> squares;
  for (std::size_t i = 0; i < 64; ++i) {
    squares.insert(8 * static_cast<int>(8 * points(0, i)) + static_cast<int>(8 * points(1, i)));
  }
  EXPECT_EQ(squares.size(), 64);
}

TEST(Sobol, APointIsUniformOverShifts) {
  const Sobol sobol(6, Random(0, 0));
  std::vector<double> products;
  Points point;
  for (std::uint64_t shift = 0; shift < 10'000; ++shift) {
    sobol.fill(shift, {0, 1}, point);
    products.push_back(point(0, 0) * point(1, 0) * point(4, 0));
  }
  EXPECT_NEAR(moment(products, 1), 1.0 / 8, 0.006);
}

TEST(RatioOfSums, IsTheMeanWithItsErrorForEqualGroups) {
  const Estimate mean = ratio_of_sums(std::vector{2.0, 4.0, 6.0}, std::vector{2.0, 2.0, 2.0});
  EXPECT_DOUBLE_EQ(mean.value, 2);
  EXPECT_DOUBLE_EQ(mean.error, 1 / std::sqrt(3.0));
}

TEST(RatioOfSums, HasNoErrorWhenTheGroupsAgree) {
  const Estimate mean = ratio_of_sums(std::vector{3.0, 12.0}, std::vector{1.0, 4.0});
  EXPECT_DOUBLE_EQ(mean.value, 3);
  EXPECT_DOUBLE_EQ(mean.error, 0);
}

}  // namespace
}  // namespace barron
