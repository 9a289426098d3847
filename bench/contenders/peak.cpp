// Fused multiply-adds on registers alone, on every thread: about the most arithmetic that the machine can do.
#include <array>
#include <numeric>
#include <xsimd/xsimd.hpp>

#include "threaded_job.hpp"

namespace bench {
namespace {

using Vector = xsimd::batch<float>;

/// Enough independent sums to hide the latency, and few enough to stay in registers.
#if defined(__AVX512F__) || defined(__aarch64__)
constexpr std::size_t chains = 24;
#else
constexpr std::size_t chains = 12;
#endif
/// A float counts this far exactly.
constexpr int steps = 1 << 20;

/// With a `one` of 1, which the compiler cannot know, it returns how many multiply-adds it did.
double count_multiply_adds(float one) {
  const Vector factor(one);
  std::array<Vector, chains> sums;
  for (std::size_t chain = 0; chain < chains; ++chain) sums[chain] = Vector(static_cast<float>(chain));
  for (int step = 0; step < steps; ++step) {
#pragma GCC unroll 24
    for (Vector& sum : sums) sum = xsimd::fma(factor, factor, sum);
  }
  double count = 0;
  for (std::size_t chain = 0; chain < chains; ++chain) {
    std::array<float, Vector::size> lanes{};
    (sums[chain] - static_cast<float>(chain)).store_unaligned(lanes.data());
    count = std::accumulate(lanes.begin(), lanes.end(), count);
  }
  return count;
}

}  // namespace

/// Its output has, for each thread, the multiply-adds of one call.
std::unique_ptr<Job> make_job(const Request& request) {
  return on_every_thread(request.threads,
                         [one = request.inputs[0].as<float>(), counts = request.outputs[0].as<double>()](int thread) {
                           counts[thread] = count_multiply_adds(*one);
                         });
}

std::string describe() { return R"({"version": ")" + std::to_string(Vector::size) + R"( floats a vector"})"; }

}  // namespace bench
