// The loops behind mover_for. T is an unsigned integer of the elements' size. A loop that moves several elements at
// once needs at least that many, and ends with a step that overlaps the one before: so it has no tail.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <plait/cpu/move.hpp>
#include <plait/ops/lookahead.hpp>
#include <plait/simd/shuffle.hpp>

namespace plait::detail::cpu::moves {

using std::int64_t;

/// Where the step after the one at `at` starts, or `count` at the end.
PLAIT_INLINE int64_t advance(int64_t at, int64_t width, int64_t count) {
  if (at + 2 * width <= count) return at + width;
  return at + width == count ? count : count - width;
}

/// Any steps.
template <class T>
__attribute__((noinline)) void one_by_one(const Move& given) {
  const Move move = given;  // A copy, here and below, cannot be changed by a store and so stays in registers.
  for (int64_t row = 0; row < move.rows; ++row) {
    const std::byte* from = move.from + row * move.from_steps.row;
    std::byte* to = move.to + row * move.to_steps.row;
    for (int64_t column = 0; column < move.columns; ++column) {
      shuffle::write(to + column * move.to_steps.column, shuffle::read<T>(from + column * move.from_steps.column));
    }
  }
}

/// Contiguous rows of `bytes`, from `Width` up to twice that, or else fewer.
template <int Width>
PLAIT_INLINE void copy_short_rows(const Move& move, int64_t bytes) {
  if constexpr (Width > 1) {
    if (bytes < Width) return copy_short_rows<Width / 2>(move, bytes);
  }
  for (int64_t row = 0; row < move.rows; ++row) {
    const std::byte* from = move.from + row * move.from_steps.row;
    std::byte* to = move.to + row * move.to_steps.row;
    __builtin_memcpy(to, from, Width);
    __builtin_memcpy(to + bytes - Width, from + bytes - Width, Width);
  }
}

/// Rows that are contiguous on both sides, so that the column step is the size of an element.
inline __attribute__((noinline)) void copy_rows(const Move& given) {
  Move move = given;
  int64_t bytes = move.columns * move.to_steps.column;
  if (move.from_steps.row == bytes && move.to_steps.row == bytes) {
    bytes *= move.rows;
    move.rows = 1;
  }
  if (bytes < 64) return copy_short_rows<32>(move, bytes);
  for (int64_t row = 0; row < move.rows; ++row) {
    const std::byte* from = move.from + row * move.from_steps.row;
    std::byte* to = move.to + row * move.to_steps.row;
    if (move.stream) {
      simd::stream_row(to, from, bytes, move.stream_ends);
    } else {
      std::memcpy(to, from, static_cast<std::size_t>(bytes));
    }
  }
}

/// Each row of the source is one element, and each row of the destination is contiguous.
template <class T, int N>
__attribute__((noinline)) void fill_rows(const Move& given) {
  const Move move = given;
  for (int64_t row = 0; row < move.rows; ++row) {
    const auto value = shuffle::Vector<T, N>{} + shuffle::read<T>(move.from + row * move.from_steps.row);
    std::byte* to = move.to + row * move.to_steps.row;
    for (int64_t at = 0; at < move.columns; at = advance(at, N, move.columns)) {
      shuffle::write(to + at * int64_t{sizeof(T)}, value, move.stream);
    }
  }
}

/// The source's columns are `Stride` elements apart, and each row of the destination is contiguous. This reverses rows,
/// and unweaves channels: taking them one at a time costs no more shuffles than taking all at once.
template <class T, int Stride>
__attribute__((noinline)) void gather_rows(const Move& given) {
  constexpr int n = shuffle::permutable<T>;
  constexpr int64_t size = sizeof(T);
  const Move move = given;
  Lookahead<n * size> ahead(move.fetch, n);
  for (int64_t row = 0; row < move.rows; ++row) {
    const std::byte* from = move.from + row * move.from_steps.row;
    std::byte* to = move.to + row * move.to_steps.row;
    for (int64_t at = 0; at < move.columns; at = advance(at, n, move.columns)) {
      ahead.step();
      shuffle::write(to + at * size, shuffle::read_spaced<T, n, Stride>(from + at * Stride * size), move.stream);
    }
  }
}

/// Each of the source's `Channels` columns is contiguous, and the destination is dense.
template <class T, int Channels>
__attribute__((noinline)) void weave_columns(const Move& given) {
  constexpr int n = shuffle::permutable<T>;
  constexpr int64_t size = sizeof(T);
  const Move move = given;
  Lookahead<n * Channels * size> ahead(move.fetch, n * Channels);
  for (int64_t at = 0; at < move.rows; at = advance(at, n, move.rows)) {
    ahead.step();
    shuffle::weave<T, n>(move.from + at * size, move.from_steps.column, move.to + at * Channels * size, move.stream,
                         shuffle::Indices<Channels>());
  }
}

/// The source's columns and the destination's rows are contiguous.
template <class T, int N>
__attribute__((noinline)) void transpose_squares(const Move& given) {
  constexpr int64_t size = sizeof(T);
  const Move move = given;
  Lookahead<N * N * size> ahead(move.fetch, N * N);
  for (int64_t row = 0; row < move.rows; row = advance(row, N, move.rows)) {
    for (int64_t column = 0; column < move.columns; column = advance(column, N, move.columns)) {
      ahead.step();
      shuffle::transpose<T, N>(move.from + row * size + column * move.from_steps.column, move.from_steps.column,
                               move.to + row * move.to_steps.row + column * size, move.to_steps.row, move.stream);
    }
  }
}

}  // namespace plait::detail::cpu::moves
