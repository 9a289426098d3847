// The device functions that scatters are written in.
#pragma once

namespace plait::detail::cuda::scatter_code {

inline constexpr const char* sort = R"(
// A row and its segment. A row whose id is out of range has the segment after the last.
struct alignas(2 * sizeof(Index)) Entry {
  Index segment, row;
};

// The entries before any sorting.
template <class Id>
struct Unsorted {
  __device__ Entry operator[](Index row) const {
    const i64 id = ids[row * step];
    return {id >= 0 && id < segments ? Index(id) : segments, row};
  }
  const Id* ids;
  Index step, segments;
};

struct Count {
  Index m0;
  static __device__ Count identity() { return {0}; }
  __device__ void fold(Count other) { m0 += other.m0; }
};

// The rows that one warp sorts. In the table, each of the 256 digits has a count for each share.
struct Share {
  __device__ Share(Index share, Index shares, Index length, Index rows, Index* table)
      : first(share * length), end(share + 1 < shares ? first + length : rows), number(share), count(shares), counts(table) {}
  Index first, end, number, count, *counts;
};

template <class Entries>
__device__ void count_digits(Entries from, int shift, Share share, u32* seen) {
  const int lane = int(threadIdx.x);
  EACH(k, 8) seen[k * 32 + lane] = 0;
  __syncwarp();
  for (Index at = share.first + lane; at < share.end; at += 32) atomicAdd(&seen[from[at].segment >> shift & 255], 1u);
  __syncwarp();
  EACH(k, 8) share.counts[(k * 32 + lane) * share.count + share.number] = Index(seen[k * 32 + lane]);
}

// Each digit's counts have become a running sum. Entries with the same digit keep their order.
template <class Entries>
__device__ void place_entries(Entries from, int shift, Share share, Entry* to, Index* next) {
  const int lane = int(threadIdx.x);
  Index lower = 0;
  EACH(k, 8) {
    const Index* counts = share.counts + (k * 32 + lane) * share.count;
    Count total = {counts[share.count - 1]};
    next[k * 32 + lane] = lower + scan_lanes(total).m0 + (share.number > 0 ? counts[share.number - 1] : 0);
    lower += total.m0;
  }
  for (Index start = share.first; start < share.end; start += 32) {
    const bool live = start + lane < share.end;
    const Entry entry = from[live ? start + lane : start];
    const int digit = int(entry.segment >> shift & 255);
    const u32 peers = __match_any_sync(0xffffffffu, live ? digit : 256);
    const int rank = __popc(peers & ((1u << lane) - 1));
    __syncwarp();
    if (live) to[next[digit] + rank] = entry;
    __syncwarp();
    if (live && rank == 0) next[digit] += __popc(peers);
  }
}
)";

inline constexpr const char* segments = R"(
// Where the sorted entries of a segment start.
__device__ inline Index start_of(Index segment, const Entry* sorted, Index rows) {
  Index low = 0;
  while (low < rows) {
    const Index middle = low + (rows - low) / 2;
    if (sorted[middle].segment < segment) {
      low = middle + 1;
    } else {
      rows = middle;
    }
  }
  return low;
}

// Whether the `count` sorted entries from `first` on all belong to one segment that the result has.
__device__ inline bool is_one_segment(const Entry* sorted, Index first, Index count, Index segments) {
  return sorted[first].segment < segments && sorted[first].segment == sorted[first + count - 1].segment;
}

// Folds in the terms from `first` up to `end` that are in no whole run, and leaves the numbers of the whole runs there.
template <class Total, class Term>
__device__ void fold_ends(Total& total, Index& first, Index& end, Index run, Term term) {
  const Index first_run = (first + run - 1) / run, end_run = end / run;
  const bool has_runs = first_run < end_run;
  fold_range(total, first, has_runs ? first_run * run : end, 1, term);
  if (has_runs) fold_range(total, end_run * run, end, 1, term);
  first = has_runs ? first_run : 0;
  end = has_runs ? end_run : 0;
}
)";

}  // namespace plait::detail::cuda::scatter_code
