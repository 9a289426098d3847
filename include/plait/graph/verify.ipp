// The rule that each kind of node must keep.
#pragma once

#include <plait/graph/custom.hpp>
#include <plait/graph/graph.hpp>

namespace plait::detail {
namespace verifying {

/// Whether the operands have one rank, and the types of the inputs of `program` from `first` on.
inline bool feed(const List<NodeRef>& operands, const Program& program, int first = 0) {
  if (first + operands.size() != program.inputs.size()) return false;
  for (int at = 0; at < operands.size(); ++at) {
    if (operands[at]->type != program.inputs[first + at] || operands[at]->rank() != operands[0]->rank()) return false;
  }
  return true;
}

inline bool reindexes(const Node& node, int source_rank) {
  for (const Walk& walk : node.reindex.walks) {
    if (walk.axis < -1 || walk.axis >= source_rank) return false;
    if (walk.whole && (walk.axis < 0 || (walk.step != 1 && walk.step != -1))) return false;
  }
  return node.reindex.walks.size() == node.rank() && node.reindex.starts.size() == source_rank;
}

inline bool is_sound_leaf(const Node& node) {
  switch (node.kind) {
    case NodeKind::parameter:
      return node.number >= 0;
    case NodeKind::data:
      return node.elements && node.elements->buffer.type == node.type &&
             to_dims(node.elements->buffer.shape) == node.shape;
    case NodeKind::constant:
      return node.constant.type == node.type && node.rank() == 0;
    case NodeKind::size:
      return node.type == DType::i64 && node.rank() == 0;
    case NodeKind::iota:
      return node.type == DType::i64 && node.rank() == 1;
    default:
      return false;
  }
}

/// Everything but the sizes: counts of operands, types, ranks and axes.
inline PLAIT_COLD bool is_sound(const Node& node) {
  const int count = node.operands.size();
  if (count == 0) return is_sound_leaf(node);
  const Node &first = *node.operands[0], &last = *node.operands.back();
  const bool same_type = first.type == node.type, same_rank = first.rank() == node.rank();
  const bool has_axis = node.axis >= 0 && node.axis < first.rank();
  const int accumulators = node.reducer != nullptr ? node.reducer->identity.size() : 0;
  const bool accumulates =
      node.number >= 0 && node.number < accumulators && node.reducer->identity[node.number].type == node.type;
  switch (node.kind) {
    case NodeKind::map:
      return node.program != nullptr && feed(node.operands, *node.program) && same_rank && node.number >= 0 &&
             node.number < node.program->results.size() && node.type == result_type(*node.program, node.number);
    case NodeKind::reduce:
    case NodeKind::product:
      return accumulates && feed(node.operands, node.reducer->of_elements().body, accumulators) &&
             Axes::first(first.rank()).covers(node.axes) && node.rank() == first.rank() - node.axes.size();
    case NodeKind::reindex:
      return count == 1 && same_type && reindexes(node, first.rank());
    case NodeKind::reshape:
      return count == 1 && same_type;
    case NodeKind::concat:
      for (const NodeRef& piece : node.operands) {
        if (piece->type != node.type || piece->rank() != node.rank()) return false;
      }
      return has_axis;
    case NodeKind::take:
      return count == 2 && same_type && last.type == DType::i64 && has_axis &&
             node.rank() == first.rank() - 1 + last.rank();
    case NodeKind::scan:
      return accumulates && feed(node.operands, node.reducer->body, accumulators) &&
             (count == 1 || node.reducer->keeps_order) && same_rank && has_axis;
    case NodeKind::scatter:
      return count == 2 && same_type && !is_floating(last.type) && last.type != DType::boolean && accumulates &&
             accumulators == 1 && same_rank && node.rank() > 0 && last.rank() == 1;
    case NodeKind::call:
      return node.custom && node.custom->outputs <= count && node.rank() == 0;
    case NodeKind::result:
      return count == 1 && first.kind == NodeKind::call && node.number >= 0 && node.number < first.custom->outputs &&
             first.operands[node.number]->type == node.type && first.operands[node.number]->rank() == node.rank();
    default:
      return false;
  }
}

}  // namespace verifying

PLAIT_API PLAIT_COLD void verify(const Graph& graph) {
  for (int at = 0; at < graph.nodes.size(); ++at) {
    const Node& node = *graph.nodes[at];
    const auto reject = [&](const std::string& fault) {
      fail({"verify: %", at, ", a ", name_of(node.kind), " of ", name_of(node.type), to_string(node.shape), ", ",
            fault});
    };
    List<NodeRef> listed;
    for (const int operand : graph.operands[at]) {
      if (operand >= 0 && operand < at) listed.push_back(graph.nodes[operand]);
    }
    if (listed != node.operands) reject("does not follow its operands");
    if (node.rank() > max_rank || !verifying::is_sound(node)) reject("does not fit the types or ranks of its operands");
    for (const Dim& size : node.shape) {
      if (proves_at_most(size, -1)) reject("has a negative size");
    }
    for_each_equality(node, [&](const Dim& left, const Dim& right) {
      if (proves_different(left, right)) reject(join({"needs ", to_string(left), " to equal ", to_string(right)}));
    });
  }
  for (const int result : graph.results) {
    if (result < 0 || result >= graph.nodes.size()) fail({"verify: result %", result, " is not a node"});
  }
}

}  // namespace plait::detail
