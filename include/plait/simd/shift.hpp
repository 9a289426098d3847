// Shifts by a count in each lane. A count that is negative, or as large as the width, shifts everything out.
#pragma once

#include <plait/simd/lanes.hpp>

namespace plait::detail::simd {

/// The bytes of the narrowest lane that an instruction shifts by a count of its own.
#if defined(__aarch64__)
inline constexpr std::size_t narrowest_shifted_apart = 1;
#elif defined(__AVX512BW__) && defined(__AVX512VL__)
inline constexpr std::size_t narrowest_shifted_apart = 2;
#elif defined(__AVX2__)
inline constexpr std::size_t narrowest_shifted_apart = 4;
#else
inline constexpr std::size_t narrowest_shifted_apart = 16;
#endif

/// `x` is a vector or one lane, and `count` is unsigned: a vector like it, or one number.
template <bool Left, class Lane>
PLAIT_INLINE auto shift_by(auto x, auto count) {
  using Count = decltype(count);
  constexpr int last = 8 * sizeof(Lane) - 1;
  if constexpr (!Left && std::is_signed_v<Lane>) {
    return x >> (count < last ? count : Count{} + last);
  } else {
    const auto moved = Left ? x << (count & last) : x >> (count & last);
    return count <= last ? moved : decltype(moved){};
  }
}

/// A shift to the left takes unsigned lanes.
template <bool Left, class V>
PLAIT_INLINE V shift(V x, V counts) {
  using Lane = LaneOf<V>;
  const auto count = bits(counts);
  if constexpr (sizeof(Lane) >= narrowest_shifted_apart) {
    return shift_by<Left, Lane>(x, count);
  } else {
    // The counts are nearly always one number, which any instruction set can shift by.
    const std::uint64_t first = count[0];
    if (!any_bit(counts ^ repeat<V>(counts[0]))) [[likely]] {
      return shift_by<Left, Lane>(x, first);
    }
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < sizeof(V) / sizeof(Lane); ++lane) {
      x[lane] = static_cast<Lane>(shift_by<Left, Lane>(x[lane], std::uint64_t{count[lane]}));
    }
    return x;
  }
}

}  // namespace plait::detail::simd
