// What a contender's shared library supplies. job.cpp wraps it in the C functions that harness/native.py calls.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace bench {

/// A dense NumPy array. It outlives the job.
struct Array {
  template <class T>
  T* as() const {
    return static_cast<T*>(data);
  }
  std::span<const std::int64_t> shape() const { return {sizes, static_cast<std::size_t>(rank)}; }

  std::int64_t count() const { return std::accumulate(sizes, sizes + rank, std::int64_t{1}, std::multiplies()); }

  void* data;
  const std::int64_t* sizes;
  std::int64_t rank;
};

class Job;

struct Request {
  const char* name;
  const Array* inputs;
  /// Null if the job is only timed, and is to keep its results itself.
  const Array* outputs;
  int threads;
  /// Null, or a job of the same name on other arrays, whose loaded model the new job shares.
  const Job* earlier;
};

/// One piece of work, bound to its arrays.
class Job {
 public:
  virtual ~Job() = default;
  virtual void run(std::int64_t calls) = 0;
  /// Writes the outputs, if `run` leaves its results elsewhere. It is not timed.
  virtual void collect() {}
};

/// Keeps the compiler from merging or dropping the calls of a timed loop.
inline void clobber_memory() { asm volatile("" ::: "memory"); }

/// The job of calling `call`.
template <class Call>
std::unique_ptr<Job> repeat(Call call) {
  struct Repeat : Job {
    explicit Repeat(Call body) : call(std::move(body)) {}
    void run(std::int64_t calls) override {
      for (; calls > 0; --calls) {
        call();
        clobber_memory();
      }
    }
    Call call;
  };
  return std::make_unique<Repeat>(std::move(call));
}

// Each contender defines these two.

/// Null if the contender has no job of that name.
std::unique_ptr<Job> make_job(const Request& request);
/// A JSON object, with at least "version".
std::string describe();

}  // namespace bench
