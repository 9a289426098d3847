// The signature of a block: a SIMD loop over a rectangle of elements, instantiated in the user's file and called by the
// engine through a pointer.
#pragma once

#include <cstddef>
#include <cstdint>

namespace plait::detail {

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
  /// Memory to prefetch meanwhile, `pace` bytes of it for every `pace_elements` elements. It need not exist.
  std::uintptr_t ahead = 0;
  std::int64_t pace = 0;
  /// Reductions across rows, whose windows may be too small for a call each: the rows of all sheets go into one row of
  /// accumulators, and each layer has its own sheets and accumulators.
  std::int64_t sheets = 1, layers = 1;

  static constexpr std::int64_t pace_elements = 64;
};

using Block = void (*)(const BlockCall&);

}  // namespace plait::detail
