#pragma once

#include <bit>

#include <plait/bind/access.hpp>
#include <plait/bind/stages.hpp>
#include <plait/cuda/code.hpp>
#include <plait/cuda/mapping.hpp>

namespace plait::detail::cuda {

class Mapper {
 public:
  Mapper(const Nest& nest, const Binding& binding) : nest_(nest), binding_(binding), nearest_(nearest_first(nest)) {
    for (const Item& item : nest.items) reduced_ |= item.reduced;
    // Those axes are loops that each thread runs by itself.
    while (!nearest_.empty() && nest.order.in_order.has(nearest_.back())) nearest_.pop_back();
  }

  PLAIT_COLD Mapping run() {
    if (!nearest_.empty()) map_.x = nearest_[0];
    choose_width();
    choose_y();
    size_block();
    assign_other_axes();
    share_loops();
    choose_index_width();
    return std::move(map_);
  }

 private:
  static constexpr int warp = 32, usual_threads = 256;
  /// More threads would leave each too few registers to keep its part of a row.
  static constexpr int max_threads = 512;
  /// What a thread keeps of one value, and of all that are live at once. It has 512 bytes of registers in the largest
  /// block, and needs the rest for addresses and arithmetic.
  static constexpr int kept_bytes = 64, all_kept_bytes = 320;
  /// Loads that a thread has in flight when it cannot use vectors.
  static constexpr int unroll = 4;
  /// A shorter axis would leave most of a transposed tile, or of a column's threads, idle.
  static constexpr int64_t short_extent = 16;
  /// A few for each processor of the largest GPUs.
  static constexpr int64_t enough_blocks = 512;
  /// A block's share of a loop is at least this many tiles, or a second launch would cost more than it saves.
  static constexpr int64_t tiles_per_part = 4;

  static int64_t ceiling(int64_t count, int64_t divisor) { return (count - 1) / divisor + 1; }

  /// The least power of two that covers `count`, up to `most`.
  static int covering(int64_t count, int most) {
    return count >= most ? most : static_cast<int>(std::bit_ceil(static_cast<std::uint64_t>(count)));
  }

  static int register_bytes(const Item& item) { return size_of(item.type) == 8 ? 8 : 4; }

  /// All operands that are contiguous along x use vectors, or none does: a choice for each would multiply the variants.
  PLAIT_COLD void choose_width() {
    int widest = 0;
    for_each_access(nest_, [&](const Access& access) {
      if (moves_vectors(access, map_.x) && access.bytes > widest) widest = access.bytes;
    });
    if (widest == 0) return;
    const int width = widest == 1 ? vector_bytes / 2 : vector_bytes / widest;
    if (nest_.extents[map_.x] % width != 0) return;
    map_.vectors = true;
    for_each_access(nest_, [&](const Access& access) {
      if (!moves_vectors(access, map_.x)) return;
      int64_t bits = access.address.offset;
      if (access.slot != staged_slot) bits += reinterpret_cast<std::intptr_t>(binding_.buffers[access.slot].data);
      for (const int axis : access.axes.without(map_.x)) bits |= access.address.strides[axis];
      map_.vectors &= (bits | access.weight) % (int64_t{width} * access.bytes) == 0;
    });
    // Which elements a thread holds decides the order of a reduction, and an address must not change that.
    if (map_.vectors || !reduced_.empty()) map_.width = width;
  }

  PLAIT_COLD void choose_y() {
    const int x = map_.x;
    for_each_access(nest_, [&](const Access& access) {
      const int nearest = nearest_axis(access.address.strides, access.axes);
      if (nearest == x || !access.axes.has(x) || access.address.strides[nearest] != access.bytes) return;
      if (access.is_output || access.in_piece || !access.scattered.empty() || !nearest_.contains(nearest)) return;
      if (nest_.extents[x] < short_extent || nest_.extents[nearest] < short_extent) return;
      map_.y = nearest;
      map_.transposes = true;
    });
    if (map_.transposes) return;

    // An axis that must be whole comes first, and then a long one that is reduced down columns.
    Axes wanted = (nest_.order.whole & nest_.axes).without(x) - nest_.order.in_order;
    for (const Item& item : nest_.items) {
      if (!wanted.empty() || reduced_.has(x) || !item.axes.has(x)) continue;
      for (const int axis : item.reduced - nest_.order.in_order) {
        if (nest_.extents[axis] >= short_extent) wanted.add(axis);
      }
    }
    const bool any = wanted.empty();
    for (const int axis : nearest_) {
      if (axis == x || !(any || wanted.has(axis))) continue;
      if (map_.y == no_axis || nest_.extents[axis] > nest_.extents[map_.y]) map_.y = axis;
      if (any && !reduced_.has(axis) && nest_.extents[axis] >= ceiling(2 * usual_threads, nest_.extents[x])) {
        map_.y = axis;
        return;
      }
    }
  }

  PLAIT_COLD void size_block() {
    if (map_.transposes) {
      if (map_.width > square_side / warp) map_.width = square_side / warp;
      map_.groups = square_side / warp / map_.width;
      map_.threads_x = warp;
      map_.threads_y = usual_threads / warp;
      map_.rows = square_side / map_.threads_y;
      return;
    }
    const int64_t vectors = nest_.extents[map_.x] / map_.width;
    if (reduced_.has(map_.x)) {
      size_row(vectors);
    } else {
      if (map_.width == 1 && vectors >= int64_t{warp} * unroll) map_.groups = unroll;
      map_.threads_x = covering(ceiling(vectors, map_.groups), reduced_.has(map_.y) ? warp : usual_threads / 2);
    }
    if (map_.y == no_axis) {
      if (map_.threads_x < warp) map_.threads_x = warp;
      return;
    }
    const int64_t height = nest_.extents[map_.y];
    if (map_.elements() == 1 ||
        (!reduced_.has(map_.x) && map_.elements() <= unroll && (reduced_.has(map_.y) || height <= unroll))) {
      map_.rows = unroll;
    }
    map_.threads_y = covering(ceiling(height, map_.rows), map_.spans_warps ? 1 : usual_threads / map_.threads_x);
    // A shuffle needs all the threads of a warp.
    if (map_.threads_x * map_.threads_y < warp) map_.threads_y = warp / map_.threads_x;
  }

  /// The most bytes of registers that one position of x takes at once. Every load counts from the start, since the
  /// compiler issues them early.
  PLAIT_COLD int live_bytes() const {
    const int count = nest_.items.size();
    List<int> last_use(count);
    for (int id = 0; id < count; ++id) {
      for (const int operand : nest_.items[id].operands) last_use[operand] = id;
    }
    for (const Output& output : nest_.outputs) last_use[output.item] = count;

    List<int> change(count + 1);
    for (int id = 0; id < count; ++id) {
      const Item& item = nest_.items[id];
      if (!item.axes.has(map_.x) || item.in_piece) continue;
      change[item.kind == Item::Kind::load ? 0 : id] += register_bytes(item);
      change[last_use[id]] -= register_bytes(item);
    }
    int live = 0, most = 0;
    for (const int bytes : change) {
      live += bytes;
      if (live > most) most = live;
    }
    return most;
  }

  /// Part of a warp, a warp or a block for each row: the fewest threads that can keep it in registers.
  PLAIT_COLD void size_row(int64_t vectors) {
    int widest = 4;
    for (const Item& item : nest_.items) {
      if (item.axes.has(map_.x) && register_bytes(item) > widest) widest = register_bytes(item);
    }
    if (vectors > warp) map_.groups = kept_bytes / widest / (map_.width == 1 ? 2 : map_.width);
    while (map_.groups > 1 && map_.elements() * live_bytes() > all_kept_bytes) map_.groups /= 2;
    const int64_t threads = ceiling(vectors, map_.groups);
    map_.spans_warps = threads > warp;
    if (!map_.spans_warps) {
      map_.threads_x = covering(threads, warp);
    } else {
      map_.threads_x = threads <= max_threads ? static_cast<int>(ceiling(threads, warp)) * warp : usual_threads;
    }
  }

  PLAIT_COLD void assign_other_axes() {
    for (int axis = 0; axis < Axes::capacity; ++axis) map_.tile[axis] = 1;
    map_.tile[map_.x] = int64_t{map_.threads_x} * map_.elements();
    map_.tile[map_.y] = int64_t{map_.threads_y} * map_.rows;

    Axes independent = nest_.axes;
    for (const Output& output : nest_.outputs) independent = independent & output.address.strides.axes();
    for (const Item& item : nest_.items) {
      if (item.kind == Item::Kind::reduce) independent = independent & item.axes;
    }
    Axes left;
    for (const int axis : nearest_first(nest_)) {
      map_.tiles[axis] = ceiling(nest_.extents[axis], map_.tile[axis]);
      if (independent.has(axis)) map_.grid.push_back(axis);
      if (!independent.has(axis) && map_.tiles[axis] > 1) left.add(axis);
    }
    map_.blocks = map_.tiles.volume(independent);
    map_.looped = left;
    // The longest loop goes outermost, where blocks can share it.
    while (!left.empty()) {
      int next = no_axis;
      for (const int axis : left) {
        if (!nest_.order.outside[axis].meets(left) && map_.tiles[axis] > map_.tiles[next]) next = axis;
      }
      map_.loops.push_back(next);
      left = left.without(next);
    }
  }

  PLAIT_COLD void share_loops() {
    if (map_.loops.empty() || map_.blocks >= enough_blocks) return;
    for (const Item& item : nest_.items) {
      if (item.reduced.meets(nest_.order.in_order) && !item.axes.meets(map_.looped)) return;
    }
    const int64_t tiles = map_.tiles[map_.loops[0]];
    const int64_t worth = map_.tiles.volume(map_.looped) / tiles_per_part;
    map_.parts = 2 * enough_blocks / map_.blocks;
    if (map_.parts > tiles) map_.parts = tiles;
    if (map_.parts > worth) map_.parts = worth;
    // In a later launch each block folds the results of all parts, which must stay less work than its own share.
    while (reduced_.meets(map_.looped) && 2 * map_.parts * map_.parts > nest_.extents.volume(map_.looped)) {
      map_.parts /= 2;
    }
    map_.split = map_.parts >= tiles_per_part;
    if (!map_.split) map_.parts = 1;
    map_.blocks *= map_.parts;
  }

  PLAIT_COLD void choose_index_width() {
    constexpr int64_t limit = INT32_MAX / 2;
    if (map_.blocks > INT32_MAX)
      fail({"cuda: a kernel would need ", map_.blocks, " blocks, and a grid has fewer than 2^31"});
    // A reduction of misaligned operands is rare, and not worth a variant for each width.
    map_.wide_index = map_.width > 1 && !map_.vectors;
    for (const int axis : nest_.axes) map_.wide_index |= nest_.extents[axis] > limit;
    for_each_access(nest_, [&](const Access& access) {
      int64_t reach = 0;
      for (const int axis : access.axes) {
        const int64_t stride = access.address.strides[axis] / access.bytes;
        reach += (stride < 0 ? -stride : stride) * (nest_.extents[axis] - 1);
      }
      map_.wide_index |= reach > limit;
    });
  }

  const Nest& nest_;
  const Binding& binding_;
  List<int> nearest_;
  Axes reduced_;
  Mapping map_;
};

PLAIT_API PLAIT_COLD Mapping choose_mapping(const Nest& nest, const Binding& binding) {
  return Mapper(nest, binding).run();
}

PLAIT_API PLAIT_COLD std::string describe(const Nest& nest, const Mapping& mapping) {
  Axes reduced;
  for (const Item& item : nest.items) reduced |= item.reduced;
  std::string text = "map";
  if (reduced.has(mapping.x)) {
    text = mapping.spans_warps ? "rows by block" : mapping.threads_x == 32 ? "rows by warp" : "rows by part of a warp";
    text += mapping.looped.has(mapping.x) ? ", streamed" : ", kept in registers";
  } else if (!reduced.empty()) {
    text = "columns";
  }
  if (mapping.transposes) text += ", transposed in shared memory";
  if (mapping.split) append(text, {", split over ", mapping.parts, " blocks"});
  append(text, {"; ", mapping.blocks, " blocks of ", mapping.threads_y, " x ", mapping.threads_x,
                " threads, each with ", mapping.rows, " x ", mapping.elements(), " elements, ",
                mapping.vectors ? mapping.width : 1, " to an access"});
  if (mapping.wide_index) text += "; 64-bit indices";
  return text;
}

}  // namespace plait::detail::cuda
