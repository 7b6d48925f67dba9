#include <gtest/gtest.h>

#include <numbers>

#include "flow/motion.hpp"
#include "flow/sampler.hpp"
#include "flow/start.hpp"
#include "flow_oracle.hpp"
#include "simd/targets.hpp"

namespace barron::flow {
namespace {

constexpr std::array kEquations{Equation::kEigenvalue, Equation::kPoisson};

/// Random particles and points, exact in single precision.
struct Scene {
  Scene(std::size_t d, std::size_t m, std::size_t n, double tau) {
    Plan plan;
    plan.frame = {std::vector<Interval>(d), std::vector<std::size_t>(d), 0.5, 0.4};
    plan.particles = m;
    plan.tau = tau;
    particles = random_network(plan, Equation::kEigenvalue, Random(1, 0)).particles;
    Matrix<double> noise;
    Random(2, 0).normal(0, 1, {0, m}, noise);
    for (std::size_t k = 0; k < m; ++k) particles.parameters(d + 1, k) *= 1 + noise(0, k);
    particles = converted<double>(converted<float>(particles));
    Points cube;
    Random(3, 0).uniform(0, d + 1, {0, n}, cube);
    place(plan.frame, cube, d + 2, batch);
    for (std::size_t j = 0; j < n; ++j) batch(d + 1, j) = 10 * cube(d, j) - 3;
    batch = converted<double>(converted<float>(batch));
    for (std::size_t i = 0; i < d; ++i) kappa.push_back(0.5 + static_cast<double>(i % 3));
  }

  [[nodiscard]] oracle::Sums plain(Equation equation) const {
    return oracle::sums(equation, kappa, particles, batch);
  }

  [[nodiscard]] GradientSums fused(Equation equation, int repeats = 1) const {
    const Particles<float> single = converted<float>(particles);
    GradientKernel kernel(equation, kappa);
    GradientSums sums;
    kernel.start(single, sums);
    for (int repeat = 0; repeat < repeats; ++repeat) kernel.add(single, batch, sums);
    kernel.finish(single, sums);
    return sums;
  }

  Particles<double> particles;
  Batch batch;
  std::vector<double> kappa;
};

template <class Body>
void for_each_instruction_set(const Body& body) {
  using simd::InstructionSet;
  for (const auto set :
       {InstructionSet::kBaseline, InstructionSet::kAvx2, InstructionSet::kAvx512}) {
    simd::limit_instruction_set(set);
    SCOPED_TRACE(simd::instruction_set());
    body();
  }
}

void expect_fused_equals_plain(const Scene& scene, Equation equation, int repeats) {
  oracle::Sums plain = scene.plain(equation);
  GradientSums fused = scene.fused(equation, repeats);
  const double tolerance = 1e-4 * static_cast<double>(scene.batch.columns()) * scene.particles.tau;
  for (const Integral integral : {kKinetic, kField, kSquare, kValue}) {
    EXPECT_NEAR(fused.integral(integral) / repeats, plain.integrals[integral], tolerance / 10);
  }
  const std::size_t amplitude = scene.particles.amplitude_row();
  for (std::size_t k = 0; k < scene.particles.count(); ++k) {
    for (std::size_t row = 0; row <= amplitude; ++row) {
      const double c = row == amplitude ? 1 : scene.particles.parameters(amplitude, k);
      ASSERT_NEAR(fused.energy(row)[k] / repeats, plain.energy(row, k) / c, tolerance);
      ASSERT_NEAR(fused.constraint(row)[k] / repeats, plain.constraint(row, k) / c, tolerance / 10);
    }
  }
}

TEST(FlowHat, IsThePapersConvolution) {
  constexpr int kNodes = 4000;
  for (int step = 0; step < 128; ++step) {
    const double y = -1.1 + 0.0173 * step;
    std::array<double, 3> integrals{};
    for (int node = 0; node < kNodes; ++node) {
      const double s = (2 * node + 1.0) / kNodes - 1;
      const double rho = std::exp(-std::pow(std::tan(std::numbers::pi / 2 * s), 2) / 2);
      integrals[0] += rho * std::max(y - s, 0.0);
      integrals[1] += rho * std::clamp(0.5 + (y - s) * kNodes / 2, 0.0, 1.0);
      integrals[2] += rho;
    }
    EXPECT_NEAR(oracle::smoothed_relu(y, 1)[0], integrals[0] / integrals[2], 1e-4) << y;
    EXPECT_NEAR(oracle::smoothed_relu(y, 1)[1], integrals[1] / integrals[2], 1e-3) << y;
  }
}

TEST(FlowOracle, GradientsAreFiniteDifferencesOfTheEnergy) {
  constexpr double kStep = 1e-6;
  for (const Equation equation : kEquations) {
    Scene scene(3, 5, 40, 2);
    const oracle::Sums exact = scene.plain(equation);
    const bool poisson = equation == Equation::kPoisson;
    const auto functionals = [&](double& parameter, double step) {
      parameter += step;
      const auto sums = scene.plain(equation).integrals;
      parameter -= step;
      return std::pair{sums[kKinetic] / 2 + sums[kField] / (poisson ? 1 : 2),
                       poisson ? sums[kValue] : sums[kSquare] / 2};
    };
    for (std::size_t row = 0; row < 5; ++row) {
      for (std::size_t k = 0; k < 5; ++k) {
        const auto above = functionals(scene.particles.parameters(row, k), kStep);
        const auto below = functionals(scene.particles.parameters(row, k), -kStep);
        EXPECT_NEAR(exact.energy(row, k), (above.first - below.first) / (2 * kStep), 1e-6);
        EXPECT_NEAR(exact.constraint(row, k), (above.second - below.second) / (2 * kStep), 1e-6);
      }
    }
  }
}

TEST(FlowKernel, EqualsTheOracleAtEveryShapeOfBlock) {
  const std::array scenes{Scene(1, 1, 1, 1.5), Scene(2, 100, 100, 2), Scene(3, 17, 33, 20),
                          Scene(8, 130, 67, 3), Scene(37, 71, 5, 2)};
  for_each_instruction_set([&] {
    for (const Scene& scene : scenes) {
      for (const Equation equation : kEquations) expect_fused_equals_plain(scene, equation, 1);
    }
  });
}

TEST(FlowKernel, SumsALargeBatchInStages) {
  expect_fused_equals_plain(Scene(2, 9, 250, 2), Equation::kEigenvalue, 100);
}

TEST(FlowKernel, EvaluatesInDoublePrecision) {
  const Scene scene(5, 43, 21, 3);
  for_each_instruction_set([&] {
    Evaluator evaluator(scene.particles);
    const Matrix<double>& jet = evaluator.evaluate(scene.batch);
    for (std::size_t j = 0; j < 21; ++j) {
      const oracle::AtPoint plain = oracle::network_at(scene.particles, scene.batch, j);
      EXPECT_NEAR(jet(5, j), plain.u, 1e-13);
      for (std::size_t i = 0; i < 5; ++i) EXPECT_NEAR(jet(i, j), plain.gradient[i], 1e-13);
    }
  });
}

void project_on_the_sphere(const Particles<double>& particles, Matrix<double>& gradient) {
  for (std::size_t k = 0; k < particles.count(); ++k) {
    double radial = 0;
    for (std::size_t i = 0; i < particles.dimension(); ++i) {
      radial += gradient(i, k) * particles.parameters(i, k);
    }
    for (std::size_t i = 0; i < particles.dimension(); ++i) {
      gradient(i, k) -= radial * particles.parameters(i, k);
    }
  }
}

/// One step of the paper's scheme, in place. Returns the multiplier.
double plain_step(const Dynamics& dynamics, Scene& scene) {
  auto [integrals, energy, constraint] = scene.plain(dynamics.equation);
  project_on_the_sphere(scene.particles, energy);
  project_on_the_sphere(scene.particles, constraint);
  Matrix<double>& theta = scene.particles.parameters;
  const std::size_t d = scene.particles.dimension();
  const auto n = static_cast<double>(scene.batch.columns());
  const auto rate = [&](std::size_t row) {
    return row <= d ? dynamics.inner_rate : dynamics.outer_rate;
  };
  double along = 0;
  double length = 0;
  for (std::size_t row = 0; row < d + 2; ++row) {
    for (std::size_t k = 0; k < theta.columns(); ++k) {
      along += rate(row) * constraint(row, k) * energy(row, k);
      length += rate(row) * constraint(row, k) * constraint(row, k);
    }
  }
  const bool poisson = dynamics.equation == Equation::kPoisson;
  const double multiplier = poisson ? -integrals[kValue] / n : along / length;
  for (std::size_t k = 0; k < theta.columns(); ++k) {
    double square = 0;
    for (std::size_t row = 0; row < d + 2; ++row) {
      theta(row, k) -= rate(row) * (energy(row, k) - multiplier * constraint(row, k)) / n;
      if (row < d) square += theta(row, k) * theta(row, k);
    }
    for (std::size_t i = 0; i < d; ++i) theta(i, k) /= std::sqrt(square);
    if (!poisson) theta(d + 1, k) /= std::sqrt(integrals[kSquare] / n);
  }
  return multiplier;
}

TEST(FlowMotion, WithConstantMobilityIsThePapersStep) {
  for_each_instruction_set([] {
    for (const Equation equation : kEquations) {
      Scene scene(3, 21, 50, 2);
      const Dynamics dynamics{equation, Mobility::kConstant, 0.3, 0.02, 0};
      Particles<float> particles = converted<float>(scene.particles);
      Momentum momentum(particles);
      GradientSums sums = scene.fused(equation);
      move(dynamics, 0, 1, 50, sums, momentum, particles);
      EXPECT_NEAR(momentum.multiplier, plain_step(dynamics, scene), 1e-4);
      for (std::size_t row = 0; row < 5; ++row) {
        for (std::size_t k = 0; k < 21; ++k) {
          EXPECT_NEAR(particles.parameters(row, k), scene.particles.parameters(row, k), 1e-5);
        }
        EXPECT_EQ(particles.parameters.data(row)[21], 0) << "the padding moved";
      }
    }
  });
}

}  // namespace
}  // namespace barron::flow
