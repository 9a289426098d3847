// Lets a caller cancel a kernel while it runs.
#pragma once

#include <pthread.h>

#include <atomic>
#include <exception>

#include <plait/core/bounds.hpp>

namespace plait::detail::cpu {

/// Only the thread that made it asks `Options::cancelled`. The others learn the answer at their next tile.
class Watch {
 public:
  explicit Watch(const Options& options) : options_(options) {}

  /// Any worker calls this before each tile, and leaves the tile out if it is true.
  bool has_stopped() noexcept {
    if (has_stopped_.load(std::memory_order_relaxed)) return true;
    if (pthread_equal(pthread_self(), caller_) == 0 || ++tiles_ % tiles_per_question != 0) return false;
    try {
      stop_if_cancelled(options_);
      return false;
    } catch (...) {
      reason_ = std::current_exception();
      return has_stopped_ = true;
    }
  }

  /// Once every worker has returned.
  void throw_if_stopped() const {
    if (reason_) std::rethrow_exception(reason_);
  }

 private:
  /// A tile takes about a microsecond.
  static constexpr std::uint64_t tiles_per_question = 1024;

  const Options& options_;
  pthread_t caller_ = pthread_self();
  std::atomic<bool> has_stopped_ = false;
  std::exception_ptr reason_;
  /// In a cache line that the other workers do not read.
  alignas(64) std::uint64_t tiles_ = 0;
};

}  // namespace plait::detail::cpu
