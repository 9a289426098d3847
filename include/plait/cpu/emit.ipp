// Turns items into actions. Each goes in the outermost scope that has all of its axes open, so nothing is redone in a
// loop that it does not depend on. A reduction over a looped axis opens a loop there, which its siblings share.
#pragma once

#include <plait/cpu/multiply.hpp>
#include <plait/cpu/products.hpp>
#include <plait/cpu/routine_builder.hpp>

namespace plait::detail::cpu {

class Emitter : RoutineBuilder {
 public:
  PLAIT_COLD explicit Emitter(Routine& routine) : RoutineBuilder(routine) {}

  PLAIT_COLD void run() {
    add_scope(-1, no_axis);
    for (const Output& output : nest_.outputs) {
      const Axes axes = output.address.strides.axes();
      int scope = 0;
      for (const int axis : tiling_.loops) {
        if (axes.has(axis)) scope = loop_in(scope, axis, notes_[scope].passes[output.item]);
      }
      const int from = emit(output.item, scope);
      const int to = fixed(Place::Kind::slot, output.slot, output.address, nest_.items[output.item].type);
      add_move(scope, last_stage, from, to, axes);
    }
  }

 private:
  static constexpr int last_stage = INT32_MAX;

  /// For each item, within one scope.
  struct Notes {
    /// Its place, or -1; and its place when it has had to be made contiguous.
    List<int> place, packed;
    /// The places of all its results, if it is a map or a reduction.
    List<List<int>> results;
    /// How many loops in a row the scope must finish before the item can be had.
    List<int> passes;
  };

  int stage_of(int scope, int item) const { return 2 * notes_[scope].passes[item]; }

  PLAIT_COLD int add_scope(int parent, int axis) {
    Scope scope;
    scope.parent = parent;
    scope.axis = axis;
    if (parent >= 0) scope.open = routine_.scopes[parent].open | Axes::only(axis);

    Notes notes;
    notes.packed = notes.place = List<int>(nest_.items.size(), -1);
    notes.results.resize(nest_.items.size());
    notes.passes = passes_before(nest_, tiling_.looped, scope.open);
    notes_.push_back(std::move(notes));
    return routine_.scopes.push_back(std::move(scope));
  }

  /// The loop over `axis` that runs once `passes` others have finished.
  PLAIT_COLD int loop_in(int parent, int axis, int passes) {
    const int stage = 2 * passes + 1;
    for (const Action& action : routine_.scopes[parent].actions) {
      if (action.kind == Action::Kind::scope && action.stage == stage && routine_.scopes[action.scope].axis == axis) {
        return action.scope;
      }
    }
    const int id = add_scope(parent, axis);
    cut_into_chunks(routine_.scopes[id]);
    add_call(parent, stage, id);
    return id;
  }

  PLAIT_COLD int home_of(int item, int scope) const {
    while (scope > 0 && !nest_.items[item].axes.has(routine_.scopes[scope].axis)) scope = routine_.scopes[scope].parent;
    return scope;
  }

  /// The place of an operand of a block whose columns are `columns`: along them it is contiguous or does not vary.
  PLAIT_COLD int operand_for(int id, int scope, int columns) {
    const int place = emit(id, scope);
    const Item& item = nest_.items[id];
    const int64_t stride = routine_.places[place].address.strides[columns];
    if (stride == 0 || stride == size_of(item.type)) return place;
    scope = home_of(id, scope);
    const int packed = notes_[scope].packed[id];
    if (packed < 0 || routine_.places[packed].address.strides[columns] != size_of(item.type)) {
      notes_[scope].packed[id] = scratch(scope, item.axes, item.type, layout_for(columns));
      add_move(scope, stage_of(scope, id), place, notes_[scope].packed[id], item.axes);
    }
    return notes_[scope].packed[id];
  }

  /// The same for a reduction's block, which takes no broadcast.
  PLAIT_COLD int spread(int id, int scope, int columns) {
    const Item& item = nest_.items[id];
    if (columns == no_axis || item.axes.has(columns)) return operand_for(id, scope, columns);
    const Axes axes = item.axes | Axes::only(columns);
    const int from = emit(id, scope);
    const int to = scratch(scope, axes, item.type, layout_for(columns));
    add_move(scope, stage_of(scope, id), from, to, axes);
    return to;
  }

  // The depth of this recursion is bounded by the planner's limit on a kernel's values.
  PLAIT_COLD int emit(int id, int scope) {
    scope = home_of(id, scope);
    if (notes_[scope].place[id] >= 0) return notes_[scope].place[id];
    const Item& item = nest_.items[id];
    int place = 0;
    if (item.kind == Item::Kind::load) {
      place = fixed(Place::Kind::slot, item.slot, item.affine, item.type);
    } else if (item.kind == Item::Kind::constant) {
      place = fixed(Place::Kind::constant, 0, {}, item.type);
      routine_.places[place].constant = item.constant;
    } else if (item.kind == Item::Kind::concat) {
      place = emit_concat(id, scope);
    } else {
      place = results_of(item.twin >= 0 ? item.twin : id, scope)[item.number];
    }
    return notes_[scope].place[id] = place;
  }

  /// Emits the item unless a twin has.
  PLAIT_COLD List<int> results_of(int id, int scope) {
    if (!notes_[scope].results[id].empty()) return notes_[scope].results[id];
    const Item& item = nest_.items[id];
    const bool reduces = item.kind == Item::Kind::reduce;
    const List<int> places = reduces ? accumulators(item, scope, item.axes) : emit_elementwise(id, scope);
    if (reduces) emit_reduce(id, scope, places, no_axis);
    return notes_[scope].results[id] = places;
  }

  PLAIT_COLD List<int> emit_elementwise(int id, int scope) {
    const Item& item = nest_.items[id];
    const int columns = tiling_.innermost(item.axes);
    Action action = leaf(Action::Kind::map, item.axes, columns, longest(item.axes.without(columns)));
    action.item = id;
    if (item.kind == Item::Kind::map) {
      action.block = item.program->block;
    } else {
      const bool gathers = item.kind == Item::Kind::gather;
      action.kind = gathers ? Action::Kind::gather : Action::Kind::formula;
      action.places.push_back(
          fixed(gathers ? Place::Kind::slot : Place::Kind::origin, item.slot, item.affine, item.type));
    }
    for (const int operand : item.operands) {
      action.places.push_back(action.block ? operand_for(operand, scope, columns) : emit(operand, scope));
    }
    List<int> results;
    action.outputs = action.block ? item.program->results.size() : 1;
    for (int result = 0; result < action.outputs; ++result) {
      results.push_back(scratch(scope, item.axes, action.block ? result_type(*item.program, result) : item.type));
    }
    action.places.extend(results.begin(), results.end());
    add(scope, stage_of(scope, id), action);
    return results;
  }

  PLAIT_COLD int emit_concat(int id, int scope) {
    const Item& item = nest_.items[id];
    const int result = scratch(scope, item.axes, item.type);
    for (int piece = 0; piece < item.pieces.size(); ++piece) {
      const int inside = add_scope(scope, item.axis);
      routine_.scopes[inside].piece = item.pieces[piece];
      add_move(inside, last_stage, emit(item.operands[piece], inside), result, item.axes);
      add_call(scope, stage_of(scope, id), inside);
    }
    return result;
  }

  PLAIT_COLD List<int> accumulators(const Item& item, int scope, Axes axes) {
    List<int> places;
    for (const Scalar& identity : item.reducer->identity) places.push_back(scratch(scope, axes, identity.type));
    return places;
  }

  PLAIT_COLD int lanes_of(const Item& reduction) const {
    if (!reduction.reduced.meets(nest_.order.in_order)) return tiling_.innermost(reduction.box());
    const int axis = reduction.reduced.lowest();
    return ordered_takes_lanes(nest_.extents[axis]) ? axis : tiling_.innermost(reduction.axes);
  }

  /// Folds what `scope` covers into `totals`, which accumulate over the tiles of a chunk along `carried`.
  PLAIT_COLD void emit_reduce(int id, int scope, const List<int>& totals, int carried) {
    const Item& item = nest_.items[id];
    const bool in_order = item.reduced.meets(nest_.order.in_order);
    Action fold;
    int axis = no_axis;
    for (const int loop : tiling_.loops) {
      if (axis == no_axis && (item.reduced - routine_.scopes[scope].open).has(loop)) axis = loop;
    }

    int passes = 0;
    for (const int operand : item.operands) {
      if (notes_[scope].passes[operand] > passes) passes = notes_[scope].passes[operand];
    }
    if (axis == no_axis && is_matrix_product(nest_, item)) {
      fold = product(item, scope);
    } else if (axis == no_axis) {
      fold = reduction(item, item.reducer->of_elements(), item.reduced, lanes_of(item));
      for (const int operand : item.operands) fold.places.push_back(spread(operand, scope, fold.columns));
    } else {
      const int loop = loop_in(scope, axis, passes++);
      if (routine_.scopes[loop].chunks == 1 && carried == no_axis) return emit_reduce(id, loop, totals, axis);
      fold = reduction(item, *item.reducer, Axes::only(partial_axis),
                       item.axes.empty() && !in_order ? partial_axis : tiling_.innermost(item.axes));
      if (fold.columns != partial_axis) fold.rows = partial_axis;
      fold.partials = routine_.scopes[loop].chunks;
      fold.places = accumulators(item, scope, item.axes);
      List<int> partials = fold.places;
      for (const int place : partials) {
        Place& all = routine_.places[place];
        all.address.strides[partial_axis] = all.bytes;
        all.terms.push_back({Coordinate::chunk(axis), all.bytes});
        all.bytes *= fold.partials;
      }
      emit_reduce(id, loop, partials, axis);
    }
    fold.item = id;
    fold.carried = carried;
    fold.places.extend(totals.begin(), totals.end());
    if (fold.kind == Action::Kind::product) {
      fold.places.push_back(scratch(scope, {}, item.type));
      routine_.places.back().bytes = packed_bytes;
    }
    add(scope, 2 * passes, fold);
  }

  /// The place of a product's left operand. One that lies transposed would cost a cache line for each term and panel,
  /// so its rows are copied first if enough panels share the copy.
  PLAIT_COLD int left_operand(int id, const Item& product, int scope) {
    constexpr int64_t far_bytes = 512, shared_by_bytes = 4 * ProductLoops::panel_bytes;
    const Item& item = nest_.items[id];
    const int place = emit(id, scope), term = nearest_axis(item.affine.strides, product.reduced);
    const Axes columns = product.axes - item.axes;
    scope = home_of(id, scope);
    const bool is_far = item.kind == Item::Kind::load && term != no_axis && item.affine.strides[term] >= far_bytes;
    if (!is_far || routine_.scopes[scope].open.meets(columns) || !window_axes(nest_, product).empty() ||
        nest_.extents.volume(columns) * size_of(item.type) < shared_by_bytes) {
      return place;
    }
    List<int> layout = {term};
    for (const Axes axes : {product.reduced.without(term), product.axes}) {
      for (const int axis : axes) layout.push_back(axis);
    }
    const int copy = scratch(scope, item.axes, item.type, layout);
    add_move(scope, stage_of(scope, id), place, copy, item.axes);
    return copy;
  }

  /// The operand that varies along the lanes goes on the right.
  PLAIT_COLD Action product(const Item& item, int scope) {
    int left = item.operands[0], right = item.operands[1];
    const Axes batch = nest_.items[left].axes & nest_.items[right].axes & item.axes;
    const int lanes = batch.has(tiling_.innermost(item.axes)) ? no_axis : tiling_.innermost(item.axes);
    if (nest_.items[left].axes.has(lanes)) std::swap(left, right);

    Action action = leaf(Action::Kind::product, batch, lanes, no_axis);
    action.places = {left_operand(left, item, scope), emit(right, scope)};
    action.outputs = 2;
    action.reduced = item.reduced;
    for (const int axis : tiling_.layout) {
      if (!(item.axes - batch).without(lanes).has(axis)) continue;
      (nest_.items[left].axes.has(axis) ? action.product.rows : action.product.columns).push_back(axis);
    }
    for (Axes terms = item.reduced; !terms.empty(); terms = terms.without(action.product.terms.back())) {
      const int nearest = nearest_axis(routine_.places[action.places[1]].address.strides, terms);
      action.product.terms.push_back(nearest != no_axis ? nearest : terms.highest());
    }
    return action;
  }

  List<Notes> notes_;
};

PLAIT_API PLAIT_COLD void emit(Routine& routine) { Emitter(routine).run(); }

}  // namespace plait::detail::cpu
