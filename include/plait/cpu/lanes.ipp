// Chooses the axis for the SIMD lanes, by estimating the kernel's cost with each.
#pragma once

#include <plait/cpu/move.hpp>
#include <plait/cpu/products.hpp>

namespace plait::detail::cpu {
namespace lanes {

// In vector instructions. They are the same for every instruction set, which only needs the comparison to come out
// right.
inline constexpr int64_t width = 16, smallest_square = 4;
inline constexpr double access_cost = 2, unweave_cost = 6, transpose_cost = 8, scalar_cost = 2 * width;
inline constexpr double row_cost = 5, horizontal_cost = 14;
/// For the part of a vector at the end of a row. Few instruction sets have masks for elements of less than 4 bytes.
inline constexpr double map_tail_cost = 6, access_tail_cost = 3, narrow_tail_cost = 7;
/// A tile that is transposed from longer rows than this lies in the second-level cache, which slows every pass.
inline constexpr int64_t longest_near_row = 16;
inline constexpr double far_tile_factor = 1.25;

/// The cost of covering `box` row by row.
inline PLAIT_COLD double sweep_cost(const Nest& nest, Axes box, int column, double per_vector, double per_row,
                                    double tail_cost = 0) {
  const int64_t vectors = (nest.extents[column] - 1) / width + 1;
  if (nest.extents[column] % width != 0) per_row += tail_cost;
  return static_cast<double>(nest.extents.volume(box.without(column))) *
         (static_cast<double>(vectors) * per_vector + per_row);
}

inline PLAIT_COLD double access_work(const Nest& nest, const Tiling& tiling, const Access& access) {
  const int column = tiling.innermost(access.axes);
  const int64_t stride = access.address.strides[column];
  if (access.scattered.has(column)) return sweep_cost(nest, access.axes, column, scalar_cost, row_cost);
  if (stride == access.bytes) {
    return sweep_cost(nest, access.axes, column, access_cost, 0,
                      access.bytes < 4 ? narrow_tail_cost : access_tail_cost);
  }
  const int nearest = nearest_axis(access.address.strides, access.axes);
  const int64_t step = access.address.strides[nearest];
  const bool transposes = (step == access.bytes || step == -access.bytes) &&
                          (nearest == column || nest.extents[nearest] >= smallest_square);
  const double cost = unweaves(stride, access.bytes) ? unweave_cost : transposes ? transpose_cost : scalar_cost;
  return sweep_cost(nest, access.axes, column, access.scattered.empty() ? cost : scalar_cost, 0);
}

/// What follows a reduction that no tile can hold reads the inputs again.
inline PLAIT_COLD int passes_over_inputs(const Nest& nest) {
  const Axes revisited = revisited_axes(nest);
  int passes = 1;
  for (const Item& item : nest.items) {
    if (item.twin < 0 && nest.extents.volume(item.reduced & revisited) > cached_row_bytes / size_of(item.type))
      ++passes;
  }
  return passes;
}

inline PLAIT_COLD bool has_far_tile(const Nest& nest, const Tiling& tiling) {
  bool is_far = false;
  for_each_access(nest, [&](const Access& access) {
    const int nearest = nearest_axis(access.address.strides, access.axes);
    is_far |= nearest != tiling.innermost(access.axes) && nest.extents[nearest] > longest_near_row;
  });
  return is_far;
}

}  // namespace lanes

PLAIT_API PLAIT_COLD double estimate_work(const Nest& nest, const Tiling& tiling) {
  using namespace lanes;
  const int passes = passes_over_inputs(nest);
  double work = 0;
  for_each_access(
      nest, [&](const Access& access) { work += (access.is_output ? 1 : passes) * access_work(nest, tiling, access); });
  for (const Item& item : nest.items) {
    if (item.twin >= 0) continue;
    const int column = tiling.innermost(item.box());
    if (item.kind == Item::Kind::map) {
      work += sweep_cost(nest, item.box(), column, access_cost + cost_of(*item.program), row_cost, map_tail_cost);
    } else if (is_matrix_product(nest, item)) {
      work += static_cast<double>(nest.extents.volume(item.box())) / width;
    } else if (item.kind == Item::Kind::reduce) {
      const double per_row = item.reduced.has(column) ? horizontal_cost * item.reducer->identity.size() : 0;
      work += sweep_cost(nest, item.box(), column, 1 + cost_of(item.reducer->of_elements().body), per_row);
    } else if (item.kind == Item::Kind::formula) {
      work += sweep_cost(nest, item.box(), column, scalar_cost, row_cost);
    } else if (item.kind == Item::Kind::concat) {
      work += sweep_cost(nest, item.box(), column, 1, row_cost * (item.axis == column ? item.pieces.size() : 1));
    }
  }
  return has_far_tile(nest, tiling) ? far_tile_factor * work : work;
}

PLAIT_API PLAIT_COLD List<int> choose_lanes(const Nest& nest, Tiling& tiling) {
  List<int> nearest = nearest_first(nest);
  tiling.layout = nearest;
  tiling.work = estimate_work(nest, tiling);
  for (int at = 1; at < nearest.size() && !nest.order.in_order.has(nearest[at]); ++at) {
    Tiling other;
    other.layout = nearest;
    other.layout.erase(at);
    other.layout.insert(0, nearest[at]);
    other.work = estimate_work(nest, other);
    if (other.work < tiling.work) tiling = other;
  }
  for (const int axis : nest.order.in_order & nest.axes) {
    if (!ordered_takes_lanes(nest.extents[axis])) continue;
    tiling.layout.erase(tiling.layout.find(axis));
    tiling.layout.insert(0, axis);
    tiling.work = estimate_work(nest, tiling);
  }
  return nearest;
}

}  // namespace plait::detail::cpu
