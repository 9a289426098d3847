// The error function and its complement.
#pragma once

#include <plait/simd/math/avx512.hpp>
#include <plait/simd/math/exp.hpp>
#include <plait/simd/math/lanes.hpp>
#include <plait/simd/math/pair.hpp>
#include <plait/simd/math/series.hpp>
#include <plait/simd/math/tables.hpp>

namespace plait::detail::math {

template <class V>
PLAIT_INLINE V erf(V x) {
  if constexpr (V::is_avx512 && V::is_float) {
    return piecewise(x, erf_pieces);
  } else {
    // erf a = 1 - e^(-a - a P(a)): one formula from 0 to saturation.
    const V a = at_most(abs(x), V::pick(4, 6));
    const V exponent = mul_add(-a, polynomial(a, Series<typename V::Scalar>::erf), -a);
    return times_sign(abs(moderate_expm1(exponent)), x);
  }
}

// erfc a = e^(-a^2) (1 + P(q)) / (1 + 2a), where q = a / (a + 3) - 1/2.
template <class V>
PLAIT_INLINE V erfc(V x) {
  const V a = at_most(abs(x), V::pick(11, 28));
  const Pair<V> exponent = exact_product(-a, a);
  const auto n = Power<V>::nearest_to_log2_of_exp(exponent.high);
  const V r = mul_add(n.value(), -ln2_head<V>, exponent.high) + mul_add(n.value(), -ln2_tail<V>, exponent.low);
  const V excess = mul_add(r * r, exp_tail(r), r);
  const V tail = polynomial(a / (a + 3) - 0.5, Series<typename V::Scalar>::erfc);
  const Pair<V> factor = ordered_sum<V>(1, tail) / exact_sum<V>(1, a + a);
  const V upper = scale(factor.high + mul_add(factor.rounded(), excess, factor.low), n);
  return select(x < 0, 2 - upper, select(equal(x, 0), 1, upper));
}

}  // namespace plait::detail::math
