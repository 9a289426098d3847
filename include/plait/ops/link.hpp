// Ops as links of a chain. A link changes a strip of eight vectors, and passes it on to the next in registers. So ops
// that are picked at run time cost one jump for each strip, and no trip through memory.
#pragma once

#include <plait/ops/row_walkers.hpp>

namespace plait::detail {

struct Link {
  /// The calling conventions of x86-64 and AArch64 both pass this many vectors in registers.
  static constexpr int vectors = 8;
  static constexpr int64_t strip_bytes = vectors * simd::register_bytes;

  /// A row of an input or a result; or, with a step of 0, one element or one strip.
  struct Operand {
    PLAIT_INLINE std::byte* at(int64_t column) const { return data + column * step; }

    std::byte* data;
    int64_t step;
    /// It is aligned, and goes past the cache.
    bool stream;
  };

  /// The bits of a register, whatever its elements are.
  using V = simd::Pack<float, simd::register_lanes<float>>;
  using Run = void (*)(const Link* link, const Operand* operands, int64_t column, V, V, V, V, V, V, V, V);

  Run run = nullptr;
  /// Those that it reads or writes besides the strip, if any.
  int operand = 0, second = 0;
};

/// The links of one op. Those that do not suit it are null. A *uniform* operand is one element for a whole row.
struct Links {
  /// Of the strip's elements. It is the same all along a chain.
  int element_bytes = 0;
  /// Starts a new strip from an operand of the op's type. By whether that is uniform.
  Link::Run load[2] = {};
  /// The strip is every operand.
  Link::Run alone = nullptr;
  /// By whether the strip is the second operand, and by whether the other is uniform.
  Link::Run with_other[2][2] = {};
  /// The same, where the other is a product, whose second factor may be uniform: one link does the work of three.
  Link::Run with_product[2][2] = {};
  bool multiplies = false;
  /// These start a new strip. By whether each of two operands is uniform.
  Link::Run from_two[2][2] = {};
  /// For a cast from a type that no strip of this width holds, and for one to such a type.
  Link::Run from_memory = nullptr, to_memory = nullptr;
};

}  // namespace plait::detail
