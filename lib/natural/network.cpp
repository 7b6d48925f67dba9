#include "natural/network.hpp"

#include <algorithm>
#include <map>

#include "natural/records.hpp"
#include "parallel/errors.hpp"

namespace barron::natural {
namespace {

double feature_cost(std::size_t features, std::size_t pooled) {
  return static_cast<double>(features * (3 * features + 40) + pooled * pooled + 30);
}

Array<std::int64_t> factor_table(const std::vector<Term>& terms, std::uint16_t Factor::* part) {
  std::size_t width = 1;
  for (const Term& term : terms) {
    width = std::max<std::size_t>(width, term.order);
  }
  Array<std::int64_t> table{{terms.size() * width}, {}};
  for (const Term& term : terms) {
    for (std::size_t slot = 0; slot < width; ++slot) {
      table.values.push_back(slot < term.order ? term.slots[slot].*part : -1);
    }
  }
  return table;
}

std::vector<Term> terms_from(const Record& record, const Basis& basis) {
  const auto& kinds = record.integers("term_kinds");
  const auto& sites = record.integers("term_sites");
  const auto& features = record.integers("term_features");
  const std::size_t width = kinds.empty() ? 0 : sites.size() / kinds.size();
  require_stored(width <= kHighestOrder && sites.size() == features.size(), "terms");
  std::vector<Term> terms(kinds.size());
  for (std::size_t p = 0; p < terms.size(); ++p) {
    require_stored(kinds[p] >= 0 && kinds[p] <= 2, "terms");
    terms[p].kind = static_cast<Term::Kind>(kinds[p]);
    for (std::size_t at = p * width; at < (p + 1) * width && sites[at] >= 0; ++at) {
      const auto site = static_cast<std::size_t>(sites[at]);
      const auto feature = static_cast<std::size_t>(features[at]);
      require_stored(site < basis.dimension() && feature < basis.features(), "terms");
      terms[p] = terms[p].with(site, feature);
    }
    require_stored(std::ranges::is_sorted(terms[p].factors()), "terms");
  }
  return terms;
}

ParticleShape particles_from(const Record& record, const Basis& basis) {
  const ParticleShape shape{count_in(record, "particles"), count_in(record, "particle_features"),
                            record.integer("particles_pooled") != 0};
  require_stored(
      shape.features <= basis.features() && shape.count <= record.reals("parameters").size(),
      "particles");
  return shape;
}

std::vector<Radial> radials_from(const Record& record, const Basis& basis) {
  std::vector<Radial> radials;
  for (const Record* radial : list_in(record, "radials")) {
    radials.push_back(radial_from(*radial, basis.dimension()));
  }
  return radials;
}

}  // namespace

std::size_t Basis::most_knots() const {
  std::size_t most = 0;
  for (const Axis& axis : axes) {
    most = std::max(most, axis.knots().size());
  }
  return most;
}

double Basis::stiffness(const Term& term) const {
  double sum = 0;
  for (const Factor factor : term.factors()) {
    sum += kinetic[factor.site] * axis(factor.site).stiffness(factor.feature);
  }
  return sum;
}

Wiring::Wiring(const Basis& basis, std::vector<Term> all_terms, ParticleShape particle_shape,
               std::vector<Radial> all_radials)
    : terms(std::move(all_terms)), particles(particle_shape), radials(std::move(all_radials)) {
  const std::size_t dimension = basis.dimension();
  if (particles.count > 0) {
    (particles.pooled ? pooled_features : site_features) = particles.features;
  }
  for (const Term& term : terms) {
    const bool pooled = term.kind == Term::Kind::kPooled;
    std::size_t& used = pooled ? pooled_features : site_features;
    first_run.push_back(static_cast<std::uint32_t>(runs.size()));
    Layer& layer = basis.symmetry.two_images && term.odd() ? gated : direct;
    ++layer.size;
    (pooled ? layer.pooled : layer.by_order[term.order])
        .push_back(static_cast<std::uint32_t>(copies.size()));
    copies.push_back(0);
    for (const Image& image : images(term, basis.symmetry, dimension)) {
      runs.push_back({static_cast<std::uint32_t>(inputs.size()), term.order,
                      static_cast<std::uint16_t>(image.repeats)});
      copies.back() += static_cast<double>(image.repeats);
      for (const Factor factor : image.term.factors()) {
        const std::size_t input =
            pooled ? factor.feature : factor.feature * dimension + factor.site;
        inputs.push_back(static_cast<std::uint32_t>(input));
        used = std::max<std::size_t>(used, factor.feature + 1);
      }
      cost += 4;
    }
    cost += copies.back() * term.order * (pooled ? 4.0 * term.order : 5.0);
  }
  first_run.push_back(static_cast<std::uint32_t>(runs.size()));
  cost += static_cast<double>(dimension) *
          feature_cost(std::max(site_features, pooled_features), pooled_features);
  cost += static_cast<double>(particles.count * (12 * particles.inputs(dimension) + 100));
  for (const Radial& radial : radials) {
    cost += static_cast<double>(15 * radial.legs.size() + 15 * Radial::kUnits * radial.distances());
  }
}

Network::Network(std::shared_ptr<const Basis> basis, std::vector<Term> terms,
                 ParticleShape particles, std::vector<Radial> radials)
    : parameters(terms.size() + particles.count * particles.parameters_each(basis->dimension()) +
                 radials.size() * Radial::kUnits),
      basis_(std::move(basis)),
      wiring_(std::make_shared<const Wiring>(*basis_, std::move(terms), particles,
                                             std::move(radials))) {}

Network::Network(const std::shared_ptr<const Basis>& basis, const Record& record)
    : Network(basis, terms_from(record, *basis), particles_from(record, *basis),
              radials_from(record, *basis)) {
  require_stored(record.reals("parameters").size() == parameters.size(), "parameters");
  parameters = record.reals("parameters");
  offset = record.real("offset");
}

Record Network::to_record() const {
  std::vector<std::int64_t> kinds;
  for (const Term& term : terms()) {
    kinds.push_back(static_cast<std::int64_t>(term.kind));
  }
  Record record;
  record.set_integers("term_kinds", kinds);
  record.set("term_sites", factor_table(terms(), &Factor::site));
  record.set("term_features", factor_table(terms(), &Factor::feature));
  set_count(record, "particles", wiring_->particles.count);
  set_count(record, "particle_features", wiring_->particles.features);
  record.set_integer("particles_pooled", wiring_->particles.pooled ? 1 : 0);
  set_list(record, "radials", wiring_->radials,
           [](const Radial& radial) { return natural::to_record(radial); });
  record.set_reals("parameters", parameters);
  record.set("offset", offset);
  return record;
}

std::span<const double> Network::particle(std::size_t index) const {
  const std::size_t each = wiring_->particles.parameters_each(dimension());
  return std::span(parameters).subspan(terms().size() + index * each, each);
}

std::span<double> Network::particle(std::size_t index) {
  const std::size_t each = wiring_->particles.parameters_each(dimension());
  return std::span(parameters).subspan(terms().size() + index * each, each);
}

Network Network::extended(std::span<const Term> more, ParticleShape particles) const {
  // In this order, neighbouring parameters act on neighbouring coordinates.
  std::map<Term, double> coefficients;
  for (const Term& term : more) {
    coefficients[term] = 0;
  }
  for (std::size_t p = 0; p < terms().size(); ++p) {
    coefficients[terms()[p]] = parameters[p];
  }
  std::vector<Term> all;
  all.reserve(coefficients.size());
  for (const auto& entry : coefficients) {
    all.push_back(entry.first);
  }
  Network larger(basis_, std::move(all), particles, wiring_->radials);
  larger.offset = offset;
  std::ranges::transform(coefficients, larger.parameters.begin(),
                         [](const auto& entry) { return entry.second; });
  for (std::size_t k = 0; k < wiring_->particles.count; ++k) {
    std::ranges::copy(particle(k), larger.particle(k).begin());
  }
  std::ranges::copy(std::span(parameters).subspan(first_of_radial(0)),
                    larger.parameters.data() + larger.first_of_radial(0));
  return larger;
}

Network Network::only(std::span<const std::size_t> kept) const {
  std::vector<Term> remaining;
  std::vector<double> values;
  for (const std::size_t p : kept) {
    remaining.push_back(terms()[p]);
    values.push_back(parameters[p]);
  }
  std::ranges::copy(std::span(parameters).subspan(terms().size()), std::back_inserter(values));
  Network smaller(basis_, std::move(remaining), wiring_->particles, wiring_->radials);
  smaller.parameters = std::move(values);
  smaller.offset = offset;
  return smaller;
}

Record to_record(const Basis& basis) {
  Record record;
  record.set_child("symmetry", to_record(basis.symmetry));
  record.set_reals("kinetic", basis.kinetic);
  set_list(record, "axes", basis.axes, &Axis::to_record);
  return record;
}

std::shared_ptr<const Basis> basis_from(const Record& record) {
  Basis basis{symmetry_from(record.child("symmetry")), {}, record.reals("kinetic")};
  for (const Record* axis : list_in(record, "axes")) {
    basis.axes.emplace_back(*axis);
    require_stored(basis.axes.back().features() == basis.features(), "axes");
  }
  const std::size_t dimension = basis.dimension();
  const std::size_t mirrors = basis.symmetry.own_mirror.size();
  require_stored(dimension > 0 && basis.axes.size() == basis.symmetry.classes(dimension) &&
                     (mirrors == 0 || mirrors == dimension),
                 "axes");
  return std::make_shared<const Basis>(std::move(basis));
}

}  // namespace barron::natural
