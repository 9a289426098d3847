// The typed loops of running and scattered sums. Like blocks, they are instantiated only where they are used.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <plait/core/dtype.hpp>
#include <plait/ops/program.hpp>
#include <plait/simd/shuffle_vector.hpp>

namespace plait::detail {

/// A rectangle of elements. Steps are in bytes, of any sign.
struct Grid {
  std::byte* at(int64_t row, int64_t column = 0) const { return data + row * row_step + column * column_step; }

  std::byte* data = nullptr;
  int64_t row_step = 0, column_step = 0;
};

/// The loops add in totals of 8 bytes: double for floats, so that a long sum does not drift, and wrapping integers for
/// the rest. Totals are dense, and a total of nothing has no bit set.
struct SumLoops {
  static constexpr int64_t total_bytes = 8;
  static constexpr int64_t max_scan_columns = 512;
  /// Each addition of a running sum waits for the last, so this many sums take turns.
  static constexpr int interleaved_columns = 4;

  /// Sums down each column from zero. Each element of `to`, if it has data, is the sum so far plus the column's total;
  /// at the end, the sum joins that total.
  void (*scan)(Grid from, Grid to, int64_t rows, int64_t columns, std::byte* totals);
  /// Adds each row to row `id - first` of the `count` rows of totals, if there is one. `ids` is a column of unsigned
  /// integers: of 1, 2, 4 or 8 bytes, for the four loops.
  void (*scatter[4])(Grid from, Grid ids, int64_t rows, int64_t columns, int64_t first, int64_t count,
                     std::byte* totals);
  void (*merge)(const std::byte* from, int64_t count, std::byte* totals);
  /// Rounds totals to the element type.
  void (*finish)(const std::byte* totals, Grid to, int64_t rows, int64_t columns);
};

template <OneOf<float, double, std::int64_t, std::uint64_t> T>
class Summation {
  using Total = std::conditional_t<Floating<T>, double, std::uint64_t>;
  static constexpr int64_t size = sizeof(T);
  static constexpr int64_t total_size = sizeof(Total);
  static constexpr int width = shuffle::register_bytes / total_size;
  using Elements = shuffle::Vector<T, width>;
  using Totals = shuffle::Vector<Total, width>;

  static Total read_element(const std::byte* from) { return static_cast<Total>(shuffle::read<T>(from)); }
  static Total read_total(const std::byte* totals, int64_t at) {
    return shuffle::read<Total>(totals + at * total_size);
  }

  static PLAIT_INLINE void add_row(const std::byte* from, int64_t step, int64_t columns, std::byte* totals) {
    int64_t at = 0;
    for (; step == size && at + width <= columns; at += width) {
      const Totals terms = __builtin_convertvector(shuffle::read<Elements>(from + at * size), Totals);
      shuffle::write(totals + at * total_size, shuffle::read<Totals>(totals + at * total_size) + terms);
    }
    for (; at < columns; ++at) {
      shuffle::write(totals + at * total_size, read_total(totals, at) + read_element(from + at * step));
    }
  }

  static void write_row(const std::byte* totals, const std::byte* sums, int64_t columns, std::byte* to, int64_t step) {
    int64_t at = 0;
    for (; step == size && at + width <= columns; at += width) {
      const auto both = shuffle::read<Totals>(totals + at * total_size) + shuffle::read<Totals>(sums + at * total_size);
      shuffle::write(to + at * size, __builtin_convertvector(both, Elements));
    }
    for (; at < columns; ++at) {
      shuffle::write(to + at * step, static_cast<T>(read_total(totals, at) + read_total(sums, at)));
    }
  }

  template <int... C>
  static void scan_columns(Grid from, Grid to, int64_t rows, int64_t first, std::byte* totals,
                           std::integer_sequence<int, C...> /*columns*/) {
    const Total before[] = {read_total(totals, first + C)...};
    Total sums[sizeof...(C)] = {};
    for (int64_t row = 0; row < rows; ++row) {
      ((sums[C] += read_element(from.at(row, first + C))), ...);
      if (to.data != nullptr) (shuffle::write(to.at(row, first + C), static_cast<T>(before[C] + sums[C])), ...);
    }
    (shuffle::write(totals + (first + C) * total_size, before[C] + sums[C]), ...);
  }

  /// Its two orders of visiting give the same bits.
  static void scan(Grid from, Grid to, int64_t rows, int64_t columns, std::byte* totals) {
    if (columns < width || __builtin_llabs(from.row_step) < __builtin_llabs(from.column_step)) {
      constexpr int together = SumLoops::interleaved_columns;
      int64_t column = 0;
      for (; column + together <= columns; column += together) {
        scan_columns(from, to, rows, column, totals, std::make_integer_sequence<int, together>{});
      }
      for (; column < columns; ++column) scan_columns(from, to, rows, column, totals, std::integer_sequence<int, 0>{});
      return;
    }
    alignas(Totals) std::byte sums[SumLoops::max_scan_columns * total_size];
    __builtin_memset(sums, 0, static_cast<std::size_t>(columns * total_size));
    for (int64_t row = 0; row < rows; ++row) {
      add_row(from.at(row), from.column_step, columns, sums);
      if (to.data != nullptr) write_row(totals, sums, columns, to.at(row), to.column_step);
    }
    merge(sums, columns, totals);
  }

  template <class Id>
  static void scatter(Grid from, Grid ids, int64_t rows, int64_t columns, int64_t first, int64_t count,
                      std::byte* totals) {
    const auto add_rows = [=](int64_t length, int64_t step) __attribute__((always_inline)) {
      for (int64_t row = 0; row < rows; ++row) {
        const std::uint64_t id = shuffle::read<Id>(ids.at(row)) - static_cast<std::uint64_t>(first);
        if (id >= static_cast<std::uint64_t>(count)) continue;
        add_row(from.at(row), step, length, totals + static_cast<int64_t>(id) * length * total_size);
      }
    };
    // A row of constant length has no loops left, which matters to a histogram.
    columns == 1 ? add_rows(1, 0) : add_rows(columns, from.column_step);
  }

  static void merge(const std::byte* from, int64_t count, std::byte* totals) {
    for (int64_t at = 0; at < count; ++at) {
      shuffle::write(totals + at * total_size, read_total(totals, at) + read_total(from, at));
    }
  }

  static void finish(const std::byte* totals, Grid to, int64_t rows, int64_t columns) {
    for (int64_t row = 0; row < rows; ++row, totals += columns * total_size) {
      int64_t at = 0;
      for (; to.column_step == size && at + width <= columns; at += width) {
        shuffle::write(to.at(row, at),
                       __builtin_convertvector(shuffle::read<Totals>(totals + at * total_size), Elements));
      }
      for (; at < columns; ++at) shuffle::write(to.at(row, at), static_cast<T>(read_total(totals, at)));
    }
  }

 public:
  static constexpr SumLoops loops = {
      .scan = scan,
      .scatter = {scatter<std::uint8_t>, scatter<std::uint16_t>, scatter<std::uint32_t>, scatter<std::uint64_t>},
      .merge = merge,
      .finish = finish};
};

}  // namespace plait::detail
