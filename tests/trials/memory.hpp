// Tensors with awkward strides, inside blocks that show any write beside them.
#pragma once

#include <cstring>
#include <limits>
#include <vector>

#include "compare.hpp"
#include "random.hpp"

namespace trials {

using namespace plait;
using namespace plait::detail;

enum class Fill : std::uint8_t {
  integers,   ///< from -4 to 4
  fractions,  ///< likewise, so that the order of a sum shows in its bits
  extremes,   ///< fractions, and now and then a type's limits, a NaN, an infinity, a subnormal or -0
};

enum class Strides : std::uint8_t { dense, any, any_or_zero };

template <class T>
T element_for(Random& random, Fill fill) {
  using Limits = std::numeric_limits<T>;
  const std::uint64_t bits = random.bits();
  const int whole = static_cast<int>(bits % 9) - 4;
  if (fill == Fill::extremes && (bits >> 8U) % 16 == 0) {
    return random.among<T>({Limits::max(), Limits::lowest(), Limits::infinity(), Limits::quiet_NaN(),
                            Limits::denorm_min(), static_cast<T>(-0.0F)});
  }
  if (!Floating<T> || fill == Fill::integers) return static_cast<T>(std::is_same_v<T, bool> ? whole & 1 : whole);
  return static_cast<T>(static_cast<double>(bits >> 11U) * 0x1p-50 - 4);
}

/// A tensor in a larger block of random values, dense or with its axes turned, reversed, spaced out or repeated.
struct Memory {
  Memory(Random& random, Device device, DType type, const Shape& shape, Strides kind, Fill fill) {
    const bool dense = random.one_in(2) || kind == Strides::dense;
    const std::vector<int> order = random.permutation(shape.size());
    const bool turned = random.one_in(2) && !dense;
    Shape strides = shape;
    int64_t extent = 1, origin = dense ? 0 : random.below(3);
    for (int at = shape.size() - 1; at >= 0; --at) {
      const int axis = turned ? order[static_cast<std::size_t>(at)] : at;
      const int step = dense ? 1 : random.among({1, 1, 1, -1, 2, -3, kind == Strides::any_or_zero ? 0 : 1});
      strides[axis] = step * extent;
      const int64_t reach = std::abs(strides[axis]) * std::max<int64_t>(shape[axis] - 1, 0);
      if (step < 0) origin += reach;
      extent += reach + (dense ? 0 : random.below(2));
    }
    has_slack = !dense;
    const int64_t count = extent + (dense ? 0 : 3);
    original.resize(static_cast<std::size_t>(count * size_of(type)));
    Random values(random.bits());
    visit(type, [&]<class T>(T) {
      for (int64_t at = 0; at < count; ++at) reinterpret_cast<T*>(original.data())[at] = element_for<T>(values, fill);
    });
    buffer = {type, nullptr, shape, strides, device};
    place(origin * size_of(type), 0);
  }

  /// The same elements and strides, so many elements further from a cache line.
  Memory shifted(int64_t elements) const {
    Memory copy = *this;
    copy.place(buffer.data - block->buffer.data, elements);
    return copy;
  }

  ElementsRef elements() const { return make<const Elements>(buffer, block); }

  /// Undoes the writes to `buffer`.
  void restore() const {
    const ElementsRef near = on_host(*block);
    for (const int64_t offset : offsets_of(buffer)) {
      const int64_t at = buffer.data - block->buffer.data + offset;
      Scalar::load(buffer.type, original.data() + at).store(near->buffer.data + at);
    }
    if (!buffer.device.is_cpu()) transfer(*near, *block, nullptr);
  }
  bool is_intact() const { return std::memcmp(on_host(*block)->buffer.data, original.data(), original.size()) == 0; }

  ElementsRef block;
  Buffer buffer;
  /// Whether the block goes on after the last element.
  bool has_slack = false;
  std::vector<std::byte> original;

 private:
  void place(int64_t origin, int64_t shift) {
    const int64_t width = size_of(buffer.type), count = std::ssize(original) / width;
    const ElementsRef room = allocate(buffer.type, {count + shift}, nullptr, buffer.device);
    block =
        make<const Elements>(Buffer{buffer.type, room->buffer.data + shift * width, {count}, {1}, buffer.device}, room);
    transfer(Elements({buffer.type, original.data(), {count}, {1}}, {}), *block, nullptr);
    buffer.data = block->buffer.data + origin;
  }
};

}  // namespace trials
