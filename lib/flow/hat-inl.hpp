// The smoothed hat of hat.hpp on vectors. Included once for each Highway target, inside its
// namespace and after products-inl.hpp.

/// The spline's coefficients, a row a power.
template <class T>
Rows<T> spline_table() {
  static const Matrix<T> table = [] {
    const hat::Spline spline = hat::excess();
    Matrix<T> rows(spline.size(), hat::kPieces);
    for (std::size_t power = 0; power < spline.size(); ++power) {
      std::copy(spline[power].begin(), spline[power].end(), rows.data(power));
    }
    return rows;
  }();
  return rows_of(table);
}

template <class T>
class Hat {
 public:
  struct Derivatives {
    Vector<T> value;
    Vector<T> slope;
    Vector<T> curvature;
  };

  explicit Hat(double tau) : tau_(static_cast<T>(tau)), table_(spline_table<T>()) {}

  /// The spline's argument at the nearest kink. The hat is even, and |z| is within reach of one
  /// kink at most: the peak at 0 or the foot at 1.
  [[nodiscard]] HWY_INLINE Vector<T> depth(Vector<T> z) const {
    constexpr T kAtKink = (kPieces - T{0.5}) * (1 - std::numeric_limits<T>::epsilon());
    const auto r = hn::Abs(z);
    const auto distance = hn::Min(r + r, hn::Abs(all(1) - r));
    return hn::Max(hn::NegMulAdd(distance, all(kPieces * tau_), all(kAtKink)), all(-0.5));
  }

  /// The plain hat, corrected by the spline at t = depth(z).
  [[nodiscard]] HWY_INLINE Derivatives at(Vector<T> z, Vector<T> t) const {
    const Derivatives excess = spline(t);
    const auto line = all(1) - hn::Abs(z);
    const auto peak = line > all(T{2} / 3);
    const auto inside = line > all(0);
    const auto gain = [&](T at_peak, T at_foot)
                          HWY_ATTR { return hn::IfThenElse(peak, all(at_peak), all(at_foot)); };
    const auto descent =
        hn::IfThenElse(inside, hn::MulAdd(excess.slope, gain(2 * kPieces, kPieces), all(-1)),
                       excess.slope * all(-kPieces));
    const T bend = 2 * kPieces * kPieces * tau_;
    return {hn::MulAdd(excess.value, gain(-1 / tau_, 1 / tau_), hn::IfThenElseZero(inside, line)),
            hn::Xor(descent, hn::And(z, hn::SignBit(Tag<T>()))),
            excess.curvature * gain(-4 * bend, bend)};
  }

 private:
  static constexpr T kPieces = hat::kPieces;

  static HWY_INLINE Vector<T> all(T value) { return hn::Set(Tag<T>(), value); }

  /// Horner's rule with derivatives; the curvature comes halved.
  [[nodiscard]] HWY_INLINE Derivatives spline(Vector<T> t) const {
    // Adding this rounds t into the lowest bits; the mask keeps even NaN inside the table.
    constexpr T kRounding = T{1.5} / std::numeric_limits<T>::epsilon();
    const hn::RebindToSigned<Tag<T>> integers;
    const auto piece =
        hn::And(hn::BitCast(integers, t + all(kRounding)), hn::Set(integers, hat::kPieces - 1));
    const auto coefficient = [&](std::size_t power) HWY_ATTR {
      if constexpr (kLanes<T> >= hat::kPieces) {
        return hn::TableLookupLanes(table_.at(power, 0), hn::IndicesFromVec(Tag<T>(), piece));
      } else {
        return hn::GatherIndex(Tag<T>(), table_.data + power * table_.stride, piece);
      }
    };
    const auto cubic = coefficient(3);
    const auto first = hn::MulAdd(cubic, t, coefficient(2));
    const auto second = hn::MulAdd(first, t, coefficient(1));
    const auto rate = hn::MulAdd(cubic, t, first);
    return {hn::MulAdd(second, t, coefficient(0)), hn::MulAdd(rate, t, second),
            hn::MulAdd(cubic, t, rate)};
  }

  T tau_;
  Rows<T> table_;
};
