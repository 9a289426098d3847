// How the axes of a kernel are spread over threads, blocks and loops.
#pragma once

#include <string>

#include <plait/bind/access.hpp>

namespace plait::detail::cuda {

/// A block covers a tile of two axes, `x` and `y`, and one position of each other axis. Each thread holds `rows` by
/// `groups * width` elements of the tile in registers.
struct Mapping {
  int elements() const { return groups * width; }

  // What the source depends on.

  /// no_axis if the kernel has too few.
  int x = no_axis, y = no_axis;
  /// Neighbours along x that a thread holds, and whether it moves them in one access.
  int width = 1;
  bool vectors = false;
  int groups = 1, rows = 1;
  /// Operands that are contiguous along y pass through shared memory.
  bool transposes = false;
  /// A reduction along x spans more than a warp.
  bool spans_warps = false;
  /// The outermost loops are shared among blocks, so each pass over them is a launch.
  bool split = false;
  bool wide_index = false;
  /// The axes whose tiles are different blocks, the one that changes fastest first.
  List<int> grid;
  /// The other axes that have more than one tile, the outermost first.
  List<int> loops;
  Axes looped;

  // What it does not.

  int threads_x = 1, threads_y = 1;
  PerAxis tile, tiles;
  /// The blocks that share each outermost loop.
  int64_t parts = 1;
  int64_t blocks = 1;
};

/// Whether a thread moves all of its neighbours along `x` at once.
inline bool moves_vectors(const Access& access, int x) {
  return access.address.strides[x] == access.bytes && !access.scattered.has(x) && !access.in_piece;
}

/// One thread folds a whole axis that is `in_order`, and a float would lose too much along a long one.
inline bool folds_in_double(const Nest& nest, const Item& item) {
  constexpr int64_t longest_in_float = 1024;
  return item.type == DType::f32 && item.reducer->step == nullptr && item.reduced.meets(nest.order.in_order) &&
         nest.extents.volume(item.reduced) > longest_in_float;
}

/// The side of a tile that is transposed.
inline constexpr int square_side = 64;

/// It depends on sizes, strides and alignment, and not on the GPU. The order of a reduction does not depend on
/// alignment either.
Mapping choose_mapping(const Nest& nest, const Binding& binding);

std::string describe(const Nest& nest, const Mapping& mapping);

}  // namespace plait::detail::cuda
