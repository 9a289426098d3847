// Runs a routine.
#pragma once

#include <utility>

#include <plait/bind/stages.hpp>
#include <plait/cpu/indexed.hpp>
#include <plait/cpu/multiply.hpp>
#include <plait/cpu/team.hpp>
#include <plait/cpu/watch.hpp>
#include <plait/simd/thread_state.hpp>

namespace plait::detail::cpu {

/// One thread's position in a routine. A task of a shared loop starts from a copy.
class Cursor {
 public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init)
  Cursor(const Routine& routine, const Memory& memory, int workers, const Options& options, Watch* watch)
      : routine_(routine),
        memory_(memory),
        options_(options),
        watch_(watch),
        own_scratch_(memory.scratch),
        workers_(workers),
        sizes_(routine.nest.extents) {
    for (const int axis : routine.tiling.looped | routine.nest.cut | Axes::only(no_axis)) {
      coordinates_[Coordinate::position(axis)] = coordinates_[Coordinate::in_tile(axis)] = 0;
      coordinates_[Coordinate::chunk(axis)] = 0;
    }
  }

  void run_actions(const Scope& scope) {
    for (const Action& action : scope.actions) {
      if (action.kind != Action::Kind::scope) {
        run_leaf(action);
        continue;
      }
      routine_.scopes[action.scope].is_loop() ? run_loop(action.scope) : run_piece(routine_.scopes[action.scope]);
      // What follows would read values that were never computed.
      if (is_cancelled()) return;
    }
  }

 private:
  bool is_cancelled() const { return watch_ != nullptr && watch_->has_stopped(); }

  void run_piece(const Scope& scope) {
    int64_t& position = coordinates_[Coordinate::position(scope.axis)];
    int64_t& size = sizes_[scope.axis];
    const Stretch tile{position, position + size};
    const int64_t skipped = scope.piece.begin > tile.begin ? scope.piece.begin - tile.begin : 0;
    const int64_t end = scope.piece.end < tile.end ? scope.piece.end : tile.end;
    if (tile.begin + skipped >= end) return;

    position += skipped;
    size = end - position;
    coordinates_[Coordinate::in_tile(scope.axis)] += skipped;
    run_actions(scope);
    coordinates_[Coordinate::in_tile(scope.axis)] -= skipped;
    position = tile.begin;
    size = tile.end - tile.begin;
  }

  void run_loop(int id) {
    const Scope& loop = routine_.scopes[id];
    const int workers = workers_for(loop);
    if (workers == 1) {
      for (int64_t chunk = 0; chunk < loop.chunks; ++chunk) run_chunk(loop, chunk);
      coordinates_[Coordinate::chunk(loop.axis)] = 0;
      return;
    }
    share_work(options_, workers, loop.chunks, [&](int worker, int64_t chunk) {
      Cursor task = *this;
      task.workers_ = 1;
      task.first_own_scope_ = id;
      task.own_scratch_ += worker * routine_.scratch_bytes;
      task.run_chunk(loop, chunk);
      if (routine_.streams) stream_fence();
    });
  }

  /// A loop with too few chunks to share evenly leaves the threads to the loops inside it, if those are worth them.
  int workers_for(const Scope& loop) const {
    if (workers_ == 1 || loop.work < 2 * work_per_worker) return 1;
    if (loop.chunks < int64_t{4} * workers_) {
      for (const Action& action : loop.actions) {
        if (action.kind != Action::Kind::scope) continue;
        const Scope& inner = routine_.scopes[action.scope];
        if (inner.work >= 8 * work_per_worker * workers_) return 1;
      }
    }
    return loop.chunks < workers_ ? static_cast<int>(loop.chunks) : workers_;
  }

  void run_chunk(const Scope& loop, int64_t chunk) {
    const int64_t tile = routine_.tiling.tile[loop.axis];
    const int64_t extent = routine_.nest.extents[loop.axis];
    int64_t& position = coordinates_[Coordinate::position(loop.axis)];
    coordinates_[Coordinate::chunk(loop.axis)] = chunk;
    position = chunk * loop.tiles_per_chunk * tile;
    accumulating_ = accumulating_.without(loop.axis);
    for (int64_t done = 0; done < loop.tiles_per_chunk && position < extent; ++done, position += tile) {
      if (is_cancelled()) return;
      sizes_[loop.axis] = extent - position < tile ? extent - position : tile;
      run_actions(loop);
      accumulating_.add(loop.axis);
    }
  }

  const void* base_of(const Locator& operand) const {
    if (operand.kind == Place::Kind::scratch) return operand.base >= first_own_scope_ ? own_scratch_ : memory_.scratch;
    if (operand.kind == Place::Kind::slot)
      return operand.base == staged_slot ? memory_.staged : memory_.slots[operand.base];
    return operand.kind == Place::Kind::constant ? &operand.constant : nullptr;
  }

  void run_leaf(const Action& action) {
    sizes_[partial_axis] = action.partials;
    union Uninitialised {
      Uninitialised() {}
      Rows rows[Action::max_places + 1];
    } operands;
    const Place::Term* term = action.address_terms.begin();
    for (Rows* rows = operands.rows; const Locator& operand : action.operands) {
      int64_t offset = operand.offset;
      for (int left = operand.terms; left > 0; --left, ++term) offset += coordinates_[term->coordinate] * term->stride;
      *rows = operand.rows;
      rows++->data = shifted(base_of(operand), offset);
    }
    BlockCall call{operands.rows, sizes_[action.rows], sizes_[action.columns],
                   false,         action.stream,       action.stream_ends};
    if (call.columns == action.seamless_columns) call.columns *= std::exchange(call.rows, 1);
    call.sheets = sizes_[action.sheets];
    call.layers = sizes_[action.layers];
    Fetch fetch = action.prefetch.fetch;
    if (const Prefetch& next = action.prefetch; next.place >= 0) {
      const int64_t wrap = coordinates_[Coordinate::position(next.axis)] >= next.last_position ? next.wrap : 0;
      fetch.at = reinterpret_cast<std::uintptr_t>(shifted(operands.rows[action.places.size()].data, wrap));
      fetch.end += fetch.at;
      call.fetch = &fetch;
    }
    sweep(action, call, operands.rows, action.others, !accumulating_.has(action.carried));
  }

  /// Calls the leaf at each position of `axes`.
  PLAIT_INLINE void sweep(const Action& action, BlockCall& call, Rows* operands, Axes axes, bool fresh) {
    if (!axes.empty()) return step_along(action, call, operands, axes, fresh);
    call.fresh = fresh;
    if (action.block != nullptr || action.kind == Action::Kind::map) {
      action.block != nullptr ? action.block(call) : action.chain.run(call);
    } else if (action.kind == Action::Kind::product) {
      multiply(routine_, action, sizes_, call);
    } else {
      run_indexed(routine_, action, call);
    }
  }

  __attribute__((noinline)) void step_along(const Action& action, BlockCall& call, Rows* operands, Axes axes,
                                            bool fresh) {
    const int axis = axes.lowest();
    const auto advance = [&](int64_t steps) {
      for (int at = 0; at < action.places.size(); ++at) {
        operands[at].data =
            shifted(operands[at].data, steps * routine_.places[action.places[at]].address.strides[axis]);
      }
    };
    for (int64_t step = 0; step < sizes_[axis]; ++step, advance(1)) {
      sweep(action, call, operands, axes.without(axis), fresh && (step == 0 || !action.reduced.has(axis)));
    }
    advance(-sizes_[axis]);
  }

  const Routine& routine_;
  Memory memory_;
  const Options& options_;
  /// Null unless the call can be cancelled.
  Watch* watch_;
  /// The scratch of the scopes around a shared loop is the caller's; each worker has its own for the rest.
  std::byte* own_scratch_;
  int first_own_scope_ = 0;
  int workers_;
  /// Only those of the axes that are looped or cut are set, which shows in the time of a small call.
  int64_t coordinates_[Coordinate::count];
  PerAxis sizes_;
  /// The loops that are past the first tile of their chunk.
  Axes accumulating_;
};

PLAIT_API void execute(const Routine& routine, const Memory& memory, int workers, const Options& options) {
  const IeeeMode mode;
  Watch watch(options);
  Cursor(routine, memory, workers, options, options.cancelled ? &watch : nullptr).run_actions(routine.scopes[0]);
  if (routine.streams) stream_fence();
  watch.throw_if_stopped();
}

}  // namespace plait::detail::cpu
