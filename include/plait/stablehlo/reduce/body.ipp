#pragma once

#include <algorithm>
#include <climits>
#include <cmath>
#include <map>

#include <plait/graph/build.hpp>
#include <plait/ops/reducer_table.hpp>
#include <plait/ops/table.hpp>
#include <plait/runtime/cache.hpp>
#include <plait/stablehlo/control/scalar_program.hpp>
#include <plait/stablehlo/lower/scope.hpp>
#include <plait/stablehlo/reduce/body.hpp>

namespace plait::detail::hlo::lowering {
namespace bodies {

inline std::optional<Scalar> constant_in(const Node& node, int& budget) {
  if (node.kind == NodeKind::constant) return node.constant;
  if (--budget < 0) return {};
  if (node.kind == NodeKind::reindex || node.kind == NodeKind::reshape) return constant_in(*node.operands[0], budget);
  if (node.kind != NodeKind::map || !is_exact(*node.program)) return {};
  List<Scalar> registers;
  for (const NodeRef& operand : node.operands) {
    const std::optional<Scalar> value = constant_in(*operand, budget);
    if (!value) return {};
    registers.push_back(*value);
  }
  interpret(*node.program, registers);
  return registers[node.program->results[node.number]];
}

/// The nodes that do not depend on `formals`, but that the results or their other nodes read. Constants and sizes are
/// not among them: a function has those by itself.
inline List<NodeRef> outer_nodes(const Graph& graph, const List<NodeRef>& formals) {
  List<bool> varies;
  List<NodeRef> outer;
  const auto read = [&](int at) {
    const NodeRef& node = graph.nodes[at];
    if (varies[at] || node->kind == NodeKind::size || lowering::constant_in(Array(node))) return;
    if (!outer.contains(node)) outer.push_back(node);
  };
  for (const List<int>& operands : graph.operands) {
    const bool is_computed = std::ranges::any_of(operands, [&](int operand) { return varies[operand]; });
    varies.push_back(is_computed || formals.contains(graph.nodes[varies.size()]));
    if (is_computed) std::ranges::for_each(operands, read);
  }
  std::ranges::for_each(graph.results, read);
  return outer;
}

/// The results, where each of `inputs` is the parameter at its first place among them.
inline Graph function_of(const Graph& graph, const List<NodeRef>& inputs) {
  List<NodeRef> made, results;
  for (const NodeRef& node : graph.nodes) {
    const Ref<Node> copy = make<Node>(*node);
    for (int at = 0; at < node->operands.size(); ++at) copy->operands[at] = made[graph.operands[made.size()][at]];
    const int number = inputs.find(node);
    made.push_back(number >= 0 ? parameter_node(number, node->type, node->shape) : NodeRef(copy));
  }
  for (const int result : graph.results) results.push_back(made[result]);
  return graph_of(results);
}

/// Whether a body of two accumulators only compares and chooses among values, and likewise among positions. What it
/// does then follows from their order alone, so a few cases prove it.
inline bool only_chooses(const Program& program) {
  enum class Sort : std::uint8_t { value, position, truth };
  const auto is_among = [](std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) > 0;
  };
  const Sort value = program.inputs[0] == DType::boolean ? Sort::truth : Sort::value;
  List<Sort> sorts = {value, Sort::position, value, Sort::position};
  for (const Instruction& instruction : program.code) {
    if (instruction.op == nullptr) return false;
    const std::string_view name = instruction.op->name;
    const int arity = instruction.op->arity;
    const Sort sort = sorts[instruction.operands[arity - 1]];
    if (arity > 1 && sorts[instruction.operands[arity - 2]] != sort) return false;
    const bool compares =
        is_among(name, {"equal", "not_equal", "less", "less_equal", "greater", "greater_equal", "isnan"});
    const bool is_logic = sort == Sort::truth && is_among(name, {"and", "or", "xor", "not"});
    if (!compares && !is_logic && !is_among(name, {"where", "minimum", "maximum"})) return false;
    sorts.push_back(compares ? Sort::truth : sort);
  }
  return sorts[program.results[0]] == value && sorts[program.results[1]] == Sort::position;
}

/// The value and the position that a search picks from two of each, with -1 for a NaN.
inline List<double> picked(const Program& search, std::initializer_list<double> inputs) {
  List<Scalar> registers;
  for (const double input : inputs)
    registers.push_back(scalar(search.inputs[registers.size()], input).node()->constant);
  interpret(search, registers);
  List<double> results;
  for (const int result : search.results) {
    const double number = scalar(DType::f64, registers[result]).node()->constant.as<double>();
    results.push_back(std::isnan(number) ? -1 : number);
  }
  return results;
}

inline bool picks_alike(const Program& one, const Program& other, bool ascends) {
  List<double> values = {0, 1};
  if (is_floating(one.inputs[0])) values.push_back(NAN);
  for (const double earlier : values) {
    for (const double later : values) {
      for (const double position : ascends ? List<double>{2} : List<double>{0, 1, 2}) {
        if (picked(one, {earlier, 1, later, position}) != picked(other, {earlier, 1, later, position})) return false;
      }
    }
  }
  return true;
}

inline Key key_of(const Program& program) {
  Key key;
  const auto add = [&](auto field) { key.add(static_cast<int64_t>(field)); };
  add(program.results.size());
  for (const DType type : program.inputs) add(type);
  for (const int result : program.results) add(result);
  for (const Instruction& instruction : program.code) {
    add(reinterpret_cast<std::uintptr_t>(instruction.op));
    for (const int operand : instruction.operands) add(operand);
    add(instruction.constant.type);
    add(instruction.constant.bits);
  }
  return key;
}

inline Reducer in_order(const Program& program) {
  Reducer reducer{.name = "combine", .body = program, .identity = {}, .keeps_order = true};
  for (int at = 0; at < program.results.size(); ++at) reducer.identity.push_back({.type = program.inputs[at]});
  List<DType> types = program.inputs;
  for (const Instruction& instruction : program.code) {
    const OpInfo* op = instruction.op;
    List<DType> operands;
    for (int k = 0; op != nullptr && k < op->arity; ++k) operands.push_back(types[instruction.operands[k]]);
    reducer.blocks.push_back(op != nullptr ? op_program(*op, operands).block : nullptr);
    types.push_back(op != nullptr ? op->result : instruction.constant.type);
  }
  return reducer;
}

}  // namespace bodies

PLAIT_API Body body_of(const Op& op, const Region& region) {
  return [&op, &region](const Values& earlier, const Values& later) {
    return op.run_on_elements(region, joined(earlier, later));
  };
}

PLAIT_API Body body_of(const Op& op, const Func& function) {
  return [&op, &function](const Values& earlier, const Values& later) {
    return op.scope.within(function, [&] { return body_of(op, function.body)(earlier, later); });
  };
}

PLAIT_API std::optional<Scalar> constant_in(const Array& x) {
  int budget = 32;
  return bodies::constant_in(*x.node(), budget);
}

PLAIT_API Combiner combiner_of(const Body& body, const Values& models) {
  const auto fresh = [](const Array& x) { return Array(parameter_node(0, x.type(), {})); };
  const Values earlier = map_parts(models, fresh), later = map_parts(models, fresh);
  const Arrays results = flatten(body(earlier, later));
  Combiner combiner;
  const List<NodeRef> formals = nodes_of(joined(flatten(earlier), flatten(later)));
  for (const NodeRef& node : bodies::outer_nodes(graph_of(nodes_of(results)), formals))
    combiner.captured.emplace_back(node);

  const Arrays inputs = joined(joined(flatten(earlier), combiner.captured), joined(flatten(later), combiner.captured));
  combiner.function.graph =
      bodies::function_of(graph_of(nodes_of(joined(results, combiner.captured))), nodes_of(inputs));
  combiner.function.parameter_count = static_cast<int>(inputs.size());
  const bool are_scalars = std::ranges::all_of(inputs, [](const Array& x) { return x.rank() == 0; });
  if (are_scalars) combiner.program = scalar_program(combiner.function, inputs);
  return combiner;
}

PLAIT_API const Reducer* standard_reducer(const Program& program, int accumulator) {
  constexpr std::pair<std::string_view, std::string_view> reducers[] = {
      {"add", "sum"}, {"mul", "prod"}, {"minimum", "min"}, {"maximum", "max"}, {"or", "any"}, {"and", "all"}};
  const int last = program.results[accumulator] - program.inputs.size();
  if (last < 0 || program.code[last].op == nullptr) return nullptr;
  const Instruction& instruction = program.code[last];
  const auto [low, high] = std::minmax(instruction.operands[0], instruction.operands[1]);
  if (low != accumulator || high != accumulator + program.results.size()) return nullptr;
  for (const auto& [op, name] : reducers) {
    if (op == instruction.op->name) return find_reducer(name, program.inputs[accumulator]);
  }
  return nullptr;
}

PLAIT_API const Reducer* standard_search(const Program& program, bool ascends) {
  if (program.results.size() != 2 || !bodies::only_chooses(program)) return nullptr;
  const DType position = program.inputs[1];
  if (is_floating(position) || position == DType::boolean || (position == DType::u64 && !ascends)) return nullptr;
  for (const char* name : {"argmax", "argmin"}) {
    const Reducer* search = find_reducer(name, program.inputs[0]);
    if (bodies::picks_alike(program, search->body, ascends)) return search;
  }
  return nullptr;
}

PLAIT_API const Reducer& ordered_reducer(const Program& program) {
  struct Known : Counted {
    explicit Known(Reducer made) : reducer(std::move(made)) {}
    Reducer reducer;
  };
  // Like any reducer, these outlive every plan.
  static Cache& known = *new Cache(INT_MAX);
  const Key key = bodies::key_of(program);
  if (!known.find<Known>(key)) known.insert(key, make<const Known>(bodies::in_order(program)));
  return known.find<Known>(key)->reducer;
}

}  // namespace plait::detail::hlo::lowering
