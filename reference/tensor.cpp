#include "tensor.hpp"

#include <algorithm>
#include <limits>
#include <span>

namespace barron::reference {

PerAxis nodes_of(const Grid& grid) {
  PerAxis nodes;
  for (const GridAxis& axis : grid) nodes.push_back(axis.nodes());
  return nodes;
}

TensorIndex::TensorIndex(const PerAxis& axes, std::size_t flat)
    : shape_(axes.size()), index_(axes.size()) {
  for (std::size_t a = axes.size(); a-- > 0;) {
    shape_[a] = axes[a].size();
    index_[a] = flat % shape_[a];
    flat /= shape_[a];
  }
}

Values outer_product(const PerAxis& factors) {
  Values product = {1};
  for (const Values& factor : factors) {
    Values longer;
    longer.reserve(product.size() * factor.size());
    for (const double outer : product) {
      for (const double inner : factor) longer.push_back(outer * inner);
    }
    product = std::move(longer);
  }
  return product;
}

Values cell_volumes(const Grid& grid) {
  PerAxis widths;
  for (const GridAxis& axis : grid) {
    Values& width = widths.emplace_back(axis.cells);
    for (std::size_t j = 0; j < axis.cells; ++j) width[j] = axis.spacing(j + 0.5);
  }
  return outer_product(widths);
}

double inner_product(const Values& weights, const Values& left, const Values& right) {
  long double sum = 0;
  for (std::size_t c = 0; c < weights.size(); ++c) sum += weights[c] * left[c] * right[c];
  return static_cast<double>(sum);
}

void add_multiple(double factor, const Values& term, Values& sum) {
  for (std::size_t c = 0; c < term.size(); ++c) sum[c] += factor * term[c];
}

Values sample(const Field& field, const PerAxis& positions, Boundary boundary) {
  constexpr std::size_t kBatch = 4096;
  std::size_t count = 1;
  for (const Values& axis : positions) count *= axis.size();
  Values values(count);
  TensorIndex index(positions);
  Points points;
  for (std::size_t first = 0; first < count; first += kBatch) {
    const std::span batch = std::span(values).subspan(first, std::min(kBatch, count - first));
    points.reset(positions.size(), batch.size());
    for (std::size_t p = 0; p < batch.size(); ++p, ++index) {
      for (std::size_t a = 0; a < positions.size(); ++a) points(a, p) = positions[a][index[a]];
    }
    if (boundary == Boundary::kOpen) {
      field.probe(points, batch);
      const auto usable = [](double w) { return w >= std::numeric_limits<double>::lowest(); };
      if (std::ranges::all_of(batch, usable)) continue;
    }
    field.evaluate(points, batch);
  }
  return values;
}

Ends ends_between_grids(Boundary boundary) {
  const bool walls = boundary == Boundary::kNeumann || boundary == Boundary::kDirichlet;
  return walls ? Ends::kFree : ends_at(boundary);
}

Resampler::Resampler(const Grid& grid, Ends ends, const PerAxis& positions)
    : grid_(grid), stencils_(grid.size()) {
  for (std::size_t a = 0; a < grid.size(); ++a) {
    stencils_[a].reserve(positions[a].size());
    for (const double x : positions[a]) stencils_[a].push_back(stencil_at(grid[a], ends, x));
  }
}

Values Resampler::operator()(Values values) const {
  // Each pass interpolates along the slowest axis and makes that axis the fastest.
  for (std::size_t a = 0; a < grid_.size(); ++a) {
    const std::size_t rest = values.size() / grid_[a].cells;
    const std::size_t count = stencils_[a].size();
    Values turned(rest * count);
    for (std::size_t j = 0; j < count; ++j) {
      const Stencil& stencil = stencils_[a][j];
      for (std::size_t r = 0; r < rest; ++r) {
        double sum = 0;
        for (std::size_t s = 0; s < kStencilNodes; ++s) {
          sum += stencil.weights[s] * values[stencil.nodes[s] * rest + r];
        }
        turned[r * count + j] = sum;
      }
    }
    values = std::move(turned);
  }
  return values;
}

}  // namespace barron::reference
