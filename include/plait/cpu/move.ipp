// Choosing the loop for a move.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <utility>

#include <plait/cpu/move.hpp>
#include <plait/cpu/move_loops.hpp>

namespace plait::detail::cpu {
namespace moves {

/// The loops for one size of element. The choice among them is then compiled once, and not for each size.
struct Loops {
  int64_t size;
  /// The fewest elements that `fill`, `reverse`, `unweave` and `weave` take.
  int64_t width;
  /// The side of the squares of `transpose[0]`. Each later one halves it, or is null.
  int64_t side;
  Mover one_by_one, fill, reverse;
  /// For 2, 3 and 4 channels.
  Mover unweave[3], weave[3];
  Mover transpose[3];
};

template <class T, int N>
constexpr Mover transposer() {
  if constexpr (N * sizeof(T) >= 8 && N >= 2) return transpose_squares<T, N>;
  return nullptr;
}

/// A square of more than 16 rows would not fit in the registers.
template <class T>
inline constexpr int largest_side = shuffle::register_bytes / sizeof(T) < 16 ? shuffle::register_bytes / sizeof(T) : 16;

template <class T>
inline constexpr Loops loops_of = {.size = sizeof(T),
                                   .width = shuffle::permutable<T>,
                                   .side = largest_side<T>,
                                   .one_by_one = one_by_one<T>,
                                   .fill = fill_rows<T, shuffle::permutable<T>>,
                                   .reverse = gather_rows<T, -1>,
                                   .unweave = {gather_rows<T, 2>, gather_rows<T, 3>, gather_rows<T, 4>},
                                   .weave = {weave_columns<T, 2>, weave_columns<T, 3>, weave_columns<T, 4>},
                                   .transpose = {transposer<T, largest_side<T>>(), transposer<T, largest_side<T> / 2>(),
                                                 transposer<T, largest_side<T> / 4>()}};

inline void swap_axes(Move& move) {
  std::swap(move.rows, move.columns);
  std::swap(move.from_steps.row, move.from_steps.column);
  std::swap(move.to_steps.row, move.to_steps.column);
}

inline void flip(Move& move, int64_t count, int64_t& from_step, int64_t& to_step) {
  move.from += (count - 1) * from_step;
  move.to += (count - 1) * to_step;
  from_step = -from_step;
  to_step = -to_step;
}

/// The same move, with the destination's closest elements along a row and rising, and the source's rows rising.
inline void orient(Move& move) {
  if (move.columns == 1 || (move.rows > 1 && std::abs(move.to_steps.row) < std::abs(move.to_steps.column))) {
    swap_axes(move);
  }
  if (move.to_steps.column < 0) flip(move, move.columns, move.from_steps.column, move.to_steps.column);
  if (move.from_steps.row < 0) flip(move, move.rows, move.from_steps.row, move.to_steps.row);
}

/// For an oriented move. Null if no loop of vectors fits.
inline Mover vector_loop(const Loops& loops, const Move& move) {
  const int64_t size = loops.size;
  const Steps from = move.from_steps;
  if (move.to_steps.column != size) return nullptr;
  if (from.column == size) return copy_rows;
  if (move.columns >= loops.width) {
    if (from.column == 0) return loops.fill;
    if (from.column == -size) return loops.reverse;
    for (int channels = 2; channels <= most_channels; ++channels) {
      if (from.column == channels * size) return loops.unweave[channels - 2];
    }
  }
  if (from.row != size) return nullptr;
  if (move.columns >= 2 && move.columns <= most_channels && move.to_steps.row == move.columns * size &&
      move.rows >= loops.width) {
    return loops.weave[move.columns - 2];
  }
  for (int halvings = 0; halvings < 3; ++halvings) {
    const int64_t side = loops.side >> halvings;
    if (move.rows >= side && move.columns >= side) return loops.transpose[halvings];
  }
  return nullptr;
}

inline __attribute__((noinline)) void move_with(const Loops& loops, const Move& given) {
  constexpr int64_t short_row = 8;
  constexpr int64_t strip = 256;
  Move move = given;
  orient(move);
  Mover loop = vector_loop(loops, move);
  if (loop == nullptr) {
    loop = loops.one_by_one;
    if (move.columns < short_row && move.rows > move.columns) swap_axes(move);
  }
  // Where rows share cache lines, all of them cross one strip of columns before any goes on to the next.
  const bool rows_interleave = std::abs(move.from_steps.row) < std::abs(move.from_steps.column) ||
                               std::abs(move.to_steps.row) < std::abs(move.to_steps.column);
  int64_t left = move.columns;
  for (move.columns = strip; rows_interleave && move.rows > 1 && left >= 2 * strip; left -= strip) {
    loop(move);
    move.from += strip * move.from_steps.column;
    move.to += strip * move.to_steps.column;
  }
  move.columns = left;
  loop(move);
}

template <class T>
void move_any(const Move& move) {
  move_with(loops_of<T>, move);
}

}  // namespace moves

PLAIT_API Mover mover_for(int bytes, Steps from, Steps to) {
  if (from.column == bytes && to.column == bytes) return moves::copy_rows;
  // The other loops suit only some numbers of rows and columns, so each call chooses.
  if (bytes == 1) return moves::move_any<std::uint8_t>;
  if (bytes == 2) return moves::move_any<std::uint16_t>;
  return bytes == 4 ? moves::move_any<std::uint32_t> : moves::move_any<std::uint64_t>;
}

}  // namespace plait::detail::cpu
