// Moving a rectangle of elements between any two layouts.
#pragma once

#include <cstddef>
#include <cstdint>

#include <plait/ops/block.hpp>

namespace plait::detail::cpu {

/// Bytes from one row, and from one column, to the next; of any sign.
struct Steps {
  std::int64_t row = 0, column = 0;
};

/// The two sides do not overlap. The source's steps may be 0.
struct Move {
  const std::byte* from = nullptr;
  std::byte* to = nullptr;
  Steps from_steps, to_steps;
  /// Both at least 1.
  std::int64_t rows = 1, columns = 1;
  /// The destination will not be read soon, so it may be written past the cache. The caller fences.
  bool stream = false;
  /// As in BlockCall. Only the loops that shuffle prefetch.
  bool stream_ends = false;
  Fetch* fetch = nullptr;
};

using Mover = void (*)(const Move&);

/// So many columns are woven together, or picked apart, in registers.
inline constexpr int most_channels = 4;

/// Whether elements that are `step` bytes apart are close enough to be picked out of whole vectors.
inline bool unweaves(std::int64_t step, std::int64_t bytes) {
  return step >= 2 * bytes && step <= most_channels * bytes;
}

/// The quickest routine for these steps, good for any number of rows and columns: a copy, a fill, a reversal, a
/// transpose in registers, or the weaving or unweaving of a few channels. `bytes` is 1, 2, 4 or 8.
Mover mover_for(int bytes, Steps from, Steps to);

}  // namespace plait::detail::cpu
