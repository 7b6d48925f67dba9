#pragma once

#include <filesystem>
#include <memory>

#include "io/record.hpp"
#include "parallel/communicator.hpp"
#include "problem/statement.hpp"
#include "run/report.hpp"
#include "solution/solution.hpp"

namespace barron {

/// Reads a /solution group of any kind. Throws InputError.
[[nodiscard]] std::unique_ptr<Solution> load_solution(const Record& record);

/// What a run has reached, whether it has ended or not.
struct Outcome {
  Report report;
  std::unique_ptr<Solution> solution;
  Record contents;  ///< The whole result file, with the history.
};

/// Throws InputError if `contents` are not those of a result file.
[[nodiscard]] Outcome outcome_of(Record contents);

/// A file of barron or barron-reference.
struct SavedResult : Outcome {
  /// make_domain() gives its domain. Its plugin is only a name until make_problem() is called.
  Statement statement;
};

/// Collective. Throws InputError, naming the file. It never loads a plugin.
[[nodiscard]] SavedResult open_result(const std::filesystem::path& path,
                                      Communicator ranks = Communicator::alone());

}  // namespace barron
