#pragma once

#include <plait/plan/rules.hpp>

namespace plait::detail {
namespace rules {

/// Streams that the prefetchers can follow, and pointers that fit a GPU launch.
inline constexpr int max_operands = 64;
inline constexpr int max_values = 256;
/// Each pass over a long row recomputes what leads up to it, so the work grows with the square of their number.
inline constexpr int max_reductions = 16;
/// It leaves a back end some axes of its own.
inline constexpr int max_axes = 24;
/// A kernel goes this many times past its limits on operands and values before it stores something expanded.
inline constexpr int expanded_allowance = 4;
inline constexpr int max_copies = 12;
inline constexpr int max_index_complexity = 96;

/// Writing a vector to memory and reading it back takes as long as this many instructions.
inline constexpr int round_trip_cost = 64;
/// No dearer than a few loads, so it may be redone any number of times.
inline constexpr int trivial_cost = 10;
/// As cheap as a cast, which a product does as it packs its operand.
inline constexpr int packing_cost = 4;

inline constexpr const char* full_kernel = "the kernel has reached its limit of operands, values or reductions";
inline constexpr const char* unfused = "fusion is turned off";

inline bool are_results_of_one_op(const Node& left, const Node& right) {
  return left.kind == right.kind && left.operands == right.operands && left.program == right.program &&
         left.reducer == right.reducer && left.axes == right.axes && left.axis == right.axis;
}

inline bool has_room(const Group& group, const Node& node, const Traits& traits) {
  const int allowance = traits.expanded ? expanded_allowance : 1;
  if (group.operands >= allowance * max_operands || group.values >= allowance * max_values) return false;
  return node.reducer == nullptr ||
         (group.reductions < max_reductions && group.step.kernel.extents.size() + node.axes.size() <= max_axes);
}

inline bool feeds_a_product(const Draft& draft, const List<int>& uses) {
  for (const int use : uses) {
    if (draft.uses[use].site.feeds != Feeds::none) return true;
  }
  return false;
}

/// Whether `position` is a sum of multiples of axes, plus something fixed.
inline PLAIT_COLD bool is_linear(const Dim& position) {
  for (const Term& term : Polynomial::terms_of(position)) {
    for (const Ref<const Atom>& factor : term.factors) {
      if (factor->kind != Atom::Kind::axis && !factor->axes.empty()) return false;
    }
  }
  bool reads_data = false;
  for_each_variable(position, [&](const Atom& variable) { reads_data |= variable.kind == Atom::Kind::value; });
  return !reads_data;
}

inline bool is_straight(const Dim& position) { return axes_of(position).size() <= 1 && is_linear(position); }

/// Whether a tile may hold `axes` from end to end, so that all pairs need not be stored. Scratch grows with the product
/// of such axes, so a kernel gets one, and only one that is likely to be short: the coordinates that the reduction
/// itself runs over, or the features of a row that it keeps.
inline PLAIT_COLD bool may_hold_whole(const Kernel& kernel, const Node& node, const Use& use, Axes axes) {
  if ((kernel.order.whole | axes).size() > 1) return false;
  for (const int reduced : node.axes) {
    if (node.operands[0]->shape[reduced] == kernel.extents[axes.lowest()]) return true;
  }
  return use.axes.meets(Axes::first(axes.lowest()));
}

inline PLAIT_COLD const char* refuse_reduction(const Kernel& kernel, const Node& node, const Traits& traits,
                                               const Use& use) {
  if (use.site.piece >= 0) return "a reduction does not run inside one piece of a concat";
  if (use.site.repeats) return "it is read through a window, a take or a reshape, where the reduction would be redone";
  LoopOrder order = kernel.order;
  const Axes disobeying = order.nest(use.axes, use.site.around - use.axes) - order.whole;
  if (disobeying.empty() || (traits.expanded && may_hold_whole(kernel, node, use, disobeying))) return nullptr;
  return "its reader's loops nest the other way, where the reduction would be redone";
}

/// It is asked of the work after a product too, which is then stored with the product and not after it.
inline PLAIT_COLD const char* refuse_product(const Kernel& kernel, const Node& node, const Traits& traits,
                                             const Use& use) {
  if (use.site.feeds == Feeds::others) return "only one operand of a product may run other products";
  bool is_tiled = use.site.piece < 0 && !use.site.repeats && use.axes.covers(use.site.around);
  for (const Dim& position : use.index) is_tiled = is_tiled && is_linear(position);
  for (const int axis : traits.product_columns) {
    const Axes along = axes_of(use.index[axis]);
    is_tiled = is_tiled && !along.empty() && use.index[axis] == axis_variable(along.lowest()) &&
               kernel.extents[along.lowest()] == node.shape[axis];
  }
  return is_tiled ? nullptr : "its reader does not go through it by the tiles of a product";
}

inline PLAIT_COLD const char* refuse_work(const Traits& traits, const Use& use) {
  const bool is_all_pairs = traits.expanded && use.site.reduced;
  if (use.site.repeats && traits.cost > (traits.expanded ? round_trip_cost : trivial_cost)) {
    return "a window or a take would compute its elements many times";
  }
  // After a reduction the loops are ordered so that a broadcast is never redone.
  const Axes outer = use.axes.empty() ? Axes() : use.site.around & Axes::first(use.axes.highest());
  if (!use.axes.covers(outer) && !traits.follows_reduction && !is_all_pairs && traits.cost > round_trip_cost) {
    return "it is broadcast, and too dear to redo for each tile";
  }
  return nullptr;
}

inline PLAIT_COLD const char* refuse_use(const Draft& draft, const Node& node, const Traits& traits, const Use& use) {
  if (node.kind == NodeKind::reindex) return nullptr;
  if (node.kind == NodeKind::reshape) {
    int atoms = 0;
    for (const Dim& position : use.index) atoms += complexity(position);
    return atoms > max_index_complexity ? "the index into it has grown too long" : nullptr;
  }
  if (!has_room(draft.groups[use.site.group], node, traits)) return full_kernel;
  const Kernel& kernel = draft.groups[use.site.group].step.kernel;
  if (node.kind == NodeKind::reduce) return refuse_reduction(kernel, node, traits, use);
  if (traits.follows_product) return refuse_product(kernel, node, traits, use);
  if (node.kind == NodeKind::concat && !is_straight(use.index[node.axis])) {
    return "it is read through a window, a take or a reshape, so its pieces are not ranges of one axis";
  }
  return refuse_work(traits, use);
}

}  // namespace rules

PLAIT_API PLAIT_COLD const char* refuse_to_compute(const Draft& draft, int node, const List<int>& uses) {
  const Node& computed = *draft.plan.graph.nodes[node];
  const Traits& traits = draft.traits[node];
  if (computed.operands.empty()) return nullptr;
  if (computed.alone) return rules::unfused;

  if (uses.size() > 1 && !is_layout(computed.kind)) {
    // Distances between all pairs are recomputed. The layers of a network are not: each would multiply the work.
    if (computed.kind == NodeKind::reduce && !(traits.expanded && traits.layers == 1)) {
      return "it is read in more than one way, and a reduction is not redone";
    }
    if (computed.kind == NodeKind::reduce && rounds(*computed.reducer) &&
        (computed.axes & long_axes(computed.operands[0]->shape)).size() > 1) {
      return "it is read in more than one way, and copies of a sum over several axes could round differently";
    }
    if (traits.follows_product) return "it is read in more than one way, and a product is not redone";
    if (!traits.expanded && traits.cost > rules::packing_cost && rules::feeds_a_product(draft, uses)) {
      return "it is read in more than one way, and a product would redo it for each tile";
    }
    if (uses.size() > rules::max_copies) return "it is read in too many ways to recompute";
    if (!traits.expanded && (uses.size() - 1) * traits.cost > rules::round_trip_cost) {
      return "it is read in more than one way, and costs more to recompute than to store";
    }
  }
  for (const int use : uses) {
    if (const char* reason = rules::refuse_use(draft, computed, traits, draft.uses[use])) return reason;
  }
  return nullptr;
}

PLAIT_API PLAIT_COLD List<Nesting> nestings_of(const Draft& draft, int node, const List<int>& axes) {
  List<Nesting> nestings;
  for (const Axes rows : draft.traits[node].rows) {
    Nesting nesting;
    for (int axis = 0; axis < axes.size(); ++axis) {
      if (axes[axis] >= 0) (rows.has(axis) ? nesting.outer : nesting.inner).add(axes[axis]);
    }
    if (!nesting.inner.empty()) nestings.push_back(nesting);
  }
  return nestings;
}

PLAIT_API PLAIT_COLD bool nests_otherwise(const Draft& draft, int node, int group, const List<int>& axes) {
  const Kernel& kernel = draft.groups[group].step.kernel;
  LoopOrder order = kernel.order;
  for (const Nesting& nesting : draft.groups[group].wanted) order.nest(nesting.outer, nesting.inner);
  const auto disobeys = [&](Axes outer, Axes inner) { return !(order.nest(outer, inner) - order.whole).empty(); };
  for (const Nesting& nesting : nestings_of(draft, node, axes)) {
    if (disobeys(nesting.outer, nesting.inner)) return true;
  }

  // A reduction shares the kernel's pass over its input only if it can run over the kernel's own axes.
  const Node& stored = *draft.plan.graph.nodes[node];
  Axes kept;
  for (const int axis : axes) {
    if (axis >= 0) kept.add(axis);
  }
  for (const int reduced : stored.kind == NodeKind::reduce ? stored.axes : Axes()) {
    Axes alike;
    for (const int axis : Axes::first(kernel.extents.size()) - kept - kernel.order.in_order) {
      if (kernel.extents[axis] == stored.operands[0]->shape[reduced]) alike.add(axis);
    }
    if (!alike.empty() && disobeys(kept, Axes::only(alike.lowest()))) return true;
  }
  return false;
}

PLAIT_API PLAIT_COLD const char* refuse_to_join(const Draft& draft, int node, int group, const List<int>& axes) {
  const Node& stored = *draft.plan.graph.nodes[node];
  const Kernel& kernel = draft.groups[group].step.kernel;
  const Node& sibling = *draft.plan.graph.nodes[draft.uses[kernel.stores[0].value].value.node];
  if ((stored.alone || sibling.alone) && !rules::are_results_of_one_op(stored, sibling)) return rules::unfused;
  for (const Store& store : kernel.stores) {
    const Traits &ours = draft.traits[node], &theirs = draft.traits[draft.uses[store.value].value.node];
    if ((ours.follows_product || theirs.follows_product) && ours.last_product != theirs.last_product) {
      return "the tiles of a product suit only the work that follows it";
    }
  }
  if (!rules::has_room(draft.groups[group], stored, Traits()) ||
      kernel.extents.size() + stored.rank() + stored.axes.size() > rules::max_axes) {
    return rules::full_kernel;
  }

  Axes shared;
  for (const int axis : axes) {
    if (axis >= 0) shared.add(axis);
  }
  const bool adds_axes = shared.size() < long_axes(stored.shape).size();
  for (const Store& store : kernel.stores) {
    Axes theirs;
    for (const int axis : store.axes) {
      if (axis >= 0) theirs.add(axis);
    }
    if (!shared.covers(theirs) && (adds_axes || !theirs.covers(shared))) {
      return "their results run along different axes, so no one pass would serve both";
    }
  }
  return nests_otherwise(draft, node, group, axes) ? "their reductions need the loops nested in opposite ways"
                                                   : nullptr;
}

}  // namespace plait::detail
