// How a routine's largest tensors pass through the caches.
//
// A tile is read by one action and worked on by several, so the memory would stand idle for most of the time. Each
// block therefore prefetches a share of the next tile, in proportion to how long it runs.
#pragma once

#include <plait/cpu/routine.hpp>

namespace plait::detail::cpu {
namespace traffic {

/// A result this large has left the private caches before anything reads it.
inline constexpr int64_t streamed_bytes = 8 << 20;
/// Shorter rows would be mostly the partial lines at their ends, which cannot be streamed.
inline constexpr int64_t streamed_row_bytes = 256;
/// A smaller tensor may well be in the second-level cache already.
inline constexpr int64_t prefetched_bytes = 2 << 20;
/// Two rows of this size fit there: the one that is being passed over, and the next.
inline constexpr int64_t cached_row_bytes = 256 << 10;

inline bool is_large(const Routine& routine, const Place& place, int64_t bytes) {
  return place.kind == Place::Kind::slot && routine.nest.extents.volume(place.axes) >= bytes / place.element_bytes;
}

/// The next tile of one tensor, and the blocks that share the fetching of it.
struct Stream {
  Prefetch next;
  int64_t bytes = 0;
  double time = 0;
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

/// It has no bytes unless the tile is one run of memory.
inline PLAIT_COLD Stream stream_of(const Routine& routine, const List<Line>& lines, int loop, int id) {
  const Place& place = routine.places[id];
  const PerAxis& strides = place.address.strides;
  const PerAxis& tile = routine.tiling.tile;
  int axis = routine.scopes[loop].axis;
  if (!is_large(routine, place, prefetched_bytes) || strides[axis] <= 0) return {};

  int64_t span = place.element_bytes;
  for (const int along : place.axes) span += (strides[along] < 0 ? INT32_MAX : strides[along]) * (tile[along] - 1);
  if (span > 2 * tile.volume(place.axes) * place.element_bytes) return {};

  const Scope& parent = routine.scopes[routine.scopes[loop].parent];
  if (parent.is_loop() && span * routine.scopes[loop].tiles <= cached_row_bytes &&
      was_read_in_an_earlier_pass(routine, lines, loop, place.base)) {
    axis = parent.axis;
  }
  return {.next = {.place = id, .offset = strides[axis] * tile[axis]}, .bytes = span};
}

inline PLAIT_COLD List<Stream> streams_of(const Routine& routine, const List<Line>& lines, int loop) {
  List<Stream> streams;
  List<int> slots;
  for (const Action& action : routine.scopes[loop].actions) {
    const bool reads_in_order = action.kind != Action::Kind::gather && action.kind != Action::Kind::product;
    for (int input = 0; input < action.inputs() && reads_in_order; ++input) {
      const Stream stream = stream_of(routine, lines, loop, action.places[input]);
      const int slot = routine.places[action.places[input]].base;
      if (stream.bytes == 0) continue;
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
  if (action.kind == Action::Kind::map) {
    return (action.block != nullptr ? cost_of(*item.program) : action.chain.cost) + action.places.size();
  }
  if (action.kind != Action::Kind::reduce || action.reduced.has(partial_axis) || item.reducer->product != nullptr)
    return 0;
  return cost_of(item.reducer->of_elements().body) + action.inputs();
}

inline PLAIT_COLD void share_prefetches(Routine& routine, const List<Line>& lines, int loop) {
  List<Stream> streams = streams_of(routine, lines, loop);
  if (streams.empty()) return;
  // The first round gives each block the stream that is worst served, and the second divides the streams.
  List<int> chosen;
  for (int round = 0; round < 2; ++round) {
    int block = 0;
    for (Action& action : routine.scopes[loop].actions) {
      const int cost = fetching_cost(routine, action);
      if (cost == 0) continue;
      const auto elements = static_cast<double>(routine.tiling.tile.volume(routine.nest.items[action.item].box()));
      const double time = elements * cost;
      if (round == 0) {
        const auto need = [](const Stream& stream) { return static_cast<double>(stream.bytes) / (stream.time + 1); };
        int worst = 0;
        for (int at = 1; at < streams.size(); ++at) worst = need(streams[at]) > need(streams[worst]) ? at : worst;
        streams[worst].time += time;
        chosen.push_back(worst);
        continue;
      }
      Stream& stream = streams[chosen[block++]];
      const double share = static_cast<double>(stream.bytes) * time / stream.time;
      action.prefetch = stream.next;
      action.prefetch.pace = static_cast<int64_t>(share * BlockCall::pace_elements / elements + 0.99);
      stream.next.offset += static_cast<int64_t>(share);
    }
  }
}

}  // namespace traffic

PLAIT_API PLAIT_COLD void plan_traffic(Routine& routine, const List<Overwrite>& overwrites) {
  const List<Line> lines = lines_of(routine);
  List<int> cached;
  for (const Overwrite& overwrite : overwrites) cached.push_back(overwrite.result_slot);
  for (const Line& line : lines) {
    for (int input = 0; input < line.action->inputs(); ++input) {
      const Place& place = routine.places[line.action->places[input]];
      if (place.kind == Place::Kind::slot && !cached.contains(place.base)) cached.push_back(place.base);
    }
  }
  for (const Line& line : lines) {
    Action& action = *line.action;
    action.stream = true;
    for (int output = action.inputs(); output < action.places.size(); ++output) {
      const Place& target = routine.places[action.places[output]];
      action.stream &=
          traffic::is_large(routine, target, traffic::streamed_bytes) && !cached.contains(target.base) &&
          target.address.strides[action.columns] * routine.tiling.tile[action.columns] >= traffic::streamed_row_bytes;
    }
  }
  for (int scope = 0; scope < routine.scopes.size(); ++scope) {
    if (routine.scopes[scope].is_loop()) traffic::share_prefetches(routine, lines, scope);
  }
}

}  // namespace plait::detail::cpu
