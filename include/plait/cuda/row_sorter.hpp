// The launches that sort the numbers of rows by their ids, with a stable radix sort. Scatters and updates start so.
#pragma once

#include <plait/cuda/scan_axes.hpp>
#include <plait/cuda/scan_code.hpp>
#include <plait/cuda/scatter_code.hpp>

namespace plait::detail::cuda::sums {

class RowSorter {
 protected:
  /// An id is below `segments`, or else its row is dropped.
  RowSorter(int64_t rows, int64_t segments, bool wide)
      : rows_(rows), segments_(segments), source_(wide), is_wide_(wide) {}

  int index_bytes() const { return is_wide_ ? 8 : 4; }

  /// The bytes of the largest key, which is that of the dropped rows.
  int digits() const {
    int count = 0;
    for (int64_t rest = segments_; rest != 0; rest >>= 8) ++count;
    return count;
  }

  std::string scratch(const std::string& type, const std::string& name, int64_t bytes) {
    const int64_t offset = scratch_bytes_;
    scratch_bytes_ += parts_of(bytes, vector_bytes) * vector_bytes;
    return source_.argument(type + "*", name, {Argument::Kind::scratch, 0, offset});
  }

  /// Returns the sorted entries.
  std::string add_sort(int ids_slot, DType ids_type, int64_t ids_step) {
    for (const char* text : {scan_code::scan_lanes, scan_code::scan_by_warp, scatter_code::sort}) source_.define(text);
    source_.index("rows", rows_);
    source_.index("segments", segments_);
    const int64_t length = std::max(shortest_share, parts_of(rows_, 32 * max_shares) * 32);
    const int64_t shares = std::max<int64_t>(parts_of(rows_, length), 1);
    const std::string share = join({"Share(task, a.shares, ", source_.index("share_length", length), ", a.rows, ",
                                    scratch("Index", "counts", 256 * shares * index_bytes()), ")"});
    const auto shared = [](const char* declaration, int count) {
      return join({"__shared__ ", declaration, "[", block_warps, "][", count, "];\n"});
    };
    std::string from =
        source_.argument(join({"const ", type_name(ids_type), "*"}), "ids", {Argument::Kind::address, ids_slot});
    from = join(
        {"Unsorted<", type_name(ids_type), ">{", from, ", ", source_.index("ids_step", ids_step), ", a.segments}"});
    std::string lists[2];
    for (int digit = 0; digit < digits(); ++digit) {
      std::string& to = lists[digit % 2];
      if (to.empty()) to = scratch("Entry", join({"entries", digit}), rows_ * 2 * index_bytes());
      const std::string arguments = join({"(", from, ", ", 8 * digit, ", ", share, ", "});
      add_tasks(source_, join({"count_digit", digit}), true, "shares", shares,
                join({shared("u32 seen", 256), "count_digits", arguments, "seen[threadIdx.y]);\n"}));
      add_tasks(source_, join({"scan_counts", digit}), true, "digits", 256,
                shared("Index tiles", scan_code::tile_elements) + R"(Index* counts = a.counts + task * a.shares;
                    scan_by_warp(counts, 1, counts, 1, a.shares, Count::identity(), tiles[threadIdx.y]);)");
      add_tasks(source_, join({"place_digit", digit}), true, "shares", shares,
                join({shared("Index next", 256), "place_entries", arguments, to, ", next[threadIdx.y]);\n"}));
      from = to;
    }
    return from;
  }

  Code finish() {
    Code code = source_.finish();
    code.scratch_bytes = scratch_bytes_;
    return code;
  }

  int64_t rows_, segments_;
  Source source_;

 private:
  /// A share has enough rows to be worth its 256 counts.
  static constexpr int64_t shortest_share = 1024, max_shares = 4096;

  bool is_wide_;
  int64_t scratch_bytes_ = 0;
};

}  // namespace plait::detail::cuda::sums
