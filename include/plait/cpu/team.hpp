// Sharing work among threads: Plait's pool, or the host's.
#pragma once

#include <cstdint>

#include <plait/core/callback.hpp>
#include <plait/core/options.hpp>

namespace plait {

/// Sizes the default pool, the caller included. 0 restores the default: PLAIT_THREADS, or else the CPUs that the
/// process may use.
void set_threads(int count);

namespace detail::cpu {

/// How many threads a call with these options may use; at least 1.
int available_threads(const Options& options);

/// Runs `work(worker, task)` once for each task in [0, tasks), and returns when all have finished. `worker` is below
/// `workers`, and no two calls with the same one overlap. Each worker starts on its own run of neighbouring tasks and
/// then helps the others. All work runs with subnormals on and rounding to nearest. Allocates nothing once warm.
/// If `work` throws, tasks may be left out, and this throws the same once no worker is at work.
void share_work(const Options& options, int workers, std::int64_t tasks, Callback<void(int, std::int64_t)> work);

}  // namespace detail::cpu
}  // namespace plait
