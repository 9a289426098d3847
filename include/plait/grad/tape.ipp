// Visits each node after all of its users, and hands its cotangent on to its operands.
#pragma once

#include <plait/core/hash_index.hpp>
#include <plait/grad/rules.hpp>
#include <plait/grad/tape.hpp>
#include <plait/graph/custom.hpp>

namespace plait::detail {
namespace adjoint {

class Backward {
 public:
  PLAIT_COLD Backward(const Graph& graph, const List<NodeRef>& marks)
      : graph_(graph), marks_(marks), terms_(graph.nodes.size()), results_(graph.nodes.size()) {
    for (int at = 0; at < graph.nodes.size(); ++at) active_.push_back(is_active(at));
  }

  /// The compact cotangent of each mark, or null.
  PLAIT_COLD List<NodeRef> run(const List<NodeRef>& cotangents) {
    for (int at = 0; at < cotangents.size(); ++at) give(graph_.results[at], cotangents[at]);
    const List<int> leaders = leaders_of_siblings();
    List<NodeRef> found(marks_.size());
    for (int at = graph_.nodes.size() - 1; at >= 0; --at) {
      const NodeRef& node = graph_.nodes[at];
      const NodeRef g = terms_[at].total();
      if (const int mark = marks_.find(node); mark >= 0) {
        found[mark] = g;
      } else if (g && leaders[at] >= 0) {
        results_[leaders[at]].push_back({node, g});
      } else if (g) {
        give_operands(at, through(node, g));
      }
      if (results_[at].empty()) continue;
      node->kind == NodeKind::map ? pull_map(at) : pull_call(at);
    }
    return found;
  }

  /// What users' rules have given.
  List<NodeRef> from_rules;

 private:
  static int first_argument(const Node& node) { return node.kind == NodeKind::call ? node.custom->outputs : 0; }

  /// Whether the node may change with an argument, other than in steps.
  bool is_active(int at) const {
    const Node& node = *graph_.nodes[at];
    bool depends = marks_.contains(graph_.nodes[at]);
    for (int k = first_argument(node); k < node.operands.size(); ++k) depends |= active_[graph_.operands[at][k]];
    return depends && (node.kind == NodeKind::call || is_floating(node.type));
  }

  /// The results of one map or one call are pulled back together: at the first of the maps, or at the call.
  PLAIT_COLD List<int> leaders_of_siblings() const {
    List<int> leaders(graph_.nodes.size(), -1);
    HashIndex maps;
    for (int at = 0; at < leaders.size(); ++at) {
      const Node& node = *graph_.nodes[at];
      if (node.kind == NodeKind::result) leaders[at] = graph_.operands[at][0];
      if (node.kind != NodeKind::map) continue;
      std::uint64_t hash = mix(0, node.program);
      for (const int operand : graph_.operands[at]) hash = mix(hash, operand);
      leaders[at] = maps.find_or_insert(hash, at, [&](int other) {
        return graph_.nodes[other]->program == node.program && graph_.operands[other] == graph_.operands[at];
      });
    }
    return leaders;
  }

  void give(int at, const NodeRef& term) {
    if (term && active_[at]) terms_[at].add(cast_node(compact(term), cotangent_type(graph_.nodes[at]->type)));
  }

  void give_operands(int at, const List<NodeRef>& terms) {
    const int first = first_argument(*graph_.nodes[at]);
    for (int k = 0; k < terms.size(); ++k) give(graph_.operands[at][first + k], terms[k]);
  }

  static PLAIT_COLD List<NodeRef> through(const NodeRef& node, const NodeRef& g) {
    switch (node->kind) {
      case NodeKind::reduce:
        return {through_reduce(node, g)};
      case NodeKind::product:
        return through_matmul(*node, g);
      case NodeKind::reindex:
        return {through_reindex(*node, g)};
      case NodeKind::reshape:
        return {through_reshape(*node, g)};
      case NodeKind::concat:
        return through_concat(*node, g);
      case NodeKind::take:
        return {through_take(*node, g)};
      case NodeKind::scan:
        return {through_scan(*node, g)};
      case NodeKind::scatter:
        return {through_scatter(*node, g)};
      default:
        fail({"grad: ", name_of(node->kind), " has no gradient"});
    }
  }

  PLAIT_COLD void pull_map(int at) {
    List<bool> wanted;
    for (const int operand : graph_.operands[at]) wanted.push_back(active_[operand]);
    give_operands(at, through_map(results_[at], wanted));
  }

  PLAIT_COLD void pull_call(int at) {
    const NodeRef& call = graph_.nodes[at];
    List<Terms> terms(call->custom->outputs);
    for (const auto& [result, g] : results_[at]) terms[result->number].add(g);
    List<NodeRef> cotangents;
    for (const Terms& of_output : terms) {
      const Node& output = *call->operands[cotangents.size()];
      cotangents.push_back(of_output.empty() ? NodeRef()
                                             : expanded(cast_node(of_output.total(), output.type), output.shape));
    }
    const List<NodeRef> given = call->custom->gradient(call, cotangents);
    for (const NodeRef& term : given) {
      if (term) from_rules.push_back(term);
    }
    give_operands(at, given);
  }

  const Graph& graph_;
  const List<NodeRef>& marks_;
  List<bool> active_;
  List<Terms> terms_;
  /// For each leader, those of its siblings that have a cotangent.
  List<List<Pulled>> results_;
};

/// A new node with the same elements.
inline NodeRef identity(const NodeRef& node, const List<Requirement>& requirements = {}) {
  return layout_node(
      node, {.shape = node->shape, .reindex = stretch(node->shape, node->shape), .requirements = requirements});
}

/// Each fact that the graph requires, once.
inline PLAIT_COLD void gather_requirements(const Graph& graph, List<Requirement>& all) {
  HashIndex known;
  for (const NodeRef& node : graph.nodes) {
    for (const Requirement& fact : node->requirements) {
      const int at = known.find_or_insert(mix(hash(fact.left), hash(fact.right)), all.size(), [&](int other) {
        return all[other].left == fact.left && all[other].relation == fact.relation && all[other].right == fact.right;
      });
      if (at == all.size()) all.push_back(fact);
    }
  }
}

}  // namespace adjoint

PLAIT_API PLAIT_COLD Tape::Tape(const List<NodeRef>& arguments, Body body) {
  List<NodeRef> stand_ins;
  for (const NodeRef& argument : arguments) {
    stand_ins.push_back(parameter_node(Node::differentiated, argument->type, argument->shape));
    marks_.push_back(adjoint::identity(argument));
  }
  graph_ = rewrite(graph_of(body(stand_ins)), [&](const NodeRef& node) {
    const int at = stand_ins.find(node);
    return at >= 0 ? marks_[at] : node;
  });
  for (const int result : graph_.results) outputs_.push_back(graph_.nodes[result]);
}

PLAIT_API PLAIT_COLD List<NodeRef> Tape::pull_back(const List<NodeRef>& cotangents) const {
  List<Requirement> requirements;
  for (int at = 0; at < outputs_.size(); ++at) {
    const Dims &wanted = outputs_[at]->shape, &given = cotangents[at]->shape;
    const auto complaint = [&] {
      return join({"vjp: output ", at, " is ", to_string(wanted), ", but its cotangent is ", to_string(given)});
    };
    if (given.size() != wanted.size()) fail({complaint()});
    for (int axis = 0; axis < wanted.size(); ++axis) {
      require_equal(requirements, wanted[axis], given[axis], [&] { return join({complaint(), ": axis ", axis}); });
    }
  }
  return pull(cotangents, std::move(requirements));
}

PLAIT_API PLAIT_COLD List<NodeRef> Tape::gradients(bool after_outputs) const {
  const Node& loss = *outputs_[0];
  if (loss.rank() != 0) {
    fail({"grad: the function must give a scalar, not ", to_string(loss.shape), ": sum it, or use vjp"});
  }
  List<NodeRef> results = after_outputs ? outputs_ : List<NodeRef>();
  const List<NodeRef> pulled = pull({adjoint::unit(adjoint::cotangent_type(loss.type))}, {});
  results.extend(pulled.begin(), pulled.end());
  return results;
}

PLAIT_API PLAIT_COLD List<NodeRef> Tape::pull(const List<NodeRef>& cotangents, List<Requirement> requirements) const {
  using namespace adjoint;
  Backward backward(graph_, marks_);
  List<NodeRef> results = backward.run(cotangents);
  // A gradient need not read the nodes that check shapes: the function's, or a broadcast that it sees through.
  List<NodeRef> checked = std::move(backward.from_rules);
  checked.extend(outputs_.begin(), outputs_.end());
  for (const NodeRef& cotangent : cotangents) {
    if (cotangent) checked.push_back(cotangent);
  }
  gather_requirements(graph_of(checked), requirements);
  for (int at = 0; at < results.size(); ++at) {
    const Node& argument = *marks_[at];
    const NodeRef g = results[at] ? cast_node(results[at], argument.type) : constant_node({.type = argument.type});
    results[at] = identity(expanded(g, argument.shape), requirements);
  }
  return results;
}

}  // namespace plait::detail
