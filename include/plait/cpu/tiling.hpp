// Which axis takes the SIMD lanes, how the loops nest, and how large a tile is.
#pragma once

#include <plait/bind/access.hpp>
#include <plait/cpu/backend.hpp>

namespace plait::detail::cpu {

/// It follows from sizes and strides alone, so the order of a reduction never depends on threads or addresses.
struct Tiling {
  /// The one of `axes` that is contiguous in a tile of them, or no_axis.
  int innermost(Axes axes) const;

  /// The axes as a tile lays them out: the one with the lanes first.
  List<int> layout;
  /// The axes that have more than one tile, the outermost loop first.
  List<int> loops;
  Axes looped;
  PerAxis tile;
  /// An estimate of the whole kernel's vector instructions.
  double work = 0;
};

/// Two rows of this size fit the second-level cache: the one that is being passed over, and the next.
inline constexpr int64_t cached_row_bytes = 256 << 10;

// Along an axis that is `in_order`, the tile and the lanes follow from the extent alone, and so do the bits of a sum.

inline int64_t ordered_tile(int64_t extent) { return extent < 256 ? extent : 256; }
/// A shorter sum would spend more on joining its lanes than on filling them.
inline bool ordered_takes_lanes(int64_t extent) { return extent >= 64; }

Tiling choose_tiling(const Nest& nest);

/// Sets `tiling.layout` and `tiling.work`, and returns the axes from the nearest in memory to the farthest.
List<int> choose_lanes(const Nest& nest, Tiling& tiling);

/// The vector instructions of the whole nest, with that layout.
double estimate_work(const Nest& nest, const Tiling& tiling);

/// The axes that something passes over again with the result of a reduction over them.
Axes revisited_axes(const Nest& nest);

}  // namespace plait::detail::cpu
