// A block for one op that compiles in a quarter of the time of a MapBlock. Only its loop over whole vectors is a
// template; rows, broadcasts, last parts and streaming are one function for all ops.
#pragma once

#include <algorithm>
#include <utility>

#include <plait/ops/lookahead.hpp>
#include <plait/ops/row_walkers.hpp>

namespace plait::detail {

struct VectorLoop {
  static constexpr int max_arity = 3;

  /// Where the next vector of an input is, and the bytes from one to the next.
  struct Cursor {
    const std::byte* at = nullptr;
    int64_t step = 0;
  };

  void (*run)(const Cursor* inputs, std::byte* out, int64_t vectors);
  int64_t lanes;
  int arity;
  /// The bytes of an element: of each input, and then of the result.
  int64_t sizes[max_arity + 1];
};

class LoopDriver {
 public:
  __attribute__((noinline)) static void run(const VectorLoop& loop, const BlockCall& call) {
    LoopDriver driver(loop, call);
    const bool joined = driver.rows_are_adjacent();
    const int64_t rows = joined ? 1 : call.rows, columns = joined ? call.rows * call.columns : call.columns;
    const Rows& result = call.operands[loop.arity];
    for (int64_t row = 0; row < rows; ++row) {
      driver.start(row);
      std::byte* out = result.data + row * result.step;
      call.stream || call.fetch != nullptr ? driver.compute_far(out, columns) : driver.compute(out, columns);
    }
  }

 private:
  static constexpr std::size_t vector_bytes = 2 * simd::register_bytes;
  /// Of the widest operand. A piece is long beside the call of its loop, and its prefetches come in steps of a few
  /// lines.
  static constexpr int64_t piece_bytes = 2048, fetch_bytes = 256;

  LoopDriver(const VectorLoop& loop, const BlockCall& call) : loop_(loop), call_(call) {}

  bool rows_are_adjacent() const {
    for (int k = 0; k <= loop_.arity; ++k) {
      const Rows& rows = call_.operands[k];
      if (rows.step != (rows.broadcast ? 0 : call_.columns * loop_.sizes[k])) return false;
    }
    return true;
  }

  void start(int64_t row) {
    for (int k = 0; k < loop_.arity; ++k) {
      const Rows& rows = call_.operands[k];
      const std::byte* first = rows.data + row * rows.step;
      inputs_[k] = {.at = first, .step = loop_.lanes * loop_.sizes[k]};
      if (rows.broadcast) inputs_[k] = {.at = repeated(first, loop_.sizes[k], spare_[k]), .step = 0};
    }
  }

  static const std::byte* repeated(const std::byte* element, int64_t size, std::byte* vector) {
    const auto fill = [&]<class Bits>(Bits) {
      simd::store(vector, splat_from<Bits, vector_bytes / sizeof(Bits)>(element));
    };
    size == 1 ? fill(int8_t{}) : size == 2 ? fill(int16_t{}) : size == 4 ? fill(int32_t{}) : fill(int64_t{});
    return vector;
  }

  /// The next `count` elements of the row.
  void compute(std::byte* out, int64_t count) {
    const int64_t part = count & (loop_.lanes - 1), vectors = count >> __builtin_ctzll(std::uint64_t(loop_.lanes));
    loop_.run(inputs_, out, vectors);
    for (int k = 0; k < loop_.arity; ++k) inputs_[k].at += vectors * inputs_[k].step;
    if (part == 0) return;

    VectorLoop::Cursor parts[VectorLoop::max_arity];
    for (int k = 0; k < loop_.arity; ++k) {
      parts[k].at = spare_[k];
      if (inputs_[k].step == 0) continue;
      simd::store(spare_[k], simd::load_first<std::uint8_t, vector_bytes>(inputs_[k].at, part * loop_.sizes[k]));
      inputs_[k].at += part * loop_.sizes[k];
    }
    const int64_t size = loop_.sizes[loop_.arity];
    loop_.run(parts, last_, 1);
    simd::store_first(out + (count - part) * size, simd::load<std::uint8_t, vector_bytes>(last_), part * size);
  }

  /// Goes in pieces, and prefetches between them. A piece that is to be streamed passes through the cache first.
  void compute_far(std::byte* out, int64_t count) {
    const int64_t size = loop_.sizes[loop_.arity],
                  widest = *std::max_element(loop_.sizes, loop_.sizes + loop_.arity + 1);
    const int64_t piece_elements = piece_bytes / widest, elements_per_fetch = fetch_bytes / widest;
    Lookahead<fetch_bytes> ahead(call_.fetch, elements_per_fetch);
    alignas(simd::line_bytes) std::byte piece[piece_bytes];
    // Pieces that end where a line does leave none to be written in two ways.
    const int64_t into_line = -simd::bytes_until(simd::line_bytes, out) & (simd::line_bytes - 1);
    int64_t length = piece_elements - (call_.stream ? into_line / size : 0);
    for (; count > 0; count -= length, out += length * size, length = piece_elements) {
      length = std::min(length, count);
      for (int64_t done = 0; call_.fetch != nullptr && done < length; done += elements_per_fetch) ahead.step();
      compute(call_.stream ? piece : out, length);
      if (call_.stream) simd::stream_row(out, piece, length * size, call_.stream_ends);
    }
  }

  alignas(simd::register_bytes) std::byte spare_[VectorLoop::max_arity][vector_bytes];
  alignas(simd::register_bytes) std::byte last_[vector_bytes] = {};
  const VectorLoop& loop_;
  const BlockCall& call_;
  VectorLoop::Cursor inputs_[VectorLoop::max_arity];
};

template <class Op, class R, int N, class Positions, class... Ts>
struct PlainBlock;

template <class Op, class R, int N, std::size_t... K, class... Ts>
struct PlainBlock<Op, R, N, std::index_sequence<K...>, Ts...> {
  static void run(const BlockCall& call) {
    static constexpr VectorLoop loop = {whole_vectors, N, sizeof...(Ts), {sizeof(Ts)..., sizeof(R)}};
    LoopDriver::run(loop, call);
  }

  __attribute__((flatten)) static void whole_vectors(const VectorLoop::Cursor* from, std::byte* out, int64_t vectors) {
    VectorLoop::Cursor inputs[] = {from[K]...};
    for (; vectors > 0; --vectors, out += N * sizeof(R)) {
      simd::store(out, Op::on_packs(simd::load<Ts, N>(inputs[K].at)...));
      ((inputs[K].at += inputs[K].step), ...);
    }
  }
};

}  // namespace plait::detail
