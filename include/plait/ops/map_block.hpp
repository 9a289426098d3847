// The block of a map: one SIMD loop, with every intermediate of its body in registers.
#pragma once

#include <utility>

#include <plait/ops/lookahead.hpp>
#include <plait/ops/row_walkers.hpp>

namespace plait::detail {

/// In instructions. Beside a cheap body, stepping to the next vector costs as much again; beside a dear one, nothing.
inline constexpr int cheap_body_cost = 8, dear_body_cost = 20;

/// As OpInfo has it. A user's body does not say, and is taken to be dear.
template <class Body>
inline constexpr int body_cost = dear_body_cost;
template <class Body>
  requires requires { Body::cost; }
inline constexpr int body_cost<Body> = Body::cost;

/// A cheap body takes two cache lines at a step, or four vectors if that is less, and a middling one half as much.
template <class Body>
inline constexpr int vectors_per_step =
    body_cost<Body> >= dear_body_cost
        ? 1
        : (simd::register_bytes == 64 ? 2 : 4) / (body_cost<Body> > cheap_body_cost ? 2 : 1);

/// Computes one part of a row: by whole steps, then by vectors, and then what is left.
template <class Body, int N, int Vectors, class Ahead, class Results, class... Readers>
PLAIT_INLINE void map_part(RowPart part, bool fetches, Ahead& ahead, Results& out, Readers&... inputs) {
  const std::byte* const stop = out.after(part.count & -N);
  if constexpr (Vectors > 1) {
    for (const std::byte* last = out.after(part.count & -(Vectors * N)); out.after(0) != last;) {
      if (fetches) ahead.step();
      decltype(Body{}(inputs.whole()...)) values[Vectors];
#pragma GCC unroll 4
      for (int vector = 0; vector < Vectors; ++vector) values[vector] = Body{}(inputs.whole(vector)...);
      (inputs.advance(Vectors * N), ...);
      out.write(values, part.stream);
    }
  }
  while (out.after(0) != stop) {
    if (fetches) ahead.template short_step<Vectors>();
    const decltype(Body{}(inputs.whole()...)) values[] = {Body{}(inputs.whole()...)};
    (inputs.advance(N), ...);
    out.write(values, part.stream);
  }
  if (const int64_t rest = part.count & (N - 1); rest != 0) [[unlikely]] {
    out.write_first(Body{}(inputs.part(rest)...), rest, part.stream);
    (inputs.advance(rest), ...);
  }
}

template <class Body, class Results, int N, class... Readers>
__attribute__((flatten)) PLAIT_INLINE void map_rows(const BlockCall& call, Readers... inputs) {
  constexpr int vectors = vectors_per_step<Body>;
  Results out(call.operands + sizeof...(Readers));
  Lookahead<vectors * simd::register_bytes> ahead(call.fetch, vectors * N);
  const int64_t rows = call.rows, columns = call.columns;
  const bool fetches = call.fetch != nullptr;
  for (int64_t row = 0; row < rows; ++row) {
    (inputs.start(row), ...);
    out.start(row);
    for (int64_t left = columns; left != 0;) {
      const RowPart part = call.stream ? out.next_part(left, call.stream_ends) : RowPart{left, false};
      left -= part.count;
      map_part<Body, N, vectors>(part, fetches, ahead, out, inputs...);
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
