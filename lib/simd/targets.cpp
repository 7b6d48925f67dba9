#include "simd/targets.hpp"

#include <hwy/targets.h>

#include <cstdint>
#include <cstdlib>

namespace barron::simd {

void limit_instruction_set(InstructionSet widest) {
  const std::int64_t avx512 = widest < InstructionSet::kAvx512 ? HWY_AVX3 | HWY_AVX3_DL : 0;
  const std::int64_t avx2 = widest < InstructionSet::kAvx2 ? HWY_AVX2 : 0;
  hwy::DisableTargets(avx512 | avx2);
  hwy::GetChosenTarget().Update(hwy::SupportedTargets());
}

std::string_view instruction_set() {
  const std::int64_t usable = hwy::SupportedTargets() & HWY_TARGETS;
  // Asking also resets the dispatch to all that the processor has, limited or not.
  hwy::GetChosenTarget().Update(usable);
  if ((usable & HWY_AVX3) != 0) return "avx512";
  return (usable & HWY_AVX2) != 0 ? "avx2" : "baseline";
}

bool detail::limit_from_environment() noexcept {
  const char* setting = std::getenv("BARRON_SIMD");
  const std::string_view name = setting == nullptr ? "" : setting;
  if (name != "avx2" && name != "baseline") return false;
  limit_instruction_set(name == "avx2" ? InstructionSet::kAvx2 : InstructionSet::kBaseline);
  return true;
}

}  // namespace barron::simd
