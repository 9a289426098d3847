// Reads a workload's inputs and writes its outputs, side by side, and computes nothing: half of its floor.
#include <algorithm>
#include <cstddef>
#include <vector>

#include <plait/simd/shuffle_vector.hpp>
#include <plait/simd/thread_state.hpp>

#include "threaded_job.hpp"

namespace bench {
namespace {

namespace shuffle = plait::detail::shuffle;
using Words = shuffle::Vector<std::uint64_t, shuffle::register_bytes / 8>;

constexpr std::int64_t line_bytes = 64;
/// The largest array goes on by this many lines at a turn, and the others in proportion.
constexpr std::int64_t lines_per_turn = 8;
constexpr std::int64_t prefetch_bytes = 2048;

/// A thread's share of the whole lines of an array of bytes.
struct Walk {
  std::byte* first;
  std::int64_t lines;
  bool writes;
};

struct Manner {
  bool streams, prefetches;
};

/// Returns the exclusive or of all that it read.
std::uint64_t walk_together(const std::vector<Walk>& walks, Manner manner) {
  constexpr int fraction_bits = 24;
  constexpr std::size_t most_arrays = 16;
  const std::int64_t turns = std::ranges::max(walks, {}, &Walk::lines).lines / lines_per_turn + 1;
  std::int64_t paces[most_arrays] = {}, done[most_arrays] = {};
  for (std::size_t at = 0; at < walks.size(); ++at) paces[at] = (walks[at].lines << fraction_bits) / turns + 1;

  Words seen{};
  for (std::int64_t turn = 1; turn <= turns; ++turn) {
    for (std::size_t at = 0; at < walks.size(); ++at) {
      const Walk walk = walks[at];
      const std::int64_t until = std::min(walk.lines, turn * paces[at] >> fraction_bits) * line_bytes;
      for (std::int64_t offset = std::exchange(done[at], until); offset < until; offset += sizeof(Words)) {
        if (walk.writes) {
          shuffle::write(walk.first + offset, Words{} + 1, manner.streams);
          continue;
        }
        if (manner.prefetches) __builtin_prefetch(walk.first + offset + prefetch_bytes, 0, 2);
        seen ^= shuffle::read<Words>(walk.first + offset);
      }
    }
  }
  plait::detail::stream_fence();
  std::uint64_t all = 0;
  for (std::size_t lane = 0; lane < sizeof(Words) / 8; ++lane) all ^= seen[lane];
  return all;
}

}  // namespace

/// The name says "streaming", "prefetching", both or neither. Inputs and outputs are bytes, and each list ends with an
/// empty array. A first output takes, for each thread, the exclusive or of the words that it read.
std::unique_ptr<Job> make_job(const Request& request) {
  const std::string_view name = request.name;
  const Manner manner{name.find("streaming") != name.npos, name.find("prefetching") != name.npos};
  std::vector<std::vector<Walk>> shares(static_cast<std::size_t>(request.threads));
  for (const bool writes : {false, true}) {
    for (const Array* array = writes ? request.outputs + 1 : request.inputs; array->count() > 0; ++array) {
      const std::int64_t lines = array->count() / line_bytes;
      for (std::int64_t thread = 0; std::vector<Walk> & share : shares) {
        const std::int64_t begin = lines * thread / request.threads, end = lines * ++thread / request.threads;
        share.push_back({array->as<std::byte>() + begin * line_bytes, end - begin, writes});
      }
    }
  }
  return on_every_thread(request.threads, [=, seen = request.outputs[0].as<std::uint64_t>()](int thread) {
    seen[thread] = walk_together(shares[static_cast<std::size_t>(thread)], manner);
  });
}

std::string describe() { return R"({"version": ")" + std::to_string(sizeof(Words)) + R"( bytes a vector"})"; }

}  // namespace bench
