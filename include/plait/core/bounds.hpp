// The bounds that a caller may put on a call: its memory, and how long it goes on.
#pragma once

#include <plait/core/error.hpp>
#include <plait/core/options.hpp>

namespace plait::detail {

inline void stop_if_cancelled(const Options& options) {
  if (options.cancelled && options.cancelled()) throw Cancelled("call: it was cancelled");
}

inline void check_memory(std::int64_t bytes, const Options& options) {
  if (options.max_bytes < 0) fail({"Options: max_bytes cannot be negative, but is ", options.max_bytes});
  if (options.max_bytes > 0 && bytes > options.max_bytes) {
    fail({"call: it needs ", bytes, " bytes of memory, but max_bytes is ", options.max_bytes});
  }
}

}  // namespace plait::detail
