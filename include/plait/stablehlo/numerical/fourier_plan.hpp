// The discrete Fourier transform of one length, in n log n: Stockham's passes if the length has only small factors,
// and otherwise Bluestein's convolution.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>
#include <vector>

#include <plait/core/list.hpp>
#include <plait/simd/pack.hpp>

namespace plait::detail::hlo::fourier {

/// A complex number, a vector of them, or the addresses of their parts.
template <class V>
struct Pair {
  PLAIT_INLINE Pair operator+(const Pair& other) const { return {re + other.re, im + other.im}; }
  PLAIT_INLINE Pair operator-(const Pair& other) const { return {re - other.re, im - other.im}; }
  template <class T>
  PLAIT_INLINE Pair operator*(const Pair<T>& other) const {
    return {re * other.re - im * other.im, re * other.im + im * other.re};
  }
  PLAIT_INLINE Pair over_i() const { return {im, -re}; }
  /// Between two of these, a transform is its own inverse but for a factor of the length.
  PLAIT_INLINE Pair swapped() const { return {im, re}; }

  V re, im;
};

template <class V, class T>
PLAIT_INLINE Pair<V> load(Pair<T*> from, int64_t at) {
  Pair<V> value;
  std::memcpy(&value.re, from.re + at, sizeof(V));
  std::memcpy(&value.im, from.im + at, sizeof(V));
  return value;
}

template <class V, class T>
PLAIT_INLINE void store(Pair<T*> to, int64_t at, const Pair<V>& value) {
  std::memcpy(to.re + at, &value.re, sizeof(V));
  std::memcpy(to.im + at, &value.im, sizeof(V));
}

/// exp(-2 pi i k / n), which is exact on the axes.
template <class T>
Pair<T> root_of_unity(int64_t k, int64_t n) {
  const int64_t quarters = (8 * k + n) / (2 * n);
  const double angle = std::numbers::pi / 2 * static_cast<double>(4 * k - quarters * n) / static_cast<double>(n);
  Pair<T> root{static_cast<T>(std::cos(angle)), static_cast<T>(-std::sin(angle))};
  for (int64_t turned = 0; turned < quarters; ++turned) root = root.over_i();
  return root;
}

/// It transforms `width` lines at once, which take the SIMD lanes: element k of line w is at `k * width + w`.
template <class T>
class Plan {
 public:
  explicit Plan(int64_t length) : length_(length), padded_(length) {
    if (!factorise()) {
      padded_ = static_cast<int64_t>(std::bit_ceil(static_cast<std::uint64_t>(2 * length - 1)));
      factorise();
    }
  }

  /// Before `run`. The tables are about as large as its arrays, so they wait until a call is known to have room.
  void tabulate() {
    for (Table* table : {&roots_, &chirp_, &filter_}) table->clear();
    roots_.reserve(static_cast<std::size_t>(padded_));
    for (int64_t k = 0; k < padded_; ++k) roots_.push_back(root_of_unity<T>(k, padded_));
    if (padded_ != length_) tabulate_chirp();
  }

  /// The elements that each line needs in each of the four arrays of `run`.
  int64_t room() const { return padded_; }

  /// Returns where the result is, which is one of the two.
  Pair<T*> run(Pair<T*> lines, Pair<T*> spare, int64_t width) const {
    if (padded_ == length_) return run_passes(lines, spare, width);
    multiply(lines, chirp_, width);
    for (T* part : {lines.re, lines.im}) std::fill(part + length_ * width, part + padded_ * width, T{0});
    const Pair<T*> spectrum = run_passes(lines, spare, width), other = spectrum.re == lines.re ? spare : lines;
    multiply(spectrum, filter_, width);
    const Pair<T*> result = run_passes(spectrum.swapped(), other.swapped(), width).swapped();
    multiply(result, chirp_, width);
    return result;
  }

 private:
  using Table = std::vector<Pair<T>>;
  using Lanes = simd::Vector<T, simd::register_lanes<T>>;

  static constexpr int largest_radix = 31;

  bool factorise() {
    radices_.clear();
    int64_t rest = padded_;
    for (; rest % 4 == 0; rest /= 4) radices_.push_back(4);
    for (int radix = 2; radix <= largest_radix; ++radix) {
      for (; rest % radix == 0; rest /= radix) radices_.push_back(radix);
    }
    return rest == 1;
  }

  /// Since 2jk = j^2 + k^2 - (k - j)^2, the transform is a convolution between two products with exp(-pi i k^2 / n).
  void tabulate_chirp() {
    std::vector<T> memory(static_cast<std::size_t>(4 * padded_));
    const Pair<T*> taps{memory.data(), memory.data() + padded_}, spare{taps.im + padded_, taps.im + 2 * padded_};
    const auto scale = static_cast<T>(padded_);
    for (int64_t k = 0, square = 0; k < length_; square = (square + 2 * k + 1) % (2 * length_), ++k) {
      const Pair<T> root = chirp_.emplace_back(root_of_unity<T>(square, 2 * length_));
      for (const int64_t at : {k, (padded_ - k) % padded_}) store(taps, at, Pair<T>{root.re / scale, -root.im / scale});
    }
    const Pair<T*> spectrum = run_passes(taps, spare, 1);
    for (int64_t k = 0; k < padded_; ++k) filter_.push_back(load<T>(spectrum, k));
  }

  static void multiply(Pair<T*> lines, const Table& factors, int64_t width) {
    constexpr int lanes = simd::register_lanes<T>;
    for (int64_t at = 0; const Pair<T>& factor : factors) {
      const int64_t end = at + width;
      for (; at + lanes <= end; at += lanes) store(lines, at, load<Lanes>(lines, at) * factor);
      for (; at < end; ++at) store(lines, at, load<T>(lines, at) * factor);
    }
  }

  Pair<T*> run_passes(Pair<T*> from, Pair<T*> to, int64_t width) const {
    int64_t done = 1;
    for (const int radix : radices_) {
      const int64_t run = done * width, whole = run - run % simd::register_lanes<T>;
      if (whole > 0) pass<Lanes>(from, to, radix, done, {run, 0, whole});
      if (whole < run) pass<T>(from, to, radix, done, {run, whole, run});
      done *= radix;
      std::swap(from, to);
    }
    return from;
  }

  /// Neighbours that share their roots; a pass does those from `begin` to `end` of each run.
  struct Run {
    int64_t size, begin, end;
  };

  /// Splits each of `done` interleaved transforms into `radix` shorter ones.
  template <class V>
  void pass(Pair<T*> from, Pair<T*> to, int radix, int64_t done, Run run) const {
    constexpr int lanes = std::same_as<V, T> ? 1 : simd::register_lanes<T>;
    const int64_t count = padded_ / done / radix, apart = count * run.size;
    const Pair<T>* const roots = roots_.data();
    for (int64_t group = 0; group < count; ++group) {
      for (int64_t at = run.begin; at < run.end; at += lanes) {
        const auto in = [&](int k) { return load<V>(from, group * run.size + at + k * apart); };
        const auto out = [&](int k, const Pair<V>& sum) {
          store(to, (group * radix + k) * run.size + at, k == 0 ? sum : sum * roots[group * k * done]);
        };
        if (radix == 4) {
          const Pair<V> even_sum = in(0) + in(2), even_gap = in(0) - in(2);
          const Pair<V> odd_sum = in(1) + in(3), odd_gap = (in(1) - in(3)).over_i();
          out(0, even_sum + odd_sum);
          out(1, even_gap + odd_gap);
          out(2, even_sum - odd_sum);
          out(3, even_gap - odd_gap);
        } else if (radix == 2) {
          out(0, in(0) + in(1));
          out(1, in(0) - in(1));
        } else {
          odd_butterfly<V>(radix, count * done, in, out);
        }
      }
    }
  }

  /// Terms j and radix - j share a cosine and a sine, and so do results k and radix - k.
  template <class V>
  PLAIT_INLINE void odd_butterfly(int radix, int64_t root_step, const auto& in, const auto& out) const {
    Pair<V> total = in(0);
    for (int j = 1; 2 * j < radix; ++j) total = total + (in(j) + in(radix - j));
    out(0, total);
    for (int k = 1; 2 * k < radix; ++k) {
      Pair<V> even = in(0), odd{};
      for (int j = 1, turn = k; 2 * j < radix; ++j, turn += turn + k < radix ? k : k - radix) {
        const Pair<T> root = roots_[static_cast<std::size_t>(turn * root_step)];
        const Pair<V> sum = in(j) + in(radix - j), gap = in(j)-in(radix - j);
        even = even + Pair<V>{sum.re * root.re, sum.im * root.re};
        odd = odd + Pair<V>{gap.re * root.im, gap.im * root.im};
      }
      out(k, even - odd.over_i());
      out(radix - k, even + odd.over_i());
    }
  }

  int64_t length_, padded_;
  List<int> radices_;
  Table roots_, chirp_, filter_;
};

}  // namespace plait::detail::hlo::fourier
