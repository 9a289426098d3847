// The prefetching that a block does beside its own work.
#pragma once

#include <plait/ops/block.hpp>
#include <plait/simd/memory.hpp>

namespace plait::detail {

/// Fetches a call's share of a later tile, a little at each step of a loop over `Vectors` vectors of N elements.
template <int N, int Vectors>
class Lookahead {
 public:
  /// With nothing to fetch it stays on the stack, which costs less than a branch.
  PLAIT_INLINE explicit Lookahead(const BlockCall& call)
      : at_(call.pace != 0 ? call.ahead : reinterpret_cast<std::uintptr_t>(&call)),
        stride_(static_cast<std::uintptr_t>((call.pace * N * Vectors / fetches + BlockCall::pace_elements - 1) /
                                            BlockCall::pace_elements)) {}

  PLAIT_INLINE void step() {
#pragma GCC unroll 8
    for (int fetch = 0; fetch < fetches; ++fetch) simd::prefetch(at_ += stride_);
  }

  /// For a loop over one vector at a time, between the whole steps.
  PLAIT_INLINE void short_step() { simd::prefetch(at_ += stride_ * fetches / Vectors); }

 private:
  static constexpr int line_bytes = 64;
  /// Enough to fetch as much as one operand passes over.
  static constexpr int fetches = (Vectors * int{simd::register_bytes} + line_bytes - 1) / line_bytes;

  std::uintptr_t at_, stride_;
};

}  // namespace plait::detail
