#pragma once

#include <cstring>

#include <plait/cpu/indexed.hpp>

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
  // Copies cannot be changed by a store, and so stay in registers.
  const std::byte* from = row.from;
  const int64_t step = row.from_steps.column;
  std::byte* const end = row.to + row.columns * Bytes;
#pragma GCC unroll 4
  for (std::byte* to = row.to; to != end; to += Bytes, offsets += offset_step, from = shifted(from, step)) {
    std::memcpy(to, shifted(from, weight * read_integer(offsets)), Bytes);
  }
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
          .stream = call.stream};
}

inline __attribute__((noinline)) void run_gather(const Routine& routine, const Action& action, const BlockCall& call) {
  // Far enough ahead to hide a miss, and near enough to be in the same tile.
  constexpr int64_t rows_ahead = 4;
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
  for (int64_t row = 0; row < call.rows; ++row) {
    move.to = call.operands[2].data + row * call.operands[2].step;
    if (offset_step == 0) {
      if (row + rows_ahead < call.rows) __builtin_prefetch(source_row(row + rows_ahead));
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
