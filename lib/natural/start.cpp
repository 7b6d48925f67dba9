#include "natural/start.hpp"

#include <algorithm>
#include <cmath>

#include "natural/algebra.hpp"
#include "natural/kernel.hpp"
#include "natural/proposals.hpp"
#include "natural/walkers.hpp"
#include "stats/sobol.hpp"

namespace barron::natural {
namespace {

/// Tails count far more than under u², so that the new network is tame in them.
constexpr double kPower = 0.5;
constexpr double kLeastWeight = 1e-5;

/// The earlier F, continued beyond its windows by a slope that is never upward.
std::vector<double> continued(const Network& earlier, const Points& points) {
  Points inside = points;
  for (std::size_t site = 0; site < points.rows(); ++site) {
    const Interval window = earlier.basis().frame(site).window;
    for (double& x : inside.row(site)) {
      x = std::clamp(x, window.low, window.high);
    }
  }
  Jet jet;
  evaluate(earlier, inside, Derivatives::kGradient, jet);
  std::vector<double> values(points.columns());
  for (std::size_t k = 0; k < values.size(); ++k) {
    values[k] = jet.value[k];
    for (std::size_t site = 0; site < points.rows(); ++site) {
      const double beyond = points(site, k) - inside(site, k);
      const double gentlest = -std::abs(beyond) / (4 * earlier.basis().axis(site).spread());
      values[k] += std::min(beyond * jet.gradient(site, k), gentlest);
    }
  }
  return values;
}

/// ⟨|x - mean|⟩ under the marginal.
double mean_distance(const Axis& axis) {
  double sum = 0;
  for (std::size_t cell = 0; cell < kCells; ++cell) {
    const double x = axis.frame().from_unit((2 * static_cast<double>(cell) + 1) / kCells - 1);
    sum += axis.masses()[cell] * std::abs(x - axis.mean());
  }
  return sum;
}

}  // namespace

Network first_network(const std::shared_ptr<const Basis>& basis, const Couplings& couplings,
                      const std::vector<Radial>& radials) {
  Network network(basis, first_terms(*basis, couplings), {}, radials);
  std::size_t count = 0;
  for (const Term& term : network.terms()) {
    count = term.order == 1 ? std::max<std::size_t>(count, term.slots[0].feature + 1) : count;
  }
  bool gate_set = false;
  std::vector<std::vector<double>> fits;
  for (const Axis& axis : basis->axes) {
    const Frame& frame = axis.frame();
    const bool cut = frame.ends[0] == End::kCut || frame.ends[1] == End::kCut;
    const bool peaked = cut || axis.spread() < frame.window.length() / 8;
    std::vector<double>& fit =
        fits.emplace_back(peaked ? axis.fit_gaussian(count) : std::vector<double>(count));
    // At Z = 0 the gate has no gradient, so Z starts as the coordinates' standardised sum.
    if (basis->symmetry.two_images) {
      fit[0] = 0.7 / std::sqrt(static_cast<double>(basis->dimension()));
    }
    if (basis->symmetry.two_images && cut && basis->dimension() > kFewCoordinates) {
      // Two Gaussians at ±m of variance v: log u = -x²/4v + log cosh(m x/2v).
      const double offset = mean_distance(axis) / axis.spread();
      const double variance = std::max(1 - offset * offset, 1e-3);
      std::ranges::transform(fit, fit.begin(), [&](double c) { return c / variance; });
      fit[0] = offset / variance / 2;
    }
  }
  for (std::size_t p = 0; p < network.terms().size(); ++p) {
    const Term& term = network.terms()[p];
    const std::size_t dimension = basis->dimension();
    const double pooling = term.kind == Term::Kind::kPooled ? std::sqrt(dimension) : 1;
    if (term.order == 1) {
      const Factor factor = term.slots[0];
      network.parameters[p] =
          pooling * fits[basis->symmetry.class_of(factor.site, dimension)][factor.feature];
    }
    if (term.order == 1 && term.slots[0].feature == 0 && basis->symmetry.two_images &&
        dimension <= kFewCoordinates) {
      network.parameters[p] = gate_set ? 0 : 2;
      gate_set = true;
    }
  }
  return network;
}

void imitate(const Network& earlier, Network& network) {
  const std::size_t dimension = network.dimension();
  const std::size_t count = std::size_t{256} << (2 * dimension);
  Points points;
  Sobol(dimension, Random(0, 0)).fill(0, {0, count}, points);
  std::vector<double> log_density(count);
  map_to_windows(network.basis(), points, log_density);
  const std::vector<double> target = continued(earlier, points);
  const double peak = std::ranges::max(target);
  std::ranges::copy(std::span(earlier.parameters).subspan(earlier.first_of_radial(0)),
                    network.parameters.data() + network.first_of_radial(0));
  Jet jet;
  evaluate(network, points, Derivatives::kGradient, jet);

  // Weighted least squares for the terms outside the gate, with a constant in the last row.
  const std::size_t size = network.parameters.size();
  Blend blend(kBlendRows, count);
  Matrix<double> misfit(1, count);
  for (std::size_t k = 0; k < count; ++k) {
    blend(kTestValue, k) = std::sqrt(std::exp(kPower * (target[k] - peak)) + kLeastWeight);
    misfit(0, k) = blend(kTestValue, k) * (target[k] - jet.value[k]);
  }
  Matrix<double> values;
  Matrix<double> unused;
  blend_jacobians(network, points, jet.gradient, blend, {0, count}, values, unused);
  Matrix<double> columns(size + 1, count);
  for (std::size_t p = 0; p < network.terms().size(); ++p) {
    if (!network.basis().symmetry.two_images || !network.terms()[p].odd()) {
      std::ranges::copy(values.row(p), columns.data(p));
    }
  }
  std::ranges::copy(blend.row(kTestValue), columns.data(size));
  Matrix<double> matrix = inner_products(columns, columns);
  for (std::size_t p = 0; p < size; ++p) {
    matrix(p, p) += 1e-10 * matrix(size, size);
  }
  Matrix<double> step = inner_products(misfit, columns);
  Factorisation(std::move(matrix)).solve(step);
  add_scaled(1, step.row(0).first(size), network.parameters);
}

}  // namespace barron::natural
