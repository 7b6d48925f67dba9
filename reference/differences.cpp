#include "differences.hpp"

#include <algorithm>
#include <cmath>

namespace barron::reference {

Differences::Differences(const Group& group, const Grid& grid)
    : periodic_(group.boundary == Boundary::kPeriodic), volumes_(cell_volumes(grid)) {
  std::size_t stride = volumes_.size();
  for (std::size_t a = 0; a < grid.size(); ++a) {
    const GridAxis& axis = grid[a];
    strides_.push_back(stride /= axis.cells);
    widths_.push_back(cell_volumes({axis}));
    stiffness_ += group.kinetic[a] / std::pow(std::ranges::min(widths_.back()), 2);
    Values& conductance = conductances_.emplace_back(axis.cells + 1);
    for (std::size_t j = 0; j <= axis.cells; ++j) {
      conductance[j] = group.kinetic[a] / axis.spacing(static_cast<double>(j));
    }
    if (periodic_) continue;
    const double at_wall = group.boundary == Boundary::kNeumann ? 0 : 2;
    conductance.front() *= at_wall;
    conductance.back() *= at_wall;
  }
}

std::size_t Differences::neighbour(std::size_t cell, std::size_t axis, std::size_t j,
                                   std::size_t side) const {
  const std::size_t last = widths_[axis].size() - 1;
  const std::size_t stride = strides_[axis];
  const std::size_t wrap = periodic_ ? last * stride : 0;
  if (side == 0) return j > 0 ? cell - stride : cell + wrap;
  return j < last ? cell + stride : cell - wrap;
}

void Differences::row(std::size_t cell, const std::function<void(std::size_t, double)>& add) const {
  double diagonal = 0;
  for (std::size_t a = 0; a < dimension(); ++a) {
    const std::size_t j = cell / strides_[a] % widths_[a].size();
    for (std::size_t side = 0; side < 2; ++side) {
      const double entry = conductances_[a][j + side] / widths_[a][j];
      diagonal += entry;
      const std::size_t other = neighbour(cell, a, j, side);
      if (other != cell) add(other, -entry * std::sqrt(volumes_[cell] / volumes_[other]));
    }
  }
  add(cell, diagonal);
}

Values Differences::kinetic_energies(const Values& u) const {
  Values energies;
  for (std::size_t a = 0; a < dimension(); ++a) {
    long double sum = 0;
    TensorIndex index(widths_);
    for (std::size_t cell = 0; cell < u.size(); ++cell, ++index) {
      const std::size_t j = index[a];
      const double area = volumes_[cell] / widths_[a][j];
      for (std::size_t side = 0; side < 2; ++side) {
        const std::size_t other = neighbour(cell, a, j, side);
        const double jump = other == cell ? u[cell] : u[cell] - u[other];
        sum += (other == cell ? 1 : 0.5) * area * conductances_[a][j + side] * jump * jump;
      }
    }
    energies.push_back(static_cast<double>(sum));
  }
  return energies;
}

double Differences::wall_pressure(std::size_t axis, const Values& u) const {
  const Values& widths = widths_[axis];
  double sum = 0;
  TensorIndex index(widths_);
  for (std::size_t cell = 0; cell < u.size(); ++cell, ++index) {
    const std::size_t j = index[axis];
    if (j != 0 && j + 1 != widths.size()) continue;
    const double conductance = conductances_[axis][j == 0 ? 0 : j + 1];
    sum += 2 * conductance * volumes_[cell] * std::pow(u[cell] / widths[j], 2);
  }
  return sum;
}

}  // namespace barron::reference
