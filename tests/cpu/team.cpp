// Sharing work among threads.
#include <doctest/doctest.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <cstdlib>
#include <limits>
#include <thread>
#include <vector>

#include <plait/core/error.hpp>
#include <plait/cpu/team.hpp>

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs while these tests set variables or exit
namespace {

using namespace plait;
using detail::cpu::available_threads;
using detail::cpu::share_work;
using std::int64_t;

/// Whether each task ran once, on a worker in range that was doing nothing else.
bool shares_rightly(const Options& options, int workers, int64_t tasks) {
  std::vector<int> runs(static_cast<std::size_t>(tasks));
  std::vector<std::atomic<bool>> busy(static_cast<std::size_t>(workers));
  std::atomic<bool> clashed = false;
  share_work(options, workers, tasks, [&](int worker, int64_t task) {
    if (busy.at(static_cast<std::size_t>(worker)).exchange(true)) clashed = true;
    ++runs.at(static_cast<std::size_t>(task));
    busy.at(static_cast<std::size_t>(worker)) = false;
  });
  return !clashed && std::ranges::count(runs, 1) == tasks;
}

/// Calls `each` on `count` threads, and hangs unless they all run at once.
template <class Each>
void meet(const Options& options, int count, const Each& each) {
  std::atomic<int> arrived = 0;
  share_work(options, count, count, [&](int /*worker*/, int64_t /*task*/) {
    each();
    for (++arrived; arrived < count;) std::this_thread::yield();
  });
}

template <class Body>
bool holds_in_child(const Body& body) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(body() ? 0 : 1);
  }
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

void on_new_threads(int64_t count, const std::function<void(int64_t)>& task) {
  std::vector<std::jthread> threads;
  threads.reserve(static_cast<std::size_t>(count));
  for (int64_t index = 0; index < count; ++index) threads.emplace_back(task, index);
}

void backwards(int64_t count, const std::function<void(int64_t)>& task) {
  while (count > 0) task(--count);
}

bool is_ieee() {
  const volatile float tiny = std::numeric_limits<float>::denorm_min();
  const volatile float one = 1;
  return tiny + tiny > tiny && one + tiny == 1 && one + 1e-10F == 1;
}

/// Rounds up and flushes subnormals, for this thread and those that it starts.
class HostileMode {
 public:
  HostileMode() {
    std::fegetenv(&saved_);
    std::fesetround(FE_UPWARD);
    std::fenv_t flushing;
    std::fegetenv(&flushing);
#if defined(__x86_64__)
    flushing.__mxcsr |= 0x8040U;
#elif defined(__aarch64__)
    flushing.__fpcr |= 1U << 24;
#endif
    std::fesetenv(&flushing);
  }
  HostileMode(const HostileMode&) = delete;
  HostileMode& operator=(const HostileMode&) = delete;
  ~HostileMode() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

// It comes first, so that the pool's threads inherit the hostile mode.
TEST_CASE("work keeps subnormals and rounds to nearest on every thread, and the caller's mode comes back") {
  const HostileMode mode;
  for (const Options& options : {Options{}, Options{.parallel_for = on_new_threads}}) {
    for (const int workers : {1, 3}) {
      std::atomic<int> right = 0;
      meet(options, workers, [&] { right += is_ieee() ? 1 : 0; });
      CHECK(right == workers);
      CHECK(!is_ieee());
    }
  }
}

TEST_CASE("each task runs once") {
  for (const Options& options :
       {Options{}, Options{.parallel_for = on_new_threads}, Options{.parallel_for = backwards}}) {
    for (const int workers : {1, 2, 3, 7}) {
      for (const int64_t tasks : {0, 1, 2, 5, 7, 1000}) CHECK(shares_rightly(options, workers, tasks));
    }
  }
  CHECK(shares_rightly({.parallel_for = backwards}, 1000, 5000));
}

TEST_CASE("helpers come back from spinning and from sleep") {
  int met = 0;
  for (int round = 0; round < 40; ++round) {
    std::atomic<int> threads = 0;
    meet({}, 2, [&] { ++threads; });
    met += threads;
    usleep(static_cast<unsigned>(round * 5));
  }
  CHECK(met == 80);
}

TEST_CASE("nested and simultaneous calls do not wait for the pool") {
  std::atomic<int> right = 0;
  meet({}, 2, [&] { right += shares_rightly({}, 2, 100) ? 1 : 0; });
  on_new_threads(3, [&](int64_t /*index*/) {
    for (int round = 0; round < 100; ++round) right += shares_rightly({}, 3, 20) ? 1 : 0;
  });
  CHECK(right == 302);
}

TEST_CASE("what a task throws on any worker reaches the caller, and the pool goes on") {
  set_threads(3);
  for (const std::int64_t faulty : {0, 50, 99}) {
    const auto work = [&](int /*worker*/, std::int64_t task) {
      if (task == faulty) throw std::bad_alloc();
    };
    CHECK_THROWS_AS(plait::detail::cpu::share_work({}, 3, 100, work), std::bad_alloc);
  }
  std::atomic<int> done = 0;
  plait::detail::cpu::share_work({}, 3, 100, [&](int /*worker*/, std::int64_t /*task*/) { ++done; });
  CHECK(done == 100);
  set_threads(0);
}

TEST_CASE("a child of fork gets threads of its own, even if the pool was in use") {
  const auto works = [] {
    meet({}, 3, [] {});
    return shares_rightly({}, 3, 100);
  };
  CHECK(works());
  CHECK(holds_in_child(works));

  std::atomic<int> inside = 0;
  std::atomic<bool> forked = false;
  const std::jthread other([&] {
    meet({}, 2, [&] {
      ++inside;
      while (!forked) std::this_thread::yield();
    });
  });
  while (inside < 2) std::this_thread::yield();
  CHECK(holds_in_child(works));
  forked = true;
}

TEST_CASE("the caller does everything if no thread can start") {
  CHECK(holds_in_child([] {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, std::size_t{1} << 60);
    return pthread_setattr_default_np(&attributes) == 0 && shares_rightly({}, 4, 100);
  }));
}

TEST_CASE("the pool works while the process exits") {
  CHECK(holds_in_child([]() -> bool {
    if (std::atexit([] { _exit(shares_rightly({}, 3, 100) ? 0 : 1); }) == 0) meet({}, 3, [] {});
    std::exit(1);
  }));
}

TEST_CASE("the number of threads") {
  setenv("PLAIT_THREADS", "5", 1);
  set_threads(0);
  CHECK(available_threads({}) == 5);
  set_threads(3);
  CHECK(available_threads({}) == 3);
  CHECK(available_threads({.threads = 2}) == 2);
  CHECK(available_threads({.threads = 8}) == 3);
  CHECK(available_threads({.parallel_for = backwards}) == 3);
  CHECK(available_threads({.parallel_for = backwards, .threads = 8}) == 8);
  CHECK_THROWS_WITH_AS(set_threads(-1), "set_threads: the count cannot be negative, but is -1", Error);
  CHECK_THROWS_WITH_AS(available_threads({.threads = -2}), "Options: threads cannot be negative, but is -2", Error);

  set_threads(0);
  for (const std::string bad : {"0", "-2", "two", "2x", "1.5"}) {
    setenv("PLAIT_THREADS", bad.c_str(), 1);
    const std::string message = "PLAIT_THREADS must be a whole number of at least 1, but is \"" + bad + '"';
    CHECK_THROWS_WITH_AS(available_threads({}), message.c_str(), Error);
  }

  unsetenv("PLAIT_THREADS");
  CHECK(holds_in_child([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
    return sched_setaffinity(0, sizeof one, &one) == 0 && available_threads({}) == 1;
  }));
}

}  // namespace
// NOLINTEND(concurrency-mt-unsafe)
