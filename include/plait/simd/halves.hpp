// Packs of 16-bit floats, to and from packs of float.
#pragma once

#include <plait/simd/lanes.hpp>
#include <plait/simd/resize.hpp>

namespace plait::detail::simd {

using FloatRegister = Vector<float, register_lanes<float>>;
using WordRegister = Vector<std::uint32_t, register_lanes<float>>;

/// Between a float and the bits of a 16-bit one, in the low half of a 32-bit lane.
template <Half H>
struct Widen;
template <Half H>
struct Narrow;

template <>
struct Widen<bf16> {
  static PLAIT_INLINE WordRegister simd(WordRegister half) { return half << 16; }
};

template <>
struct Narrow<bf16> {
  static PLAIT_INLINE WordRegister simd(FloatRegister x) {
    const WordRegister word = bits(x);
    const WordRegister rounded = is_nan(x) ? word | 0x400000U : word + 0x7FFFU + (word >> 16 & 1U);
    return rounded >> 16;
  }
};

template <>
struct Widen<f16> {
  static PLAIT_INLINE WordRegister simd(WordRegister half) {
    const WordRegister aligned = (half & 0x7FFFU) << 13;
    const WordRegister finite = bits(as<float>(aligned) * 0x1p112F);
    return ((half & 0x7C00U) == 0x7C00U ? aligned | 0x7F800000U : finite) | (half & 0x8000U) << 16;
  }
};

template <>
struct Narrow<f16> {
  static PLAIT_INLINE WordRegister simd(FloatRegister x) {
    const FloatRegister size = magnitude(x);
    const WordRegister word = bits(size);
    // The last place of 0.5F is that of an f16 subnormal, so adding it does the rounding.
    const WordRegister subnormal = bits(size + 0.5F) & 0x7FFU;
    const WordRegister normal = (word - (112U << 23) + 0xFFFU + (word >> 13 & 1U)) >> 13;
    const WordRegister beyond = is_nan(x) ? repeat<WordRegister>(f16::nan_bits) : repeat<WordRegister>(0x7C00);
    return (size < 0x1p-14F ? subnormal : size < 0x1p16F ? normal : beyond) | (bits(x) >> 16 & 0x8000U);
  }
};

template <Half H, int N>
PLAIT_INLINE Pack<float, N> widen(Pack<H, N> pack) {
  if constexpr (N > register_lanes<float>) {
    return {widen(low_half(pack)), widen(high_half(pack))};
  } else if constexpr (N < register_lanes<float>) {
    return low_half(widen(join_halves(pack, pack)));
#if defined(__AVX512F__)
  } else if constexpr (std::is_same_v<H, f16>) {
    return {_mm512_maskz_cvtph_ps(0xFFFF, __builtin_bit_cast(__m256i, pack.lanes))};
#elif defined(__F16C__)
  } else if constexpr (std::is_same_v<H, f16>) {
    return {_mm256_cvtph_ps(__builtin_bit_cast(__m128i, pack.lanes))};
#elif defined(__aarch64__)
  } else if constexpr (std::is_same_v<H, f16>) {
    return {vcvt_f32_f16(vreinterpret_f16_u16(pack.lanes))};
#endif
  } else {
    return by_register<float, Widen<H>>(resize<std::uint32_t>(reinterpret<std::uint16_t>(pack)));
  }
}

/// Rounds to nearest even.
template <Half H, int N>
PLAIT_INLINE Pack<H, N> narrow(Pack<float, N> pack) {
  if constexpr (N > register_lanes<float>) {
    return join_halves(narrow<H>(pack.low), narrow<H>(pack.high));
  } else if constexpr (N < register_lanes<float>) {
    return low_half(narrow<H>(join_halves(pack, pack)));
#if defined(__AVX512F__)
  } else if constexpr (std::is_same_v<H, f16>) {
    return {as<std::uint16_t>(_mm512_maskz_cvtps_ph(0xFFFF, pack.lanes, _MM_FROUND_TO_NEAREST_INT))};
#elif defined(__F16C__)
  } else if constexpr (std::is_same_v<H, f16>) {
    return {as<std::uint16_t>(_mm256_cvtps_ph(pack.lanes, _MM_FROUND_TO_NEAREST_INT))};
#elif defined(__aarch64__)
  } else if constexpr (std::is_same_v<H, f16>) {
    return {vreinterpret_u16_f16(vcvt_f16_f32(pack.lanes))};
#endif
  } else {
    return reinterpret<H>(resize<std::uint16_t>(by_register<std::uint32_t, Narrow<H>>(pack)));
  }
}

}  // namespace plait::detail::simd
