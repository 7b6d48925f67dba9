#include "problem/pair_sum.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "problem/program.hpp"

namespace barron::formula {
namespace {

using simd::kLanes;

/// A few points are laid out coordinate after coordinate in one row, the tile. The pairs that are
/// k apart are then that row and the same row shifted: long vectors, however few the points.
///
/// What depends on one partner alone is computed once a tile, in further rows, and what depends on
/// the two indices alone once for all, in tables.
class PairSum : public FieldPart {
 public:
  PairSum(std::shared_ptr<const Graph> graph, std::vector<Term> terms,
          std::vector<std::size_t> coordinates)
      : graph_(std::move(graph)), terms_(std::move(terms)), coordinates_(std::move(coordinates)) {
    pairs_ = Program(*graph_, {&terms_, 1}, [this](NodeId id) { return hoist(id); });
    partners_ = Program(*graph_, hoisted_, [this](NodeId id) -> std::optional<Input> {
      if ((*graph_)[id].kind != Node::Kind::kVariable) return std::nullopt;
      return Input{0, variable_row(id)};
    });
  }

  void add_to(std::span<double> totals, const Points& points) const override {
    constexpr std::size_t kTileLength = 2048;
    std::size_t width =
        std::clamp(std::bit_floor(kTileLength / coordinates_.size()), kLanes, kChunk);
    Matrix<double> tile;
    Matrix<double> spread(std::max<std::size_t>(tables_.size(), 1), kChunk);
    for (std::size_t first = 0; first < totals.size(); first += width) {
      while (first + width > totals.size()) width /= 2;
      fill_tile(points, first, width, tile);
      add_pairs(totals.subspan(first, width), tile, spread);
    }
  }

  void add_to(Couplings& couplings) const override { couplings.all_pairs = true; }

  [[nodiscard]] std::shared_ptr<const FieldPart> restricted(
      std::span<const std::size_t> coordinates) const override {
    return pair_sum(graph_, terms_, picked(coordinates_, coordinates));
  }

  [[nodiscard]] double cost() const override {
    return pairs_.cost() * static_cast<double>(pair_count(coordinates_.size())) +
           partners_.cost() * static_cast<double>(coordinates_.size());
  }

 private:
  static constexpr std::size_t kChunk = 512;
  static constexpr std::size_t kMostTableEntries = 10'000'000;
  // Rows of the tile.
  static constexpr std::size_t kPositions = 0;
  static constexpr std::size_t kIndices = 1;
  static constexpr std::size_t kFirstHoisted = 2;
  // Banks of the program for pairs.
  static constexpr std::size_t kFirstPartner = 0;
  static constexpr std::size_t kSecondPartner = 1;
  static constexpr std::size_t kTables = 2;

  [[nodiscard]] std::size_t variable_row(NodeId id) const {
    return (*graph_)[id].uses_only(kX | kY) ? kPositions : kIndices;
  }

  std::optional<Input> hoist(NodeId id) {
    const Node& node = (*graph_)[id];
    if (node.uses_only(kX | kI) || node.uses_only(kY | kJ)) {
      const std::size_t bank = node.uses_only(kX | kI) ? kFirstPartner : kSecondPartner;
      if (node.kind == Node::Kind::kVariable) return Input{bank, variable_row(id)};
      hoisted_.push_back({Term{1, id}});
      return Input{bank, kFirstHoisted + hoisted_.size() - 1};
    }
    const std::size_t entries = (tables_.size() + 1) * pair_count(coordinates_.size());
    if (!node.uses_only(kI | kJ) || entries > kMostTableEntries) return std::nullopt;
    tables_.push_back(index_table(*graph_, id, coordinates_));
    return Input{kTables, tables_.size() - 1};
  }

  void fill_tile(const Points& points, std::size_t first, std::size_t width,
                 Matrix<double>& tile) const {
    tile.reset(kFirstHoisted + hoisted_.size(), coordinates_.size() * width);
    for (std::size_t k = 0; k < coordinates_.size(); ++k) {
      std::copy_n(points.data(k) + first, width, &tile(kPositions, k * width));
      std::fill_n(&tile(kIndices, k * width), width, static_cast<double>(coordinates_[k] + 1));
    }
    if (hoisted_.empty()) return;
    const simd::Bank variables{tile.data(), tile.stride()};
    partners_.add_to({tile.data(kFirstHoisted), tile.stride()}, {&variables, 1}, tile.columns());
  }

  /// Repeats each table's entries, from `first` on, for every point of a tile.
  void spread_tables(std::size_t first, std::size_t count, std::size_t width,
                     Matrix<double>& spread) const {
    for (std::size_t row = 0; row < tables_.size(); ++row) {
      double* out = spread.data(row);
      for (const double entry : std::span(tables_[row]).subspan(first, count)) {
        for (std::size_t done = 0; done < width; done += kLanes)
          out = std::fill_n(out, kLanes, entry);
      }
    }
  }

  void add_pairs(std::span<double> totals, const Matrix<double>& tile,
                 Matrix<double>& spread) const {
    const std::size_t width = totals.size();
    alignas(kVectorBytes) std::array<double, kChunk> sums{};
    std::size_t pairs_done = 0;
    for (std::size_t shift = width; shift < tile.columns(); shift += width) {
      for (std::size_t start = 0; start + shift < tile.columns(); start += kChunk) {
        const std::size_t length = std::min(kChunk, tile.columns() - shift - start);
        spread_tables(pairs_done, length / width, width, spread);
        const std::array<simd::Bank, 3> banks{{{tile.data() + start, tile.stride()},
                                               {tile.data() + start + shift, tile.stride()},
                                               {spread.data(), spread.stride()}}};
        pairs_.add_to({sums.data(), 0}, banks, length);
        pairs_done += length / width;
      }
    }
    for (std::size_t start = 0; start < std::min(kChunk, tile.columns()); start += width) {
      for (std::size_t point = 0; point < width; ++point) totals[point] += sums[start + point];
    }
  }

  std::shared_ptr<const Graph> graph_;
  std::vector<Term> terms_;
  std::vector<std::size_t> coordinates_;
  std::vector<std::vector<Term>> hoisted_;
  std::vector<std::vector<double>> tables_;
  Program pairs_;
  Program partners_;
};

}  // namespace

std::vector<double> index_table(const Graph& graph, NodeId node,
                                std::span<const std::size_t> coordinates) {
  const std::vector<Term> sum{{1, node}};
  const Program program(graph, {&sum, 1}, [&](NodeId id) -> std::optional<Input> {
    if (graph[id].kind != Node::Kind::kVariable) return std::nullopt;
    return Input{0, graph[id].variables == kI ? 0U : 1U};
  });
  std::vector<double> table;
  table.reserve(pair_count(coordinates.size()));
  Matrix<double> rows;  // i, j and the value.
  for (std::size_t shift = 1; shift < coordinates.size(); ++shift) {
    rows.reset(3, coordinates.size() - shift);
    for (std::size_t k = 0; k < rows.columns(); ++k) {
      rows(0, k) = static_cast<double>(coordinates[k] + 1);
      rows(1, k) = static_cast<double>(coordinates[k + shift] + 1);
    }
    const simd::Bank indices{rows.data(), rows.stride()};
    program.add_to({rows.data(2), 0}, {&indices, 1}, rows.stride());
    table.append_range(rows.row(2));
  }
  return table;
}

std::shared_ptr<const FieldPart> pair_sum(std::shared_ptr<const Graph> graph,
                                          std::vector<Term> terms,
                                          std::vector<std::size_t> coordinates) {
  if (terms.empty() || coordinates.size() < 2) return nullptr;
  return std::make_shared<PairSum>(std::move(graph), std::move(terms), std::move(coordinates));
}

}  // namespace barron::formula
