#pragma once

#include <cstring>

#include <plait/cpu/indexed.hpp>
#include <plait/simd/cache.hpp>

namespace plait::detail::cpu {
namespace indexed {

inline int64_t column_step(const Routine& routine, const Action& action, int operand) {
  return routine.places[action.places[operand]].address.strides[action.columns];
}

inline int64_t read_integer(const std::byte* address) {
  int64_t value = 0;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <int Bytes>
void gather_elements(const Move& row, const std::byte* offsets, int64_t offset_step, int64_t weight) {
  const auto copy = [from = row.from, to = row.to, columns = row.columns, offsets](
                        int64_t step, int64_t apart, int64_t scale) __attribute__((always_inline)) {
#pragma GCC unroll 4
    for (int64_t column = 0; column < columns; ++column) {
      std::memcpy(to + column * Bytes, shifted(from, column * step + scale * read_integer(offsets + column * apart)),
                  Bytes);
    }
  };
  // With constants, a look-up in a dense table is two loads and a store.
  const bool is_look_up = row.from_steps.column == 0 && offset_step == sizeof(int64_t) && weight == Bytes;
  is_look_up ? copy(0, sizeof(int64_t), Bytes) : copy(row.from_steps.column, offset_step, weight);
}

/// From the action's first place to its last.
inline Move move_of(const Routine& routine, const Action& action, const BlockCall& call) {
  const int last = action.places.size() - 1;
  return {.from = call.operands[0].data,
          .to = call.operands[last].data,
          .from_steps = {call.operands[0].step, column_step(routine, action, 0)},
          .to_steps = {call.operands[last].step, column_step(routine, action, last)},
          .rows = call.rows,
          .columns = call.columns,
          .stream = call.stream,
          .stream_ends = call.stream_ends,
          .fetch = call.fetch};
}

inline __attribute__((noinline)) void run_gather(const Routine& routine, const Action& action, const BlockCall& call) {
  // Far enough ahead to hide a miss. The processor fetches the rest of a long row by itself.
  constexpr int64_t rows_ahead = 8, prefetched_bytes = 256;
  const Item& item = routine.nest.items[action.item];
  const int64_t weight = item.weights[0];
  const int64_t offset_step = column_step(routine, action, 1);
  const int bytes = routine.places[action.places[0]].element_bytes;
  const auto elements = bytes == 1   ? gather_elements<1>
                        : bytes == 2 ? gather_elements<2>
                        : bytes == 4 ? gather_elements<4>
                                     : gather_elements<8>;
  const Rows& source = call.operands[0];
  const Rows& offsets = call.operands[1];
  const auto source_row = [&](int64_t row) {
    return shifted(source.data, row * source.step + weight * read_integer(offsets.data + row * offsets.step));
  };

  Move move = move_of(routine, action, call);
  move.rows = 1;
  const int64_t near_bytes = move.from_steps.column == bytes ? call.columns * bytes : 1;
  // GCC takes a function that only prefetches to do nothing, and drops its calls unless they are inlined.
  const auto prefetch = [&](int64_t row) __attribute__((always_inline)) {
    for (int64_t at = 0; row < call.rows && at < near_bytes && at < prefetched_bytes; at += simd::line_bytes) {
      __builtin_prefetch(shifted(source_row(row), at));
    }
  };
  for (int64_t row = 0; offset_step == 0 && row < rows_ahead; ++row) prefetch(row);
  for (int64_t row = 0; row < call.rows; ++row) {
    move.to = call.operands[2].data + row * call.operands[2].step;
    if (offset_step == 0) {
      prefetch(row + rows_ahead);
      move.from = source_row(row);
      action.mover(move);
    } else {
      move.from = shifted(source.data, row * source.step);
      elements(move, offsets.data + row * offsets.step, offset_step, weight);
    }
  }
}

inline __attribute__((noinline)) void run_formula(const Routine& routine, const Action& action, const BlockCall& call) {
  const Item& item = routine.nest.items[action.item];
  const Move move = move_of(routine, action, call);
  const int64_t divisor = item.divisor;
  for (int64_t row = 0; row < move.rows; ++row) {
    auto* results = reinterpret_cast<int64_t*>(move.to + row * move.to_steps.row);
    int64_t next = reinterpret_cast<std::intptr_t>(move.from) + row * move.from_steps.row;
    for (int64_t column = 0; column < call.columns; ++column) results[column] = next + column * move.from_steps.column;

    for (int operand = 1; operand < action.inputs(); ++operand) {
      const std::byte* values = call.operands[operand].data + row * call.operands[operand].step;
      const int64_t step = column_step(routine, action, operand);
      const int64_t weight = item.weights[operand - 1];
      for (int64_t column = 0; column < call.columns; ++column) {
        results[column] += weight * read_integer(values + column * step);
      }
    }
    for (int64_t column = 0; divisor != 1 && column < call.columns; ++column) {
      results[column] = results[column] / divisor - (results[column] % divisor < 0 ? 1 : 0);
    }
  }
}

}  // namespace indexed

PLAIT_API void run_indexed(const Routine& routine, const Action& action, const BlockCall& call) {
  if (action.kind == Action::Kind::formula) return indexed::run_formula(routine, action, call);
  if (action.kind == Action::Kind::gather) return indexed::run_gather(routine, action, call);
  action.mover(indexed::move_of(routine, action, call));
}

}  // namespace plait::detail::cpu
