// The block of a map: one SIMD loop, with every intermediate of its body in registers.
#pragma once

#include <algorithm>
#include <utility>

#include <plait/ops/block.hpp>
#include <plait/ops/lookahead.hpp>
#include <plait/ops/values.hpp>
#include <plait/simd/memory.hpp>

namespace plait::detail {

/// Marks an input that is one element for a whole call.
template <class T>
struct Uniform {};

template <class Input>
struct InputTraits {
  using T = Input;
};
template <class Element>
struct InputTraits<Uniform<Element>> {
  using T = Element;
};

template <class Input>
using InputElement = typename InputTraits<Input>::T;

/// Up to this many instructions, stepping to the next vector costs about as much as the body does.
inline constexpr int cheap_body_cost = 8;

/// As OpInfo has it. A user's body does not say, and is taken to be dear.
template <class Body>
inline constexpr int body_cost = cheap_body_cost + 1;
template <class Body>
  requires requires { Body::cost; }
inline constexpr int body_cost<Body> = Body::cost;

/// A cheap body takes two cache lines at a step, or four vectors if that is less.
template <class Body>
inline constexpr int vectors_per_step = body_cost<Body> > cheap_body_cost ? 1
                                        : simd::register_bytes == 64      ? 2
                                                                          : 4;

template <class T, int N>
PLAIT_INLINE simd::Pack<T, N> splat_from(const std::byte* element) {
  T value;
  __builtin_memcpy(static_cast<void*>(&value), element, sizeof value);
  return simd::splat<N>(value);
}

/// Walks along the rows of one input. A broadcast row is a splatted vector whose pointer steps by 0, so one loop serves
/// every pattern of broadcasts.
template <class T, int N, int Vectors>
class Reader {
 public:
  PLAIT_INLINE Reader(const Rows& rows, std::byte* spare) : rows_(&rows), spare_(spare) {}

  PLAIT_INLINE void start(int64_t row) {
    at_ = rows_->data + row * rows_->step;
    step_ = rows_->broadcast ? 0 : sizeof(T);
    if (rows_->broadcast) {
      const auto value = splat_from<T, N>(at_);
      for (int vector = 0; vector < Vectors; ++vector) simd::store(spare_ + vector * bytes, value);
      at_ = spare_;
    }
  }
  PLAIT_INLINE Lanes<T, N> whole(int vector = 0) const { return {simd::load<T, N>(at_ + vector * bytes)}; }
  PLAIT_INLINE Lanes<T, N> part(int64_t count) const { return {simd::load_first<T, N>(at_, count)}; }
  PLAIT_INLINE void advance(int64_t count) { at_ += count * step_; }

 private:
  static constexpr int64_t bytes = N * sizeof(T);

  const Rows* rows_;
  std::byte* spare_;
  const std::byte* at_ = nullptr;
  int64_t step_ = 0;
};

template <class T, int N, int Vectors>
class Reader<Uniform<T>, N, Vectors> {
 public:
  PLAIT_INLINE Reader(const Rows& rows, std::byte* /*spare*/) : value_{splat_from<T, N>(rows.data)} {}

  PLAIT_INLINE void start(int64_t /*row*/) {}
  PLAIT_INLINE Lanes<T, N> whole(int /*vector*/ = 0) const { return value_; }
  PLAIT_INLINE Lanes<T, N> part(int64_t /*count*/) const { return value_; }
  PLAIT_INLINE void advance(int64_t /*count*/) {}

 private:
  Lanes<T, N> value_;
};

struct RowPart {
  int64_t count;
  bool stream;
};

template <int N, class Positions, class... Rs>
class Writer;

/// Walks along the rows of all the results. It takes what the body gives.
template <int N, std::size_t... K, class... Rs>
class Writer<N, std::index_sequence<K...>, Rs...> {
 public:
  PLAIT_INLINE explicit Writer(const Rows* results) : rows_{results[K]...} {}

  PLAIT_INLINE void start(int64_t row) { ((at_[K] = rows_[K].data + row * rows_[K].step), ...); }
  PLAIT_INLINE void advance(int64_t count) { ((at_[K] += count * size[K]), ...); }
  /// Where the first result will be after `count` more elements.
  PLAIT_INLINE const std::byte* after(int64_t count) const { return at_[0] + count * size[0]; }

  /// The next part of a row that is to be streamed. A line that is written both ways is slower than either, so unless
  /// the row is all whole vectors, only its whole lines go past the cache.
  PLAIT_INLINE RowPart next_part(int64_t left) const {
    const auto are_aligned = [&](int64_t count, auto... bytes) {
      return ((reinterpret_cast<std::uintptr_t>(at_[K] + count * size[K]) % bytes == 0) && ...);
    };
    if (left % N == 0 && are_aligned(0, N * sizeof(Rs)...)) return {left, true};
    const auto lead = static_cast<int64_t>(-reinterpret_cast<std::uintptr_t>(at_[0]) % line_bytes) / size[0];
    if (left < lead + line_elements || !are_aligned(lead, (void(K), line_bytes)...)) return {left, false};
    if (lead > 0) return {lead, false};
    // A store that missed the row's last line would hold up all those behind it.
    (simd::prefetch(reinterpret_cast<std::uintptr_t>(at_[K] + (left - 1) * size[K])), ...);
    return {left & -line_elements, true};
  }

  PLAIT_INLINE void whole(const auto& values) const { (simd::store(at_[K], item_at<K>(values).held), ...); }
  PLAIT_INLINE void stream(const auto& values) const { (simd::stream(at_[K], item_at<K>(values).held), ...); }
  /// It also advances.
  template <class Values, int Vectors>
  PLAIT_INLINE void write(const Values (&values)[Vectors], bool streams) {
    if (streams) {
#pragma GCC unroll 4
      for (int vector = 0; vector < Vectors; ++vector, advance(N)) stream(values[vector]);
    } else {
#pragma GCC unroll 4
      for (int vector = 0; vector < Vectors; ++vector, advance(N)) whole(values[vector]);
    }
  }
  PLAIT_INLINE void part(const auto& values, int64_t count) const {
    (simd::store_first(at_[K], item_at<K>(values).held, count), ...);
  }

 private:
  static constexpr int64_t size[] = {sizeof(Rs)...};
  static constexpr std::size_t line_bytes = 64;
  /// So many fill whole lines of every result, and whole vectors.
  static constexpr int64_t line_elements = std::max({std::size_t{N}, line_bytes / sizeof(Rs)...});

  Rows rows_[sizeof...(Rs)];
  std::byte* at_[sizeof...(Rs)] = {};
};

template <class Body, class Results, int N, class... Readers>
__attribute__((flatten)) PLAIT_INLINE void map_rows(const BlockCall& call, Readers... inputs) {
  Results out(call.operands + sizeof...(Readers));
  const int64_t rows = call.rows, columns = call.columns;
  const bool far = call.stream || call.pace != 0;
  constexpr int vectors = vectors_per_step<Body>;
  Lookahead<N, vectors> ahead(call);

  for (int64_t row = 0; row < rows; ++row) {
    (inputs.start(row), ...);
    out.start(row);
    for (int64_t left = columns; left != 0;) {
      const auto [count, stream] = call.stream ? out.next_part(left) : RowPart{left, false};
      left -= count;
      const std::byte* const stop = out.after(count & -N);
      if constexpr (vectors > 1) {
        for (const std::byte* last = out.after(count & -(vectors * N)); out.after(0) != last;) {
          if (far) ahead.step();
          decltype(Body{}(inputs.whole()...)) values[vectors];
#pragma GCC unroll 4
          for (int vector = 0; vector < vectors; ++vector) values[vector] = Body{}(inputs.whole(vector)...);
          (inputs.advance(vectors * N), ...);
          out.write(values, stream);
        }
      }
      for (; out.after(0) != stop; out.advance(N)) {
        const auto values = Body{}(inputs.whole()...);
        (inputs.advance(N), ...);
        if (far) [[unlikely]] {
          ahead.short_step();
          if (stream) {
            out.stream(values);
            continue;
          }
        }
        out.whole(values);
      }
      if (const int64_t rest = count & (N - 1); rest != 0) [[unlikely]] {
        out.part(Body{}(inputs.part(rest)...), rest);
        (inputs.advance(rest), ...);
        out.advance(rest);
      }
    }
  }
}

template <class Body, class Results, int N, class Positions, class... Inputs>
struct MapBlock;

template <class Body, class... Rs, int N, std::size_t... K, class... Inputs>
struct MapBlock<Body, TypeList<Rs...>, N, std::index_sequence<K...>, Inputs...> {
  using Results = Writer<N, std::index_sequence_for<Rs...>, Rs...>;
  static constexpr int vectors = vectors_per_step<Body>;

  static void run(const BlockCall& call) {
    alignas(simd::register_bytes) std::byte spare[sizeof...(Inputs)][vectors * 2 * simd::register_bytes];
    map_rows<Body, Results, N>(call, Reader<Inputs, N, vectors>(call.operands[K], spare[K])...);
  }
};

}  // namespace plait::detail
