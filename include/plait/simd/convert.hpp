// Packs from any element type to any other: rounded once, and defined for every value.
#pragma once

#include <limits>

#include <plait/simd/halves.hpp>
#include <plait/simd/lanes.hpp>
#include <plait/simd/resize.hpp>

namespace plait::detail::simd {

struct NonZero {
  static PLAIT_INLINE auto simd(auto x) { return x != 0; }
};

/// Brings a float into the range of `To`, whose bounds it can hold exactly. A NaN gives 0.
template <class To>
struct ClampInto {
  template <class V>
  static PLAIT_INLINE V simd(V x) {
    const V low = repeat<V>(std::numeric_limits<To>::min());
    const V high = repeat<V>(std::numeric_limits<To>::max());
    return clamp_number(is_nan(x) ? V{} : x, low, high);
  }
};

/// To an integer as wide as the float, which therefore cannot hold the largest one.
template <class To>
struct SaturateInto {
  template <class V>
  static PLAIT_INLINE auto simd(V x) {
    using Result = Vector<To, register_lanes<To>>;
    const V low = repeat<V>(static_cast<LaneOf<V>>(std::numeric_limits<To>::min()));
    const V beyond = repeat<V>(static_cast<LaneOf<V>>(std::numeric_limits<To>::max()));
    const V inside = x < beyond ? (x > low ? x : low) : V{};
    return x >= beyond ? repeat<Result>(std::numeric_limits<To>::max()) : __builtin_convertvector(inside, Result);
  }
};

// On its way to 16 bits a number is cut short, with a last bit that is set if anything was lost. Then only the final
// step rounds.

struct CutLongInteger {
  template <class V>
  static PLAIT_INLINE V simd(V x) {
    const V high = x >> 53;
    const auto loses_bits = (high != 0) & (high + 1 != 0) & ((x & 0xFFF) != 0);
    return loses_bits ? (x >> 12 << 12) | 0x800 : x;
  }
};

struct CutDouble {
  template <class V>
  static PLAIT_INLINE auto simd(V x) {
    // bf16 has subnormals where float has them, with fewer bits; 14 bits are few enough for those and enough for f16.
    constexpr std::uint64_t lost = (std::uint64_t{1} << 39) - 1;
    return (bits(x) | ((bits(x) & lost) + lost)) & ~lost;
  }
};

template <class To, class From, int N>
PLAIT_INLINE Pack<To, N> convert(Pack<From, N> pack) {
  if constexpr (std::is_same_v<To, From>) {
    return pack;
  } else if constexpr (Half<From>) {
    return convert<To>(widen(pack));
  } else if constexpr (std::is_same_v<To, bool>) {
    return test_by_register<NonZero>(pack);
  } else if constexpr (std::is_same_v<From, bool>) {
    return select(pack, splat<N>(To{1}), splat<N>(To{0}));
  } else if constexpr (Half<To>) {
    if constexpr (std::is_same_v<From, float> || sizeof(From) < 4) {
      return narrow<To>(resize<float>(pack));
    } else if constexpr (Integer<From> && sizeof(From) == 8) {
      return convert<To>(resize<double>(by_register<From, CutLongInteger>(pack)));
    } else {
      return narrow<To>(resize<float>(by_register<double, CutDouble>(resize<double>(pack))));
    }
  } else if constexpr (Integer<From> || Floating<To>) {
    return resize<To>(pack);
  } else if constexpr (sizeof(To) < sizeof(From)) {
    return resize<To>(by_register<From, ClampInto<To>>(pack));
  } else if constexpr (sizeof(To) == sizeof(From)) {
    return by_register<To, SaturateInto<To>>(pack);
  } else {
    return convert<To>(resize<double>(pack));
  }
}

struct Divide {
  static PLAIT_INLINE auto simd(auto a, auto b) { return a / b; }
};

/// Truncates, for divisors that cannot trap. No instruction set divides integers, but a float with bits to spare does
/// it exactly.
template <class V>
PLAIT_INLINE V integer_quotient(V a, V b) {
  using Lane = LaneOf<V>;
  if constexpr (sizeof(Lane) == 8) {
    return a / b;
  } else {
    using Real = std::conditional_t<sizeof(Lane) == 4, double, float>;
    using Integers = Pack<Lane, sizeof(V) / sizeof(Lane)>;
    return resize<Lane>(by_register<Real, Divide>(resize<Real>(Integers{a}), resize<Real>(Integers{b}))).lanes;
  }
}

}  // namespace plait::detail::simd
