// Which results go past the cache. That saves reading their lines only to overwrite them.
#pragma once

#include <plait/cpu/routine.hpp>
#include <plait/simd/cache.hpp>

namespace plait::detail::cpu {
namespace streaming {

/// A result this large has left the private caches before anything reads it.
inline constexpr int64_t streamed_bytes = 8 << 20;
/// The shortest rows that gain: of whole lines; with ends that go by words; and with ends that go through the cache.
inline constexpr int64_t least_row_bytes = 256, least_adjoining_row_bytes = 96, least_ragged_row_bytes = 1024;

/// Whether the action writes each row of the target straight after the one before.
inline PLAIT_COLD bool rows_adjoin(const Routine& routine, const Action& action, const Place& target) {
  const int64_t row_bytes = routine.tiling.tile[action.columns] * target.element_bytes;
  return target.address.strides[action.rows] == row_bytes && !routine.nest.cut.has(action.columns) &&
         !routine.tiling.looped.has(action.columns);
}

/// A fill, a reversal, a transpose or a weave. It streams the vectors that happen to be aligned, so a line that holds
/// the end of a row would be written in both ways, which is many times slower than either.
inline PLAIT_COLD bool shuffles(const Routine& routine, const Action& action) {
  const Place& source = routine.places[action.places[0]];
  return action.mover != nullptr && source.address.strides[action.columns] != source.element_bytes;
}

/// Whether it takes rows that adjoin as one: a copy, a map with no broadcast, or the weaving of a few channels.
inline PLAIT_COLD bool joins_rows(const Routine& routine, const Action& action) {
  if (action.kind != Action::Kind::move) return action.seamless_columns > 0;
  return shuffles(routine, action) ? routine.tiling.tile[action.columns] <= most_channels
                                   : seamless_columns(routine, action) > 0;
}

inline PLAIT_COLD bool streams_ends(const Routine& routine, const Action& action, const Place& target) {
  return rows_adjoin(routine, action, target) && target.element_bytes >= simd::streamed_word_bytes &&
         !shuffles(routine, action);
}

inline PLAIT_COLD bool is_worth_streaming(const Routine& routine, const Action& action, const Place& target) {
  if (!is_large(routine, target, streamed_bytes)) return false;
  const PerAxis &tile = routine.tiling.tile, &strides = target.address.strides;
  const bool is_joined = rows_adjoin(routine, action, target) && joins_rows(routine, action);
  const int64_t row_bytes = strides[action.columns] * tile[action.columns] * (is_joined ? tile[action.rows] : 1);
  if (streams_ends(routine, action, target)) return row_bytes >= least_adjoining_row_bytes;
  const bool is_ragged = (row_bytes | (is_joined ? 0 : strides[action.rows])) % simd::line_bytes != 0;
  return is_ragged ? row_bytes >= least_ragged_row_bytes && !shuffles(routine, action) : row_bytes >= least_row_bytes;
}

}  // namespace streaming

PLAIT_API PLAIT_COLD void plan_streaming(Routine& routine, const List<Overwrite>& overwrites) {
  using namespace streaming;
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
    action.stream = action.stream_ends = true;
    for (int output = action.inputs(); output < action.places.size(); ++output) {
      const Place& target = routine.places[action.places[output]];
      action.stream &= is_worth_streaming(routine, action, target) && !cached.contains(target.base);
      action.stream_ends &= streams_ends(routine, action, target);
    }
    routine.streams |= action.stream;
  }
}

}  // namespace plait::detail::cpu
