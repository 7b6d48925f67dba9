#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "options.hpp"
#include "point_reader.hpp"
#include "problem_testing.hpp"

namespace barron::test {
namespace {

using app::Options;
using testing::HasSubstr;
using Texts = std::vector<std::string>;
using Numbers = std::vector<double>;

class TextFile {
 public:
  explicit TextFile(const std::string& bytes) { std::ofstream(path_, std::ios::binary) << bytes; }
  ~TextFile() { std::filesystem::remove(path_); }
  TextFile(const TextFile&) = delete;
  TextFile& operator=(const TextFile&) = delete;
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_ = testing::TempDir() + "barron-input-" + std::to_string(getpid());
};

std::string as_utf16(const std::string& ascii) {
  std::string bytes = "\xFF\xFE";
  for (const char letter : ascii) bytes += {letter, '\0'};
  return bytes;
}

/// The text with a few bytes replaced, inserted or removed.
std::string damaged(std::string text, std::mt19937& random) {
  const std::string bytes("\0\n\r\t \"'#,;=-\\[.e09\xFF\xFE\xE2", 21);
  for (auto count = 1 + random() % 4; count > 0; --count) {
    const std::size_t at = random() % (text.size() + 1);
    const std::size_t removed = random() % 3;
    const std::size_t inserted = random() % 2;
    text.replace(at, removed, inserted, bytes[random() % bytes.size()]);
  }
  return text;
}

Options parsed(const Texts& arguments) {
  const app::Command command{"try",
                             "",
                             "",
                             {{"All",
                               {{"potential", "EXPR", ""},
                                {"time-step", "T", ""},
                                {"steps", "N", ""},
                                {"define", "NAME=EXPR", "", true},
                                {"json", "", ""}}}},
                             ""};
  return {command, arguments};
}

Options configured(const std::string& text, Texts arguments = {}) {
  const TextFile file(text);
  arguments.insert(arguments.end(), {"--config", file.path()});
  return parsed(arguments);
}

TEST(Options, AValueMayStartWithAMinusSign) {
  EXPECT_EQ(parsed({"--potential", "-100*cos(x1)", "--json"}).text("potential"), "-100*cos(x1)");
  EXPECT_EQ(parsed({"--potential=-h"}).text("potential"), "-h");
  EXPECT_EQ(parsed({"--potential", "-h"}).text("potential"), "-h");
  EXPECT_TRUE(parsed({"-h"}).wants_help());
}

TEST(Options, NumbersAreReadAsPeopleMeanThem) {
  EXPECT_EQ(parsed({"--steps", "1e6"}).integer("steps"), 1'000'000);
  EXPECT_EQ(parsed({"--steps", "9007199254740993"}).integer("steps"), 9007199254740993);
  for (const char* text : {"-1", "1.5", "nan", "inf", "1e30", "10k", "0x10"}) {
    EXPECT_THAT(refusal_of([&] { static_cast<void>(parsed({"--steps", text}).integer("steps")); }),
                HasSubstr("--steps must be a whole number"));
  }
  for (const char* text : {"-1", "nan", "inf", "1e999", "0,5"}) {
    EXPECT_THAT(
        refusal_of([&] { static_cast<void>(parsed({"--time-step", text}).real("time-step")); }),
        HasSubstr("--time-step must be a finite number"));
  }
}

TEST(Options, MistakesAreNamed) {
  const std::vector<std::pair<Texts, std::string>> cases{
      {{"--potental", "1"}, "did you mean --potential?"},
      {{"--pot", "1"}, "unknown option '--pot'; did you mean --potential?"},
      {{"-steps", "1"}, "did you mean --steps?"},
      {{"—json"}, "did you mean --json?"},
      {{"--potential", "x1", "+", "x2"}, "needs quotes"},
      {{"--potential", "--json"}, "--potential needs a value"},
      {{"--potential", ""}, "--potential needs a value"},
      {{"--steps"}, "--steps"},
      {{"--steps", "1", "--steps", "2"}, "--steps is given twice"},
      {{"--config", "absent.cfg"}, "--config absent.cfg: No such file"}};
  for (const auto& entry : cases) {
    EXPECT_THAT(refusal_of([&] { parsed(entry.first); }), HasSubstr(entry.second));
  }
}

TEST(Config, FilesAsPeopleSaveThemGiveTheSameOptions) {
  const std::string clean = "potential = -x1 + x2\ntime-step = 5\njson = true\n";
  for (const std::string& text :
       Texts{"\uFEFFpotential = -x1 + x2\r\ntime-step = 5\r\njson = yes",
             "# a\r[run]\rPotential=\"-x1 + x2\" # b\r\r; c\r  TIME_STEP\t=\t'5'\rJSON = True\r",
             "--potential = “-x1 + x2”\n--time-step=\u00A05  # a = b\n--json\n",
             "potential = -x1\\\n   + x2\ntime-step = 5\njson # on\n", as_utf16(clean)}) {
    EXPECT_EQ(configured(text).given(), configured(clean).given()) << text;
  }
  EXPECT_EQ(configured("potential = run#1").text("potential"), "run#1");
  EXPECT_FALSE(configured("json = false").has("json"));
}

TEST(Config, TheCommandLineWins) {
  const Options options = configured("steps = 1\ndefine = a = 1\ndefine = b=2\njson = no\n",
                                     {"--steps", "2", "--define", "a=3", "--json"});
  EXPECT_EQ(options.integer("steps"), 2);
  EXPECT_EQ(options.texts("define"), (Texts{"b=2", "a=3"}));
  EXPECT_TRUE(options.flag("json"));
}

TEST(Config, MistakesNameTheLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"\nstpes = 1", "line 2: unknown option '--stpes'; did you mean --steps?"},
      {"steps: 1", "line 1: 'steps: 1' is not name = value"},
      {"steps = 1\nsteps = 2", "line 2: --steps is given twice"},
      {"potential = \"x1", "closing quote"},
      {"# steps = 1", "sets no option"},
      {"json = maybe", "true or false"},
      {"config = other.cfg", "belongs on the command line"},
      {std::string("\x89HDF\0", 5), "not a text file"},
      {std::string(2'000'000, 'a'), "line 1: it is longer than"}};
  for (const auto& entry : cases) {
    EXPECT_THAT(refusal_of([&] { configured(entry.first); }), HasSubstr(entry.second));
  }
}

TEST(Config, FuzzedFilesAreReadOrRefusedByName) {
  std::mt19937 random(1);
  const std::string text = "[a]\nsteps = '12' # c\ndefine = a=\\\n1\njson\n";
  for (int trial = 0; trial < 1500; ++trial) {
    const std::string bytes = damaged(trial % 4 == 0 ? as_utf16(text) : text, random);
    EXPECT_THAT(refusal_of([&] { configured(bytes); }),
                testing::AnyOf("(accepted)", testing::StartsWith("--config ")));
  }
}

/// All coordinates of a file's points in the unit cube, point after point.
Numbers points_in(const std::string& text, std::size_t dimension = 2) {
  const TextFile file(text);
  app::PointReader reader(file.path(), {std::vector<Interval>(dimension), Boundary::kNeumann});
  Numbers numbers;
  for (Points points; (points = reader.next(64)).columns() > 0;) {
    for (std::size_t p = 0; p < points.columns(); ++p) {
      for (std::size_t k = 0; k < dimension; ++k) numbers.push_back(points(k, p));
    }
  }
  return numbers;
}

TEST(PointFile, OrdinaryFormsGiveTheSamePoints) {
  for (const std::string& text : Texts{
           "0.25,0.5\n1,0.125\n", "\uFEFFx1,x2\r\n0.25,0.5\r\n\r\n,\r\n1,0.125",
           "a;b\r0,25;0,5;\r1;0,125;\r", "# x1 x2\n2.5e-01 5.0e-01\n  1.0e+00\t 1.25D-01  # last\n",
           as_utf16("x\ty\r\n0.25\t0.5\r\n1\t0.125\r\n"),
           "Points of run 3\n\nlabel,X2 (nm),X1 (nm),u\n,nm,nm,\n\"a, b\",0.5,0.25,7\nc,0.125,1,\n",
           ",0,1\n0,0.25,0.5\n1,1.0,0.125\n", "\"\",\"V1\",\"V2\"\n\"1\",0.25,0.5\n\"2\",1,0.125\n",
           "sep=,\n\"0,25\",\"0,5\"\n\"1\",\"0,125\"\n", "x0,x1\n+.25,\t0.5\n1.0000001,\t0.125\n",
           ",,0.25,0.5\n,,1,0.125\n"}) {
    Numbers numbers;
    EXPECT_EQ(refusal_of([&] { numbers = points_in(text); }), "(accepted)") << text;
    EXPECT_EQ(numbers, (Numbers{0.25, 0.5, 1, 0.125})) << text;
  }
  EXPECT_EQ(points_in("0,1\n"), (Numbers{0, 1}));
  EXPECT_EQ(points_in("0,1,2\n0,1,1\n", 3), (Numbers{0, 1, 1}));
  EXPECT_EQ(points_in("x\n0,5\n1\n", 1), (Numbers{0.5, 1}));
}

TEST(PointFile, LineEndsAcrossChunksAreCountedOnce) {
  std::string text;
  for (int row = 0; row < 70'000; ++row) text += "0,1\r\n";
  for (const std::string& bytes : {text + "2,0\r\n", as_utf16(text + "2,0\r\n")}) {
    EXPECT_THAT(refusal_of([&] { points_in(bytes); }), HasSubstr("line 70001: x1 = 2 is outside"));
  }
}

TEST(PointFile, ABadRowIsNamedAndNeverSkipped) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"0.5,0.5\n\n0.5\n", "line 3: '0.5' has 1 column, not 2"},
      {"0.5,0.5,0.5\n", "line 1: '0.5,0.5,0.5' has 3 columns"},
      {"O.5,0.5\n0.5,0.5\n", "line 1: x1 = 'O.5' is not a finite number"},
      {"x1,x2\nnan,nan\n0.5,0.5\n", "line 2: x1 = 'nan'"},
      {"0.5,0.5\n#N/A,#N/A\n", "line 2: x1 = '#N/A'"},
      {"0.5,0.5\n,0.5\n", "line 2: x1 is missing"},
      {"0.5;0.5\n0,5;0.5\n", "line 2: '0,5' is ambiguous"},
      {"x1,x2\n0,5,0,5\n", "line 2: '0,5,0,5' has 4 columns"},
      {"x2,x3\n0.5,0.5\n", "does not name x1 to x2"},
      {"0.5,−0.5\n", "line 1: x2 = -0.5 is outside the box"},
      {"x1,x2\n", "holds no points"}};
  for (const auto& entry : cases) {
    EXPECT_THAT(refusal_of([&] { points_in(entry.first); }), HasSubstr(entry.second));
  }
  EXPECT_THAT(refusal_of([] { points_in("0,5\n", 1); }), HasSubstr("has 2 columns"));
}

TEST(PointFile, FuzzedFilesGivePointsOfTheBoxOrARefusal) {
  std::mt19937 random(2);
  const Texts texts{"x2,x1\n0.25,\"0.5\"\n1,0\n", "# a\n0,5;1\n0;0,1\n", as_utf16("0.5 0.5\n")};
  for (std::size_t trial = 0; trial < 1500; ++trial) {
    Numbers numbers;
    EXPECT_THAT(
        refusal_of([&] { numbers = points_in(damaged(texts[trial % texts.size()], random)); }),
        testing::AnyOf("(accepted)", testing::StartsWith("--points ")));
    EXPECT_THAT(numbers, testing::Each(testing::AllOf(testing::Ge(0), testing::Le(1))));
  }
}

}  // namespace
}  // namespace barron::test
