// Packs between lanes of different widths, and the masks that go between them.
#pragma once

#include <plait/simd/pack.hpp>

namespace plait::detail::simd {

/// Whether one instruction does it. Told lane by lane, GCC finds that instruction; told of the whole vector, it takes
/// several steps or gives up on vectors.
template <class To, class From>
inline constexpr bool resizes_at_once =
#if defined(__AVX512BW__) && defined(__AVX512VL__)
    Integer<From> == Integer<To> || sizeof(To) > sizeof(From);
#elif defined(__AVX2__)
    sizeof(To) > sizeof(From);
#else
    false;
#endif

template <class To, class V, int... I>
PLAIT_INLINE auto resize_at_once(V vector, std::integer_sequence<int, I...> /*lanes*/) {
  return Vector<To, sizeof...(I)>{static_cast<To>(vector[I])...};
}

/// AVX2 has no instruction that cuts integers short, and moves bytes only within each half of a register.
template <class To, class V, int... Byte>
PLAIT_INLINE auto cut_by_halves(V vector, std::integer_sequence<int, Byte...> /*bytes*/) {
  constexpr int from = sizeof(LaneOf<V>), to = sizeof(To), words = from / to;
  const auto bytes = as<std::uint8_t>(vector);
  const auto gathered =
      __builtin_shufflevector(bytes, bytes, (Byte / 16 * 16 + (Byte / to * from + Byte % to) % 16)...);
  using Word = UnsignedOfSize<16 / words>;
  const auto low = as<Word>(pick<16, 0>(gathered, gathered)), high = as<Word>(pick<16, 16>(gathered, gathered));
  const auto zipped = [&]<int... I>(std::integer_sequence<int, I...>) {
    return as<To>(__builtin_shufflevector(low, high, (I % 2 * words + I / 2)...));
  }(std::make_integer_sequence<int, words>{});
  return pick<32 / from, 0>(zipped, zipped);
}

/// C++'s own conversion of each lane, so a float must fit the integer that it becomes.
template <class To, class From, int N>
PLAIT_INLINE Pack<To, N> resize(Pack<From, N> pack) {
  constexpr bool integers = Integer<From> && Integer<To>;
  if constexpr (std::is_same_v<To, From>) {
    return pack;
  } else if constexpr (!integers && (sizeof(From) < 4 || sizeof(To) < 4)) {
    return resize<To>(resize<std::int32_t>(pack));
  } else if constexpr (integers && sizeof(From) == 2 * sizeof(To) && N == register_lanes<To>) {
    return {pick<N, 0, 2>(as<To>(pack.low.lanes), as<To>(pack.high.lanes))};
  } else if constexpr (integers && register_bytes == 32 && N == register_lanes<From> && sizeof(To) < sizeof(From) &&
                       sizeof(From) <= 4) {
    return {cut_by_halves<To>(pack.lanes, std::make_integer_sequence<int, 32>{})};
  } else if constexpr (integers && sizeof(From) > 2 * sizeof(To) && (is_split<From, N> || !resizes_at_once<To, From>)) {
    return resize<To>(resize<SignedOfSize<sizeof(From) / 2>>(pack));
  } else if constexpr (is_split<From, N> || is_split<To, N>) {
    return join_halves(resize<To>(low_half(pack)), resize<To>(high_half(pack)));
  } else if constexpr (sizeof(From) != sizeof(To) && resizes_at_once<To, From>) {
    return {resize_at_once<To>(pack.lanes, std::make_integer_sequence<int, N>{})};
  } else if constexpr (sizeof(To) > 2 * sizeof(From)) {
    return resize<To>(resize<SignedOfSize<2 * sizeof(From)>>(pack));
  } else {
    return {__builtin_convertvector(pack.lanes, Vector<To, N>)};
  }
}

/// From lanes of all ones or all zeros, of any width.
template <class Signed, int N>
PLAIT_INLINE Mask<N> to_mask(Pack<Signed, N> truth) {
  return reinterpret<bool>(resize<SignedOfSize<register_bytes / N>>(truth));
}

template <class Signed, int N>
PLAIT_INLINE Pack<Signed, N> from_mask(Mask<N> mask) {
  return resize<Signed>(reinterpret<SignedOfSize<register_bytes / N>>(mask));
}

/// Like by_register, for a form that compares.
template <class Form, int N, class T, class... Ts>
PLAIT_INLINE Mask<N> test_by_register(Pack<T, N> first, Pack<Ts, N>... rest) {
  return to_mask(by_register<SignedOfSize<sizeof(LaneFor<T, N>)>, Form>(first, rest...));
}

struct Blend {
  static PLAIT_INLINE auto simd(auto truth, auto yes, auto no) { return truth < 0 ? yes : no; }
};

template <class T, int N>
PLAIT_INLINE Pack<T, N> select(Mask<N> mask, Pack<T, N> yes, Pack<T, N> no) {
  return by_register<T, Blend>(from_mask<SignedOfSize<sizeof(LaneFor<T, N>)>>(mask), yes, no);
}

}  // namespace plait::detail::simd
