// Decides, from the results back to the arguments, which nodes go through memory and which step stores each.
#pragma once

#include <plait/graph/custom.hpp>
#include <plait/plan/draft.hpp>
#include <plait/plan/rules.hpp>

namespace plait::detail {

class Planner {
 public:
  PLAIT_COLD Planner(Graph graph, int argument_count) {
    Plan& plan = draft_.plan;
    plan.graph = std::move(graph);
    plan.argument_count = argument_count;
    const int nodes = plan.graph.nodes.size();
    draft_.traits = traits_of(plan.graph);
    draft_.uses_of.resize(nodes);
    results_of_.resize(nodes);
    outputs_of_.resize(nodes);
    whole_reader_.resize(nodes, -1);
    slot_of_.resize(nodes, -1);
    heir_of_.resize(nodes);
    plan.slots.resize(argument_count);
    for (const int result : plan.graph.results) results_of_[result].push_back(new_slot(result));
  }

  PLAIT_COLD Plan run() {
    // A sum down the columns is placed before any work on the rows that it reads, so that its kernel runs after theirs.
    List<List<int>> by_turns;
    for (int node = draft_.plan.graph.nodes.size() - 1; node >= 0; --node) {
      const int turns = draft_.traits[node].turns;
      if (by_turns.size() <= turns) by_turns.resize(turns + 1);
      by_turns[turns].push_back(node);
    }
    for (; !by_turns.empty(); by_turns.pop_back()) {
      for (const int node : by_turns.back()) place(node);
    }
    for (int group = draft_.groups.size() - 1; group >= 0; --group) finish(group);
    for (Decision& decision : draft_.plan.decisions) {
      decision.step = step_of(decision.step);
      if (decision.kind != Decision::Kind::recomputed) decision.other = step_of(decision.other);
    }
    find_repeats(draft_.plan.steps);
    return std::move(draft_.plan);
  }

 private:
  /// How many of the newest kernels are looked at for a sibling. A bound keeps planning linear.
  static constexpr int sibling_reach = 8;

  /// A step that would write `slot` over a node that it reads.
  struct Heir {
    int group = -1, slot = -1;
  };

  const Node& at(int node) const { return *draft_.plan.graph.nodes[node]; }
  int group_of(int use) const { return draft_.uses[use].site.group; }
  int step_of(int group) const { return draft_.groups.size() - 1 - group; }

  PLAIT_COLD int new_slot(int node) {
    return draft_.plan.slots.push_back({.type = at(node).type, .shape = at(node).shape});
  }

  /// A node that dies in its heir's step is written where that step will update it.
  PLAIT_COLD int temporary_for(int node) {
    const Heir& heir = heir_of_[node];
    bool dies = heir.slot >= 0;
    for (const int use : draft_.uses_of[node]) dies = dies && group_of(use) > heir.group;
    return dies ? heir.slot : new_slot(node);
  }

  PLAIT_COLD void place(int node) {
    const NodeKind kind = at(node).kind;
    if (kind == NodeKind::call) return open_step(node, Step::Kind::opaque, outputs_of_[node]);
    if (is_in_memory(kind)) return place_in_memory(node);

    const List<int>& uses = draft_.uses_of[node];
    const char* reason = refuse_to_compute(draft_, node, uses);
    if (whole_reader_[node] >= 0) reason = "a scan, a scatter or an opaque op reads it";
    if (reason == nullptr && !results_of_[node].empty()) reason = "it is a result";
    if (reason != nullptr) return store(node, reason);

    if (uses.size() > 1 && (kind == NodeKind::map || kind == NodeKind::reduce)) {
      draft_.plan.decisions.push_back(
          {Decision::Kind::recomputed, node, first_reader(node), uses.size(), "that is cheaper than to store it"});
    }
    for (const int use : uses) draft_.compute(use, uses.size() > 1);
  }

  /// For a node that no fused kernel computes. A result that it does not write itself is a copy.
  PLAIT_COLD void place_in_memory(int node) {
    const Node& placed = at(node);
    List<int>& results = results_of_[node];
    int& slot = slot_of_[node];
    if (placed.kind == NodeKind::parameter) {
      slot = placed.number;
      draft_.plan.slots[slot] = {.type = placed.type, .shape = placed.shape};
    } else if (results.empty()) {
      slot = temporary_for(node);
    } else {
      slot = results.back();
      results.pop_back();
    }
    if (!results.empty()) add_stores(open_root(node, -1), results);
    for (const int use : draft_.uses_of[node]) draft_.load(use, slot);
    if (placed.kind == NodeKind::result) {
      outputs_of_[draft_.plan.graph.operands[node][0]].push_back(node);
    } else if (placed.kind != NodeKind::parameter) {
      open_step(node, placed.kind == NodeKind::scan ? Step::Kind::scan : Step::Kind::scatter, {node});
    }
  }

  /// A step that is not fused. `written` are those of its results that something needs.
  PLAIT_COLD void open_step(int node, Step::Kind kind, const List<int>& written) {
    const List<int>& operands = draft_.plan.graph.operands[node];
    const int group = draft_.groups.push_back({});
    Step& step = draft_.groups[group].step;
    step.kind = kind;
    step.node = draft_.plan.graph.nodes[node];
    const int models = kind == Step::Kind::opaque ? step.node->custom->outputs : 0;
    step.writes.resize(kind == Step::Kind::opaque ? models : 1, -1);
    for (const int result : written) {
      step.writes[kind == Step::Kind::opaque ? at(result).number : 0] = slot_of_[result];
      note_stored(result, group, first_reader(result), "a scan, a scatter or an opaque op is a step of its own");
    }
    for (int operand = 0; operand < operands.size(); ++operand) {
      if (operand < models) {
        if (step.writes[operand] < 0) step.writes[operand] = new_slot(operands[operand]);
      } else if (kind != Step::Kind::opaque || !is_immediate(*step.node, operand)) {
        step.reads.push_back(operands[operand]);  // A node for now: its slot is not known yet.
        const int output = models > 0 ? step.node->custom->as_opaque()->reuses.find(operand - models) : -1;
        Heir& heir = heir_of_[operands[operand]];
        if (heir.group == group) heir = {};  // The step reads it twice.
        if (whole_reader_[operands[operand]] < 0 && output >= 0) heir = {group, step.writes[output]};
        whole_reader_[operands[operand]] = group;
      }
    }
  }

  /// Stores a node from the first kernel that uses it if that computes each element once, or else from an earlier one.
  PLAIT_COLD void store(int node, const char* reason) {
    const int reader = first_reader(node);
    List<int> computed;
    for (const int use : draft_.uses_of[node]) {
      if (group_of(use) == reader) computed.push_back(use);
    }
    int stored = -1;
    for (const int use : computed) {
      if (covers_once(use) && draft_.uses[use].site.feeds == Feeds::none) stored = use;
    }
    if (stored < 0 || refuse_to_compute(draft_, node, computed) != nullptr ||
        nests_otherwise(draft_, node, reader, axes_of_use(stored))) {
      stored = open_root(node, reader);
      computed = {stored};
    }

    List<int>& slots = results_of_[node];
    if (slots.empty()) slots.push_back(temporary_for(node));
    slot_of_[node] = slots[0];
    add_stores(stored, slots);

    int next_reader = whole_reader_[node];
    for (const int use : draft_.uses_of[node]) {
      if (computed.contains(use)) {
        draft_.compute(use, computed.size() > 1);
      } else {
        draft_.load(use, slots[0]);
        if (group_of(use) > next_reader) next_reader = group_of(use);
      }
    }
    note_stored(node, group_of(stored), next_reader, reason);
  }

  /// The group that reads `node` and runs before the others that do, or -1.
  PLAIT_COLD int first_reader(int node) const {
    int reader = whole_reader_[node];
    for (const int use : draft_.uses_of[node]) {
      if (group_of(use) > reader) reader = group_of(use);
    }
    return reader;
  }

  /// Whether each axis of the node is an axis of the kernel, from end to end.
  PLAIT_COLD bool covers_once(int use_id) const {
    const Use& use = draft_.uses[use_id];
    const Dims& shape = at(use.value.node).shape;
    const Dims& extents = draft_.groups[use.site.group].step.kernel.extents;
    for (const int axis : long_axes(shape)) {
      const Axes along = axes_of(use.index[axis]);
      if (along.empty() || use.index[axis] != axis_variable(along.lowest())) return false;
      if (extents[along.lowest()] != shape[axis]) return false;
    }
    return use.site.piece < 0 && use.axes.size() == long_axes(shape).size();
  }

  /// A use of all of `node`, in a kernel that runs before the group `reader`: a sibling if one will have it.
  PLAIT_COLD int open_root(int node, int reader) {
    const int fresh = draft_.groups.size();
    int group = fresh;
    Decision apart{.kind = Decision::Kind::apart, .node = node, .step = fresh, .reason = nullptr};
    for (int other = fresh - 1; other > reader && other >= fresh - sibling_reach && group == fresh; --other) {
      if ((draft_.groups[other].inputs & draft_.traits[node].inputs) == 0) continue;
      apart.other = other;
      apart.reason = refuse_to_join(draft_, node, other, matching_axes(node, other));
      if (apart.reason == nullptr) group = other;
    }
    if (apart.reason != nullptr) draft_.plan.decisions.push_back(apart);
    if (group == fresh) draft_.groups.push_back({});

    const List<int> axes = matching_axes(node, group);
    Dims& extents = draft_.groups[group].step.kernel.extents;
    Dims index(axes.size());
    Site site{.group = group, .around = {}};
    for (const int axis : long_axes(at(node).shape)) {
      const int along = axes[axis] >= 0 ? axes[axis] : extents.push_back(at(node).shape[axis]);
      index[axis] = axis_variable(along);
      site.around.add(along);
    }
    return draft_.request(node, site, index);
  }

  /// For each axis of `node`, an axis of the group's kernel with the same size, or -1.
  PLAIT_COLD List<int> matching_axes(int node, int group) const {
    const Dims& shape = at(node).shape;
    const Kernel& kernel = draft_.groups[group].step.kernel;
    List<int> axes(shape.size(), -1);
    for (const int axis : long_axes(shape)) {
      for (const int along : Axes::first(kernel.extents.size()) - kernel.order.in_order) {
        if (axes[axis] < 0 && kernel.extents[along] == shape[axis] && !axes.contains(along)) axes[axis] = along;
      }
    }
    return axes;
  }

  /// Of a use that covers its node once: the kernel's axis for each of the node's, or -1.
  PLAIT_COLD List<int> axes_of_use(int use) const {
    List<int> axes;
    for (const Dim& position : draft_.uses[use].index) {
      axes.push_back(position.is_constant() ? -1 : axes_of(position).lowest());
    }
    return axes;
  }

  PLAIT_COLD void add_stores(int use, const List<int>& slots) {
    Store store{.value = use, .axes = axes_of_use(use)};
    const int node = draft_.uses[use].value.node;
    Group& group = draft_.groups[group_of(use)];
    group.inputs |= draft_.traits[node].inputs;
    for (const Nesting& nesting : nestings_of(draft_, node, store.axes)) {
      if (!group.wanted.contains(nesting)) group.wanted.push_back(nesting);
    }
    for (const int slot : slots) {
      store.slot = slot;
      group.step.kernel.stores.push_back(store);
      group.step.writes.push_back(slot);
      ++group.operands;
    }
  }

  PLAIT_COLD void note_stored(int node, int writer, int reader, const char* reason) {
    if (reader >= 0) draft_.plan.decisions.push_back({Decision::Kind::stored, node, writer, reader, reason});
  }

  PLAIT_COLD void finish(int group) {
    Plan& plan = draft_.plan;
    Step& step = draft_.groups[group].step;
    for (int& operand : step.reads) operand = slot_of_[operand];
    step.kernel = draft_.kernel_of(group);
    for (const Value& value : step.kernel.values) {
      if (value.kind == Value::Kind::load && !step.reads.contains(value.slot)) step.reads.push_back(value.slot);
    }
    for (const int slot : step.reads) plan.slots[slot].last_reader = plan.steps.size();
    for (const int slot : step.writes) {
      if (plan.slots[slot].writer < 0) plan.slots[slot].writer = plan.steps.size();
    }
    plan.steps.push_back(std::move(step));
  }

  Draft draft_;
  // For each node: the slots of the results that it is; of a call, its result nodes; the slot that holds it; and the
  // first step that is not fused to read it.
  List<List<int>> results_of_, outputs_of_;
  List<int> slot_of_, whole_reader_;
  List<Heir> heir_of_;
};

PLAIT_API PLAIT_COLD bool is_immediate(const Node& call, int operand) {
  const NodeKind kind = call.operands[operand]->kind;
  return call.custom->as_opaque()->is_by_value(operand - call.custom->outputs) &&
         (kind == NodeKind::constant || kind == NodeKind::size);
}

PLAIT_API PLAIT_COLD Plan make_plan(Graph graph, int argument_count) {
  return Planner(std::move(graph), argument_count).run();
}

}  // namespace plait::detail
