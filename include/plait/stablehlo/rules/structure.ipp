// Ops that compute nothing: constants, calls, tuples, tokens, and hints for other compilers.
#pragma once

#include <algorithm>

#include <plait/graph/build.hpp>
#include <plait/ops/table.hpp>
#include <plait/stablehlo/rules/families.hpp>

namespace plait::detail::hlo::lowering {
namespace structure_rules {

inline Values constant_op(const Op& op) {
  Value value = constant(op.attributes.at("value").dense());
  // A quantized constant is written as the integers that it stores, or as the floats that it stands for.
  const ElementType& element = op.result_type().element();
  if (element.is_quantized() && is_integer(value.element.primitive)) {
    return {Value(element, convert(value, element.primitive).parts)};
  }
  return {convert(value, element)};
}

/// The writer spells some of Plait's ops as functions, and names the op at each call.
inline Values call(const Op& op) {
  const auto is_plain = [](const Value& value) {
    return value.parts.size() == 1 && value.element == primitive_of(value.real().type());
  };
  const Attribute& name = op.attributes.find("plait.op");
  if (name && op.result_types.size() == 1 && std::ranges::all_of(op.operands, is_plain)) {
    const List<NodeRef> operands = nodes_of(flatten(op.aligned(op.operands)));
    List<DType> types;
    for (const NodeRef& operand : operands) types.push_back(operand->type);
    if (const Program* program = find_op(name.text(), types, carrier_of(op.result_type().primitive()))) {
      return {Array(map_node(*program, operands))};
    }
  }
  return op.call(op.attributes.text("callee"), op.operands);
}

inline Values get_tuple_element(const Op& op) {
  return {op[0].members.at(static_cast<std::size_t>(op.attributes.integer("index")))};
}

}  // namespace structure_rules

PLAIT_API void add_structure_rules(Rules& rules) {
  for (const char* name : {"stablehlo.constant", "chlo.constant", "sdy.constant"}) {
    rules.add(name, Sees::storage, structure_rules::constant_op);
  }
  rules.add("func.call", Sees::storage, structure_rules::call);
  rules.add("sdy.sharding_group", Sees::storage, [](const Op& /*op*/) { return Values(); });
  rules.add("sdy.manual_computation", Sees::storage,
            [](const Op& op) { return op.run(op.syntax.regions[0], op.operands); });
  rules.add("stablehlo.tuple", Sees::storage, [](const Op& op) { return Values{Value::tuple(op.operands)}; });
  rules.add("stablehlo.get_tuple_element", Sees::storage, structure_rules::get_tuple_element);
  for (const char* name : {"stablehlo.after_all", "stablehlo.create_token"}) {
    rules.add(name, Sees::storage, [](const Op& /*op*/) { return Values(1); });
  }
  // No pass rewrites a value, so a barrier has nothing to hold back; and one process holds every shard.
  for (const char* name :
       {"stablehlo.optimization_barrier", "tensor.cast", "mhlo.copy", "sdy.sharding_constraint", "sdy.reshard",
        "@Sharding", "@LayoutConstraint", "@annotate_device_placement", "@xla.sdy.FuncResultSharding"}) {
    rules.add(name, Sees::storage, [](const Op& op) { return op.operands; });
  }
}

}  // namespace plait::detail::hlo::lowering
