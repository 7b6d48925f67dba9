#include <gmock/gmock.h>

#include <fstream>
#include <random>

#include "io/hdf5.hpp"
#include "io/result_file.hpp"
#include "parallel/errors.hpp"
#include "scratch.hpp"

namespace barron {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Record example() {
  Record inner;
  inner.set("formula", std::string("−100*cos(2*π*x1)"));
  inner.set("long", std::string(70'000, 'x'));
  inner.set("empty", std::string());
  inner.set("cube", Array<double>{{2, 1, 2}, {1, 2, 3, 0.1}});
  inner.set_reals("nothing", {});
  Record record;
  record.set_integer("count", std::int64_t{1} << 60);
  record.set("real", 0.1);
  record.set_integers("steps", std::vector<std::int64_t>{-1, 2});
  record.set_child("inner", inner);
  return record;
}

Record holding(const Record& payload) {
  Record contents;
  contents.set_child("payload", payload);
  return contents;
}

std::string bytes_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST(Record, NamesTheEntryThatIsMissingOrOfAnotherType) {
  const Record record = example();
  EXPECT_THAT([&] { std::ignore = record.real("absent"); },
              ThrowsMessage<InputError>(HasSubstr("'absent' is missing")));
  EXPECT_THAT([&] { std::ignore = record.real("count"); },
              ThrowsMessage<InputError>(HasSubstr("'count' is not")));
  EXPECT_THROW(std::ignore = record.child("inner").matrix("cube"), InputError);
}

TEST(Record, StoresAMatrixWithoutItsPadding) {
  Matrix<double> matrix(2, 3);
  matrix(1, 2) = 7;
  Record record;
  record.set_matrix("m", matrix);
  EXPECT_EQ(record.values().at("m"), Record::Value(Array<double>{{2, 3}, {0, 0, 0, 0, 0, 7}}));
  EXPECT_EQ(record.matrix("m")(1, 2), 7);
}

TEST(Hdf5, KeepsEveryKindOfValue) {
  EXPECT_EQ(from_hdf5(to_hdf5(example())), example());
}

TEST(ResultFile, NeverReplacesAFileUnasked) {
  const Scratch scratch;
  const auto path = scratch.own("a.h5");
  write_result_file(path, holding(example()), Existing::kRefuse);
  EXPECT_THROW(check_output(path, Existing::kRefuse), InputError);
  EXPECT_THROW(write_result_file(path, {}, Existing::kRefuse), std::runtime_error);
  EXPECT_EQ(read_result_file(path).child("payload"), example());
  write_result_file(path, {}, Existing::kReplace);
  EXPECT_FALSE(read_result_file(path).has("payload"));
}

TEST(ResultFile, IsWrittenThroughASymbolicLink) {
  const Scratch scratch;
  write_result_file(scratch.own("real.h5"), {}, Existing::kRefuse);
  std::filesystem::create_symlink(scratch.own("real.h5"), scratch.own("link.h5"));
  write_result_file(scratch.own("link.h5"), holding(example()), Existing::kReplace);
  EXPECT_TRUE(read_result_file(scratch.own("real.h5")).has("payload"));
}

TEST(ResultFile, RefusesALaterFormat) {
  const Scratch scratch;
  Record later;
  later.set("format", std::string("barron"));
  later.set_integer("format_version", 99);
  write_atomically(scratch.own("a.h5"), to_hdf5(later), Existing::kRefuse);
  EXPECT_THAT([&] { std::ignore = read_result_file(scratch.own("a.h5")); },
              ThrowsMessage<InputError>(HasSubstr("format version 99")));
}

TEST(ResultFile, DamageIsRefusedOrHarmless) {
  const Scratch scratch;
  Record payload = example();
  payload.set_child("inner", holding({}));
  payload.set("formula", std::string("100*cos(2*pi*x1)"));
  const auto path = scratch.own("a.h5");
  write_result_file(path, holding(payload), Existing::kRefuse);
  const std::string good = bytes_of(path);
  std::vector<std::size_t> used;
  for (std::size_t at = 0; at < good.size(); ++at) {
    if (good[at] != 0 || (at > 0 && good[at - 1] != 0)) used.push_back(at);
  }
  std::mt19937 random(static_cast<unsigned>(Communicator::world().size()));
  int refusals = 0;
  for (int trial = 0; trial < 300; ++trial) {
    std::string bad = good;
    const std::size_t at = used[random() % used.size()];
    bad[at] = static_cast<char>(random());
    if (trial % 10 == 0) bad.resize(at);
    std::ofstream(path, std::ios::binary) << bad;
    try {
      EXPECT_EQ(read_result_file(path).child("payload"), payload) << "byte " << at;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr(path.string()));
      ++refusals;
    }
  }
  EXPECT_GT(refusals, 250);
}

}  // namespace
}  // namespace barron
