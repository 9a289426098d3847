// Bringing memory into the cache early, and writing past it.
#pragma once

#include <cstddef>
#include <cstdint>

#include <plait/simd/shuffle_vector.hpp>

namespace plait::detail::simd {

inline constexpr std::int64_t line_bytes = 64;
/// The least that can be written past the cache, and its alignment.
inline constexpr std::int64_t streamed_word_bytes = 4;

/// Starts to bring a line into the second-level cache. Any address will do.
PLAIT_INLINE void prefetch(std::uintptr_t address) {
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);  // NOLINT(performance-no-int-to-ptr)
}

/// From an address to the next multiple of `unit`, a power of two.
PLAIT_INLINE std::int64_t bytes_until(std::int64_t unit, const void* address) {
  return static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(address)) & (unit - 1);
}

/// Writes a few words past the cache. That pays only if the rest of their line follows soon.
PLAIT_INLINE void stream_words(std::byte* to, const std::byte* from, std::int64_t bytes) {
  using Word = std::byte[streamed_word_bytes];
  for (std::int64_t at = 0; at < bytes; at += streamed_word_bytes) {
    const auto word = shuffle::read<std::uint32_t>(from + at);
#ifdef __SSE2__
    asm("movnti %1, %0" : "=m"(*reinterpret_cast<Word*>(to + at)) : "r"(word));
#else
    __builtin_memcpy(to + at, &word, sizeof(Word));
#endif
  }
}

/// Copies the whole lines of a row past the cache. Its ends are copied plainly, unless they are to be streamed too.
inline void stream_row(std::byte* to, const std::byte* from, std::int64_t bytes, bool streamed_ends) {
  using V = shuffle::Vector<std::uint8_t, shuffle::register_bytes>;
  streamed_ends = streamed_ends && bytes_until(streamed_word_bytes, to) == 0;
  const auto copy_end = [&](std::int64_t at, std::int64_t count) {
    if (streamed_ends) return stream_words(to + at, from + at, count);
    if (count > 0) __builtin_memcpy(to + at, from + at, static_cast<std::size_t>(count));
  };
  const std::int64_t unit = streamed_ends ? shuffle::register_bytes : line_bytes;
  const std::int64_t head = bytes_until(unit, to) < bytes ? bytes_until(unit, to) : bytes;
  const std::int64_t end = head + ((bytes - head) & -unit);
  copy_end(0, head);
  for (std::int64_t at = head; at < end; at += shuffle::register_bytes) {
    shuffle::write_streaming(to + at, shuffle::read<V>(from + at));
  }
  copy_end(end, bytes - end);
}

}  // namespace plait::detail::simd
