// `fft`: a sweep of one-dimensional transforms along each of the last axes.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include <plait/cpu/team.hpp>
#include <plait/stablehlo/numerical/fourier_plan.hpp>
#include <plait/stablehlo/numerical/step.hpp>
#include <plait/stablehlo/rules/families.hpp>

namespace plait::detail::hlo {
namespace fourier {

/// Transforms every line along one axis of a dense tensor, perhaps in place. A real tensor has no `im`.
template <class T>
class Sweep {
 public:
  /// A line that is longer in one shape than in the other is real there, and half of its spectrum in the other.
  Sweep(const Shape& from, const Shape& to, int axis, bool is_inverse)
      : read_(from[axis]),
        written_(to[axis]),
        length_(std::max(read_, written_)),
        step_(dense_strides(to)[axis]),
        lines_(element_count(to) / written_),
        is_inverse_(is_inverse),
        plan_(length_),
        width_(plan_.room() > longest_tile || 2 * lines_ < lanes ? 1 : lanes) {}

  void tabulate() { plan_.tabulate(); }
  int64_t tiles() const { return (lines_ + width_ - 1) / width_; }
  /// In elements.
  int64_t scratch() const { return checked_multiply(4, array_size()); }

  void run(Pair<T*> from, Pair<T*> to, int64_t tile, T* scratch) const {
    const int64_t first = tile * width_, count = std::min(width_, lines_ - first), size = array_size();
    Pair<T*> lines{scratch, scratch + size};
    const Pair<T*> spare{scratch + 2 * size, scratch + 3 * size};
    if (count < width_) std::fill_n(scratch, 2 * size, T{0});
    gather(from.re, lines.re, first, count, 1);
    gather(from.im, lines.im, first, count, -1);
    lines = is_inverse_ ? plan_.run(lines.swapped(), spare, width_).swapped() : plan_.run(lines, spare, width_);
    scatter(lines.re, to.re, first, count);
    if (to.im != nullptr) scatter(lines.im, to.im, first, count);
  }

 private:
  static constexpr int64_t lanes = simd::register_lanes<T>;
  /// Longer lines go one at a time, to stay in the cache. All but their first passes fill the lanes anyway.
  static constexpr int64_t longest_tile = 4096;

  /// A cache line more than it needs, so that the four arrays fall in different sets.
  int64_t array_size() const { return (plan_.room() * width_ / 16 + 2) * 16; }
  int64_t start_of(int64_t line, int64_t size) const { return line / step_ * step_ * size + line % step_; }

  /// What a half spectrum leaves out is the conjugate of its mirror image.
  void gather(const T* part, T* tile, int64_t first, int64_t count, T mirrored_sign) const {
    if (part == nullptr) return static_cast<void>(std::fill_n(tile, length_ * width_, T{0}));
    int64_t starts[lanes];
    for (int64_t line = 0; line < count; ++line) starts[line] = start_of(first + line, read_);
    for (int64_t k = 0; k < length_; ++k) {
      const T* source = part + (k < read_ ? k : length_ - k) * step_;
      const T sign = k < read_ ? 1 : mirrored_sign;
      for (int64_t line = 0; line < count; ++line) tile[k * width_ + line] = source[starts[line]] * sign;
    }
  }

  void scatter(const T* tile, T* part, int64_t first, int64_t count) const {
    const T scale = is_inverse_ ? 1 / static_cast<T>(length_) : 1;
    for (int64_t line = 0; line < count; ++line) {
      T* target = part + start_of(first + line, written_);
      for (int64_t k = 0; k < written_; ++k) target[k * step_] = tile[k * width_ + line] * scale;
    }
  }

  int64_t read_, written_, length_, step_, lines_;
  bool is_inverse_;
  Plan<T> plan_;
  int64_t width_;
};

/// "FFT", "IFFT", "RFFT" or "IRFFT", over the last `axes`.
struct Kind {
  bool is_inverse() const { return name[0] == 'I'; }
  int operand_parts() const { return name == "RFFT" ? 1 : 2; }
  int result_parts() const { return name == "IRFFT" ? 1 : 2; }

  std::string name;
  int axes = 1;
};

template <class T>
class Transform final : public Schedule {
 public:
  Transform(const Kind& kind, const Shape& from, const Shape& to) : kind_(kind), elements_(element_count(to)) {
    // A real side is always next to the sweep along the last axis.
    const int last = to.size() - 1;
    const bool ends_real = kind.result_parts() == 1;
    const Shape& spectrum = ends_real ? from : to;
    if (!ends_real) sweeps_.emplace_back(from, to, last, kind.is_inverse());
    for (int back = 1; back < kind.axes; ++back)
      sweeps_.emplace_back(spectrum, spectrum, last - back, kind.is_inverse());
    if (ends_real) sweeps_.emplace_back(from, to, last, true);
    if (ends_real && kind.axes > 1) between_ = (element_count(from) + 15) / 16 * 16;
    for (const Sweep<T>& sweep : sweeps_) {
      tile_scratch_ = std::max(tile_scratch_, sweep.scratch());
      tiles_ = std::max(tiles_, sweep.tiles());
    }
  }

  int workers(int available) const override {
    constexpr int64_t worth_a_thread = 1 << 13;
    return static_cast<int>(std::min<int64_t>({available, tiles_, 1 + elements_ / worth_a_thread}));
  }
  int64_t scratch_bytes(int workers) const override {
    const int64_t elements = checked_add(checked_multiply(2, between_), checked_multiply(workers, tile_scratch_));
    return checked_multiply(elements, sizeof(T));
  }

  void prepare() const override {
    if (is_tabulated_) return;
    const std::scoped_lock lock(tabulating_);
    if (is_tabulated_) return;
    for (Sweep<T>& sweep : sweeps_) sweep.tabulate();
    is_tabulated_ = true;
  }

  void run(std::byte* const* slots, std::byte* scratch, int workers, const Options& options) const override {
    const auto parts_at = [&](int slot, int count) {
      return Pair<T*>{reinterpret_cast<T*>(slots[slot]), count == 1 ? nullptr : reinterpret_cast<T*>(slots[slot + 1])};
    };
    T* const memory = reinterpret_cast<T*>(scratch);
    Pair<T*> from = parts_at(kind_.result_parts(), kind_.operand_parts());
    for (const Sweep<T>& sweep : sweeps_) {
      const bool is_between = between_ > 0 && &sweep != &sweeps_.back();
      const Pair<T*> to = is_between ? Pair<T*>{memory, memory + between_} : parts_at(0, kind_.result_parts());
      cpu::share_work(options, workers, sweep.tiles(), [&](int worker, int64_t tile) {
        sweep.run(from, to, tile, memory + 2 * between_ + worker * tile_scratch_);
      });
      from = to;
    }
  }

  std::string describe() const override {
    return join({kind_.name, " over ", kind_.axes, kind_.axes == 1 ? " axis" : " axes"});
  }

 private:
  Kind kind_;
  mutable std::vector<Sweep<T>> sweeps_;
  mutable std::mutex tabulating_;
  mutable std::atomic<bool> is_tabulated_ = false;
  /// `between_` is the room for each part of a spectrum that is not the result.
  int64_t elements_, between_ = 0, tile_scratch_ = 0, tiles_ = 1;
};

class Step final : public lowering::NumericalStep {
 public:
  Step(Kind kind, const Dims& lengths)
      : NumericalStep(
            "fft", join({"fft_length = ", text::array(lengths), ", fft_type = #stablehlo<fft_type ", kind.name, ">"}),
            kind.operand_parts(), kind.result_parts()),
        kind_(std::move(kind)) {}

  Ref<const Schedule> on_host(const List<Buffer>& operands) const override {
    const Shape &from = operands.back().shape, &to = operands[0].shape;
    if (operands[0].type == DType::f32) return make<const Transform<float>>(kind_, from, to);
    return make<const Transform<double>>(kind_, from, to);
  }

 private:
  Kind kind_;
};

}  // namespace fourier

PLAIT_API void lowering::add_fourier_rules(Rules& rules) {
  rules.add("stablehlo.fft", Sees::numbers, [](const Op& op) {
    const Dims lengths = dims_of(op.attributes.integers("fft_length"));
    const fourier::Kind kind{op.attributes.text("fft_type"), lengths.size()};
    Dims halved = lengths, shape = op[0].shape();
    if (halved.back() != 0) halved.back() = halved.back() / 2 + 1;
    const Dims &before = kind.result_parts() == 1 ? halved : lengths,
               &after = kind.operand_parts() == 1 ? halved : lengths;

    const int first = shape.size() - kind.axes;
    for (int at = 0; at < kind.axes; ++at) {
      shape[first + at] = op.equate(shape[first + at], before[at], {"fft_length must fit, but axis ", first + at});
    }
    const Value operand = op[0].map([&](const Array& part) { return with_shape(part, shape); });
    shape.back() = after.back();
    return Values{make<const fourier::Step>(kind, lengths)->apply({operand}, shape)};
  });
}

}  // namespace plait::detail::hlo
