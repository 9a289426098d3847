// What a vector can do besides its operators, with the same answers on every instruction set.
#pragma once

#include <limits>

#include <plait/simd/pack.hpp>

namespace plait::detail::simd {

template <class V>
concept FloatVector = std::is_floating_point_v<LaneOf<V>>;
template <class V>
concept SignedVector = std::is_signed_v<LaneOf<V>> && !FloatVector<V>;

template <class V>
PLAIT_INLINE auto bits(V vector) {
  return as<UnsignedOfSize<sizeof(LaneOf<V>)>>(vector);
}

/// Integers as unsigned, whose arithmetic wraps; floats as they are.
template <class V>
PLAIT_INLINE auto wrapping(V vector) {
  if constexpr (FloatVector<V>) {
    return vector;
  } else {
    return bits(vector);
  }
}

template <FloatVector V>
PLAIT_INLINE xsimd::batch<LaneOf<V>> to_batch(V vector) {
  return __builtin_bit_cast(typename xsimd::batch<LaneOf<V>>::register_type, vector);
}

template <class T>
PLAIT_INLINE Vector<T, register_lanes<T>> to_vector(xsimd::batch<T> batch) {
  return as<T>(batch.data);
}

template <class V>
PLAIT_INLINE auto is_nan(V x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

template <FloatVector V>
PLAIT_INLINE V magnitude(V x) {
  return as<LaneOf<V>>(bits(x) & ~bits(-V{}));
}

template <FloatVector V>
PLAIT_INLINE V with_sign_of(V x, V sign) {
  return as<LaneOf<V>>(bits(magnitude(x)) | (bits(sign) & bits(-V{})));
}

// GCC 12 warns of the register that its own AVX-512 intrinsics leave undefined on purpose.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

template <FloatVector V>
PLAIT_INLINE V square_root(V x) {
#ifdef __aarch64__
  if constexpr (std::is_same_v<LaneOf<V>, float>) return vsqrtq_f32(x);  // xsimd 8.1 only estimates it.
#endif
  return to_vector(xsimd::sqrt(to_batch(x)));
}

/// For an `x` that is no NaN. With constant bounds, GCC would make two comparisons and two blends of `?:`.
template <FloatVector V>
PLAIT_INLINE V clamp_number(V x, V low, V high) {
  return to_vector(min(max(to_batch(x), to_batch(low)), to_batch(high)));
}

/// To the nearest whole number, and a tie to the even one.
template <FloatVector V>
PLAIT_INLINE V round_nearest(V x) {
#if defined(__SSE4_1__) || defined(__aarch64__)
  return to_vector(xsimd::nearbyint(to_batch(x)));
#else
  constexpr auto no_fraction = 1 / std::numeric_limits<LaneOf<V>>::epsilon();
  const V size = magnitude(x);
  return size < no_fraction ? with_sign_of(size + no_fraction - no_fraction, x) : x;
#endif
}

template <FloatVector V>
PLAIT_INLINE V round_down(V x) {
#ifdef __SSE4_1__
  return to_vector(xsimd::floor(to_batch(x)));
#else
  const V nearest = round_nearest(x);
  return nearest > x ? nearest - 1 : nearest;
#endif
}

#pragma GCC diagnostic pop

/// Rounds once. Without the instruction it is slow, but still right.
template <FloatVector V>
PLAIT_INLINE V fused_multiply_add(V a, V b, V c) {
  if constexpr (std::is_same_v<LaneOf<V>, float>) {
#if defined(__AVX512F__)
    return _mm512_fmadd_ps(a, b, c);
#elif defined(__FMA__)
    return _mm256_fmadd_ps(a, b, c);
#elif defined(__aarch64__)
    return vfmaq_f32(c, a, b);
#else
    for (int lane = 0; lane < register_lanes<float>; ++lane) c[lane] = __builtin_fmaf(a[lane], b[lane], c[lane]);
    return c;
#endif
  } else {
#if defined(__AVX512F__)
    return _mm512_fmadd_pd(a, b, c);
#elif defined(__FMA__)
    return _mm256_fmadd_pd(a, b, c);
#elif defined(__aarch64__)
    return vfmaq_f64(c, a, b);
#else
    for (int lane = 0; lane < register_lanes<double>; ++lane) c[lane] = __builtin_fma(a[lane], b[lane], c[lane]);
    return c;
#endif
  }
}

/// The larger or the smaller of each pair. A NaN wins, and -0 is below +0.
template <bool Larger, class V>
PLAIT_INLINE V extreme(V a, V b) {
  using Lane = LaneOf<V>;
  if constexpr (!FloatVector<V>) {
    return (Larger ? a > b : a < b) ? a : b;
  } else {
#if defined(__AVX512DQ__)
    // vrange orders the zeros, but passes over a NaN.
    constexpr int mode = Larger ? 5 : 4;
    const V nan = repeat<V>(std::numeric_limits<Lane>::quiet_NaN());
    if constexpr (std::is_same_v<Lane, float>) {
      return _mm512_mask_blend_ps(_mm512_cmp_ps_mask(a, b, _CMP_UNORD_Q), _mm512_range_ps(a, b, mode), nan);
    } else {
      return _mm512_mask_blend_pd(_mm512_cmp_pd_mask(a, b, _CMP_UNORD_Q), _mm512_range_pd(a, b, mode), nan);
    }
#elif defined(__aarch64__)
    if constexpr (std::is_same_v<Lane, float>) {
      return Larger ? vmaxq_f32(a, b) : vminq_f32(a, b);
    } else {
      return Larger ? vmaxq_f64(a, b) : vminq_f64(a, b);
    }
#else
    // x86 answers a tie or a NaN with one fixed operand, so asking both ways round gives both operands. Their union is
    // a NaN if either is. Its sign is right for the smaller, and for the larger once the signs that differ are cleared.
    const auto one = bits(to_vector(Larger ? max(to_batch(a), to_batch(b)) : min(to_batch(a), to_batch(b))));
    const auto other = bits(to_vector(Larger ? max(to_batch(b), to_batch(a)) : min(to_batch(b), to_batch(a))));
    return as<Lane>(Larger ? (one | other) ^ ((one ^ other) & bits(-V{})) : one | other);
#endif
  }
}

template <class V>
PLAIT_INLINE bool any_bit(V vector) {
  using Word = UnsignedOfSize<(sizeof(V) < 8 ? sizeof(V) : 8)>;
  const auto words = as<Word>(vector);
  Word all = 0;
#pragma GCC unroll 8
  for (std::size_t word = 0; word < sizeof(V) / sizeof(Word); ++word) all |= words[word];
  return all != 0;
}

}  // namespace plait::detail::simd
