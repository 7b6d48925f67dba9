#include "solve/reference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "parallel/errors.hpp"
#include "solve/likeness.hpp"
#include "solve/result.hpp"

namespace barron {
namespace {

namespace fs = std::filesystem;

/// The solution's extent, continued by the problem's box.
std::vector<Interval> joint_box(const Solution& solution, const Problem& problem) {
  std::vector<Interval> box = solution.extent();
  for (std::size_t i = box.size(); i < problem.domain.dimension(); ++i) {
    box.push_back(problem.domain.box[i]);
  }
  return box;
}

/// The option in which the reference's problem differs from ours, or null.
const char* difference(const SavedResult& reference, const Problem& ours,
                       const std::string& plugin) {
  Statement statement = reference.statement;
  if (statement.equation != ours.equation) return "equation";
  if (!statement.plugin.empty()) {
    if (fs::path(statement.plugin).filename() != fs::path(plugin).filename()) return "--plugin";
    statement.plugin = plugin;
  }
  const Problem theirs = make_problem(statement);
  const Boundary walls = ours.domain.boundary;
  if (theirs.domain.boundary != walls) return "--boundary";
  const bool extends = walls == Boundary::kNeumann || walls == Boundary::kPeriodic;
  if (!extends && theirs.domain.dimension() != ours.domain.dimension()) return "--dim";
  for (std::size_t i = 0; i < std::min(theirs.kinetic.size(), ours.kinetic.size()); ++i) {
    const Interval their_range = theirs.domain.box[i];
    const Interval our_range = ours.domain.box[i];
    if (!alike(std::array{their_range.low, their_range.high},
               std::array{our_range.low, our_range.high})) {
      return "--box";
    }
    if (!alike(std::array{theirs.kinetic[i]}, std::array{ours.kinetic[i]})) return "--kinetic";
  }
  const std::vector<Interval> box = joint_box(*reference.solution, ours);
  if (alike(fingerprint(theirs, box), fingerprint(ours, box))) return nullptr;
  return ours.equation == Equation::kPoisson ? "source" : "potential";
}

void check_reference(const SavedResult& reference, const fs::path& path, const Problem& problem,
                     const std::string& plugin) {
  const Report& report = reference.report;
  if (report.measurement.energies.empty() || report.status == Status::kUnreliable) {
    throw InputError(fmt::format("'{}' holds no result to compare with: its status is {}",
                                 path.string(), to_string(report.status)));
  }
  if (const char* option = difference(reference, problem, plugin)) {
    throw InputError(
        fmt::format("'{}' solves another problem: its {} differs", path.string(), option));
  }
}

/// Coordinates that the points lack are set to the middle of their range.
Field::Batch values_of(const std::shared_ptr<const Solution>& solution) {
  return [extent = solution->extent(), solution](const Points& points, std::span<double> values) {
    Points own(extent.size(), points.columns());
    for (std::size_t i = 0; i < extent.size(); ++i) {
      for (std::size_t p = 0; p < points.columns(); ++p) {
        own(i, p) = i < points.rows() ? points(i, p) : extent[i].middle();
      }
    }
    solution->evaluate(0, own, values, nullptr);
  };
}

double volume(const std::vector<Interval>& box, std::size_t first) {
  double product = 1;
  for (std::size_t i = first; i < box.size(); ++i) product *= box[i].length();
  return product;
}

}  // namespace

KnownSolution open_reference(const fs::path& path, const Problem& problem,
                             const std::string& plugin, Communicator ranks) {
  try {
    SavedResult reference = open_result(path, ranks);
    ranks.together([&] { check_reference(reference, path, problem, plugin); });
    KnownSolution known;
    known.extent = joint_box(*reference.solution, problem);
    known.extent.resize(problem.domain.dimension());
    known.energy = reference.report.measurement.energies[0].estimate.value;
    if (problem.equation == Equation::kPoisson) {
      // This energy is an integral, so it grows with the coordinates that only one box has.
      const std::vector<Interval> theirs = reference.solution->extent();
      *known.energy *= volume(known.extent, theirs.size()) / volume(theirs, known.extent.size());
    }
    known.values = values_of(std::move(reference.solution));
    return known;
  } catch (const InputError& error) {
    throw InputError(std::string("--reference: ") + error.what());
  }
}

}  // namespace barron
