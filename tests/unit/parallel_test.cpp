#include <gmock/gmock.h>

#include <numeric>

#include "parallel/communicator.hpp"
#include "parallel/errors.hpp"

extern "C" int openblas_get_num_threads();

namespace barron {
namespace {

using testing::StrEq;
using testing::ThrowsMessage;

TEST(Communicator, SharesCoverEveryIndexOnceAndInOrder) {
  const Communicator ranks = Communicator::world();
  for (const std::size_t total : {0U, 1U, 2U, 7U}) {
    const Range share = ranks.share(total);
    std::vector<double> mine(share.count);
    std::iota(mine.begin(), mine.end(), static_cast<double>(share.first));
    std::vector<double> all(total);
    std::iota(all.begin(), all.end(), 0.0);
    EXPECT_EQ(ranks.concatenate(mine), all);
  }
}

TEST(Communicator, EachRankFetchesItsOwnPartOfAllValues) {
  const Communicator ranks = Communicator::world();
  const auto counting = [](Range range) {
    std::vector<double> values(range.count);
    std::iota(values.begin(), values.end(), static_cast<double>(range.first));
    return values;
  };
  for (const std::size_t total : {0U, 1U, 2U, 7U}) {
    for (std::size_t turn = 0; turn < 64; ++turn) {
      const std::size_t choice = turn + 11 * static_cast<std::size_t>(ranks.rank());
      const std::size_t first = choice % (total + 1);
      const Range wanted{first, choice / 8 % (total + 1 - first)};
      EXPECT_EQ(ranks.fetch(counting(ranks.share(total)), wanted), counting(wanted));
    }
  }
}

TEST(Communicator, AnErrorOnOneRankReachesAllWithItsKind) {
  const Communicator ranks = Communicator::world();
  const auto failing = [&](auto error) {
    return [&, error] {
      ranks.together([&] {
        if (ranks.rank() == ranks.size() - 1) throw decltype(error)(error);
      });
    };
  };
  EXPECT_THAT(failing(InputError("bad")), ThrowsMessage<InputError>(StrEq("bad")));
  EXPECT_THAT(failing(std::runtime_error("worse")),
              ThrowsMessage<std::runtime_error>(StrEq("worse")));
}

TEST(MpiSession, LeavesOneBlasThread) {
  EXPECT_EQ(openblas_get_num_threads(), 1);
}

TEST(Team, ReducesOverItsOwnRanksOnly) {
  const Communicator all = Communicator::world();
  const Team team(all, all.rank() % 2);
  std::vector<double> count = {1};
  team.ranks().sum(count);
  EXPECT_EQ(count[0], (all.size() + 1 - all.rank() % 2) / 2);
}

}  // namespace
}  // namespace barron
