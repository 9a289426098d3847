// How each kind of node becomes a value of a kernel.
#pragma once

#include <plait/plan/draft.hpp>

namespace plait::detail {
namespace drafting {

inline PLAIT_COLD Axes axes_in(const Dims& index) {
  Axes axes;
  for (const Dim& position : index) axes |= axes_of(position);
  return axes;
}

/// The index into `source` of the element that `index` names in `shape`, both in row-major order.
inline PLAIT_COLD Dims reshaped_index(const Dims& index, const Dims& shape, const Dims& source) {
  // Axes that agree at either end map straight across, and only those between them share an offset.
  Dims result(source.size());
  int first = 0;
  int end = shape.size();
  int source_end = source.size();
  for (; first < end && first < source_end && shape[first] == source[first]; ++first) result[first] = index[first];
  while (first < end && first < source_end && shape[end - 1] == source[source_end - 1]) {
    result[--source_end] = index[--end];
  }
  Dim offset;
  for (int axis = first; axis < end; ++axis) offset = offset * shape[axis] + index[axis];
  for (int axis = source_end - 1; axis > first; --axis) {
    if (source[axis] == 0) return result;  // It has no elements to ask for.
    result[axis] = offset % source[axis];
    offset = offset / source[axis];
  }
  if (first < source_end) result[first] = offset;
  return result;
}

/// Whether two elements of a reindex, at different places along the axes that it keeps, may be one of its source.
inline PLAIT_COLD bool reindex_repeats(const Reindex& reindex, const Dims& index) {
  Axes walked;
  Axes kept;
  Axes dropped;
  for (int axis = 0; axis < index.size(); ++axis) {
    const int source = reindex.walks[axis].axis;
    (source < 0 ? dropped : kept) |= axes_of(index[axis]);
    if (source < 0 || index[axis].is_constant()) continue;
    if (walked.has(source)) return true;
    walked.add(source);
  }
  return kept.meets(dropped);
}

/// An axis for a reduction to run over. One that the kernel has already lets it share values with the others.
inline PLAIT_COLD int axis_to_reduce(Kernel& kernel, const Dim& extent, Axes kept, Axes taken, bool in_order) {
  for (const int axis : Axes::first(kernel.extents.size()) - kept - taken) {
    if (kernel.extents[axis] != extent || kernel.order.in_order.has(axis) != in_order) continue;
    if (kernel.order.whole.has(axis) || kernel.order.nest(kept, Axes::only(axis)).empty()) return axis;
  }
  const int axis = kernel.extents.push_back(extent);
  kernel.order.nest(kept, Axes::only(axis));
  if (in_order) kernel.order.in_order.add(axis);
  return axis;
}

/// Puts into `index` an axis of the kernel for each that `node` runs over, and returns them.
inline PLAIT_COLD Axes insert_axes(const Node& node, Dims& index, Callback<int(const Dim&)> axis_for) {
  Axes inserted;
  for (const int axis : node.axes) {
    const Dim& extent = node.operands[0]->shape[axis];
    index.insert(axis, extent == 1 ? Dim(0) : axis_variable(axis_for(extent)));
    inserted |= axes_of(index[axis]);
  }
  return inserted;
}

/// Turns the index and site of a reduction into those of its operands, and returns the axes that it runs over.
inline PLAIT_COLD Axes enter_reduction(Group& group, const Node& node, Site& site, Dims& index, bool is_copy) {
  Kernel& kernel = group.step.kernel;
  const Axes kept = axes_in(index);
  kernel.order.whole |= kernel.order.nest(kept, site.around - kept);
  ++group.reductions;

  // An operand of a product keeps to its own axes.
  Axes taken = site.feeds == Feeds::none ? Axes() : Axes::first(kernel.extents.size()) - site.around;
  const Axes reduced = insert_axes(node, index, [&](const Dim& extent) {
    const int chosen = axis_to_reduce(kernel, extent, kept, taken, is_copy && rounds(*node.reducer));
    taken.add(chosen);
    return chosen;
  });
  site.around = kept | reduced;
  site.reduced = true;
  return reduced;
}

/// The one operand of a product in which other products may run. It is the left one, unless the right one has more to
/// gain: as the probabilities of attention have, beside its values.
inline PLAIT_COLD int chained_operand(const Draft& draft, const List<int>& operands) {
  const auto gain = [&](int node) {
    const Graph& graph = draft.plan.graph;
    while (is_layout(graph.nodes[node]->kind)) node = graph.operands[node][0];
    const Traits& traits = draft.traits[node];
    return (traits.follows_product ? 1 : 0) + (traits.rows.empty() ? 0 : 2);
  };
  return gain(operands[1]) > gain(operands[0]) ? 1 : 0;
}

/// The site of an operand of a product. It is a tile of its own, which no loop over the other's axes redoes.
inline PLAIT_COLD Site site_of_factor(const Node& operand, bool is_chained, Site site, const Dims& index) {
  site.around = {};
  for (const int axis : long_axes(operand.shape)) site.around |= axes_of(index[axis]);
  site.reduced = true;
  site.feeds = is_chained && site.feeds != Feeds::others ? Feeds::rows : Feeds::others;
  return site;
}

/// Copies the values that a kernel's stores depend on, each after its operands.
class Collector {
 public:
  Collector(const Draft& draft, Kernel& kernel) : draft_(draft), kernel_(kernel) {}

  // The depth of this recursion is bounded by the limit on a kernel's values.
  PLAIT_COLD int collect(int use) {
    while (draft_.uses[use].alias >= 0) use = draft_.uses[use].alias;
    if (const int known = collected_.find(use); known >= 0) return known;

    Value value = draft_.uses[use].value;
    for (int& operand : value.operands) operand = collect(operand);
    for (Dim& position : value.index) {
      position = substitute(position, [&](const Atom& variable) {
        if (variable.kind != Atom::Kind::value) return to_dim(variable);
        const int operand = collect(variable.id);
        if (!value.operands.contains(operand)) value.operands.push_back(operand);
        return value_variable(operand, kernel_.values[operand].axes);
      });
    }
    value.axes = axes_in(value.index);
    for (const int operand : value.operands) value.axes |= kernel_.values[operand].axes - value.reduced;
    kernel_.values.push_back(value);
    return collected_.push_back(use);
  }

 private:
  const Draft& draft_;
  Kernel& kernel_;
  List<int> collected_;
};

}  // namespace drafting

PLAIT_API PLAIT_COLD int Draft::request(int node, Site site, Dims index) {
  const Dims& shape = plan.graph.nodes[node]->shape;
  for (const int axis : Axes::first(shape.size()) - long_axes(shape)) index[axis] = 0;
  const Axes axes = drafting::axes_in(index);
  // What does not vary along a concat's axis is safe to compute outside of its pieces.
  while (site.piece >= 0 && !axes.meets(pieces[site.piece].axis)) site.piece = pieces[site.piece].parent;

  std::uint64_t key = 0;
  for (const int word : {node, site.group, site.piece}) key = mix(key, static_cast<std::uint64_t>(word));
  for (const Dim& position : index) key = mix(key, hash(position));
  const int known = known_uses.find(key, [&](int other) {
    const Use& use = uses[other];
    return use.value.node == node && use.site.group == site.group && use.site.piece == site.piece && use.index == index;
  });
  if (known >= 0) {
    uses[known].site.around |= site.around;
    uses[known].site.repeats |= site.repeats;
    uses[known].site.reduced |= site.reduced;
    if (uses[known].site.feeds < site.feeds) uses[known].site.feeds = site.feeds;
    return known;
  }

  Use use;
  use.site = site;
  use.index = std::move(index);
  use.axes = axes;
  use.value.node = node;
  use.value.type = plan.graph.nodes[node]->type;
  const int made = uses.push_back(std::move(use));
  known_uses.insert(key, made);
  uses_of[node].push_back(made);
  ++groups[site.group].values;
  if (!axes.empty()) ++groups[site.group].operands;
  return made;
}

PLAIT_API PLAIT_COLD void Draft::load(int use, int slot) {
  Value& value = uses[use].value;
  value.kind = Value::Kind::load;
  value.slot = slot;
  value.index = uses[use].index;
}

PLAIT_API PLAIT_COLD void Draft::compute(int use, bool is_copy) {
  // Copies, because a request moves the uses.
  Value value = uses[use].value;
  Site site = uses[use].site;
  Dims index = uses[use].index;
  const Node& node = *plan.graph.nodes[value.node];
  const List<int>& operands = plan.graph.operands[value.node];
  Group& group = groups[site.group];
  if (!uses[use].axes.empty()) --group.operands;

  switch (node.kind) {
    case NodeKind::constant:
      value.kind = Value::Kind::constant;
      value.constant = node.constant;
      break;
    case NodeKind::size:
    case NodeKind::iota:
      value.kind = Value::Kind::formula;
      value.index.push_back(node.kind == NodeKind::size ? node.size : index[0]);
      break;
    case NodeKind::map:
    case NodeKind::reduce:
      value.kind = node.kind == NodeKind::map ? Value::Kind::map : Value::Kind::reduce;
      value.program = node.program;
      value.reducer = node.reducer;
      value.number = node.number;
      if (node.kind == NodeKind::reduce) value.reduced = drafting::enter_reduction(group, node, site, index, is_copy);
      for (const int operand : operands) value.operands.push_back(request(operand, site, index));
      break;
    case NodeKind::product:
      value.kind = Value::Kind::reduce;
      value.reducer = node.reducer;
      value.reduced = drafting::insert_axes(
          node, index, [&](const Dim& extent) { return group.step.kernel.extents.push_back(extent); });
      ++group.reductions;
      for (int side = 0; side < 2; ++side) {
        const bool is_chained = side == drafting::chained_operand(*this, operands);
        const Site inside = drafting::site_of_factor(*node.operands[side], is_chained, site, index);
        value.operands.push_back(request(operands[side], inside, index));
      }
      break;
    case NodeKind::concat: {
      value.kind = Value::Kind::concat;
      value.index.push_back(index[node.axis]);
      value.bounds.push_back(0);
      const Piece piece{axes_of(value.index[0]), site.piece};
      for (const int operand : operands) {
        site.piece = pieces.push_back(piece);
        index[node.axis] = value.index[0] - value.bounds.back();
        value.operands.push_back(request(operand, site, index));
        value.bounds.push_back(value.bounds.back() + plan.graph.nodes[operand]->shape[node.axis]);
      }
      break;
    }
    default: {
      if (node.kind == NodeKind::reindex) {
        site.repeats |= drafting::reindex_repeats(node.reindex, index);
        index = source_index(node.reindex, index);
      } else if (node.kind == NodeKind::reshape) {
        index = drafting::reshaped_index(index, node.shape, node.operands[0]->shape);
      } else {
        const Dim* first = index.begin() + node.axis;
        const int positions = request(operands[1], site, Dims(first, first + node.operands[1]->rank()));
        for (int axis = 0; axis < node.operands[1]->rank(); ++axis) index.erase(node.axis);
        index.insert(node.axis, value_variable(positions, uses[positions].axes));
        site.repeats = true;
      }
      --group.values;
      const int source = request(operands[0], site, index);
      uses[use].alias = source;
    }
  }
  uses[use].value = std::move(value);
}

PLAIT_API PLAIT_COLD Kernel Draft::kernel_of(int group) const {
  Kernel kernel = groups[group].step.kernel;
  drafting::Collector collector(*this, kernel);
  for (Store& store : kernel.stores) store.value = collector.collect(store.value);
  return kernel;
}

}  // namespace plait::detail
