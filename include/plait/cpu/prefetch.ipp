// A tile is read by one action and worked on by several, so the memory would stand idle for most of the time. Each
// block therefore prefetches a share of the next tile, in proportion to how long it runs.
#pragma once

#include <plait/cpu/routine.hpp>
#include <plait/simd/cache.hpp>

namespace plait::detail::cpu {
namespace prefetching {

/// A smaller tensor may well be in the second-level cache already.
inline constexpr int64_t prefetched_bytes = 2 << 20;
/// Two rows of this size fit there: the one that is being passed over, and the next.
inline constexpr int64_t cached_row_bytes = 256 << 10;
/// Shorter runs would be over within one step of a block.
inline constexpr int64_t least_run_bytes = 256;
/// In instructions for each vector, as an op's cost is.
inline constexpr int shuffle_cost = 6, stream_cost = 6;

/// The next tile of one tensor, and the blocks that share the fetching of it.
struct Stream {
  int64_t bytes() const { return run * runs; }

  Prefetch next;
  /// The tile is so many runs of memory, `step` bytes apart.
  int64_t run = 0, runs = 1, step = 0;
  double time = 0;
  /// The bytes that have been given to blocks.
  int64_t shared = 0;
};

inline PLAIT_COLD bool was_read_in_an_earlier_pass(const Routine& routine, const List<Line>& lines, int loop,
                                                   int slot) {
  for (const Line& line : lines) {
    if (encloses(routine, loop, line.scope)) break;
    if (!encloses(routine, routine.scopes[loop].parent, line.scope)) continue;
    for (const int place : line.action->places) {
      if (routine.places[place].kind == Place::Kind::slot && routine.places[place].base == slot) return true;
    }
  }
  return false;
}

/// It has no bytes unless the tile is one run of memory, or long runs at even steps.
inline PLAIT_COLD Stream runs_of(const Place& place, const PerAxis& tile) {
  const PerAxis& strides = place.address.strides;
  Stream stream{.next = {}, .run = place.element_bytes};
  for (Axes left = place.axes; !left.empty();) {
    const int axis = nearest_axis(strides, left);
    left = left.without(axis);
    if (tile[axis] == 1) continue;
    if (strides[axis] < 0) return {};
    if (stream.runs == 1 && strides[axis] <= 2 * stream.run) {
      stream.run += strides[axis] * (tile[axis] - 1);
      continue;
    }
    if (stream.runs == 1) stream.step = strides[axis];
    if (stream.run < least_run_bytes || strides[axis] != stream.step * stream.runs) return {};
    stream.runs *= tile[axis];
  }
  // A run may start anywhere in a line.
  if (stream.runs > 1) stream.run += simd::line_bytes / 2;
  return stream;
}

inline PLAIT_COLD Stream stream_of(const Routine& routine, const List<Line>& lines, int id, int place_id) {
  const Place& place = routine.places[place_id];
  const Scope& loop = routine.scopes[id];
  const PerAxis& tile = routine.tiling.tile;
  const auto tile_step = [&](int axis) { return place.address.strides[axis] * tile[axis]; };
  if (!is_large(routine, place, prefetched_bytes) || tile_step(loop.axis) <= 0) return {};

  Stream stream = runs_of(place, tile);
  stream.next.place = place_id;
  stream.next.offset = tile_step(loop.axis);
  const Scope& parent = routine.scopes[loop.parent];
  if (!parent.is_loop()) return stream;
  if (stream.bytes() * loop.tiles <= cached_row_bytes && was_read_in_an_earlier_pass(routine, lines, id, place.base)) {
    stream.next.offset = tile_step(parent.axis);
  } else {
    stream.next.axis = loop.axis;
    stream.next.last_position = (loop.tiles - 1) * tile[loop.axis];
    stream.next.wrap = tile_step(parent.axis) - loop.tiles * tile_step(loop.axis);
  }
  return stream;
}

inline PLAIT_COLD List<Stream> streams_of(const Routine& routine, const List<Line>& lines, int loop) {
  List<Stream> streams;
  List<int> slots;
  for (const Action& action : routine.scopes[loop].actions) {
    const bool reads_in_order = action.kind != Action::Kind::gather && action.kind != Action::Kind::product;
    for (int input = 0; input < action.inputs() && reads_in_order; ++input) {
      const Stream stream = stream_of(routine, lines, loop, action.places[input]);
      const int slot = routine.places[action.places[input]].base;
      if (stream.bytes() == 0) continue;
      if (!slots.contains(slot)) {
        slots.push_back(slot);
        streams.push_back(stream);
      }
      // Of several reads of one tensor, as in a stencil, only the foremost meets memory that is new.
      Stream& kept = streams[slots.find(slot)];
      if (routine.places[stream.next.place].address.offset > routine.places[kept.next.place].address.offset)
        kept = stream;
    }
  }
  return streams;
}

/// The instructions for each vector of an action that passes over a tile and can prefetch meanwhile; else 0.
inline PLAIT_COLD int fetching_cost(const Routine& routine, const Action& action) {
  const Item& item = routine.nest.items[action.item];
  const int accesses = action.places.size() + (action.stream ? stream_cost : 0);
  if (action.kind == Action::Kind::map) {
    return (action.block != nullptr ? cost_of(*item.program) : action.chain.cost) + accesses;
  }
  if (action.kind == Action::Kind::move) {
    const Place& from = routine.places[action.places[0]];
    const int64_t step = from.address.strides[action.columns];
    return step != 0 && step != from.element_bytes ? shuffle_cost + accesses : 0;
  }
  if (action.kind != Action::Kind::reduce || action.reduced.has(partial_axis) || item.reducer->product != nullptr)
    return 0;
  return cost_of(item.reducer->of_elements().body) + action.inputs();
}

/// The next `bytes` of a stream, for a block that passes over so many `elements`.
inline PLAIT_COLD Prefetch take_share(Stream& stream, double bytes, double elements) {
  const int64_t run = stream.shared / stream.run, into_run = stream.shared % stream.run;
  stream.shared += static_cast<int64_t>(bytes);
  Prefetch share = stream.next;
  share.offset += run * stream.step + into_run;
  share.fetch = {.end = static_cast<std::uintptr_t>(stream.runs > 1 ? stream.run - into_run : INT32_MAX),
                 .run = static_cast<std::uintptr_t>(stream.run),
                 .step = static_cast<std::uintptr_t>(stream.step),
                 .pace = static_cast<int64_t>(bytes * Fetch::pace_elements / elements + 0.99)};
  return share;
}

inline PLAIT_COLD void share_streams(Routine& routine, const List<Line>& lines, int loop) {
  List<Stream> streams = streams_of(routine, lines, loop);
  if (streams.empty()) return;
  // The first round gives each block the stream that is worst served, and the second divides the streams.
  List<int> chosen;
  for (int round = 0; round < 2; ++round) {
    int block = 0;
    for (Action& action : routine.scopes[loop].actions) {
      const int cost = fetching_cost(routine, action);
      if (cost == 0) continue;
      const auto elements = static_cast<double>(routine.tiling.tile.volume(action.box()));
      const double time = elements * cost;
      if (round == 0) {
        const auto need = [](const Stream& stream) { return static_cast<double>(stream.bytes()) / (stream.time + 1); };
        int worst = 0;
        for (int at = 1; at < streams.size(); ++at) worst = need(streams[at]) > need(streams[worst]) ? at : worst;
        streams[worst].time += time;
        chosen.push_back(worst);
        continue;
      }
      Stream& stream = streams[chosen[block++]];
      action.prefetch = take_share(stream, static_cast<double>(stream.bytes()) * time / stream.time, elements);
    }
  }
}

}  // namespace prefetching

PLAIT_API PLAIT_COLD void plan_prefetches(Routine& routine) {
  const List<Line> lines = lines_of(routine);
  for (int scope = 0; scope < routine.scopes.size(); ++scope) {
    if (routine.scopes[scope].is_loop()) prefetching::share_streams(routine, lines, scope);
  }
}

}  // namespace plait::detail::cpu
