// Packs to and from memory, at any alignment. There a bool is a byte, 0 or 1.
#pragma once

#include <plait/simd/cache.hpp>
#include <plait/simd/convert.hpp>

namespace plait::detail::simd {

/// The pack that has the bytes of N elements in memory.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;

template <class T, int N>
PLAIT_INLINE Pack<T, N> from_stored(Pack<Stored<T>, N> pack) {
  if constexpr (std::is_same_v<T, bool>) {
    return convert<bool>(resize<LaneFor<bool, N>>(pack));
  } else {
    return pack;
  }
}

template <class T, int N>
PLAIT_INLINE Pack<Stored<T>, N> to_stored(Pack<T, N> pack) {
  if constexpr (std::is_same_v<T, bool>) {
    return resize<std::uint8_t>(convert<LaneFor<bool, N>>(pack));
  } else {
    return pack;
  }
}

template <class T, int N>
PLAIT_INLINE Pack<T, N> load(const std::byte* from) {
  if constexpr (is_split<T, N>) {
    return {load<T, N / 2>(from), load<T, N / 2>(from + N / 2 * sizeof(T))};
  } else {
    Vector<LaneFor<Stored<T>, N>, N> lanes;
    __builtin_memcpy(&lanes, from, sizeof lanes);
    return from_stored<T, N>({lanes});
  }
}

template <class T, int N>
PLAIT_INLINE void store(std::byte* to, Pack<T, N> pack) {
  if constexpr (is_split<T, N>) {
    store(to, pack.low);
    store(to + N / 2 * sizeof(T), pack.high);
  } else {
    const auto lanes = to_stored(pack).lanes;
    __builtin_memcpy(to, &lanes, sizeof lanes);
  }
}

/// Writes past the cache where there is an instruction for it. `to` is a multiple of the bytes written, and the caller
/// fences afterwards.
template <class T, int N>
PLAIT_INLINE void stream(std::byte* to, Pack<T, N> pack) {
  [[maybe_unused]] constexpr std::size_t bytes = N * sizeof(T);
  if constexpr (is_split<T, N>) {
    stream(to, pack.low);
    stream(to + N / 2 * sizeof(T), pack.high);
#ifdef __SSE2__
  } else if constexpr (bytes == 16) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to), __builtin_bit_cast(__m128i, to_stored(pack).lanes));
#endif
#ifdef __AVX__
  } else if constexpr (bytes == 32) {
    _mm256_stream_si256(reinterpret_cast<__m256i*>(to), __builtin_bit_cast(__m256i, to_stored(pack).lanes));
#endif
#ifdef __AVX512F__
  } else if constexpr (bytes == 64) {
    _mm512_stream_si512(reinterpret_cast<__m512i*>(to), __builtin_bit_cast(__m512i, to_stored(pack).lanes));
#endif
  } else {
    store(to, pack);
  }
}

/// Copies from 0 to twice `Most` bytes, a multiple of `Least`. A call of memcpy would spill every register, and AMD's
/// masked stores are slower than these branches.
template <int64_t Most, int64_t Least>
PLAIT_INLINE void copy_short(std::byte* to, const void* from, int64_t bytes) {
  if (bytes >= Most) {
    __builtin_memcpy(to, from, Most);
    __builtin_memcpy(to + bytes - Most, static_cast<const std::byte*>(from) + bytes - Most, Most);
  } else if constexpr (Most > Least) {
    copy_short<Most / 2, Least>(to, from, bytes);
  }
}

/// Reads up to `Most` bytes, a multiple of `Least`, and adds zeros. It joins them in registers, since a load of what
/// was stored in pieces has to wait for them.
template <int Most, int Least>
PLAIT_INLINE auto load_short(const std::byte* from, int64_t bytes) {
  if constexpr (Most == Least) {
    return bytes == 0 ? UnsignedOfSize<Most>{} : shuffle::read<UnsignedOfSize<Most>>(from);
  } else {
    const int64_t whole = bytes >= Most / 2 ? Most / 2 : 0;
    auto low = load_short<Most / 2, Least>(from + whole, bytes - whole);
    decltype(low) high{};
    if (whole != 0) high = std::exchange(low, shuffle::read<decltype(low)>(from));
    if constexpr (Most <= 8) {
      return static_cast<UnsignedOfSize<Most>>(low | std::uint64_t{high} << 4 * Most);
    } else if constexpr (Most == 16) {
      return Vector<std::uint64_t, 2>{low, high};
    } else {
      return pick<Most / 8, 0>(low, high);
    }
  }
}

/// Reads `count` elements, from 0 to N, and no byte after them. The other lanes are zero.
template <class T, int N>
PLAIT_INLINE Pack<T, N> load_first(const std::byte* from, int64_t count) {
  if constexpr (std::is_same_v<T, bool>) {
    return from_stored<T, N>(load_first<Stored<T>, N>(from, count));
  } else if constexpr (is_split<T, N>) {
    const int64_t low = count < N / 2 ? count : N / 2;
    return {load_first<T, N / 2>(from, low), load_first<T, N / 2>(from + low * int64_t{sizeof(T)}, count - low)};
#if defined(__AVX512BW__) && defined(__BMI2__)
  } else if constexpr (N < register_lanes<T>) {
    return low_half(load_first<T, 2 * N>(from, count));
  } else {
    const auto bytes = _bzhi_u64(~0ULL, static_cast<unsigned>(count * int64_t{sizeof(T)}));
    return {as<LaneFor<T, N>>(_mm512_maskz_loadu_epi8(bytes, from))};
#else
#if defined(__AVX2__) && !defined(__AVX512F__)
  } else if constexpr (N == register_lanes<T> && sizeof(T) >= 4) {
    const auto wanted = __builtin_bit_cast(__m256i, first_lanes<N>(count).lanes);
    return {as<T>(_mm256_maskload_epi32(reinterpret_cast<const int*>(from), wanted))};
#endif
  } else {
    constexpr int bytes = N * sizeof(T);
    return {
        __builtin_bit_cast(Vector<LaneFor<T, N>, N>, load_short<bytes, sizeof(T)>(from, count * int64_t{sizeof(T)}))};
#endif
  }
}

/// Writes `count` elements, from 0 to N, and no byte after them.
template <class T, int N>
PLAIT_INLINE void store_first(std::byte* to, Pack<T, N> pack, int64_t count) {
  if constexpr (std::is_same_v<T, bool>) {
    store_first(to, to_stored(pack), count);
  } else if constexpr (is_split<T, N>) {
    const int64_t low = count < N / 2 ? count : N / 2;
    store_first(to, pack.low, low);
    store_first(to + low * int64_t{sizeof(T)}, pack.high, count - low);
#if defined(__AVX512BW__) && defined(__BMI2__)
  } else if constexpr (N < register_lanes<T>) {
    store_first(to, join_halves(pack, pack), count);
  } else {
    const auto bytes = _bzhi_u64(~0ULL, static_cast<unsigned>(count * int64_t{sizeof(T)}));
    _mm512_mask_storeu_epi8(to, bytes, __builtin_bit_cast(__m512i, pack.lanes));
#else
  } else {
    const auto lanes = pack.lanes;
    copy_short<sizeof lanes / 2, sizeof(T)>(to, &lanes, count * int64_t{sizeof(T)});
#endif
  }
}

/// As store_first, but by stream_words.
template <class T, int N>
PLAIT_INLINE void stream_first(std::byte* to, Pack<T, N> pack, int64_t count) {
  std::byte elements[N * sizeof(T)];
  store(elements, pack);
  stream_words(to, elements, count * int64_t{sizeof(T)});
}

}  // namespace plait::detail::simd
