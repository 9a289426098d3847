// What a host may supply to a call, and the counters that it may read.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>

#include <plait/core/config.hpp>

struct CUstream_st;

namespace plait {

/// The very type of a cudaStream_t and a CUstream. Null is the default stream.
using Stream = CUstream_st*;

/// Calls `task(i)` once for each i in [0, count), on any threads, and returns when all have finished.
using ParallelFor = std::function<void(std::int64_t count, const std::function<void(std::int64_t)>& task)>;

/// A host's memory. It must outlive whatever it has allocated.
class PLAIT_VISIBLE Allocator {
 public:
  virtual ~Allocator() = default;
  /// Returns null or throws when there is no room.
  virtual void* allocate(std::size_t bytes, std::size_t alignment) = 0;
  virtual void deallocate(void* memory, std::size_t bytes, std::size_t alignment) noexcept = 0;
};

/// For Function::with. A member that is left out keeps what the function has, which at first is Plait's default.
struct Options {
  ParallelFor parallel_for = {};
  /// The most threads that the call may use.
  int threads = 0;
  /// For results and for working memory on the CPU.
  Allocator* allocator = nullptr;
  /// For work on a GPU. docs/cuda.md says how it is ordered with the default stream.
  Stream stream = nullptr;
  /// The most that the call's new results and its working memory may take together. 0 is no bound.
  std::int64_t max_bytes = 0;
  /// Asked on the calling thread before each kernel, now and then during one, and at each turn of a loop. If it is
  /// true, the call throws Cancelled; if it throws, the call throws that.
  std::function<bool()> cancelled = {};
};

/// Totals since the process began.
struct Stats {
  std::int64_t plans = 0;
  std::int64_t kernels = 0;
  std::int64_t bytes_allocated = 0;
  /// Runs of NVRTC.
  std::int64_t compilations = 0;
};

namespace detail {

/// `options`, with those of `earlier` for the members that it leaves out.
inline Options layered_over(const Options& earlier, Options options) {
  if (!options.parallel_for) options.parallel_for = earlier.parallel_for;
  if (options.threads == 0) options.threads = earlier.threads;
  if (options.allocator == nullptr) options.allocator = earlier.allocator;
  if (options.stream == nullptr) options.stream = earlier.stream;
  if (options.max_bytes == 0) options.max_bytes = earlier.max_bytes;
  if (!options.cancelled) options.cancelled = earlier.cancelled;
  return options;
}

struct PLAIT_VISIBLE Counters {
  static inline std::atomic<std::int64_t> plans, kernels, bytes_allocated, compilations;
};

}  // namespace detail

inline Stats stats() {
  return {detail::Counters::plans, detail::Counters::kernels, detail::Counters::bytes_allocated,
          detail::Counters::compilations};
}

}  // namespace plait
