// A tile is read by one action and worked on by several, so the memory would stand idle for most of the time. Each
// block therefore prefetches a share of the next tile, in proportion to how long it runs.
#pragma once

#include <cmath>

#include <plait/cpu/routine.hpp>
#include <plait/simd/cache.hpp>

namespace plait::detail::cpu {
namespace prefetching {

/// A smaller tensor may well be in the second-level cache already.
inline constexpr int64_t prefetched_bytes = 2 << 20;
/// Shorter runs would be over within one step of a block.
inline constexpr int64_t least_run_bytes = 256;
/// In instructions for each vector, as an op's cost is.
inline constexpr int shuffle_cost = 6, stream_cost = 6;

/// The next tile of one tensor, and the blocks that share the fetching of it.
struct Feed {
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
inline PLAIT_COLD Feed runs_of(const Place& place, const PerAxis& tile) {
  const PerAxis& strides = place.address.strides;
  Feed feed{.next = {}, .run = place.element_bytes};
  for (Axes left = place.axes; !left.empty();) {
    const int axis = nearest_axis(strides, left);
    left = left.without(axis);
    if (tile[axis] == 1) continue;
    if (strides[axis] < 0) return {};
    if (feed.runs == 1 && strides[axis] <= 2 * feed.run) {
      feed.run += strides[axis] * (tile[axis] - 1);
      continue;
    }
    if (feed.runs == 1) feed.step = strides[axis];
    if (feed.run < least_run_bytes || strides[axis] != feed.step * feed.runs) return {};
    feed.runs *= tile[axis];
  }
  // A run may start anywhere in a line.
  if (feed.runs > 1) feed.run += simd::line_bytes / 2;
  return feed;
}

inline PLAIT_COLD Feed feed_of(const Routine& routine, const List<Line>& lines, int id, int place_id) {
  const Place& place = routine.places[place_id];
  const Scope& loop = routine.scopes[id];
  const PerAxis& tile = routine.tiling.tile;
  const auto tile_step = [&](int axis) { return place.address.strides[axis] * tile[axis]; };
  if (!is_large(routine, place, prefetched_bytes) || tile_step(loop.axis) <= 0) return {};

  Feed feed = runs_of(place, tile);
  feed.next.place = place_id;
  feed.next.offset = tile_step(loop.axis);
  const Scope& parent = routine.scopes[loop.parent];
  if (!parent.is_loop()) return feed;
  if (feed.bytes() * loop.tiles <= cached_row_bytes && was_read_in_an_earlier_pass(routine, lines, id, place.base)) {
    feed.next.offset = tile_step(parent.axis);
  } else {
    feed.next.axis = loop.axis;
    feed.next.last_position = (loop.tiles - 1) * tile[loop.axis];
    feed.next.wrap = tile_step(parent.axis) - loop.tiles * tile_step(loop.axis);
  }
  return feed;
}

inline PLAIT_COLD List<Feed> feeds_of(const Routine& routine, const List<Line>& lines, int loop) {
  List<Feed> feeds;
  List<int> slots;
  for (const Action& action : routine.scopes[loop].actions) {
    const bool reads_in_order = action.kind != Action::Kind::gather && action.kind != Action::Kind::product;
    for (int input = 0; input < action.inputs() && reads_in_order; ++input) {
      const Feed feed = feed_of(routine, lines, loop, action.places[input]);
      const int slot = routine.places[action.places[input]].base;
      if (feed.bytes() == 0) continue;
      if (!slots.contains(slot)) {
        slots.push_back(slot);
        feeds.push_back(feed);
      }
      // Of several reads of one tensor, as in a stencil, only the foremost meets memory that is new.
      Feed& kept = feeds[slots.find(slot)];
      if (routine.places[feed.next.place].address.offset > routine.places[kept.next.place].address.offset) kept = feed;
    }
  }
  return feeds;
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

/// The next `bytes` of a feed, for a block that passes over so many `elements`.
inline PLAIT_COLD Prefetch take_share(Feed& feed, double bytes, double elements) {
  const int64_t run = feed.shared / feed.run, into_run = feed.shared % feed.run;
  feed.shared += static_cast<int64_t>(bytes);
  Prefetch share = feed.next;
  share.offset += run * feed.step + into_run;
  share.fetch = {.end = static_cast<std::uintptr_t>(feed.run - into_run),
                 .run = static_cast<std::uintptr_t>(feed.run),
                 .step = static_cast<std::uintptr_t>(feed.runs > 1 ? feed.step : feed.run),
                 .pace = static_cast<int64_t>(std::ceil(bytes * Fetch::pace_elements / elements))};
  return share;
}

inline PLAIT_COLD void share_feeds(Routine& routine, const List<Line>& lines, int loop) {
  List<Feed> feeds = feeds_of(routine, lines, loop);
  if (feeds.empty()) return;
  // The first round gives each block the feed that is worst served, and the second divides the feeds.
  List<int> chosen;
  for (int round = 0; round < 2; ++round) {
    int block = 0;
    for (Action& action : routine.scopes[loop].actions) {
      const int cost = fetching_cost(routine, action);
      if (cost == 0) continue;
      const auto elements = static_cast<double>(routine.tiling.tile.volume(action.box()));
      const double time = elements * cost;
      if (round == 0) {
        const auto need = [](const Feed& feed) { return static_cast<double>(feed.bytes()) / (feed.time + 1); };
        int worst = 0;
        for (int at = 1; at < feeds.size(); ++at) worst = need(feeds[at]) > need(feeds[worst]) ? at : worst;
        feeds[worst].time += time;
        chosen.push_back(worst);
        continue;
      }
      Feed& feed = feeds[chosen[block++]];
      action.prefetch = take_share(feed, static_cast<double>(feed.bytes()) * time / feed.time, elements);
    }
  }
}

}  // namespace prefetching

PLAIT_API PLAIT_COLD void plan_prefetches(Routine& routine) {
  const List<Line> lines = lines_of(routine);
  for (int scope = 0; scope < routine.scopes.size(); ++scope) {
    if (routine.scopes[scope].is_loop()) prefetching::share_feeds(routine, lines, scope);
  }
}

}  // namespace plait::detail::cpu
