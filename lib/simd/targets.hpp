#pragma once

// Every file of Highway kernels includes this before any Highway header. Kernels are compiled for
// AVX-512, AVX2 and the compiler's baseline; more targets would only lengthen the build.

#ifdef HIGHWAY_HWY_DETECT_TARGETS_H_
#error "include simd/targets.hpp before any Highway header"
#endif

#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)

#include <string_view>

namespace barron::simd {

enum class InstructionSet { kBaseline, kAvx2, kAvx512 };

/// Keeps all kernels from using anything wider. At start-up the limit comes from the environment
/// variable BARRON_SIMD, which may be "avx2" or "baseline".
void limit_instruction_set(InstructionSet widest);

/// What the kernels use now: "avx512", "avx2" or "baseline".
[[nodiscard]] std::string_view instruction_set();

namespace detail {
bool limit_from_environment() noexcept;
inline const bool kLimitedAtStartUp = limit_from_environment();
}  // namespace detail

}  // namespace barron::simd
