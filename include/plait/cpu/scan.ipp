// A line is cut into chunks of a fixed length, and each result is the sum within its chunk plus the total of the chunks
// before. One thread can do that in one pass and several in two, with the same bits.
#pragma once

#include <cstdlib>
#include <cstring>

#include <plait/cpu/copy_axes.hpp>
#include <plait/cpu/scan.hpp>
#include <plait/cpu/scan_schedule.hpp>
#include <plait/cpu/team.hpp>

namespace plait::detail::cpu {
namespace sums {

class Scan final : public Schedule {
 public:
  PLAIT_COLD Scan(const Step& step, const List<Buffer>& buffers)
      : loops_(step.node->reducer->loops),
        from_slot_(step.reads[0]),
        to_slot_(step.writes[0]),
        along_(shared_axis(buffers[from_slot_], buffers[to_slot_], step.node->axis)),
        outer_(buffers[from_slot_], buffers[to_slot_], step.node->axis),
        lines_(outer_.take_closest(&Offsets::from)) {
    const bool side_by_side = std::abs(lines_.step.from) <= std::abs(along_.step.from);
    constexpr int64_t together = SumLoops::interleaved_columns;
    const int64_t wanted =
        side_by_side ? SumLoops::max_scan_columns : larger(grain / along_.size / together, 1) * together;
    bundle_ = clamped(wanted, 1, smaller(lines_.size, SumLoops::max_scan_columns));
  }

  int workers(int available) const override {
    const auto worth = static_cast<int>(clamped(outer_.count() * lines_.size * along_.size / grain, 1, available));
    return splits_lines(worth) ? worth : static_cast<int>(smaller(worth, bundles()));
  }

  int64_t scratch_bytes(int workers) const override {
    return splits_lines(workers) ? bundles() * chunks() * bundle_ * SumLoops::total_bytes : 0;
  }

  void run(std::byte* const* slots, std::byte* scratch, int workers, const Options& options) const override {
    if (splits_lines(workers)) {
      run_by_chunks(slots, scratch, workers, options);
      return;
    }
    share_work(options, workers, bundles(), [&](int /*worker*/, int64_t bundle) {
      std::byte totals[SumLoops::max_scan_columns * SumLoops::total_bytes];
      std::memset(totals, 0, static_cast<std::size_t>(bundle_ * SumLoops::total_bytes));
      for (int64_t chunk = 0; chunk < chunks(); ++chunk) scan_chunk(slots, bundle, chunk, totals, true);
    });
  }

  PLAIT_COLD std::string describe() const override {
    return join(
        {"scan along ", along_.size, " elements, ", bundle_, " of ", outer_.count() * lines_.size, " lines at a time"});
  }

 private:
  static constexpr int64_t chunk_length = 4096;

  int64_t chunks() const { return divide_up(along_.size, chunk_length); }
  int64_t bundles() const { return outer_.count() * divide_up(lines_.size, bundle_); }

  /// Two passes are twice the work, so they must keep more than twice the threads busy.
  bool splits_lines(int workers) const { return workers > 2 * bundles() && chunks() > 2; }

  __attribute__((noinline)) void scan_chunk(std::byte* const* slots, int64_t bundle, int64_t chunk, std::byte* totals,
                                            bool writes) const {
    const int64_t per_outer = divide_up(lines_.size, bundle_);
    const Offsets outer = outer_.at(bundle / per_outer);
    const int64_t line = bundle % per_outer * bundle_;
    const int64_t start = chunk * chunk_length;
    const auto grid = [&](int slot, int64_t Offsets::* side) {
      return Grid{.data = slots[slot] + outer.*side + line * lines_.step.*side + start * along_.step.*side,
                  .row_step = along_.step.*side,
                  .column_step = lines_.step.*side};
    };
    loops_->scan(grid(from_slot_, &Offsets::from), writes ? grid(to_slot_, &Offsets::to) : Grid(),
                 smaller(chunk_length, along_.size - start), smaller(bundle_, lines_.size - line), totals);
  }

  /// Scratch has totals for each task: first the sum of the chunk before it, then of all the chunks before it.
  void run_by_chunks(std::byte* const* slots, std::byte* scratch, int workers, const Options& options) const {
    const int64_t count = chunks();
    const int64_t tasks = bundles() * count;
    const int64_t step = bundle_ * SumLoops::total_bytes;
    share_work(options, workers, tasks, [&](int /*worker*/, int64_t task) {
      std::memset(scratch + task * step, 0, static_cast<std::size_t>(step));
      if (task % count > 0) scan_chunk(slots, task / count, task % count - 1, scratch + task * step, false);
    });
    share_work(options, 1, tasks, [&](int /*worker*/, int64_t task) {
      if (task % count > 0) loops_->merge(scratch + (task - 1) * step, bundle_, scratch + task * step);
    });
    share_work(options, workers, tasks, [&](int /*worker*/, int64_t task) {
      scan_chunk(slots, task / count, task % count, scratch + task * step, true);
    });
  }

  const SumLoops* loops_;
  int from_slot_, to_slot_;
  SharedAxis along_;
  SharedAxes outer_;
  /// The axis that numbers neighbouring lines, and how many of those are scanned together.
  SharedAxis lines_;
  int64_t bundle_;
};

}  // namespace sums

PLAIT_API PLAIT_COLD Ref<const Schedule> schedule_scan(const Step& step, const Binding& binding) {
  if (step.node->reducer->keeps_order) return schedule_ordered_scan(step, binding);
  return sums::schedule_sums<sums::Scan>(step, binding);
}

}  // namespace plait::detail::cpu
