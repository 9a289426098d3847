// Counts a program's allocations and threads, and fails one of them. The linker sends the calls here: see meson.build.
#pragma once

#include <doctest/doctest.h>
#include <malloc.h>
#include <pthread.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <new>
#include <string>

#include <plait/core/error.hpp>

#include "processes.hpp"

namespace heap {

inline std::atomic<std::int64_t> blocks, bytes, requests;
/// The number of the request that fails, counting from 1.
inline std::atomic<std::int64_t> failing;

inline bool refuses() { return ++requests == failing; }

inline void* counted(void* memory, int sign) {
  if (memory == nullptr) return nullptr;
  blocks += sign;
  bytes += sign * static_cast<std::int64_t>(malloc_usable_size(memory));
  return memory;
}

}  // namespace heap

// NOLINTBEGIN(readability-identifier-naming): the linker's names
extern "C" {
decltype(malloc) __real_malloc;
decltype(calloc) __real_calloc;
decltype(realloc) __real_realloc;
decltype(posix_memalign) __real_posix_memalign;
decltype(free) __real_free;
decltype(pthread_create) __real_pthread_create;

void* __wrap_malloc(std::size_t size) { return heap::refuses() ? nullptr : heap::counted(__real_malloc(size), 1); }
void* __wrap_calloc(std::size_t count, std::size_t size) {
  return heap::refuses() ? nullptr : heap::counted(__real_calloc(count, size), 1);
}
void* __wrap_realloc(void* memory, std::size_t size) {
  return heap::refuses() ? nullptr : heap::counted(__real_realloc(heap::counted(memory, -1), size), 1);
}
int __wrap_posix_memalign(void** memory, std::size_t alignment, std::size_t size) {
  const int error = heap::refuses() ? ENOMEM : __real_posix_memalign(memory, alignment, size);
  if (error == 0) heap::counted(*memory, 1);
  return error;
}
void __wrap_free(void* memory) { __real_free(heap::counted(memory, -1)); }
int __wrap_pthread_create(pthread_t* thread, const pthread_attr_t* settings, void* (*start)(void*), void* argument) {
  return heap::refuses() ? EAGAIN : __real_pthread_create(thread, settings, start, argument);
}
}
// NOLINTEND(readability-identifier-naming)

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return __wrap_malloc(size == 0 ? 1 : size);
}
void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { __wrap_free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { __wrap_free(memory); }

namespace heap {

/// It gives a checksum of its results.
using Work = std::function<double()>;

/// Fails the requests of `work` in turn, each in a fresh process, so that what is made at first use is made each time.
/// It takes at most `most` of them, evenly spread. The program itself must not have used Plait.
inline void fail_in_turn(const Work& work, std::int64_t most) {
  const auto attempt = [&](std::int64_t number, std::int64_t* count = nullptr) {
    const std::int64_t before = blocks;
    requests = 0;
    failing = number;
    double first = 0;
    bool was_refused = true;
    try {
      first = work();
      was_refused = false;
    } catch (const plait::Error& error) {
      if (std::string_view(error.what()).find("memory") == std::string_view::npos) throw;
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
    }
    failing = 0;
    if (count != nullptr) *count = requests;
    // A thread that does not start, or a sort that gets no buffer, is no error.
    const double again = work();
    const bool agrees = was_refused || first == again;
    const std::int64_t held = blocks - before;
    return plait::detail::join({agrees ? "" : "unlike the first, ", std::to_string(again), " with ", held, " blocks"});
  };
  const std::int64_t count = std::stoll(processes::in_child([&] {
    std::int64_t made = 0;
    attempt(0, &made);
    return std::to_string(made);
  }));
  const std::string expected = processes::in_child([&] { return attempt(0); });
  REQUIRE(expected.ends_with(" blocks"));
  int faults = 0;
  for (std::int64_t number = 1; number <= count && faults < 5; number += 1 + (count - 1) / most) {
    const std::string outcome = processes::in_child([&] { return attempt(number); });
    CHECK_MESSAGE(outcome == expected, "request ", number, " of ", count);
    faults += outcome == expected ? 0 : 1;
  }
}

/// Runs each case on a sample of its requests, or on all if PLAIT_EVERY_REQUEST is set.
inline void fail_in_turn(const Work& work) {
  fail_in_turn(work, std::getenv("PLAIT_EVERY_REQUEST") != nullptr ? INT64_MAX : 250);
}

}  // namespace heap
