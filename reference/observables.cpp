#include "observables.hpp"

#include <algorithm>
#include <array>
#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <numeric>

#include "group.hpp"
#include "tensor.hpp"

namespace barron::reference {
namespace {

using Gauss = boost::math::quadrature::gauss<double, 10>;

/// A product of one-dimensional rules.
struct Rule {
  PerAxis positions;
  PerAxis weights;

  /// Adds an axis, with panels that are equal in the axis's index.
  void add(const GridAxis& axis, std::size_t panels) {
    Values& x = positions.emplace_back();
    Values& w = weights.emplace_back();
    const double half = static_cast<double>(axis.cells) / static_cast<double>(2 * panels);
    for (std::size_t panel = 0; panel < panels; ++panel) {
      for (std::size_t node = 0; node < Gauss::abscissa().size(); ++node) {
        for (const double side : {-1.0, 1.0}) {
          const double index = half * (2.0 * panel + 1 + side * Gauss::abscissa()[node]);
          x.push_back(axis.position(index));
          w.push_back(half * Gauss::weights()[node] * axis.spacing(index));
        }
      }
    }
  }
};

/// The density of a few coordinates in a product state, as weights of a rule.
class Marginal {
 public:
  Marginal(const Coordinates& coordinates, const Domain& domain,
           const std::vector<GridFunctions>& factors, std::size_t extra_panels)
      : coordinates_(coordinates), boundary_(domain.boundary) {
    std::vector<const GridFunctions*> involved;
    std::size_t widest = coordinates.size();
    for (const GridFunctions& factor : factors) {
      const auto wanted = [&](const GridAxis& axis) { return place_of(axis) < coordinates.size(); };
      if (std::ranges::none_of(factor.grid, wanted)) continue;
      involved.push_back(&factor);
      widest = std::max(widest, factor.grid.size());
    }
    constexpr std::array<std::size_t, kMaxGridAxes> kPanels = {2048, 64, 12};
    panels_ = kPanels.at(widest - 1) + extra_panels;

    Grid axes;
    for (const std::size_t i : coordinates) axes.push_back({i, domain.box[i], 0});
    for (const GridFunctions* factor : involved) {
      for (const GridAxis& axis : factor->grid) {
        if (place_of(axis) < axes.size()) axes[place_of(axis)] = axis;
      }
    }
    for (const GridAxis& axis : axes) {
      if (axis.cells > 0)
        rule_.add(axis, panels_);
      else
        add_free(axis);
    }
    weights_ = outer_product(rule_.weights);
    for (const GridFunctions* factor : involved) multiply_by_density(*factor);
  }

  /// The field's mean and standard deviation.
  [[nodiscard]] Estimate moments(const Field& field) const {
    Values values = sample(field, rule_.positions, Boundary::kNeumann);
    const Values ones(values.size(), 1);
    const double total = inner_product(weights_, ones, ones);
    const double mean = inner_product(weights_, values, ones) / total;
    add_multiple(-mean, ones, values);
    return {mean, std::sqrt(inner_product(weights_, values, values) / total)};
  }

 private:
  [[nodiscard]] std::size_t place_of(const GridAxis& axis) const {
    return static_cast<std::size_t>(std::ranges::find(coordinates_, axis.coordinate) -
                                    coordinates_.begin());
  }

  void add_free(GridAxis axis) {
    axis.cells = panels_;
    rule_.add(axis, panels_);
    const FreeMode mode(boundary_, axis.range, 0);
    for (std::size_t j = 0; j < rule_.weights.back().size(); ++j) {
      const double angle = mode.wavenumber * (rule_.positions.back()[j] - axis.range.low);
      rule_.weights.back()[j] *= std::pow(std::cos(angle - mode.phase), 2);
    }
  }

  /// The position in a tensor over the coordinates that `places` has in common with this rule.
  [[nodiscard]] std::size_t flatten(const TensorIndex& index, const Coordinates& places) const {
    std::size_t flat = 0;
    for (const std::size_t a : places) flat = flat * rule_.positions.front().size() + index[a];
    return flat;
  }

  /// Multiplies the weights by u², integrated over the factor's other coordinates.
  void multiply_by_density(const GridFunctions& factor) {
    Rule own;
    Coordinates own_places, places;
    std::size_t size = 1;
    for (std::size_t a = 0; a < factor.grid.size(); ++a) {
      own.add(factor.grid[a], panels_);
      if (place_of(factor.grid[a]) == coordinates_.size()) continue;
      own_places.push_back(a);
      places.push_back(place_of(factor.grid[a]));
      std::ranges::fill(own.weights.back(), 1.0);
      size *= own.weights.back().size();
    }
    const Values u = Resampler(factor.grid, ends_at(boundary_), own.positions)(factor.values[0]);
    const Values weights = outer_product(own.weights);
    Values density(size);
    TensorIndex own_index(own.positions);
    for (std::size_t c = 0; c < u.size(); ++c, ++own_index) {
      density[flatten(own_index, own_places)] += weights[c] * u[c] * u[c];
    }
    TensorIndex index(rule_.positions);
    for (std::size_t c = 0; c < weights_.size(); ++c, ++index) {
      weights_[c] *= density[flatten(index, places)];
    }
  }

  const Coordinates& coordinates_;
  Boundary boundary_;
  std::size_t panels_ = 0;
  Rule rule_;
  Values weights_;
};

std::vector<Coordinates> terms_of(const Observable& observable) {
  return linked_coordinates(observable.field, "--observe " + observable.name);
}

}  // namespace

Quantity expectation(const Observable& observable, const Domain& domain,
                     const std::vector<GridFunctions>& factors,
                     const std::vector<GridFunctions>& alternatives, double doubt) {
  double value = observable.field.constant();
  double accuracy = 0;
  for (const Coordinates& coordinates : terms_of(observable)) {
    const Field term = observable.field.restricted(coordinates);
    const auto [mean, spread] = Marginal(coordinates, domain, factors, 0).moments(term);
    double change = 0;
    for (const std::size_t extra_panels : {1, 3}) {
      const Marginal other(coordinates, domain, alternatives, extra_panels);
      change = std::max(change, std::abs(other.moments(term).value - mean));
    }
    value += mean;
    accuracy += 3 * change + 2 * doubt * spread;
  }
  return {{value, 0}, accuracy};
}

void check_observable(const Observable& observable) {
  static_cast<void>(terms_of(observable));
}

}  // namespace barron::reference
