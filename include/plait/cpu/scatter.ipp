// Many rows into few are cut into parts, each with totals of its own; the cuts depend only on sizes. Otherwise each
// task takes a range of ids and picks its rows from all of them, in order, so the ranges do not affect the result.
#pragma once

#include <cstring>
#include <limits>

#include <plait/cpu/copy_axes.hpp>
#include <plait/cpu/scan_schedule.hpp>
#include <plait/cpu/scatter.hpp>
#include <plait/cpu/team.hpp>

namespace plait::detail::cpu {
namespace sums {

class Scatter final : public Schedule {
 public:
  PLAIT_COLD Scatter(const Step& step, const List<Buffer>& buffers)
      : loops_(step.node->reducer->loops),
        from_slot_(step.reads[0]),
        ids_slot_(step.reads[1]),
        to_slot_(step.writes[0]),
        rows_(buffers[from_slot_].shape[0]),
        id_type_(buffers[ids_slot_].type),
        id_step_(buffers[ids_slot_].strides[0] * size_of(id_type_)),
        segments_(shared_axis(buffers[from_slot_], buffers[to_slot_], 0)),
        outer_(buffers[from_slot_], buffers[to_slot_], 0),
        columns_(outer_.take_closest(&Offsets::from)),
        parts_(clamped(smaller(rows_ / rows_per_total / segments_.size, rows_ * columns_.size / grain), 1, max_parts)) {
  }

  int workers(int available) const override {
    const int64_t worth = clamped(larger(rows_, segments_.size) * columns_.size * outer_.count() / grain, 1, available);
    return static_cast<int>(smaller(worth, parts_ > 1 ? parts_ : outer_.count() * most_ranges()));
  }

  int64_t scratch_bytes(int workers) const override {
    return parts_ > 1 ? parts_ * totals_step(segments_.size) : workers * totals_step(range_length(workers));
  }

  void run(std::byte* const* slots, std::byte* scratch, int workers, const Options& options) const override {
    if (parts_ > 1) {
      for (int64_t outer = 0; outer < outer_.count(); ++outer) run_by_parts(slots, outer, scratch, workers, options);
      return;
    }
    const int64_t length = range_length(workers);
    const int64_t ranges = divide_up(segments_.size, length);
    share_work(options, workers, outer_.count() * ranges, [&](int worker, int64_t task) {
      std::byte* totals = scratch + worker * totals_step(length);
      const int64_t first = task % ranges * length;
      const Stretch ids = {.first = first, .count = smaller(length, segments_.size - first)};
      gather_totals(slots, task / ranges, {.first = 0, .count = rows_}, ids, totals);
      finish(slots, task / ranges, ids, totals);
    });
  }

  PLAIT_COLD std::string describe() const override {
    std::string text = join({"scatter of ", rows_, " rows into ", segments_.size});
    if (parts_ > 1) append(text, {", in ", parts_, " parts"});
    return text;
  }

 private:
  struct Stretch {
    int64_t first, count;
  };

  static constexpr int64_t max_parts = 64;
  /// A part has this many rows for each of its rows of totals, so that merging them is a small share of the work.
  static constexpr int64_t rows_per_total = 32;
  /// Totals that stay in a core's own cache.
  static constexpr int64_t range_bytes = 1 << 19;

  /// Each range reads every id, which must cost less than adding the rows does.
  int64_t most_ranges() const { return clamped(columns_.size / 8, 1, segments_.size); }

  int64_t range_length(int workers) const {
    const int64_t for_cache = totals_step(segments_.size) / range_bytes;
    const int64_t for_threads = divide_up(workers, outer_.count());
    return divide_up(segments_.size, smaller(larger(for_cache, for_threads), most_ranges()));
  }

  /// Whole cache lines, so that no two threads write to one.
  int64_t totals_step(int64_t ids) const { return divide_up(ids * columns_.size, 8) * 8 * SumLoops::total_bytes; }

  __attribute__((noinline)) void gather_totals(std::byte* const* slots, int64_t outer, Stretch rows, Stretch ids,
                                               std::byte* totals) const {
    std::memset(totals, 0, static_cast<std::size_t>(totals_step(ids.count)));
    if (rows.count == 0) return;
    const Grid from = {.data = slots[from_slot_] + outer_.at(outer).from + rows.first * segments_.step.from,
                       .row_step = segments_.step.from,
                       .column_step = columns_.step.from};
    // The loops read an id as unsigned, which puts a negative one beyond all others of its type.
    const int bytes = size_of(id_type_),
              bits = visit(id_type_, []<class T>(T) { return std::numeric_limits<T>::digits; });
    const int64_t count = bytes == 8 ? ids.count : clamped((int64_t{1} << bits) - ids.first, 0, ids.count);
    loops_->scatter[__builtin_ctz(static_cast<unsigned>(bytes))](
        from, {.data = slots[ids_slot_] + rows.first * id_step_, .row_step = id_step_}, rows.count, columns_.size,
        ids.first, count, totals);
  }

  void finish(std::byte* const* slots, int64_t outer, Stretch ids, const std::byte* totals) const {
    const Grid to = {.data = slots[to_slot_] + outer_.at(outer).to + ids.first * segments_.step.to,
                     .row_step = segments_.step.to,
                     .column_step = columns_.step.to};
    loops_->finish(totals, to, ids.count, columns_.size);
  }

  void run_by_parts(std::byte* const* slots, int64_t outer, std::byte* scratch, int workers,
                    const Options& options) const {
    const Stretch ids = {.first = 0, .count = segments_.size};
    const int64_t step = totals_step(ids.count);
    const int64_t length = divide_up(rows_, parts_);
    share_work(options, workers, parts_, [&](int /*worker*/, int64_t part) {
      const Stretch rows = {.first = part * length, .count = clamped(rows_ - part * length, 0, length)};
      gather_totals(slots, outer, rows, ids, scratch + part * step);
    });
    share_work(options, 1, 1, [&](int /*worker*/, int64_t /*task*/) {
      for (int64_t part = 1; part < parts_; ++part) {
        loops_->merge(scratch + part * step, ids.count * columns_.size, scratch);
      }
      finish(slots, outer, ids, scratch);
    });
  }

  const SumLoops* loops_;
  int from_slot_, ids_slot_, to_slot_;
  int64_t rows_;
  DType id_type_;
  int64_t id_step_;
  /// Axis 0, with the size that it has in the result.
  SharedAxis segments_;
  SharedAxes outer_;
  SharedAxis columns_;
  int64_t parts_;
};

}  // namespace sums

PLAIT_API PLAIT_COLD Ref<const Schedule> schedule_scatter(const Step& step, const Binding& binding) {
  return sums::schedule_sums<sums::Scatter>(step, binding);
}

}  // namespace plait::detail::cpu
