// The micro-kernels of a matrix product, and the reducer that carries them.
#pragma once

#include <utility>

#include <plait/ops/product_loops.hpp>
#include <plait/ops/reducers.hpp>
#include <plait/simd/cache.hpp>

namespace plait::detail {

/// A sum of the products of two inputs.
struct SumOfProducts {
  static constexpr const char* name = "matmul";
  static constexpr int rows_together = ProductLoops::rows_together;

  template <class T>
  static constexpr Record<Field<0, T>> identity() {
    return {{0}};
  }
  template <class V>
  static PLAIT_INLINE V multiply_add(const V& left, const V& right, const V& total) {
    if constexpr (simd::has_fma) {
      return Fma{}(left, right, total);
    } else {
      return left * right + total;
    }
  }
  template <class State>
  static PLAIT_INLINE State step(const State& state, const auto& inputs) {
    return {{multiply_add(field<0>(inputs), field<1>(inputs), field<0>(state))}};
  }
  template <class State>
  static PLAIT_INLINE State combine(const State& a, const State& b) {
    return Sum::combine(a, b);
  }
};

template <class T>
class Patches {
 public:
  static constexpr ProductLoops loops() {
    return []<int... R>(std::integer_sequence<int, R...>) {
      return ProductLoops{simd::register_bytes,
                          {{pick<R + 1, 1>(), pick<R + 1, 2>(), pick<R + 1, 4>(), pick<R + 1, 8>()}...}};
    }(std::make_integer_sequence<int, Patch::max_rows>{});
  }

 private:
  static constexpr int N = simd::register_lanes<T>;
  static constexpr int bytes = simd::register_bytes;
  using Vector = Lanes<T, N>;

  /// The totals, one element of the left operand and what is reused of the right must all be in registers.
  template <int R, int V>
  static constexpr PatchLoop pick() {
    constexpr int registers = R * V + (R > 1 ? V : 1) + 1;
    if constexpr (registers <= simd::register_count && V * bytes <= ProductLoops::panel_bytes) return multiply<R, V>;
    return nullptr;
  }

  template <int R, int V>
  __attribute__((flatten)) static void multiply(const Patch& patch) {
    const std::byte* left[R];
#pragma GCC unroll 8
    for (int r = 0; r < R; ++r) {
      left[r] = patch.left[r];
#pragma GCC unroll 4
      for (int line = 0; line < V * bytes; line += 64) __builtin_prefetch(patch.totals[r] + patch.column + line, 1);
    }

    const std::byte* right = patch.right + patch.column;
    const int64_t right_step = patch.right_step;
    const int64_t* offset = patch.left_offsets;
    std::uintptr_t ahead = patch.ahead;
    const auto ahead_step = static_cast<std::uintptr_t>(patch.ahead_step);
    const int ahead_rows = patch.ahead_rows;
    for (int64_t done = 0; done < patch.terms; done += Patch::run) {
      Vector sums[R][V];
      clear(sums);
      const int64_t* const end = offset + (patch.terms - done < Patch::run ? patch.terms - done : Patch::run);
      for (; end - offset >= Patch::stretch; offset += Patch::stretch) {
        for (int row = 0; row < ahead_rows; ++row, ahead += ahead_step) prefetch_row<V>(ahead);
#pragma GCC unroll 1
        for (const int64_t* pair = offset; pair != offset + Patch::stretch; pair += 2) {
          add_term(sums, left, pair[0], right, right_step);
          add_term(sums, left, pair[1], right, right_step);
        }
      }
#pragma GCC unroll 1
      for (; offset < end; ++offset) add_term(sums, left, *offset, right, right_step);
      add_to_totals(sums, patch, patch.fresh && done == 0);
    }
  }

  template <int R, int V>
  static PLAIT_INLINE void clear(Vector (&sums)[R][V]) {
#pragma GCC unroll 8
    for (int r = 0; r < R; ++r) {
#pragma GCC unroll 8
      for (int v = 0; v < V; ++v) sums[r][v] = {simd::splat<N>(T{0})};
    }
  }

  template <int V>
  static PLAIT_INLINE void prefetch_row(std::uintptr_t row) {
#pragma GCC unroll 4
    for (std::uintptr_t line = 0; line < V * bytes; line += simd::line_bytes) simd::prefetch(row + line);
  }

  template <int R, int V>
  static PLAIT_INLINE void add_to_totals(const Vector (&sums)[R][V], const Patch& patch, bool fresh) {
    const int64_t column = patch.column;
#pragma GCC unroll 8
    for (int r = 0; r < R; ++r) {
      std::byte* const to = patch.totals[r] + column;
#pragma GCC unroll 8
      for (int v = 0; v < V; ++v) {
        simd::store(to + v * bytes, (fresh ? sums[r][v] : sums[r][v] + load(to + v * bytes)).held);
      }
    }
  }

  static PLAIT_INLINE Vector load(const std::byte* from) { return {simd::load<T, N>(from)}; }

  template <int R, int V>
  static PLAIT_INLINE void add_term(Vector (&sums)[R][V], const std::byte* const (&left)[R], int64_t offset,
                                    const std::byte*& right, int64_t right_step) {
    Vector row[V];
#pragma GCC unroll 8
    for (int v = 0; v < V; ++v) row[v] = load(right + v * bytes);
    right += right_step;
#pragma GCC unroll 8
    for (int r = 0; r < R; ++r) {
      const Vector factor{splat_from<T, N>(left[r] + offset)};
#pragma GCC unroll 8
      for (int v = 0; v < V; ++v) sums[r][v] = SumOfProducts::multiply_add(factor, row[v], sums[r][v]);
    }
    // It keeps the compiler from starting on the next term, for which no register is left.
    asm volatile("" : "+r"(right));
  }
};

/// T is the type of both operands and of the totals.
template <class T>
const Reducer& product_reducer() {
  static constexpr ProductLoops loops = Patches<T>::loops();
  static const Reducer& reducer = []() -> const Reducer& {
    static const Reducer& step =
        *forever(TypedReducer<SumOfProducts, Record<Field<0, T>>, Record<Field<0, T>, Field<1, T>>>::make());
    Reducer sum = reducer_of<Sum, T>();
    sum.name = SumOfProducts::name;
    sum.step = &step;
    sum.product = &loops;
    return *forever(std::move(sum));
  }();
  return reducer;
}

}  // namespace plait::detail
