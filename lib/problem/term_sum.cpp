#include "problem/term_sum.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "problem/part.hpp"
#include "problem/program.hpp"

namespace barron::formula {
namespace {

using Coordinates = std::vector<std::size_t>;

/// What a sum shares with its restrictions. Coordinates are the graph's.
struct Shared {
  std::shared_ptr<const Graph> graph;
  std::set<Coordinates> supports;
};

struct SupportedTerm {
  Term term;
  const Coordinates* support;
  [[nodiscard]] std::size_t first() const { return support->front(); }
};

class TermSum : public FieldPart {
 public:
  /// The terms are in the order of their first coordinates; `rows` are those of the points.
  TermSum(std::shared_ptr<const Shared> shared, std::vector<SupportedTerm> terms, Coordinates rows)
      : shared_(std::move(shared)), terms_(std::move(terms)), rows_(std::move(rows)) {
    std::vector<Term> sum;
    sum.reserve(terms_.size());
    for (const SupportedTerm& supported : terms_) sum.push_back(supported.term);
    program_ = Program(*shared_->graph, sum, rows_);
  }

  void add_to(std::span<double> totals, const Points& points) const override {
    const simd::Bank input{points.data(), points.stride()};
    program_.add_to({totals.data(), 0}, {&input, 1}, totals.size());
  }

  void add_to(Couplings& couplings) const override {
    std::set<const Coordinates*> listed;
    for (const SupportedTerm& term : terms_) {
      if (!listed.insert(term.support).second) continue;
      Coordinates& support = couplings.supports.emplace_back();
      for (const std::size_t coordinate : *term.support) {
        const auto row = std::ranges::lower_bound(rows_, coordinate);
        support.push_back(static_cast<std::size_t>(row - rows_.begin()));
      }
    }
  }

  [[nodiscard]] std::shared_ptr<const FieldPart> restricted(
      std::span<const std::size_t> coordinates) const override {
    Coordinates rows = picked(rows_, coordinates);
    const auto is_kept = [&](std::size_t row) { return std::ranges::binary_search(rows, row); };
    std::vector<SupportedTerm> kept;
    for (const std::size_t row : rows) {
      auto term = std::ranges::lower_bound(terms_, row, {}, &SupportedTerm::first);
      for (; term != terms_.end() && term->first() == row; ++term) {
        if (std::ranges::all_of(*term->support, is_kept)) kept.push_back(*term);
      }
    }
    if (kept.empty()) return nullptr;
    return std::make_shared<TermSum>(shared_, std::move(kept), std::move(rows));
  }

  [[nodiscard]] std::optional<std::vector<std::shared_ptr<const FieldPart>>> widest_terms()
      const override {
    std::vector<std::shared_ptr<const FieldPart>> found;
    for (const SupportedTerm& term : terms_) {
      if (term.support->size() != rows_.size()) continue;
      found.push_back(std::make_shared<TermSum>(shared_, std::vector{term}, rows_));
    }
    return found;
  }

  [[nodiscard]] double cost() const override { return program_.cost(); }

 private:
  std::shared_ptr<const Shared> shared_;
  std::vector<SupportedTerm> terms_;
  Coordinates rows_;
  Program program_;
};

}  // namespace

Field field_of(const std::shared_ptr<const Graph>& graph, const Sum& sum, std::size_t dimension,
               const std::string& name) {
  const Sum open = opened(*graph, sum);
  if (open.terms.empty()) return {dimension, name, open.constant, nullptr};
  const auto shared = std::make_shared<Shared>(Shared{graph, {}});
  std::vector<SupportedTerm> terms;
  terms.reserve(open.terms.size());
  for (const Term& term : open.terms) {
    terms.push_back({term, &*shared->supports.insert(graph->support(term.node)).first});
  }
  std::ranges::stable_sort(terms, {}, &SupportedTerm::first);
  return {dimension, name, open.constant,
          std::make_shared<TermSum>(shared, std::move(terms), all_coordinates(dimension))};
}

}  // namespace barron::formula
