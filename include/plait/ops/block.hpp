// The signature of a block: a SIMD loop over a rectangle of elements, instantiated in the user's file and called by the
// engine through a pointer.
#pragma once

#include <cstddef>
#include <cstdint>

namespace plait::detail {

/// Pointer arithmetic that may pass outside of a buffer on its way: a sweep ends one step past its last position, and
/// a gather's base is only part of an address.
inline std::byte* shifted(const void* base, std::int64_t bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<std::byte*>(reinterpret_cast<std::uintptr_t>(base) + static_cast<std::uintptr_t>(bytes));
}

/// One operand of a block. Each row is contiguous; no alignment is promised, and nothing past a row may be touched.
struct Rows {
  std::byte* data = nullptr;
  /// Bytes from one row to the next. It may be 0 or negative.
  std::int64_t step = 0;
  /// Each row is one element, which stands for all of its columns. A reduction's block knows that by its type.
  bool broadcast = false;
  /// Bytes from one sheet, and from one layer, to the next.
  std::int64_t sheet_step = 0, layer_step = 0;
};

/// Memory that a block prefetches beside its own work, in runs of `run` bytes that lie `step` apart. It need not exist.
struct Fetch {
  static constexpr std::int64_t pace_elements = 64;

  /// The next address, and the end of its run. The block advances them.
  std::uintptr_t at = 0, end = UINTPTR_MAX;
  std::uintptr_t run = 0, step = 0;
  /// The bytes to fetch for every `pace_elements` elements.
  std::int64_t pace = 0;
};

struct BlockCall {
  /// A map's inputs and then its results, each of which may be the very elements of an input.
  /// A reduction's inputs and then its accumulators.
  const Rows* operands = nullptr;
  /// Both at least 1.
  std::int64_t rows = 1, columns = 1;
  /// Reductions: the accumulators hold nothing yet, so start from the identity.
  bool fresh = false;
  /// Maps: the result will not be read soon, so write it past the cache where its alignment allows.
  bool stream = false;
  /// So write the ends of its rows too: each starts where the last one ended, and no element is less than a word.
  bool stream_ends = false;
  Fetch* fetch = nullptr;
  /// Reductions across rows, whose windows may be too small for a call each: the rows of all sheets go into one row of
  /// accumulators, and each layer has its own sheets and accumulators.
  std::int64_t sheets = 1, layers = 1;
};

using Block = void (*)(const BlockCall&);

}  // namespace plait::detail
