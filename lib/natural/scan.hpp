#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "natural/well.hpp"

namespace barron::natural {

inline constexpr std::array<std::size_t, kFewCoordinates> kGridSides{16384, 512, 96};
inline constexpr std::size_t kMostStarts = 24;

/// Points of one coordinate, even in a box, and on every scale from 1e-3 to 1e8 without one.
inline std::vector<double> grid_line(const Interval* box, std::size_t count) {
  std::vector<double> line;
  for (std::size_t k = 0; k < count; ++k) {
    const double share = (static_cast<double>(k) + 0.5) / static_cast<double>(count);
    line.push_back(box == nullptr ? 1e-3 * std::sinh(52 * share - 26)
                                  : box->low + share * box->length());
  }
  return line;
}

/// W on a tensor grid. The first coordinate runs fastest.
class Scan {
 public:
  Scan(const Part& part, std::span<const Interval> box) : side_(kGridSides[part.dimension() - 1]) {
    constexpr std::size_t kAtOnce = 4096;
    std::size_t total = 1;
    for (std::size_t site = 0; site < part.dimension(); ++site) {
      lines_.push_back(grid_line(box.empty() ? nullptr : &box[site], side_));
      strides_.push_back(total);
      total *= side_;
    }
    Points points(part.dimension(), kAtOnce);
    for (std::size_t first = 0; first < total; first += kAtOnce) {
      for (std::size_t site = 0; site < part.dimension(); ++site) {
        for (std::size_t k = 0; k < kAtOnce; ++k) {
          points(site, k) = lines_[site][position(first + k, site)];
        }
      }
      std::ranges::copy(part.probe(points), std::back_inserter(values_));
    }
  }

  /// The lowest local minima, and the sharpest: a narrow well shows only its flank on the grid.
  [[nodiscard]] std::vector<Descent> starts() const {
    std::vector<std::pair<double, std::size_t>> lowest;
    std::vector<std::pair<double, std::size_t>> sharpest;
    for (std::size_t index = 0; index < values_.size(); ++index) {
      if (const std::optional<double> depth = depth_if_minimum(index)) {
        lowest.emplace_back(values_[index], index);
        sharpest.emplace_back(-*depth, index);
      }
    }
    std::vector<std::size_t> chosen;
    for (auto* ranking : {&lowest, &sharpest}) {
      std::ranges::sort(*ranking);
      for (std::size_t k = 0; k < std::min(kMostStarts, ranking->size()); ++k) {
        chosen.push_back((*ranking)[k].second);
      }
    }
    std::ranges::sort(chosen);
    chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
    std::vector<Descent> found;
    std::ranges::transform(chosen, std::back_inserter(found),
                           [&](std::size_t index) { return start_at(index); });
    return found;
  }

  void cover_below(double level, std::vector<Interval>& box) const {
    for (std::size_t index = 0; index < values_.size(); ++index) {
      for (std::size_t site = 0; values_[index] < level && site < box.size(); ++site) {
        const double x = lines_[site][position(index, site)];
        box[site] = hull(box[site], {x, x});
      }
    }
  }

 private:
  [[nodiscard]] std::size_t position(std::size_t index, std::size_t site) const {
    return static_cast<std::uint32_t>(index) / static_cast<std::uint32_t>(strides_[site]) %
           static_cast<std::uint32_t>(side_);
  }

  /// The least rise to the neighbours along a coordinate. Of equal values, the first counts.
  [[nodiscard]] std::optional<double> depth_if_minimum(std::size_t index) const {
    const double value = values_[index];
    double depth = std::numeric_limits<double>::max();
    for (std::size_t site = 0; site < lines_.size(); ++site) {
      const bool first = position(index, site) == 0;
      const bool last = position(index, site) + 1 == side_;
      const double before = first ? value : values_[index - strides_[site]];
      const double after = last ? value : values_[index + strides_[site]];
      if ((!first && before <= value) || after < value ||
          value > std::numeric_limits<double>::max()) {
        return std::nullopt;
      }
      depth = std::min(depth, before + after - 2 * value);
    }
    return depth;
  }

  [[nodiscard]] Descent start_at(std::size_t index) const {
    Descent start{{}, {}, values_[index]};
    for (std::size_t site = 0; site < lines_.size(); ++site) {
      const std::size_t at = position(index, site);
      start.point.push_back(lines_[site][at]);
      start.reach.push_back(std::abs(lines_[site][at] - lines_[site][at == 0 ? 1 : at - 1]) / 2);
    }
    return start;
  }

  std::size_t side_;
  std::vector<std::vector<double>> lines_;
  std::vector<std::size_t> strides_;
  std::vector<double> values_;
};

}  // namespace barron::natural
