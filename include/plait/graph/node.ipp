// What all nodes share, and the equalities that each kind implies.
#pragma once

#include <atomic>

#include <plait/core/hash_index.hpp>
#include <plait/graph/custom.hpp>
#include <plait/graph/product.hpp>

namespace plait::detail {

PLAIT_API Node::~Node() {
  NodeRef doomed;
  // An operand that is about to go joins the list, and has no operands left by the time that it does.
  const auto take_operands = [&](Node& node) {
    for (NodeRef& held : node.operands) {
      NodeRef operand = std::move(held);
      if (!operand || !operand->has_one_owner()) continue;
      const_cast<Node&>(*operand).next_doomed_ = std::move(doomed);
      doomed = std::move(operand);
    }
  };
  take_operands(*this);
  while (doomed) {
    const NodeRef next = std::move(doomed);
    Node& node = const_cast<Node&>(*next);
    doomed = std::move(node.next_doomed_);
    take_operands(node);
  }
}

PLAIT_API const char* name_of(NodeKind kind) {
  constexpr const char* names[] = {"parameter", "data",    "constant", "size", "iota", "map",     "reduce", "product",
                                   "reindex",   "reshape", "concat",   "take", "scan", "scatter", "call",   "result"};
  return names[static_cast<int>(kind)];
}

PLAIT_VISIBLE inline constinit std::atomic<int64_t> opaque_identities;

// Shared libraries that hide their symbols each have a counter, and their ops may meet in one expression.
PLAIT_API int64_t Opaque::new_identity() {
  return static_cast<int64_t>(mix(0, &opaque_identities) >> 2U) + ++opaque_identities;
}

PLAIT_API PLAIT_COLD void for_each_equality(const Node& node, Callback<void(const Dim&, const Dim&)> visit) {
  if (node.operands.empty()) return;
  const Dims& source = node.operands[0]->shape;
  const Axes every = Axes::first(source.size());
  // Matches the `axes` of `shape` with consecutive axes of the node.
  const auto match = [&](const Dims& shape, Axes axes, int at) {
    for (const int axis : axes) visit(shape[axis], node.shape[at++]);
  };
  const auto match_around = [&](const Dims& shape, int inserted) {
    match(shape, Axes::first(node.axis), 0);
    match(shape, every - Axes::first(node.axis + 1), node.axis + inserted);
  };
  switch (node.kind) {
    case NodeKind::reduce:
      for (const NodeRef& operand : node.operands) {
        for (const int axis : every) visit(source[axis], operand->shape[axis]);
      }
      return match(source, every - node.axes, 0);
    case NodeKind::product:
      for (const int axis : every - own_axes(node, 0) - own_axes(node, 1)) {
        visit(source[axis], node.operands[1]->shape[axis]);
      }
      return match(box_of(node), every - node.axes, 0);
    case NodeKind::reindex:
      for (int at = 0; at < node.rank(); ++at) {
        const Walk& walk = node.reindex.walks[at];
        if (!walk.whole) continue;
        visit(source[walk.axis], node.shape[at]);
        visit(node.reindex.starts[walk.axis], walk.step > 0 ? 0 : source[walk.axis] - 1);
      }
      return;
    case NodeKind::reshape:
      return visit(product(source), product(node.shape));
    case NodeKind::concat: {
      Dim total;
      for (const NodeRef& piece : node.operands) {
        match_around(piece->shape, 1);
        total = total + piece->shape[node.axis];
      }
      return visit(total, node.shape[node.axis]);
    }
    case NodeKind::take:
      match_around(source, node.operands[1]->rank());
      return match(node.operands[1]->shape, Axes::first(node.operands[1]->rank()), node.axis);
    case NodeKind::scatter:
      visit(source[0], node.operands[1]->shape[0]);
      return match(source, every.without(0), 1);
    case NodeKind::call:
      return;
    case NodeKind::result:
      return match(node.operands[0]->operands[node.number]->shape, Axes::first(node.rank()), 0);
    default:
      for (const NodeRef& operand : node.operands) match(operand->shape, every, 0);
  }
}

PLAIT_API void for_each_size(Node& node, Callback<void(Dim&)> visit) {
  visit(node.size);
  for (Dim& size : node.shape) visit(size);
  for (Dim& start : node.reindex.starts) visit(start);
  for (Requirement& requirement : node.requirements) {
    visit(requirement.left);
    visit(requirement.right);
  }
}

}  // namespace plait::detail
