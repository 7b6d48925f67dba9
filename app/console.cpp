#include "console.hpp"

#include <cstdio>
#include <new>
#include <stdexcept>

#include "json.hpp"
#include "parallel/errors.hpp"
#include "summary.hpp"

namespace barron::app {
namespace {

enum ExitCode { kDone = 0, kFailed = 1, kBadInput = 2, kUntrusted = 3, kResumable = 75 };

void print_error(const std::string& program, const char* message) {
  std::fprintf(stderr, "%s: %s\n", program.c_str(), message);
}

}  // namespace

void print_text(const std::string& text, Communicator ranks) {
  ranks.together([&] {
    if (ranks.rank() == 0 && (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0)) {
      throw std::runtime_error("cannot write to standard output");
    }
  });
}

int print_report(const Report& report, bool json, Communicator ranks) {
  print_text(json ? json_text(report) : summary_text(report), ranks);
  if (!has_ended(report.status)) return kResumable;
  return report.status == Status::kUnreliable ? kUntrusted : kDone;
}

int exit_code_of(const std::string& program, Communicator ranks, const std::function<int()>& body) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    // The other ranks know nothing of it, and would wait for ever.
    print_error(program, "out of memory");
    if (ranks.size() > 1) MPI_Abort(ranks.handle(), kFailed);
    return kFailed;
  } catch (const std::exception& error) {
    if (ranks.rank() == 0) print_error(program, error.what());
    return dynamic_cast<const InputError*>(&error) != nullptr ? kBadInput : kFailed;
  }
}

}  // namespace barron::app
