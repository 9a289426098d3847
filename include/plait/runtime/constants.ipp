#pragma once

#include <plait/core/bounds.hpp>
#include <plait/core/polynomial.hpp>
#include <plait/core/transfer.hpp>
#include <plait/graph/build.hpp>
#include <plait/graph/passes.hpp>
#include <plait/runtime/constancy.hpp>
#include <plait/runtime/constants.hpp>
#include <plait/runtime/placement.hpp>

namespace plait::detail {
namespace precomputing {

/// Whether nothing else can reach the elements, and they hold on to no other memory.
inline PLAIT_COLD bool is_private(const Elements& elements) {
  const auto* storage = dynamic_cast<const Storage*>(elements.owner.get());
  return elements.has_one_owner() && elements.dense && storage != nullptr && storage->has_one_owner() &&
         storage->bytes() == elements.count * size_of(elements.buffer.type);
}

inline PLAIT_COLD ElementsRef on_device(ElementsRef elements, Device device) {
  const Buffer& buffer = elements->buffer;
  if (buffer.device == device || is_host_scalar(buffer)) return elements;
  if (!elements->dense) elements = evaluate_anywhere(data_node(elements), {}, device, {});
  ElementsRef moved = allocate(elements->buffer.type, elements->buffer.shape, nullptr, device);
  transfer(*elements, *moved, nullptr);
  return moved;
}

/// A size that the constants alone did not tell may since have been made equal to a number.
inline PLAIT_COLD void check_shape(const Node& parameter, const Shape& given) {
  for (int axis = 0; axis < given.size(); ++axis) {
    if (!parameter.shape[axis].is_constant() || parameter.shape[axis] == given[axis]) continue;
    fail({"bind: a constant has the shape ", to_string(given), ", but is used as ", to_string(parameter.shape)});
  }
}

inline PLAIT_COLD bool only_widens(const Node& node) {
  return node.kind == NodeKind::map && node.operands.size() == 1 && node.program->code.size() == 1 &&
         size_of(node.type) > size_of(node.operands[0]->type);
}

/// Splits a graph in two: what each call still runs, and the constants that it reads.
class Split {
 public:
  PLAIT_COLD Split(const Graph& graph, int first_constant, Device device, const Options& options)
      : graph_(graph),
        first_constant_(first_constant),
        device_(device),
        bounds_{.max_bytes = options.max_bytes, .cancelled = options.cancelled},
        known_(constancy_of(graph, first_constant)),
        states_(graph.nodes.size()) {
    for (const int result : graph.results) states_[result].is_read_by_calls = true;
    for (int at = graph.nodes.size() - 1; at >= 0; --at) {
      const Node& node = *graph.nodes[at];
      State& state = states_[at];
      state.is_stored = state.is_read_by_calls && (is_given(node) || is_worth_storing(at));
      for (const int operand : graph.operands[at]) {
        if (state.is_read_by_calls && !state.is_stored) states_[operand].is_read_by_calls = true;
        if (state.is_stored || state.readers > 0) ++states_[operand].readers;
      }
    }
  }

  /// The results of what each call runs. Its parameters from the first constant on are `stored`.
  PLAIT_COLD List<NodeRef> run(List<ElementsRef> values, List<ElementsRef>& stored) {
    int64_t stored_bytes = 0;
    List<int> mentions(values.size());
    for (const NodeRef& node : graph_.nodes) {
      if (is_given(*node)) ++mentions[node->number - first_constant_];
    }
    for (int at = 0; at < graph_.nodes.size(); ++at) {
      const Node& node = *graph_.nodes[at];
      State& state = states_[at];
      ElementsRef elements;
      if (is_given(node)) {
        ElementsRef& value = values[node.number - first_constant_];
        check_shape(node, value->buffer.shape);
        elements = on_device(--mentions[node.number - first_constant_] == 0 ? std::move(value) : value, device_);
        if (state.is_stored && !is_private(*elements)) elements = compute(data_node(elements));
      } else if (state.is_stored || state.readers > 0) {
        state.value = on_values(at);
        if (state.is_stored || (state.readers > 1 && is_worth_storing(at))) elements = compute(state.value);
      }
      if (elements) state.value = state.readers > 0 ? data_node(elements) : NodeRef();

      if (state.is_stored) {
        stored_bytes += elements->count * size_of(node.type);
        check_memory(stored_bytes, bounds_);
        state.in_calls = parameter_node(first_constant_ + stored.push_back(elements), node.type, node.shape);
      } else if (state.is_read_by_calls) {
        state.in_calls = with_operands(at, &State::in_calls);
      }
    }
    List<NodeRef> results;
    for (const int result : graph_.results) results.push_back(states_[result].in_calls);
    return results;
  }

 private:
  struct State {
    bool is_read_by_calls = false, is_stored = false;
    /// The nodes that are yet to be computed from it. Its value is let go with the last.
    int readers = 0;
    NodeRef value, in_calls;
  };

  bool is_given(const Node& node) const { return node.kind == NodeKind::parameter && node.number >= first_constant_; }

  /// A layout op costs a call nothing, unless it is a packing. A GPU gains by widening a value as it reads it.
  bool is_worth_storing(int at) const {
    const Node& node = *graph_.nodes[at];
    if (node.kind == NodeKind::reindex || node.kind == NodeKind::reshape) return node.alone && known_[at].is_constant;
    return known_[at].may_be_stored && (device_.is_cpu() || !only_widens(node));
  }

  PLAIT_COLD NodeRef with_operands(int at, NodeRef State::* which) const {
    const Ref<Node> copy = make<Node>(*graph_.nodes[at]);
    for (int operand = 0; operand < copy->operands.size(); ++operand) {
      copy->operands[operand] = states_[graph_.operands[at][operand]].*which;
    }
    return copy;
  }

  PLAIT_COLD NodeRef on_values(int at) {
    NodeRef node = with_operands(at, &State::value);
    for (const int operand : graph_.operands[at]) {
      if (--states_[operand].readers == 0) states_[operand].value = {};
    }
    return node;
  }

  /// What is made of host scalars alone stays one.
  PLAIT_COLD ElementsRef compute(const NodeRef& node) const {
    return evaluate_anywhere(node, {}, node->rank() == 0 ? Device() : device_, bounds_);
  }

  const Graph& graph_;
  int first_constant_;
  Device device_;
  Options bounds_;
  List<Constancy> known_;
  List<State> states_;
};

}  // namespace precomputing

PLAIT_API PLAIT_COLD Device gpu_among(const List<ElementsRef>& values, Device otherwise) {
  for (const ElementsRef& value : values) {
    if (!value->buffer.device.is_cpu()) return value->buffer.device;
  }
  return otherwise;
}

PLAIT_API PLAIT_COLD Graph fix_sizes(const Graph& graph, const Sizes& known) {
  const auto value_of = [&](const Atom& symbol) { return known[symbol.id] < 0 ? to_dim(symbol) : known[symbol.id]; };
  return rewrite(graph, [&](const NodeRef& node) -> NodeRef {
    const Ref<Node> copy = make<Node>(*node);
    for_each_size(*copy, [&](Dim& size) { size = substitute(size, value_of); });
    for (const Requirement& requirement : copy->requirements) {
      if (requirement.left.is_constant() && requirement.right.is_constant()) check(requirement, {});
    }
    return copy;
  });
}

PLAIT_API PLAIT_COLD List<ElementsRef> precompute(List<Graph>& graphs, int first_constant, List<ElementsRef> values,
                                                  Device device, const Options& options) {
  // Each is simplified by itself, since sizes that are equal in one need not be in another.
  List<List<Requirement>> requirements;
  List<NodeRef> results;
  for (const Graph& graph : graphs) {
    List<Requirement>& own = requirements[requirements.push_back({})];
    for (const NodeRef& node : graph.nodes) own.extend(node->requirements.begin(), node->requirements.end());
    const Graph simple = simplify(graph);
    for (const int result : simple.results) results.push_back(simple.nodes[result]);
  }
  Graph all = graph_of(results);
  if (device.is_cpu()) all = pack_weights(all, first_constant);
  all = merge_equal_nodes(all);

  List<ElementsRef> stored;
  results = precomputing::Split(all, first_constant, device, options).run(std::move(values), stored);
  // Calls may come on any stream.
  device.wait();

  const NodeRef* next = results.begin();
  for (int at = 0; at < graphs.size(); ++at) {
    List<NodeRef> own(next, next + graphs[at].results.size());
    next += own.size();
    if (own.empty()) continue;
    const Ref<Node> guard = make<Node>(*layout_node(own[0], broadcast_layout(own[0]->shape, own[0]->shape)));
    guard->requirements = std::move(requirements[at]);
    own[0] = guard;
    graphs[at] = graph_of(own);
  }
  return stored;
}

}  // namespace plait::detail
