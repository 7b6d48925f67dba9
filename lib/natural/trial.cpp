#include "natural/trial.hpp"

#include <algorithm>
#include <cmath>

#include "natural/records.hpp"
#include "simd/elementwise.hpp"

namespace barron::natural {
namespace {

/// The most that log u may be, given the guide's. Where the guide's u is tiny it is rough too, so
/// the headroom grows with the depth below typical samples, which lie some √d under the highest.
struct Cap {
  Cap(double guide, std::size_t dimension) {
    const double depth = -guide - std::sqrt(static_cast<double>(dimension));
    slope = depth > 0 ? 0.7 : 1;
    value = guide + 3 + (1 - slope) * depth;
  }
  double slope;
  double value;
};

/// Adds scale · Σ κ_i left_i right_i at each point.
void add_gradient_products(const Basis& basis, double scale, const Points& left,
                           const Points& right, std::span<double> sums) {
  for (std::size_t site = 0; site < basis.dimension(); ++site) {
    const double factor = scale * basis.kinetic[site];
    const double* a = left.data(site);
    const double* b = right.data(site);
    for (std::size_t k = 0; k < sums.size(); ++k) {
      sums[k] += factor * a[k] * b[k];
    }
  }
}

}  // namespace

double Trial::cost() const {
  double sum = envelope.wiring().cost + 200;
  for (const Network& factor : factors) {
    sum += factor.wiring().cost;
  }
  return sum;
}

double Trial::poisson_energy(double overlap, double load) const {
  // By parts it is ½∫u(-Δu - f) - ½∫fu. Each pair of hard walls gives exp(2f) a mean of 1/8.
  const double mass =
      free_constant() ? 1 : std::pow(8.0, -static_cast<double>(envelope.dimension()));
  return mass * scale / 2 * (scale * overlap - load);
}

void evaluate_envelope(const Trial& trial, const Points& points, Jet& jet) {
  evaluate_logarithm(trial.envelope, points, Derivatives::kGradient, jet);
  if (!trial.guide) {
    return;
  }
  Jet tame;
  evaluate_logarithm(*trial.guide, points, Derivatives::kGradient, tame);
  for (std::size_t k = 0; k < points.columns(); ++k) {
    if (const Cap cap(tame.value[k], points.rows()); jet.value[k] > cap.value) {
      jet.value[k] = cap.value;
      for (std::size_t site = 0; site < points.rows(); ++site) {
        jet.gradient(site, k) = cap.slope * tame.gradient(site, k);
      }
    }
  }
}

Record to_record(const Trial& trial) {
  Record record;
  record.set_integer("role", static_cast<std::int64_t>(trial.role));
  record.set_child("envelope_basis", to_record(trial.envelope.basis()));
  record.set_child("envelope", trial.envelope.to_record());
  if (trial.guide) {
    record.set_child("guide", trial.guide->to_record());
  }
  if (!trial.factors.empty()) {
    record.set_child("factor_basis", to_record(trial.trained().basis()));
    set_list(record, "factors", trial.factors, &Network::to_record);
  }
  record.set_reals("energies", trial.energies);
  set_count(record, "wanted", trial.wanted);
  record.set("floor", trial.floor);
  record.set("scale", trial.scale);
  record.set("stray_margin", trial.stray_margin);
  return record;
}

Trial trial_from(const Record& record) {
  const std::size_t role = count_in(record, "role");
  require_stored(role <= static_cast<std::size_t>(Trial::Role::kPoisson), "roles");
  Trial trial{static_cast<Trial::Role>(role),
              Network(basis_from(record.child("envelope_basis")), record.child("envelope")),
              {},
              record.reals("energies"),
              count_in(record, "wanted"),
              record.real("scale"),
              record.real("floor"),
              record.real("stray_margin")};
  if (record.has("guide")) {
    trial.guide.emplace(trial.envelope.shared_basis(), record.child("guide"));
  }
  if (trial.role != Trial::Role::kGround) {
    const std::shared_ptr<const Basis> basis = basis_from(record.child("factor_basis"));
    for (const Record* factor : list_in(record, "factors")) {
      trial.factors.emplace_back(basis, *factor);
    }
    require_stored(!trial.factors.empty() && basis->dimension() == trial.envelope.dimension(),
                   "factors");
  }
  require_stored(trial.energies.size() == std::max<std::size_t>(1, trial.factors.size()) &&
                     trial.wanted <= trial.energies.size(),
                 "levels");
  return trial;
}

Sample::Sample(const Part& part, Batch points, const Trial& trial)
    : batch(std::move(points)), field(size()) {
  if (size() > 0) {
    part.evaluate(part.field, batch.points, field);
  }
  assess(trial);
}

void Sample::lower_envelope(double drop) {
  constexpr double kLargestLogWeight = 200;
  weight.resize(size());
  for (std::size_t k = 0; k < size(); ++k) {
    envelope.value[k] -= drop;
    weight[k] = std::min(2 * envelope.value[k] - batch.log_density[k], kLargestLogWeight);
  }
  simd::exp(weight, weight);
  for (const std::size_t k : strays) {
    weight[k] = 0;
  }
}

void Sample::assess(const Trial& trial) {
  const bool poisson = trial.role == Trial::Role::kPoisson;
  const Basis& basis = trial.envelope.basis();
  evaluate_logarithm(trial.envelope, batch.points, Derivatives::kLaplacian, envelope);
  kinetic.assign(size(), 0);
  add_gradient_products(basis, 1, envelope.gradient, envelope.gradient, kinetic);
  local_energy.resize(size());
  strays.clear();
  // log u is zero at the highest of many samples, and cannot rise much further.
  const double summit = 4 + std::sqrt(static_cast<double>(basis.dimension()));
  for (std::size_t k = 0; k < size(); ++k) {
    const double curvature = envelope.laplacian[k] + kinetic[k];
    local_energy[k] = (poisson ? 0 : field[k]) - curvature;
    const bool steep =
        std::abs(curvature) > 2 * std::abs(field[k] - trial.energies[0]) + trial.stray_margin;
    const bool high =
        !batch.guide.empty() &&
        envelope.value[k] > std::min(Cap(batch.guide[k], basis.dimension()).value, summit);
    if (trial.stray_margin > 0 && (steep || high)) {
      strays.push_back(k);
    }
  }
  lower_envelope(0);

  amplitude.reset(trial.energies.size(), size());
  residual.reset(trial.energies.size(), size());
  std::ranges::fill(amplitude.row(0), 1.0);
  Jet factor;
  for (std::size_t level = 0; level < trial.energies.size(); ++level) {
    const std::span<double> row = residual.row(level);
    if (!trial.factors.empty()) {
      evaluate(trial.factors[level], batch.points, Derivatives::kLaplacian, factor);
      std::copy_n(factor.value.begin(), size(), amplitude.data(level));
      std::ranges::transform(row, factor.laplacian, row.begin(), std::minus());
      add_gradient_products(basis, -2, envelope.gradient, factor.gradient, row);
    }
    for (std::size_t k = 0; k < size(); ++k) {
      row[k] += (local_energy[k] - trial.energies[level]) * amplitude(level, k);
    }
  }
  load = field;
  for (std::size_t k = 0; poisson && k < size(); ++k) {
    load[k] *= trial.free_constant() ? 1 : std::exp(-envelope.value[k]);
    residual(0, k) -= load[k] / trial.scale;
    load[k] *= amplitude(0, k);
  }
}

Moments::Moments(const Trial& trial)
    : poisson_(trial.role == Trial::Role::kPoisson),
      free_constant_(trial.free_constant()),
      wanted_(trial.wanted),
      sums_(trial.energies.size() + 1, kColumns) {}

void Moments::add(const Sample& sample, std::span<const double> weights) {
  const auto accumulate = [&](std::size_t row, auto terms) {
    std::array<double, kColumns> sums{};
    for (std::size_t k = 0; k < sample.size(); ++k) {
      std::ranges::transform(sums, terms(k, weights[k]), sums.begin(), std::plus());
    }
    std::ranges::transform(sums, sums_.row(row), sums_.data(row), std::plus());
  };
  accumulate(0, [&](std::size_t k, double w) {
    return std::array{1.0, w, w * w, w * sample.kinetic[k], w * sample.load[k]};
  });
  for (std::size_t level = 0; level + 1 < sums_.rows(); ++level) {
    accumulate(level + 1, [&](std::size_t k, double w) {
      const double g = sample.amplitude(level, k);
      const double r = sample.residual(level, k);
      return std::array{w * g * g, w * g * r, w * r, w * r * r};
    });
  }
}

double Moments::variance(std::size_t level) const {
  const double square = sums_(level + 1, kResidualSquares) / mass();
  if (poisson_) {
    return std::abs(square - (free_constant_ ? std::pow(mean_residual(level), 2) : 0));
  }
  return std::abs(square / norm(level) - std::pow(correction(level), 2));
}

double Moments::variance() const {
  double largest = variance(0);
  for (std::size_t level = 1; level < wanted_; ++level) {
    largest = std::max(variance(level), largest);
  }
  return largest;
}

}  // namespace barron::natural
