// The prefetching that a block does beside its own work.
#pragma once

#include <plait/ops/block.hpp>
#include <plait/simd/cache.hpp>

namespace plait::detail {

/// Keeps a Fetch in registers, for a loop each step of which takes at most `Bytes` of an operand.
template <std::int64_t Bytes>
class Lookahead {
 public:
  /// With nothing to fetch it stays at one address, which costs less than a branch.
  PLAIT_INLINE Lookahead(Fetch* fetch, std::int64_t elements_per_step) : fetch_(fetch) {
    if (fetch == nullptr) return;
    constexpr std::int64_t divisor = fetches * Fetch::pace_elements;
    at_ = fetch->at;
    end_ = fetch->end;
    stride_ = static_cast<std::uintptr_t>(fetch->pace * elements_per_step + divisor - 1) / divisor;
  }
  Lookahead(const Lookahead&) = delete;
  PLAIT_INLINE ~Lookahead() {
    if (fetch_ == nullptr) return;
    fetch_->at = at_;
    fetch_->end = end_;
  }

  PLAIT_INLINE void step() {
#pragma GCC unroll 16
    for (int fetch = 0; fetch < fetches; ++fetch, at_ += stride_) simd::prefetch(at_);
    keep_to_runs();
  }

  /// One of so many parts of a step, each of a line at most.
  template <int Parts>
  PLAIT_INLINE void short_step() {
    simd::prefetch(at_);
    at_ += stride_ * fetches / Parts;
    keep_to_runs();
  }

 private:
  static constexpr int fetches = (Bytes + simd::line_bytes - 1) / simd::line_bytes;
  static constexpr char nowhere = 0;

  PLAIT_INLINE void keep_to_runs() {
    if (at_ < end_) [[likely]]
      return;
    end_ += fetch_->step;
    at_ = end_ - fetch_->run;
  }

  Fetch* fetch_;
  std::uintptr_t at_ = reinterpret_cast<std::uintptr_t>(&nowhere), end_ = UINTPTR_MAX, stride_ = 0;
};

}  // namespace plait::detail
