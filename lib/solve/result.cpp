#include "solve/result.hpp"

#include <fmt/core.h>

#include <utility>

#include "flow/flow.hpp"
#include "io/result_file.hpp"
#include "natural/natural.hpp"
#include "parallel/errors.hpp"
#include "solution/grid.hpp"

namespace barron {

std::unique_ptr<Solution> load_solution(const Record& record) {
  const std::string& kind = record.text("kind");
  if (kind == "natural") return natural::load_solution(record);
  if (kind == "flow") return flow::load_solution(record);
  if (kind == "grid") return load_grid_solution(record);
  throw InputError(fmt::format("its solution is of the unknown kind '{}'", kind));
}

Outcome outcome_of(Record contents) {
  return {report_in(contents), load_solution(contents.child("solution")), std::move(contents)};
}

SavedResult open_result(const std::filesystem::path& path, Communicator ranks) {
  Record contents = read_result_file(path, ranks);
  try {
    Statement statement = statement_from(contents.child("problem"));
    SavedResult saved{outcome_of(std::move(contents)), std::move(statement)};
    if (saved.solution->extent().size() != make_domain(saved.statement).dimension()) {
      throw InputError("its solution and its problem differ in dimension");
    }
    return saved;
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read '{}': {}", path.string(), error.what()));
  }
}

}  // namespace barron
