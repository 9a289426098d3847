// The two blocks of a reduction, for any rule that folds inputs into k accumulators.
#pragma once

#include <utility>

#include <plait/ops/block.hpp>
#include <plait/ops/map_block.hpp>

namespace plait::detail {

template <std::size_t K, class Value>
struct Field {
  Value value;
};

/// A reduction's k values. It is a tuple that costs little to compile.
template <class... Fields>
struct Record : Fields... {};

template <std::size_t K, class Value>
PLAIT_INLINE const Value& field(const Field<K, Value>& record) {
  return record.value;
}

template <class Rule, class State, class Inputs>
class ReduceBlocks;

/// The accumulators and the inputs are records of element types, and an input that is `Uniform` has one element a row.
/// `Rule` has `identity<Ts...>()`, a record of elements, and on records of values `step(state, inputs)` and
/// `combine(state, state)`.
template <class Rule, std::size_t... K, class... Ts, std::size_t... J, class... Us>
class ReduceBlocks<Rule, Record<Field<K, Ts>...>, Record<Field<J, Us>...>> {
 public:
  /// The order depends on the number of columns alone.
  __attribute__((flatten)) static void along(const BlockCall& call) {
    const Rows inputs[] = {call.operands[J]...}, totals[] = {call.operands[m + K]...};
    const int64_t rows = call.rows, columns = call.columns;
    Ahead ahead(call.fetch, chains * N);
    int64_t row = 0;
    if constexpr (together > 1) {
      for (; row + together <= rows; row += together) fold_rows<together>(call, inputs, totals, row, columns, ahead);
    }
    for (; row < rows; ++row) fold_rows<1>(call, inputs, totals, row, columns, ahead);
  }

  __attribute__((flatten)) static void across(const BlockCall& call) {
    Rows operands[] = {call.operands[J]..., call.operands[m + K]...};
    const Sheets sheets{call.rows, call.sheets, call.fresh};
    const int64_t columns = call.columns;
    Ahead ahead(call.fetch, chains * N);
    for (int64_t layer = call.layers; layer > 0; --layer) {
      int64_t column = 0;
      for (; column + chains * N <= columns; column += chains * N) {
        fold_strip(sheets, operands, column, (chains - 1) * N, ahead, Chains{});
      }
      if (column + N <= columns) {
        fold_strip(sheets, operands, column, columns - column - N, ahead, Chains{});
      } else if (column < columns) {
        fold_strip(sheets, operands, column, 0, ahead, OneChain{}, columns - column);
      }
      if (layer == 1) break;
      ((operands[J].data += operands[J].layer_step), ...);
      ((operands[m + K].data += operands[m + K].layer_step), ...);
    }
  }

 private:
  static constexpr std::size_t m = sizeof...(Us);
  static constexpr int N = simd::lanes_for<Ts..., InputElement<Us>...>;
  /// Independent accumulators, to hide the latency of a step.
  static constexpr int64_t chains = sizeof...(Ts) == 1 ? 4 : 2;
  using Chains = std::make_integer_sequence<int64_t, chains>;
  using OneChain = std::integer_sequence<int64_t, 0>;
  using State = Record<Field<K, Lanes<Ts, N>>...>;
  using Inputs = Record<Field<J, Lanes<InputElement<Us>, N>>...>;
  using Ahead = Lookahead<chains * simd::register_bytes>;

  /// A rule may ask for several rows at a time, which then have fewer chains each.
  static constexpr int together = [] {
    if constexpr (requires { Rule::rows_together; }) return Rule::rows_together;
    return 1;
  }();
  static constexpr int64_t row_chains = together > 1 ? 2 : chains;

  template <int R>
  static PLAIT_INLINE void fold_rows(const BlockCall& call, const Rows* inputs, const Rows* totals, int64_t first,
                                     int64_t columns, Ahead& ahead) {
    State folded[R];
    const int64_t done = fold_chains(folded, inputs, first, columns, ahead), tail = columns % N;
#pragma GCC unroll 4
    for (int r = 0; r < R; ++r) {
      State total = folded[r];
      const int64_t row = first + r;
      int64_t column = done;
      for (; column + N <= columns; column += N) total = Rule::step(total, read(inputs, row, column));
      if (tail != 0) total = in_first(tail, Rule::step(total, read(inputs, row, column, tail)), total);
      total = fold_lanes<N / 2>(total);
      if (!call.fresh) total = Rule::combine(State{{{splat_from<Ts, N>(at<Ts>(totals[K], row, 0))}}...}, total);
      (store_element(at<Ts>(totals[K], row, 0), simd::first_lane(field<K>(total).held)), ...);
    }
  }

  /// Returns the number of columns that it took.
  template <int R>
  static PLAIT_INLINE int64_t fold_chains(State (&folded)[R], const Rows* inputs, int64_t first, int64_t columns,
                                          Ahead& ahead) {
    State states[R * row_chains];
#pragma GCC unroll 8
    for (State& state : states) state = identity();
    int64_t column = 0;
    for (; column + row_chains * N <= columns; column += row_chains * N) {
      // Several rows at a time are enough streams for the processor's own prefetcher.
      if constexpr (together == 1) ahead.step();
#pragma GCC unroll 8
      for (int at = 0; at < R * row_chains; ++at) {
        states[at] = Rule::step(states[at], read(inputs, first + at % R, column + at / R * N));
      }
    }
#pragma GCC unroll 4
    for (int r = 0; r < R; ++r) folded[r] = states[r];
    if (column == 0) return 0;
#pragma GCC unroll 8
    for (int at = R; at < R * row_chains; ++at) folded[at % R] = Rule::combine(folded[at % R], states[at]);
    return column;
  }

  template <int Distance>
  static PLAIT_INLINE State fold_lanes(const State& state) {
    if constexpr (Distance == 0) {
      return state;
    } else {
      const State others{{{simd::exchange_lanes<Distance>(field<K>(state).held)}}...};
      return fold_lanes<Distance / 2>(Rule::combine(state, others));
    }
  }

  /// What `across` needs of its call, where no store can change it.
  struct Sheets {
    int64_t rows, count;
    bool fresh;
  };

  /// Folds all rows of a few vectors from `column` on, in registers. With a `count`, of that many columns. No vector
  /// starts more than `last` columns on: those that overlap others give the same totals there.
  template <int64_t... C>
  static PLAIT_INLINE void fold_strip(Sheets sheets, const Rows* operands, int64_t column, int64_t last, Ahead& ahead,
                                      std::integer_sequence<int64_t, C...> /*chains*/, auto... count) {
    const int64_t starts[] = {(C * N < last ? C * N : last)...};
    State totals[] = {(sheets.fresh ? identity() : resume(operands + m, column + starts[C], count...))...};
    Rows first[] = {{from_column<Us>(operands[J].data, column)}...};
    // Counting down to a test at the end takes the fewest registers, which matters when the rows are few.
    int64_t sheets_left = sheets.count;
    do {
      Rows inputs[] = {first[J]...};
      int64_t rows_left = sheets.rows;
      do {
        if constexpr (sizeof...(C) > 1) ahead.step();
        ((totals[C] = Rule::step(totals[C], read(inputs, 0, starts[C], count...))), ...);
        ((inputs[J].data = shifted(inputs[J].data, operands[J].step)), ...);
      } while (--rows_left > 0);
      ((first[J].data = shifted(first[J].data, operands[J].sheet_step)), ...);
    } while (--sheets_left > 0);
    (store(operands + m, column + starts[C], totals[C], count...), ...);
  }

  template <class U>
  static PLAIT_INLINE std::byte* from_column(std::byte* row, int64_t columns) {
    return std::is_same_v<U, InputElement<U>> ? row + columns * int64_t{sizeof(U)} : row;
  }

  static PLAIT_INLINE State identity() { return {{{simd::splat<N>(field<K>(Rule::template identity<Ts...>()))}}...}; }

  static PLAIT_INLINE State in_first(int64_t lanes, const State& state, const State& elsewhere) {
    return {{{simd::select(simd::first_lanes<N>(lanes), field<K>(state).held, field<K>(elsewhere).held)}}...};
  }

  template <class T>
  static PLAIT_INLINE std::byte* at(const Rows& rows, int64_t row, int64_t column) {
    return rows.data + row * rows.step + column * int64_t{sizeof(T)};
  }
  template <class T>
  static PLAIT_INLINE Lanes<T, N> load(const Rows& from, int64_t row, int64_t column) {
    return {simd::load<T, N>(at<T>(from, row, column))};
  }
  template <class T>
  static PLAIT_INLINE Lanes<T, N> load(const Rows& from, int64_t row, int64_t column, int64_t count) {
    return {simd::load_first<T, N>(at<T>(from, row, column), count)};
  }
  template <class U>
  static PLAIT_INLINE Lanes<InputElement<U>, N> load_input(const Rows& from, int64_t row, int64_t column,
                                                           auto... count) {
    if constexpr (std::is_same_v<U, InputElement<U>>) {
      return load<U>(from, row, column, count...);
    } else {
      return {splat_from<InputElement<U>, N>(from.data + row * from.step)};
    }
  }
  static PLAIT_INLINE Inputs read(const Rows* inputs, int64_t row, int64_t column, auto... count) {
    return {{load_input<Us>(inputs[J], row, column, count...)}...};
  }
  static PLAIT_INLINE State resume(const Rows* totals, int64_t column, auto... count) {
    return {{load<Ts>(totals[K], 0, column, count...)}...};
  }
  static PLAIT_INLINE void store(const Rows* to, int64_t column, const State& state) {
    (simd::store(at<Ts>(to[K], 0, column), field<K>(state).held), ...);
  }
  static PLAIT_INLINE void store(const Rows* to, int64_t column, const State& state, int64_t count) {
    (simd::store_first(at<Ts>(to[K], 0, column), field<K>(state).held, count), ...);
  }
  static PLAIT_INLINE void store_element(std::byte* to, auto element) {
    __builtin_memcpy(to, &element, sizeof element);
  }
};

}  // namespace plait::detail
