// Makes the places, leaves and loops of a routine, to fit its tiles. The emitter says which it needs, and where.
#pragma once

#include <plait/cpu/routine.hpp>
#include <plait/simd/cache.hpp>

namespace plait::detail::cpu {

class RoutineBuilder {
 protected:
  explicit RoutineBuilder(Routine& routine) : routine_(routine), nest_(routine.nest), tiling_(routine.tiling) {}

  PLAIT_COLD void add(int scope, int stage, Action& action) {
    if (action.places.size() > Action::max_places) {
      fail({"elementwise: at most ", Action::max_places - action.outputs, " arguments, but got ", action.inputs()});
    }
    List<Action>& actions = routine_.scopes[scope].actions;
    int at = actions.size();
    while (at > 0 && actions[at - 1].stage > stage) --at;
    action.stage = stage;
    actions.insert(at, std::move(action));
  }

  PLAIT_COLD void add_call(int scope, int stage, int called) {
    Action action;
    action.kind = Action::Kind::scope;
    action.scope = called;
    add(scope, stage, action);
  }

  PLAIT_COLD void cut_into_chunks(Scope& loop) const {
    const int axis = loop.axis;
    int64_t chunk_bytes = 0;
    for (const Item& item : nest_.items) {
      if (item.reduced.has(axis)) chunk_bytes += tiling_.tile.volume(item.axes) * size_of(item.type);
    }
    const bool in_order = nest_.order.in_order.has(axis);
    const int64_t multiple = chunk_bytes > 0 || in_order ? chunk_multiple : 1;
    int64_t chunks = max_chunks;
    while (!in_order && chunks > min_chunks && chunk_bytes > partial_bytes / chunks) chunks /= 2;
    loop.tiles = (nest_.extents[axis] - 1) / tiling_.tile[axis] + 1;
    loop.tiles_per_chunk = ((loop.tiles - 1) / (chunks * multiple) + 1) * multiple;
    loop.chunks = (loop.tiles - 1) / loop.tiles_per_chunk + 1;
  }

  PLAIT_COLD int fixed(Place::Kind kind, int base, const Affine& address, DType type) {
    Place place;
    place.kind = kind;
    place.base = base;
    place.element_bytes = size_of(type);
    place.address = address;
    place.axes = address.strides.axes();
    for (const int axis : place.axes&(tiling_.looped | nest_.cut)) {
      place.terms.push_back({Coordinate::position(axis), address.strides[axis]});
    }
    return routine_.places.push_back(std::move(place));
  }

  PLAIT_COLD int scratch(int scope, Axes axes, DType type) { return scratch(scope, axes, type, tiling_.layout); }

  /// The tile's layout, but with `columns` innermost.
  PLAIT_COLD List<int> layout_for(int columns) const {
    List<int> layout = tiling_.layout;
    layout.erase(layout.find(columns));
    layout.insert(0, columns);
    return layout;
  }

  /// `layout` has the axes from the innermost.
  PLAIT_COLD int scratch(int scope, Axes axes, DType type, const List<int>& layout) {
    Place place;
    place.base = scope;
    place.axes = axes;
    place.bytes = place.element_bytes = size_of(type);
    for (const int axis : layout) {
      if (!axes.has(axis)) continue;
      if (place.bytes > unpadded_bytes) place.bytes += -place.bytes & (simd::line_bytes - 1);
      place.address.strides[axis] = place.bytes;
      if (nest_.cut.has(axis)) place.terms.push_back({Coordinate::in_tile(axis), place.bytes});
      if (__builtin_mul_overflow(place.bytes, tiling_.tile[axis], &place.bytes) || place.bytes > int64_t{1} << 46) {
        fail({"cannot allocate working memory for a kernel: the size overflows"});
      }
    }
    return routine_.places.push_back(std::move(place));
  }

  /// The one of `axes` along which a tile is longest, or no_axis.
  PLAIT_COLD int longest(Axes axes) const {
    int best = no_axis;
    for (const int axis : tiling_.layout) {
      if (axes.has(axis) && tiling_.tile[axis] > tiling_.tile[best]) best = axis;
    }
    return best;
  }

  PLAIT_COLD Action leaf(Action::Kind kind, Axes box, int columns, int rows) const {
    Action action;
    action.kind = kind;
    action.columns = columns;
    action.rows = rows;
    for (const int axis : box.without(columns).without(rows)) {
      if (tiling_.tile[axis] > 1) action.others.add(axis);
    }
    return action;
  }

  PLAIT_COLD void add_move(int scope, int stage, int from, int to, Axes box) {
    const PerAxis& source = routine_.places[from].address.strides;
    const PerAxis& target = routine_.places[to].address.strides;
    const int columns = nearest_axis(target, box);
    int rows = nearest_axis(source, box);
    const bool by_rows =
        rows == columns || rows == no_axis || unweaves(source[columns], routine_.places[from].element_bytes);
    if (by_rows) rows = longest(box.without(columns));
    Action move = leaf(Action::Kind::move, box, columns, rows);
    move.places = {from, to};
    add(scope, stage, move);
  }

  PLAIT_COLD Action reduction(const Item& item, const Reducer& reducer, Axes reduced, int columns) const {
    const bool along = reduced.has(columns);
    Action action = leaf(Action::Kind::reduce, item.axes | reduced, columns, longest(along ? item.axes : reduced));
    action.block = along ? reducer.along : reducer.across;
    action.outputs = reducer.identity.size();
    action.reduced = reduced;
    if (!along) {
      action.sheets = longest(action.others & reduced);
      action.layers = longest(action.others - reduced);
      action.others = action.others.without(action.sheets).without(action.layers);
    }
    return action;
  }

  Routine& routine_;
  const Nest& nest_;
  const Tiling& tiling_;

 private:
  /// Enough tasks for many threads, and few enough partial results to merge them in one step.
  static constexpr int64_t max_chunks = 128, min_chunks = 16;
  static constexpr int64_t partial_bytes = 128 << 10;
  /// A chunk of a reduction is a multiple of this many tiles, so that merging its result costs little beside it.
  static constexpr int64_t chunk_multiple = 8;
  /// Longer rows of scratch start on a cache line. Shorter ones lie end to end, so that a map may take them as one.
  static constexpr int64_t unpadded_bytes = 768;
};

}  // namespace plait::detail::cpu
