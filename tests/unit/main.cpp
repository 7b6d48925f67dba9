#include <gtest/gtest.h>

#include <memory>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/// Open MPI and what it loads lose a little memory of their own.
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libmpi\nleak:libopen-\nleak:libpmix\nleak:libevent\nleak:libhwloc\nleak:mca_\n";
}
#endif

#include "parallel/communicator.hpp"

namespace {

/// What ranks other than the first print: only their failures.
class FailurePrinter : public testing::EmptyTestEventListener {
 public:
  explicit FailurePrinter(int rank) : rank_(rank) {}
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed()) std::cerr << "rank " << rank_ << ": " << result << '\n';
  }

 private:
  int rank_;
};

barron::MpiSession start_mpi() {
#ifdef __SANITIZE_ADDRESS__
  const __lsan::ScopedDisabler not_our_leaks;
#endif
  return {};
}

}  // namespace

int main(int argc, char** argv) {
  const barron::MpiSession session = start_mpi();
  testing::InitGoogleTest(&argc, argv);
  if (const int rank = barron::Communicator::world().rank(); rank != 0) {
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    const std::unique_ptr<testing::TestEventListener> printer(
        listeners.Release(listeners.default_result_printer()));
    listeners.Append(std::make_unique<FailurePrinter>(rank).release());
  }
  const int code = RUN_ALL_TESTS();
#ifdef __SANITIZE_ADDRESS__
  __lsan_do_leak_check();  // Now, since MPI's end unloads the modules that the suppressions name.
#endif
  return code;
}
