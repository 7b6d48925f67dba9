// Small matrix products held in registers, with the particles across the lanes. Included once for
// each Highway target, inside its namespace.

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::CappedTag<T, kVectorBytes / sizeof(T)>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
constexpr std::size_t kLanes = hn::MaxLanes(Tag<T>());

/// A block's sums fill half of the vector registers.
constexpr std::size_t kBlockRows = 4;
constexpr std::size_t kBlockColumns = HWY_TARGET == HWY_AVX3 ? 4 : 2;

template <std::size_t kValue>
using Constant = std::integral_constant<std::size_t, kValue>;

/// Covers [first, end) with calls body(Constant<size>, start): whole blocks, then the rest as one.
template <std::size_t kSize, class Body>
HWY_INLINE void in_blocks(std::size_t first, std::size_t end, const Body& body) {
  for (; first + kSize <= end; first += kSize) body(Constant<kSize>(), first);
  if constexpr (kSize > 1) in_blocks<kSize - 1>(first, end, body);
}

/// Entry (row, column) is data[row · row_step + column · column_step].
template <class T>
struct Scalars {
  const T* data;
  std::size_t row_step;
  std::size_t column_step;
};

/// Rows of whole vectors.
template <class T>
struct Rows {
  const T* data;
  std::size_t stride;
  [[nodiscard]] HWY_INLINE Vector<T> at(std::size_t row, std::size_t vector) const {
    return hn::Load(Tag<T>(), data + row * stride + vector * kLanes<T>);
  }
};

template <class T>
HWY_INLINE Rows<T> rows_of(const Matrix<T>& matrix, std::size_t row = 0, std::size_t column = 0) {
  return {matrix.data(row) + column, matrix.stride()};
}

/// Calls body(row, column) for each entry of a block, unrolled so that its sums stay in registers.
template <std::size_t kRows, std::size_t kColumns, class Body>
HWY_INLINE void for_each_entry(const Body& body) {
  HWY_UNROLL(4)
  for (std::size_t row = 0; row < kRows; ++row) {
    HWY_UNROLL(4)
    for (std::size_t column = 0; column < kColumns; ++column) body(row, column);
  }
}

/// Calls finish(row, vector, Σ_k left(row, k) · right(k, vector)) for `rows` rows, kVectors wide.
template <std::size_t kVectors, class T, class Finish>
HWY_INLINE void multiply(Scalars<T> left, Rows<T> right, std::size_t rows, std::size_t depth,
                         const Finish& finish) {
  in_blocks<kBlockRows>(0, rows, [&](auto height, std::size_t first) HWY_ATTR {
    constexpr std::size_t kRows = decltype(height)::value;
    Vector<T> sums[kRows][kVectors];  // NOLINT(*-avoid-c-arrays)
    for_each_entry<kRows, kVectors>([&](std::size_t r, std::size_t v)
                                        HWY_ATTR { sums[r][v] = hn::Zero(Tag<T>()); });
    const T* factors = left.data + first * left.row_step;
    for (std::size_t k = 0; k < depth; ++k, factors += left.column_step) {
      for_each_entry<kRows, kVectors>([&](std::size_t r, std::size_t v) HWY_ATTR {
        const auto factor = hn::Set(Tag<T>(), factors[r * left.row_step]);
        sums[r][v] = hn::MulAdd(factor, right.at(k, v), sums[r][v]);
      });
    }
    for_each_entry<kRows, kVectors>([&](std::size_t r, std::size_t v)
                                        HWY_ATTR { finish(first + r, v, sums[r][v]); });
  });
}

template <std::size_t kCount, class T>
HWY_INLINE void store_totals(const Vector<T>* sums, T* out, Constant<kCount> /*count*/) {
  for_each_entry<1, kCount>([&](std::size_t /*row*/, std::size_t k) HWY_ATTR {
    out[k] = hn::GetLane(hn::SumOfLanes(Tag<T>(), sums[k]));
  });
}

#if HWY_TARGET != HWY_SCALAR
/// Adds up a vector's blocks of four lanes.
template <class D>
HWY_INLINE void store_folded(D tag, hn::Vec<D> vector, float* out) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    hn::StoreU(vector, tag, out);
  } else {
    const hn::Half<D> half;
    store_folded(half, hn::LowerHalf(half, vector) + hn::UpperHalf(half, vector), out);
  }
}

/// Transposing four vectors while adding takes half the shuffles.
HWY_INLINE void store_totals(const Vector<float>* sums, float* out, Constant<4> /*count*/) {
  const Tag<float> tag;
  const auto merge = [&](auto lanes, Vector<float> a, Vector<float> b) HWY_ATTR {
    const auto left = hn::BitCast(lanes, a);
    const auto right = hn::BitCast(lanes, b);
    return hn::BitCast(tag, hn::InterleaveLower(lanes, left, right)) +
           hn::BitCast(tag, hn::InterleaveUpper(lanes, left, right));
  };
  store_folded(
      tag, merge(Tag<double>(), merge(tag, sums[0], sums[1]), merge(tag, sums[2], sums[3])), out);
}
#endif

/// out[row · stride + column] = left(row)·right(column), for `rows` rows and kColumns columns.
template <std::size_t kColumns, class T>
HWY_INLINE void dot_products(Rows<T> left, Rows<T> right, std::size_t rows, std::size_t vectors,
                             T* out, std::size_t stride) {
  in_blocks<kBlockColumns>(0, rows, [&](auto height, std::size_t first) HWY_ATTR {
    constexpr std::size_t kRows = decltype(height)::value;
    Vector<T> sums[kRows][kColumns];  // NOLINT(*-avoid-c-arrays)
    for_each_entry<kRows, kColumns>([&](std::size_t r, std::size_t c)
                                        HWY_ATTR { sums[r][c] = hn::Zero(Tag<T>()); });
    for (std::size_t v = 0; v < vectors; ++v) {
      for_each_entry<kRows, kColumns>([&](std::size_t r, std::size_t c) HWY_ATTR {
        sums[r][c] = hn::MulAdd(left.at(first + r, v), right.at(c, v), sums[r][c]);
      });
    }
    for_each_entry<kRows, 1>([&](std::size_t r, std::size_t /*column*/) HWY_ATTR {
      store_totals(sums[r], out + (first + r) * stride, Constant<kColumns>());
    });
  });
}
