// Short names for vectors of doubles. Highway compiles this once for each target.

#if defined(BARRON_NATURAL_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BARRON_NATURAL_VECTORS_INL
#undef BARRON_NATURAL_VECTORS_INL
#else
#define BARRON_NATURAL_VECTORS_INL
#endif

#include "simd/targets.hpp"

#include <hwy/highway.h>

#include <algorithm>

#include "simd/matrix.hpp"

HWY_BEFORE_NAMESPACE();
namespace barron::natural::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, kVectorBytes / sizeof(double)>;
using Vec = hn::Vec<Tag>;
inline constexpr std::size_t kWidth = hn::MaxLanes(Tag());

HWY_INLINE Vec all(double value) {
  return hn::Set(Tag(), value);
}
HWY_INLINE Vec load(const double* from) {
  return hn::Load(Tag(), from);
}
HWY_INLINE void store(Vec value, double* to) {
  hn::Store(value, Tag(), to);
}

/// A view of an array of vectors.
class Vectors {
 public:
  Vectors() = default;
  explicit Vectors(double* data) : data_(data) {}
  HWY_INLINE Vec operator[](std::size_t index) const { return load(data_ + index * kWidth); }
  HWY_INLINE void set(std::size_t index, Vec value) const { store(value, data_ + index * kWidth); }
  HWY_INLINE void add_product(std::size_t index, Vec left, Vec right) const {
    set(index, hn::MulAdd(left, right, (*this)[index]));
  }
  [[nodiscard]] HWY_INLINE Vectors from(std::size_t index) const {
    return Vectors(data_ + index * kWidth);
  }
  void clear(std::size_t count) const { std::fill_n(data_, count * kWidth, 0.0); }

 private:
  double* data_ = nullptr;
};

}  // namespace barron::natural::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
