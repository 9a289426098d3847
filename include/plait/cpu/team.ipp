#pragma once

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <exception>

#include <plait/core/error.hpp>
#include <plait/cpu/team.hpp>
#include <plait/cpu/thread_pool.hpp>
#include <plait/simd/thread_state.hpp>

namespace plait {
namespace detail::cpu {
namespace team {

struct PLAIT_VISIBLE DefaultThreads {
  /// 0 until it is first needed.
  static inline std::atomic<int> count;
};

inline PLAIT_COLD int threads_from_environment() {
  const char* text = std::getenv("PLAIT_THREADS");  // NOLINT(concurrency-mt-unsafe): Plait never sets a variable
  if (text == nullptr || *text == '\0') return usable_cpus();
  char* end = nullptr;
  const long count = std::strtol(text, &end, 10);
  if (*end != '\0' || count < 1) fail({"PLAIT_THREADS must be a whole number of at least 1, but is \"", text, "\""});
  return count < max_threads ? static_cast<int>(count) : max_threads;
}

inline int default_threads() {
  int count = DefaultThreads::count.load(std::memory_order_relaxed);
  if (count != 0) return count;
  const int found = threads_from_environment();
  return DefaultThreads::count.compare_exchange_strong(count, found) ? found : count;
}

/// A run of tasks for each worker. Its owner takes them from the front and others from the back, so that both go
/// through neighbouring memory.
class Tasks {
 public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): only the runs in use are worth touching
  Tasks(int workers, std::int64_t count, Callback<void(int, std::int64_t)> work) : workers_(workers), work_(work) {
    std::int64_t front = 0;
    for (int worker = 0; worker < workers; ++worker) {
      const std::int64_t length = (count - front) / (workers - worker);
      runs_[worker] = {.left = length, .front = front, .back = front + length};
      front += length;
    }
  }

  /// Returns when no task is left to start. Called at most once for each worker.
  void work_as(int worker) noexcept {
    const IeeeMode mode;
    try {
      for (int turn = 0; turn < workers_; ++turn) {
        Run& run = runs_[(worker + turn) % workers_];
        while (count_down(run.left) >= 0) work_(worker, turn == 0 ? run.front++ : count_down(run.back));
      }
    } catch (...) {
      if (!has_failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  /// Once every worker has returned.
  void throw_if_failed() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct alignas(64) Run {
    std::int64_t left, front, back;
  };

  static std::int64_t count_down(std::int64_t& counter) { return __atomic_sub_fetch(&counter, 1, __ATOMIC_RELAXED); }

  int workers_;
  Callback<void(int, std::int64_t)> work_;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
  Run runs_[max_threads];
};

/// Apart from share_work, so that a lone worker does not pay for this stack frame.
inline __attribute__((noinline)) void share(const Options& options, int workers, std::int64_t count,
                                            Callback<void(int, std::int64_t)> work) {
  Tasks tasks(workers, count, work);
  // A std::function holds one captured pointer without allocating.
  const auto job = [&tasks](std::int64_t worker) { tasks.work_as(static_cast<int>(worker)); };
  if (options.parallel_for) {
    options.parallel_for(workers, job);
  } else {
    run_with_helpers(workers, job);
  }
  tasks.throw_if_failed();
}

}  // namespace team

PLAIT_API int available_threads(const Options& options) {
  if (options.threads < 0) fail({"Options: threads cannot be negative, but is ", options.threads});
  if (options.threads == 0) return team::default_threads();
  const int limit = options.parallel_for ? max_threads : team::default_threads();
  return options.threads < limit ? options.threads : limit;
}

PLAIT_API void share_work(const Options& options, int workers, std::int64_t tasks,
                          Callback<void(int, std::int64_t)> work) {
  if (workers > max_threads) workers = max_threads;
  if (workers > tasks) workers = static_cast<int>(tasks);
  if (workers > 1) {
    team::share(options, workers, tasks, work);
    return;
  }
  const IeeeMode mode;
  for (std::int64_t task = 0; task < tasks; ++task) work(0, task);
}

}  // namespace detail::cpu

PLAIT_API PLAIT_COLD void set_threads(int count) {
  using detail::cpu::max_threads;
  if (count < 0) detail::fail({"set_threads: the count cannot be negative, but is ", count});
  detail::cpu::team::DefaultThreads::count = count < max_threads ? count : max_threads;
}

}  // namespace plait
