#include <gtest/gtest.h>

#include <memory>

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

}  // namespace

int main(int argc, char** argv) {
  const barron::MpiSession session;
  testing::InitGoogleTest(&argc, argv);
  if (const int rank = barron::Communicator::world().rank(); rank != 0) {
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    const std::unique_ptr<testing::TestEventListener> printer(
        listeners.Release(listeners.default_result_printer()));
    listeners.Append(std::make_unique<FailurePrinter>(rank).release());
  }
  return RUN_ALL_TESTS();
}
