// Grows a tile, axis by axis in the order of need, until its largest value fills a share of the first-level cache.
#pragma once

#include <plait/cpu/products.hpp>
#include <plait/ops/link.hpp>
#include <plait/ops/product_loops.hpp>

namespace plait::detail::cpu {

class Tiler {
 public:
  PLAIT_COLD explicit Tiler(const Nest& nest) : nest_(nest) {}

  PLAIT_COLD Tiling run() {
    if (has_matrix_product(nest_)) {
      const List<int> nearest = tile_products(nest_, tiling_);
      fix_ordered_tiles();
      order_loops(nearest);
      return std::move(tiling_);
    }
    const List<int> nearest = choose_lanes(nest_, tiling_);
    for (int axis = 0; axis < Axes::capacity; ++axis) {
      tiling_.tile[axis] = nest_.order.whole.has(axis) ? nest_.extents[axis] : 1;
    }
    fix_ordered_tiles();
    size_tile();
    order_loops(nearest);
    return std::move(tiling_);
  }

 private:
  /// Two or three values fit the first-level cache. With smaller tiles, the calls of blocks cost more than that saves.
  static constexpr int64_t value_bytes = 16 << 10;
  /// A chain keeps its values in registers too, and costs more to start.
  static constexpr int64_t chain_bytes = 32 << 10;
  /// A row up to this size is kept for all passes over it. That spills to the second level, but recomputes nothing.
  static constexpr int64_t row_bytes = 64 << 10;
  /// A tile is one thread's, so it may take `cached_row_bytes` only where that leaves this many to share.
  static constexpr int64_t many_tiles = 64;
  /// A transposed tile has at least this many elements a side, so that both sides read whole cache lines.
  static constexpr int64_t square_side = 64;
  /// Starting a row costs a block little beside this many elements.
  static constexpr int64_t long_row = 256;
  /// An axis this short is not worth a loop.
  static constexpr int64_t short_extent = 16;
  /// Accumulators are loaded and stored once for this many rows.
  static constexpr int64_t rows_per_fold = 4;

  PLAIT_COLD void fix_ordered_tiles() {
    for (const int axis : nest_.order.in_order & nest_.axes) tiling_.tile[axis] = ordered_tile(nest_.extents[axis]);
  }

  PLAIT_COLD void size_tile() {
    const int lanes = tiling_.innermost(nest_.axes);
    Axes reduced;
    bool is_chain = true;
    const Links* last_links = nullptr;
    int between = -nest_.outputs.size();
    for (const Item& item : nest_.items) {
      if (item.twin >= 0) continue;
      reduced |= item.reduced;
      windows_ |= window_axes(nest_, item);
      if (item.kind == Item::Kind::load || item.box().empty()) continue;
      if (!item.axes.empty()) ++between;
      const Links* links = item.kind == Item::Kind::map ? item.program->links : nullptr;
      is_chain =
          is_chain && links != nullptr && (last_links == nullptr || last_links->element_bytes == links->element_bytes);
      last_links = links;
    }
    Axes transposed;
    for_each_access(nest_, [&](const Access& access) {
      const int nearest = nearest_axis(access.address.strides, access.axes);
      if (nearest != tiling_.innermost(access.axes) && !access.scattered.has(lanes)) transposed.add(nearest);
    });
    const bool direct = between <= 0 && transposed.empty() && nest_.outputs.size() == 1;
    int64_t budget = is_chain && between > 0 ? chain_bytes : value_bytes;
    for (const Item& item : nest_.items) {
      if (!item.reduced.has(lanes) || item.reducer->product == nullptr) continue;
      // A product of a matrix and a vector keeps nothing of the size of its tile.
      grow(tiling_.innermost(item.axes), ProductLoops::rows_together, row_bytes);
      if (direct) budget = row_bytes;
    }

    grow(lanes, short_extent, INT64_MAX);
    grow(lanes, square_side, row_bytes);
    for (const int axis : tiling_.layout) {
      if (nest_.extents[axis] <= short_extent && (reduced | transposed).has(axis)) grow(axis, short_extent, row_bytes);
    }
    keep_on_chip(revisited_axes(nest_) - nest_.order.in_order, lanes);
    for (const int axis : transposed) {
      if (nest_.extents[axis] <= short_extent) continue;
      // The prefetchers need long runs, so a transposed tile is left to the second level.
      grow(axis, nest_.extents[axis] <= long_row ? long_row : square_side, row_bytes);
      grow(lanes, long_row, row_bytes);
    }
    grow(lanes, long_row, budget);
    for (const Item& item : nest_.items) {
      if (item.axes.has(lanes)) grow(tiling_.innermost(item.reduced), rows_per_fold, budget);
    }
    for (const int axis : tiling_.layout) grow(axis, INT64_MAX, budget);
  }

  /// Makes the axes that are passed over more than once whole, if all of them fit.
  PLAIT_COLD void keep_on_chip(Axes axes, int lanes) {
    const bool are_many_rows = axes.has(lanes) && nest_.extents.volume(nest_.axes - axes) >= many_tiles;
    const int64_t room = are_many_rows ? cached_row_bytes : row_bytes;
    const PerAxis before = tiling_.tile;
    for (const int axis : axes) tiling_.tile[axis] = nest_.extents[axis];
    for (const int axis : axes) {
      if (bytes_per_step(axis) <= room / nest_.extents[axis]) continue;
      tiling_.tile = before;
      return;
    }
    // Whole columns leave room only for short rows, which are slow to fetch and to stream.
    if (!axes.empty() && nest_.extents[lanes] / long_row >= many_tiles) {
      grow(lanes, long_row, cached_row_bytes);
    }
  }

  /// The windows of such a load overlap in the cache, as they do in memory.
  PLAIT_COLD bool is_read_in_place(const Item& item) const {
    return item.kind == Item::Kind::load && item.affine.strides[tiling_.innermost(item.axes)] == size_of(item.type);
  }

  /// What each step along `axis` adds to the largest value that varies along it.
  PLAIT_COLD int64_t bytes_per_step(int axis) const {
    int64_t largest = 1;
    const auto weigh = [&](Axes axes, DType type) {
      const int64_t elements = axes.has(axis) ? tiling_.tile.volume(axes.without(axis)) : 0;
      const int64_t bytes = elements > INT32_MAX ? INT32_MAX : elements * size_of(type);
      if (bytes > largest) largest = bytes;
    };
    for (const Item& item : nest_.items) {
      weigh(is_read_in_place(item) ? item.axes - windows_ : item.axes, item.type);
      if (item.kind != Item::Kind::reduce) continue;
      const Axes lanes = Axes::only(tiling_.innermost(item.box()));
      for (const int id : item.operands) {
        // An operand that is the same in all lanes is spread over them.
        const Item& operand = nest_.items[id];
        if (!operand.axes.covers(lanes)) weigh(operand.axes | lanes, operand.type);
      }
      weigh(item.box() - windows_, nest_.items[item.operands[0]].type);
    }
    for (const Output& output : nest_.outputs) weigh(output.address.strides.axes(), nest_.items[output.item].type);
    return largest;
  }

  /// Grows the tile along `axis` to at most `wanted` and `budget`, in whole vectors, with tiles of about one size.
  PLAIT_COLD void grow(int axis, int64_t wanted, int64_t budget) {
    if (nest_.order.in_order.has(axis)) return;
    const int64_t extent = nest_.extents[axis];
    const int64_t room = budget / bytes_per_step(axis);
    int64_t size = wanted < room ? wanted : room;
    if (size >= extent) {
      size = extent;
    } else if (size >= short_extent) {
      const int64_t unit = size >= square_side ? square_side : short_extent;
      const int64_t tiles = (extent - 1) / (size / unit * unit) + 1;
      size = ((extent - 1) / tiles / unit + 1) * unit;
    }
    if (size > tiling_.tile[axis]) tiling_.tile[axis] = size;
  }

  /// The loops follow memory, as far as the planner's order lets them.
  PLAIT_COLD void order_loops(const List<int>& nearest) {
    Axes left = nest_.axes;
    while (!left.empty()) {
      int next = no_axis;
      for (const int axis : nearest) {
        if (left.has(axis) && !nest_.order.outside[axis].meets(left)) next = axis;
      }
      left = left.without(next);
      if (tiling_.tile[next] == nest_.extents[next]) continue;
      tiling_.loops.push_back(next);
      tiling_.looped.add(next);
    }
  }

  const Nest& nest_;
  Tiling tiling_;
  Axes windows_;
};

PLAIT_API PLAIT_COLD Tiling choose_tiling(const Nest& nest) { return Tiler(nest).run(); }

PLAIT_API PLAIT_COLD Axes revisited_axes(const Nest& nest) {
  Axes revisited;
  List<Axes> reduced_behind;
  for (const Item& item : nest.items) {
    Axes behind;
    for (const int operand : item.operands) behind |= reduced_behind[operand];
    revisited |= behind & item.box();
    reduced_behind.push_back(behind | item.reduced);
  }
  return revisited;
}

PLAIT_API PLAIT_COLD int Tiling::innermost(Axes axes) const {
  for (const int axis : layout) {
    if (axes.has(axis)) return axis;
  }
  return no_axis;
}

}  // namespace plait::detail::cpu
