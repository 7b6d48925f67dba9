#include "solve/result.hpp"

#include <fmt/core.h>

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

SavedResult open_result(const std::filesystem::path& path, Communicator ranks) {
  SavedResult saved;
  saved.contents = read_result_file(path, ranks);
  try {
    saved.statement = statement_from(saved.contents.child("problem"));
    saved.report = report_in(saved.contents);
    saved.solution = load_solution(saved.contents.child("solution"));
    if (saved.solution->extent().size() != make_domain(saved.statement).dimension()) {
      throw InputError("its solution and its problem differ in dimension");
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read '{}': {}", path.string(), error.what()));
  }
  return saved;
}

}  // namespace barron
