// lanes_exp(Vector) and its kin: SLEEF's functions for the present Highway target, and the C
// library's on the baseline. Included once a target, in its namespace, after Tag and Vector.
//
// Highway's own mathematics returns finite numbers for NaN and outside the domain, which would hide
// a faulty potential. sleef.h declares the wide functions only under -mavx, so they are declared
// here.

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2

#if HWY_TARGET == HWY_AVX3
#define BARRON_SLEEF(name, ulps) Sleef_##name##d8_##ulps##avx512f
using Raw = __m512d;
#else
#define BARRON_SLEEF(name, ulps) Sleef_##name##d4_##ulps##avx2
using Raw = __m256d;
#endif

#define BARRON_UNARY(name, ulps)                    \
  extern "C" Raw BARRON_SLEEF(name, ulps)(Raw);     \
  HWY_INLINE Vector lanes_##name(Vector a) {        \
    return Vector{BARRON_SLEEF(name, ulps)(a.raw)}; \
  }
#define BARRON_BINARY(name, ulps)                          \
  extern "C" Raw BARRON_SLEEF(name, ulps)(Raw, Raw);       \
  HWY_INLINE Vector lanes_##name(Vector a, Vector b) {     \
    return Vector{BARRON_SLEEF(name, ulps)(a.raw, b.raw)}; \
  }

#else

template <class Function>
Vector each_lane(Vector a, Vector b, Function function) {
  HWY_ALIGN std::array<double, kLanes> first{};
  HWY_ALIGN std::array<double, kLanes> second{};
  hn::Store(a, Tag(), first.data());
  hn::Store(b, Tag(), second.data());
  for (std::size_t lane = 0; lane < hn::Lanes(Tag()); ++lane) {
    first[lane] = function(first[lane], second[lane]);
  }
  return hn::Load(Tag(), first.data());
}

#define BARRON_UNARY(name, ulps)                                           \
  inline Vector lanes_##name(Vector a) {                                   \
    return each_lane(a, a, [](double x, double) { return std::name(x); }); \
  }
#define BARRON_BINARY(name, ulps)                                               \
  inline Vector lanes_##name(Vector a, Vector b) {                              \
    return each_lane(a, b, [](double x, double y) { return std::name(x, y); }); \
  }

#endif

BARRON_UNARY(floor, )
BARRON_UNARY(cbrt, u10)
BARRON_UNARY(exp, u10)
BARRON_UNARY(expm1, u10)
BARRON_UNARY(log, u35)
BARRON_UNARY(log1p, u10)
BARRON_UNARY(log2, u10)
BARRON_UNARY(log10, u10)
BARRON_UNARY(sin, u35)
BARRON_UNARY(cos, u35)
BARRON_UNARY(tan, u35)
BARRON_UNARY(asin, u35)
BARRON_UNARY(acos, u35)
BARRON_UNARY(atan, u35)
BARRON_UNARY(sinh, u35)
BARRON_UNARY(cosh, u35)
BARRON_UNARY(tanh, u35)
BARRON_UNARY(asinh, u10)
BARRON_UNARY(acosh, u10)
BARRON_UNARY(atanh, u10)
BARRON_UNARY(erf, u10)
BARRON_UNARY(erfc, u15)
BARRON_UNARY(tgamma, u10)
BARRON_BINARY(pow, u10)
BARRON_BINARY(atan2, u10)

#undef BARRON_BINARY
#undef BARRON_UNARY
#undef BARRON_SLEEF
