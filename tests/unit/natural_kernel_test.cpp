#include <gtest/gtest.h>

#include <functional>
#include <numeric>
#include <random>

#include "natural/kernel.hpp"
#include "natural_oracle.hpp"
#include "simd/targets.hpp"

namespace barron::natural {
namespace {

using oracle::Plain;
using oracle::Point;
using oracle::Real;
using Kind = Term::Kind;

/// A prime, so that no term of a ring is its own turn.
constexpr std::size_t kDimension = 5;
constexpr std::size_t kFeatures = 8;
/// More than one vector, and no whole number of them.
constexpr std::size_t kPoints = 11;
constexpr Interval kWindow{-1, 2};

Frame frame_of(End low, End high, double focus_width = 0) {
  return {kWindow,     {low, high}, 0.2,
          focus_width, kWindow,     {low == End::kHard ? 1.0 : 0, high == End::kHard ? 2.0 : 0}};
}

struct Design {
  std::string name;
  Kind kind;
  Frame frame;
  std::vector<bool Symmetry::*> symmetries;
  ParticleShape particles;
  std::vector<Radial> radials = {};
  std::vector<double> knots = {};
};

std::vector<Design> designs() {
  const Frame flat = frame_of(End::kFlat, End::kFlat);
  const Frame cut = frame_of(End::kCut, End::kCut);
  const Frame periodic = frame_of(End::kPeriodic, End::kPeriodic);
  const auto mirror = &Symmetry::mirror;
  const auto reversal = &Symmetry::reversal;
  const auto permutations = &Symmetry::permutations;
  const auto two_images = &Symmetry::two_images;
  const Radial soft{1, {{0, 1}, {1, 4}, {2, 3}}, 1.5};
  const Radial nucleus{3, {{0, 0, 0.3}, {1, 1, -0.2}, {2, 2, 1}}, 4, true, -2};
  const Radial repulsion{2, {{0, 2}, {1, 3}}, 4, true, 1};
  const Radial kink{1, {{0, 4}}, 3, true};
  const Radial step{2, {{1, 1, 0.5}, {4, 4, 0.5}}, 1, false, 0, 1.1};
  return {
      {"Radial", Kind::kLocal, cut, {}, {1, 2, false}, {soft, nucleus, repulsion, kink, step}},
      {"Knots", Kind::kLocal, flat, {}, {}, {}, {0.1, 1.3}},
      {"MirroredKnots", Kind::kPooled, flat, {permutations, mirror}, {}, {}, {0.25, 0.75}},
      {"PeriodicKnots", Kind::kLocal, periodic, {}, {}, {}, {-1, 1.2, 2}},
      {"Local", Kind::kLocal, flat, {}, {}},
      {"Reversed", Kind::kLocal, cut, {reversal}, {}},
      {"Shared", Kind::kShared, flat, {&Symmetry::translations}, {}},
      {"SharedReversed", Kind::kShared, flat, {&Symmetry::translations, reversal}, {}},
      {"Ring", Kind::kLocal, periodic, {&Symmetry::ring}, {}},
      {"RingReversed", Kind::kLocal, periodic, {&Symmetry::ring, reversal, mirror}, {}},
      {"Pooled", Kind::kPooled, flat, {permutations}, {}},
      {"Particles", Kind::kLocal, flat, {}, {3, 3, false}},
      {"MirroredParticles", Kind::kLocal, cut, {mirror}, {3, 3, false}},
      {"PooledParticles", Kind::kPooled, flat, {permutations, mirror}, {3, 4, true}},
      {"Gated", Kind::kLocal, flat, {mirror, two_images, reversal}, {2, 2, false}},
      {"GatedPooled", Kind::kPooled, cut, {permutations, mirror, two_images}, {2, 3, true}},
      {"Focused", Kind::kLocal, frame_of(End::kFlat, End::kCut, 0.4), {}, {2, 2, false}},
      {"Walled", Kind::kLocal, frame_of(End::kHard, End::kHard), {}, {}},
  };
}

void expect_close(double found, Real expected, double tolerance) {
  const auto rounded = static_cast<double>(expected);
  EXPECT_NEAR(found, rounded, tolerance * (1 + std::abs(rounded)));
}

void on_each_instruction_set(const std::function<void()>& body) {
  using enum simd::InstructionSet;
  for (const auto set : {kBaseline, kAvx2, kAvx512}) {
    simd::limit_instruction_set(set);
    SCOPED_TRACE(simd::instruction_set());
    body();
  }
}

/// A seeded random network of one design, and points inside its windows.
class NaturalKernel : public testing::TestWithParam<Design> {
 protected:
  NaturalKernel() {
    const auto basis = random_basis();
    network =
        Network(basis, random_terms(basis->symmetry), GetParam().particles, GetParam().radials);
    for (double& parameter : network.parameters) parameter = draw(-0.3, 0.3);
    network.offset = 0.7;
    parameters.assign(network.parameters.begin(), network.parameters.end());
    points = random_matrix(kDimension, -0.9, 1.9);
  }

  double draw(double low, double high) { return std::uniform_real_distribution(low, high)(engine); }

  Matrix<double> random_matrix(std::size_t rows, double low = -1, double high = 1) {
    Matrix<double> matrix(rows, kPoints);
    for (std::size_t row = 0; row < rows; ++row) {
      for (double& entry : matrix.row(row)) entry = draw(low, high);
    }
    return matrix;
  }

  std::shared_ptr<const Basis> random_basis() {
    Basis basis;
    for (const auto symmetry : GetParam().symmetries) basis.symmetry.*symmetry = true;
    for (std::size_t index = 0; index < basis.symmetry.classes(kDimension); ++index) {
      std::vector<double> masses(kCells);
      for (std::size_t cell = 0; cell < kCells; ++cell) {
        const bool image = basis.symmetry.mirror && cell >= kCells / 2;
        masses[cell] = image ? masses[kCells - 1 - cell] : draw(0.5, 1.5);
      }
      basis.axes.emplace_back(GetParam().frame, masses, kFeatures, GetParam().knots);
    }
    for (std::size_t i = 0; i < kDimension; ++i) {
      basis.kinetic.push_back(0.5 + static_cast<double>(basis.symmetry.class_of(i, kDimension)));
    }
    return std::make_shared<const Basis>(std::move(basis));
  }

  std::vector<Term> random_terms(const Symmetry& symmetry) {
    std::set<Term> terms;
    std::vector<std::size_t> sites(kDimension);
    std::ranges::iota(sites, 0);
    while (terms.size() < 12) {
      std::ranges::shuffle(sites, engine);
      Term term{GetParam().kind};
      for (const std::size_t site : std::span(sites).first(1 + engine() % 4)) {
        term = term.with(term.kind == Kind::kPooled ? 0 : site, engine() % kFeatures);
      }
      if (const auto chosen = canonical(term, symmetry, kDimension)) terms.insert(*chosen);
    }
    return {terms.begin(), terms.end()};
  }

  [[nodiscard]] Point point(std::size_t column) const {
    Point x;
    for (std::size_t i = 0; i < kDimension; ++i) x.push_back(points(i, column));
    return x;
  }

  std::vector<oracle::Differences> differentiate(const std::function<Real(const Point&)>& f) const {
    std::vector<oracle::Differences> all;
    all.reserve(kPoints);
    for (std::size_t column = 0; column < kPoints; ++column) {
      all.push_back(oracle::differences(f, point(column), network.basis().kinetic));
    }
    return all;
  }

  std::mt19937 engine{11};
  Network network;
  Point parameters;
  Points points;
};

TEST_P(NaturalKernel, GivesTheValueGradientAndLaplacianOfTheDefinition) {
  const auto expected = differentiate([&](const Point& x) {
    return Plain(network, x).value(parameters) + oracle::log_walls(network.basis(), x);
  });
  on_each_instruction_set([&] {
    for (const Derivatives wanted : {Derivatives::kGradient, Derivatives::kLaplacian}) {
      Jet jet;
      evaluate_logarithm(network, points, wanted, jet);
      for (std::size_t column = 0; column < kPoints; ++column) {
        expect_close(jet.value[column], expected[column].value, 1e-11);
        for (std::size_t i = 0; i < kDimension; ++i) {
          expect_close(jet.gradient(i, column), expected[column].gradient[i], 1e-5);
        }
        if (wanted == Derivatives::kLaplacian) {
          expect_close(jet.laplacian[column], expected[column].laplacian, 1e-5);
        }
      }
    }
  });
}

// Along a random direction in the parameters, so that a fault in any row shows.
TEST_P(NaturalKernel, BlendsTheJacobianAndItsGenerator) {
  constexpr Real kStep = 3e-5;
  std::vector<double> direction;
  Point above = parameters;
  Point below = parameters;
  for (std::size_t p = 0; p < parameters.size(); ++p) {
    direction.push_back(draw(0.5, 1) * (p % 3 == 0 ? -1 : 1));
    above[p] += kStep * direction[p];
    below[p] -= kStep * direction[p];
  }
  const auto expected = differentiate([&](const Point& x) {
    const Plain plain(network, x);
    return (plain.value(above) - plain.value(below)) / (2 * kStep);
  });
  const Points drift = random_matrix(kDimension);
  const Blend blend = random_matrix(kBlendRows);
  const auto check = [&](const Matrix<double>& found, Range range, BlendRow of_o, BlendRow of_lo) {
    for (std::size_t column = range.first; column < kPoints; ++column) {
      double generator = -expected[column].laplacian;
      for (std::size_t i = 0; i < kDimension; ++i) {
        generator -=
            2 * network.basis().kinetic[i] * drift(i, column) * expected[column].gradient[i];
      }
      double sum = 0;
      for (std::size_t p = 0; p < direction.size(); ++p) {
        sum += direction[p] * found(p, column - range.first);
      }
      expect_close(sum,
                   blend(of_o, column) * expected[column].value + blend(of_lo, column) * generator,
                   1e-3);
    }
  };
  on_each_instruction_set([&] {
    for (const Range range : {Range{0, kPoints}, Range{8, kPoints - 8}}) {
      Matrix<double> test;
      Matrix<double> trial;
      blend_jacobians(network, points, drift, blend, range, test, trial);
      check(test, range, kTestValue, kTestGenerator);
      check(trial, range, kTrialValue, kTrialGenerator);
    }
  });
}

TEST_P(NaturalKernel, CorrelatesTermsAndTheirSquares) {
  constexpr std::size_t kRows = 2 + kSquareRows;
  const Matrix<double> weights = random_matrix(kRows);
  const std::size_t count = network.terms().size();
  Matrix<double> start(kRows, count);
  std::ranges::fill(start.storage(), 1);
  Matrix<double> expected = start;
  for (std::size_t column = 0; column < kPoints; ++column) {
    const Plain plain(network, point(column));
    for (std::size_t p = 0; p < count; ++p) {
      const auto term = static_cast<double>(plain.column(parameters, p));
      for (std::size_t row = 0; row < kRows; ++row) {
        expected(row, p) += weights(row, column) * (row + kSquareRows < kRows ? term : term * term);
      }
    }
  }
  on_each_instruction_set([&] {
    Jet jet;
    evaluate(network, points, Derivatives::kGradient, jet);
    Matrix<double> sums = start;
    correlate_terms(network, points, jet, weights, sums);
    for (std::size_t row = 0; row < kRows; ++row) {
      for (std::size_t p = 0; p < count; ++p) expect_close(sums(row, p), expected(row, p), 1e-10);
    }
  });
}

TEST_P(NaturalKernel, OneTermStandsForAllItsImages) {
  const Symmetry& symmetry = network.basis().symmetry;
  for (const Term& term : network.terms()) {
    const auto orbit =
        term.kind == Kind::kPooled ? std::set{term} : oracle::orbit(term, symmetry, kDimension);
    std::size_t listed = 0;
    for (const Image& image : images(term, symmetry, kDimension)) listed += image.repeats;
    EXPECT_EQ(listed, orbit.size());
    for (const Term& image : orbit) EXPECT_TRUE(canonical(image, symmetry, kDimension) == term);
  }
}

TEST_P(NaturalKernel, IsEvenExactlyIfItHasAMirror) {
  Point image = point(0);
  for (Real& x : image) x = 2 * kWindow.middle() - x;
  const Real change =
      Plain(network, image).value(parameters) - Plain(network, point(0)).value(parameters);
  EXPECT_EQ(std::abs(change) < 1e-10, network.basis().symmetry.mirror);
}

TEST_P(NaturalKernel, SurvivesItsRecord) {
  const Network copy(basis_from(to_record(network.basis())), network.to_record());
  Jet before;
  Jet after;
  evaluate_logarithm(network, points, Derivatives::kLaplacian, before);
  evaluate_logarithm(copy, points, Derivatives::kLaplacian, after);
  EXPECT_EQ(after.value, before.value);
  EXPECT_EQ(after.laplacian, before.laplacian);
}

INSTANTIATE_TEST_SUITE_P(, NaturalKernel, testing::ValuesIn(designs()),
                         [](const auto& design) { return design.param.name; });

Axis lopsided_axis(const Frame& frame) {
  std::vector<double> masses(kCells);
  std::ranges::iota(masses, 10);
  return {frame, masses, kFeatures};
}

TEST(NaturalAxis, FeaturesAreFlatAtANeumannWallAndFreeAtACut) {
  for (const double focus_width : {0.0, 0.4}) {
    const Axis axis = lopsided_axis(frame_of(End::kFlat, End::kCut, focus_width));
    for (std::size_t k = 0; k < kFeatures; ++k) {
      const auto slope = [&](Real x) {
        return std::abs(oracle::feature(axis, k, x + 1e-6) - oracle::feature(axis, k, x - 1e-6)) /
               2e-6;
      };
      EXPECT_LT(slope(kWindow.low), 1e-7);
      EXPECT_GT(slope(kWindow.high), 0.1);
    }
  }
}

TEST(NaturalAxis, FeaturesAreOrthonormalWithMeanZero) {
  constexpr std::size_t kNodes = 16 * kCells;
  for (const Frame& frame : {frame_of(End::kFlat, End::kFlat), frame_of(End::kHard, End::kCut, 0.4),
                             frame_of(End::kPeriodic, End::kPeriodic)}) {
    const Axis axis = lopsided_axis(frame);
    Matrix<double> gram(kFeatures + 1, kFeatures + 1);
    for (std::size_t node = 0; node < kNodes; ++node) {
      const double x = frame.from_unit((2 * static_cast<double>(node) + 1) / kNodes - 1);
      const double weight = axis.masses()[node * kCells / kNodes] * kCells / kNodes;
      std::vector<double> values{1};
      for (std::size_t k = 0; k < kFeatures; ++k) {
        values.push_back(static_cast<double>(oracle::feature(axis, k, x)));
      }
      for (std::size_t k = 0; k <= kFeatures; ++k) {
        for (std::size_t l = 0; l <= k; ++l) gram(k, l) += weight * values[k] * values[l];
      }
    }
    for (std::size_t k = 0; k <= kFeatures; ++k) {
      for (std::size_t l = 0; l <= k; ++l) EXPECT_NEAR(gram(k, l), k == l ? 1 : 0, 2e-3);
    }
  }
}

}  // namespace
}  // namespace barron::natural
