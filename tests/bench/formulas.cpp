// The cost of a potential, as formulas and as a plugin, on each instruction set.
//
//   cmake --build build --target bench-formulas && build/bin/bench-formulas

#include <fmt/core.h>

#include <string>
#include <vector>

#include "problem/statement.hpp"
#include "simd/targets.hpp"
#include "stats/random.hpp"
#include "timing.hpp"

namespace barron {
namespace {

struct Case {
  std::size_t dimension;
  std::size_t points;
  const char* option;
  std::string Statement::* member;
  std::string text;
};

void print_row(const Case& one) {
  Statement statement;
  statement.dimension = one.dimension;
  statement.*one.member = one.text;
  Field potential;
  const double set_up = seconds_of([&] { potential = make_problem(statement).potential; });
  fmt::print("| `{} {}` | {} | {} | {:.1f} |", one.option,
             one.member == &Statement::plugin ? "chain.so" : one.text, one.dimension, one.points,
             1e3 * set_up);
  Points points;
  Random(0, 0).uniform(0, one.dimension, {0, one.points}, points);
  std::vector<double> values(one.points);
  for (const auto& [set, name] : {std::pair{simd::InstructionSet::kAvx2, "avx2"},
                                  {simd::InstructionSet::kAvx512, "avx512"}}) {
    simd::limit_instruction_set(set);
    const double seconds = seconds_of([&] { potential.evaluate(points, values); });
    const std::string time = fmt::format("{:.1f}", 1e9 * seconds / static_cast<double>(one.points));
    fmt::print(" {} |", simd::instruction_set() == name ? time : "-");
  }
  fmt::print("\n");
}

}  // namespace
}  // namespace barron

int main() {
  using barron::Statement;
  const std::string chain = "-20*cos(pi*(x-y))";
  const std::vector<barron::Case> cases{
      {8, 1000, "--potential", &Statement::potential, "-100*cos(2*pi*(x1-x2))"},
      {30, 256, "--bond", &Statement::bond, chain},
      {30, 256, "--plugin", &Statement::plugin, CHAIN_PLUGIN},
      {300, 256, "--bond", &Statement::bond, chain},
      {3000, 256, "--bond", &Statement::bond, chain},
      {8, 256, "--pair", &Statement::pair, "4/sqrt(0.04+(x-y)^2)"},
      {64, 256, "--pair", &Statement::pair, "0.1*(i*j/4)^0.25*x*y"},
      {300, 32, "--pair", &Statement::pair, "0.3*exp(-8*(x-y)^2)"},
      {3000, 8, "--pair", &Statement::pair, "0.3*exp(-8*(x-y)^2)"}};
  fmt::print(
      "| Potential | d | Points a call | Set-up, ms | AVX2, ns a point | AVX-512, ns a point |\n"
      "|---|--:|--:|--:|--:|--:|\n");
  for (const barron::Case& one : cases) barron::print_row(one);
}
