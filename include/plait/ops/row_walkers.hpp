// How a block walks along the rows of its inputs and of its results.
#pragma once

#include <algorithm>
#include <utility>

#include <plait/ops/block.hpp>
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
  /// Where the first result will be after `count` more elements.
  PLAIT_INLINE const std::byte* after(int64_t count) const { return at_[0] + count * size[0]; }

  /// The next part of a row that is to be streamed. A line that is written both ways is slower than either, so unless
  /// the row is all whole vectors or its `ends` are streamed too, only its whole lines go past the cache.
  PLAIT_INLINE RowPart next_part(int64_t left, bool ends) const {
    const auto are_aligned = [&](int64_t count, auto... bytes) {
      return ((simd::bytes_until(bytes, at_[K] + count * size[K]) == 0) && ...);
    };
    ends = ends && are_words;
    if ((ends || left % N == 0) && are_aligned(0, store_bytes<Rs>...)) return {left, true};
    const int64_t lead = simd::bytes_until(simd::line_bytes, at_[0]) / size[0];
    if (!are_aligned(lead, (void(K), simd::line_bytes)...)) return {left, false};
    // This is not 0: whole vectors before a line would have been aligned above.
    if (ends) return {std::min(left, lead % N), true};
    if (left < lead + line_elements) return {left, false};
    if (lead > 0) return {lead, false};
    // A store that missed the row's last line would hold up all those behind it.
    (simd::prefetch(reinterpret_cast<std::uintptr_t>(at_[K] + (left - 1) * size[K])), ...);
    return {left & -line_elements, true};
  }

  // These also advance.

  template <class Values, int Vectors>
  PLAIT_INLINE void write(const Values (&values)[Vectors], bool streams) {
    if (streams) {
#pragma GCC unroll 4
      for (int at = 0; at < Vectors; ++at, advance(N)) (simd::stream(at_[K], item_at<K>(values[at]).held), ...);
    } else {
#pragma GCC unroll 4
      for (int at = 0; at < Vectors; ++at, advance(N)) (simd::store(at_[K], item_at<K>(values[at]).held), ...);
    }
  }
  PLAIT_INLINE void write_first(const auto& values, int64_t count, bool streams) {
    if (are_words && streams) {
      (simd::stream_first(at_[K], item_at<K>(values).held, count), ...);
    } else {
      (simd::store_first(at_[K], item_at<K>(values).held, count), ...);
    }
    advance(count);
  }

 private:
  static constexpr int64_t size[] = {sizeof(Rs)...};
  static constexpr bool are_words = ((sizeof(Rs) >= simd::streamed_word_bytes) && ...);
  template <class R>
  static constexpr int64_t store_bytes = std::min(N * sizeof(R), simd::register_bytes);
  /// So many fill whole lines of every result, and whole vectors.
  static constexpr int64_t line_elements = std::max({int64_t{N}, simd::line_bytes / int64_t{sizeof(Rs)}...});

  PLAIT_INLINE void advance(int64_t count) { ((at_[K] += count * size[K]), ...); }

  Rows rows_[sizeof...(Rs)];
  std::byte* at_[sizeof...(Rs)] = {};
};

}  // namespace plait::detail
