// Exponentials: e^x = 2^n e^r, where r = x - n ln 2 is small enough for a polynomial.
#pragma once

#include <numbers>

#include <plait/simd/math/avx512.hpp>
#include <plait/simd/math/lanes.hpp>
#include <plait/simd/math/pair.hpp>
#include <plait/simd/math/series.hpp>
#include <plait/simd/math/tables.hpp>

namespace plait::detail::math {

// A multiple of 1 / Steps. It is rounded by adding a number so large that the count of steps lands in the lowest bits
// of the sum. That number includes the exponent bias twice, ready for `scale`.
template <class V, int Steps = 1>
struct Power {
  static constexpr double shift = (1.5 * V::all_integers / Steps) + (2 * V::bias);

  V shifted;

  static PLAIT_INLINE Power nearest(V x) { return {x + shift}; }
  static PLAIT_INLINE Power nearest_to_log2_of_exp(V x) { return {mul_add(x, std::numbers::log2e, shift)}; }
  [[nodiscard]] PLAIT_INLINE V value() const { return shifted - shift; }
};

// 2^n, for the exponent of a normal number.
template <class V>
PLAIT_INLINE V two_to(Power<V> n) {
  return V::from_bits((bits_of(n.shifted) - V::bias) << V::fraction_bits);
}

// The largest exponent, of either sign, that `scale` takes on every instruction set, and the x for which e^x has it.
template <class V>
inline constexpr double widest_power = 2 * V::bias;
template <class V>
inline constexpr double widest_exp = widest_power<V> * std::numbers::ln2;

// x 2^n rounded once, for x below 2. Two factors reach subnormals and infinity; at the lowest n the first is 0, so
// that e^-infinity takes no slow underflow.
template <class V>
PLAIT_INLINE V scale(V x, Power<V> n) {
  if constexpr (V::is_avx512) {
    return scale_by_floor(x, n.value());
  } else {
    const auto both = bits_of(n.shifted);
    const auto half = both >> 1;
    return x * V::from_bits(half << V::fraction_bits) * V::from_bits((both - half) << V::fraction_bits);
  }
}

// ln 2 in two parts. The first is short, so that its product with any n is exact even without FMA.
template <class V>
inline constexpr double ln2_head = V::pick(0x1.62e4p-1, 0x1.62e42fefap-1);
template <class V>
inline constexpr double ln2_tail = (Series<double>::ln2[0] - ln2_head<V>)+Series<double>::ln2[1];

template <class V>
PLAIT_INLINE V minus_ln2_times(V x, V n) {
  return mul_add(n, -ln2_tail<V>, mul_add(n, -ln2_head<V>, x));
}

// (e^r - 1 - r) / r^2, for |r| up to ln(2) / 2.
template <class V>
PLAIT_INLINE V exp_tail(V r) {
  return polynomial(r, Series<typename V::Scalar>::expm1);
}

// 2^n e^r
template <class V>
PLAIT_INLINE V assemble_exp(Power<V> n, V r) {
  return scale(mul_add(mul_add(exp_tail(r), r, 1), r, 1), n);
}

// The same where n has a fraction, whose power comes from a table. The polynomial's degree is even, so it is positive
// even for the wild r of a huge x, which therefore needs no clamp.
template <class V>
PLAIT_INLINE V assemble_exp(Power<V, 2 * V::size> n, V r) {
  using Table = Tables<typename V::Scalar>;
  const V fraction = look_up(Table::powers_of_two, n.shifted);
  return scale_by_floor(mul_add(fraction * r, polynomial(r, Table::exp), fraction), n.value());
}

template <class V>
inline constexpr int exp_steps = V::is_avx512 ? 2 * V::size : 1;

template <class V>
PLAIT_INLINE V exp(V x) {
  if constexpr (!V::is_avx512) x = clamp(x, -widest_exp<V>, widest_exp<V>);
  const auto n = Power<V, exp_steps<V>>::nearest_to_log2_of_exp(x);
  return assemble_exp(n, minus_ln2_times(x, n.value()));
}

template <class V>
PLAIT_INLINE V exp2(V x) {
  if constexpr (!V::is_avx512) x = clamp(x, -widest_power<V>, widest_power<V>);
  const auto n = Power<V, exp_steps<V>>::nearest(x);
  return assemble_exp(n, (x - n.value()) * std::numbers::ln2);
}

// e^x - 1 for tanh and erf, where e^x is a normal number. They flatten out as n grows, and so do not feel the second
// part of ln 2 unless the product is rounded too.
template <class V>
PLAIT_INLINE V moderate_expm1(V x) {
  constexpr double shift = Power<V>::shift - V::bias;
  const V biased = mul_add(x, std::numbers::log2e, shift), n = biased - shift;
  const V r = V::has_fma ? mul_add(n, -std::numbers::ln2, x) : minus_ln2_times(x, n);
  const V power = V::from_bits(bits_of(biased) << V::fraction_bits);
  return mul_add(power, mul_add(r * r, exp_tail(r), r), power - 1);
}

template <class V>
PLAIT_INLINE V expm1(V x) {
  const V bounded = clamp(x, -40, widest_exp<V>);
  const auto n = Power<V>::nearest_to_log2_of_exp(bounded);
  const V r = minus_ln2_times(bounded, n.value());
  const V inverse = two_to(Power<V>::nearest(-at_most(n.value(), 64)));
  return times_sign(abs(scale(mul_add(r * r, exp_tail(r), r) + (1 - inverse), n)), x);
}

// 1 / (1 + e^-x), written with e^-|x|, which cannot overflow. It takes the more accurate exponential, without a table.
template <class V>
PLAIT_INLINE V sigmoid(V x) {
  V negative = -abs(x);
  if constexpr (!V::is_avx512) negative = at_least(negative, -widest_exp<V>);
  const auto n = Power<V>::nearest_to_log2_of_exp(negative);
  const V small = assemble_exp(n, minus_ln2_times(negative, n.value()));
  return select(x < 0, small, 1) / (1 + small);
}

// significand 2^power
template <class V>
struct Scaled {
  Pair<V> significand;
  Power<V> power;
};

// e^x to a fraction of an ULP, for |x| up to widest_exp.
template <class V>
PLAIT_INLINE Scaled<V> precise_exp(Pair<V> x) {
  const auto n = Power<V>::nearest_to_log2_of_exp(x.high);
  const Pair<V> r = exact_sum(mul_add(n.value(), -ln2_head<V>, x.high), mul_add(n.value(), -ln2_tail<V>, x.low));
  const Pair<V> linear = ordered_sum<V>(1, r.high);
  const V rest = mul_add(r.high * r.high, exp_tail(r.high), mul_add(r.low, linear.high, linear.low));
  return {ordered_sum(linear.high, rest), n};
}

}  // namespace plait::detail::math
