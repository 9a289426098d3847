// Ops that read, set or assert sizes.
#pragma once

#include <plait/core/escape.hpp>
#include <plait/graph/build.hpp>
#include <plait/stablehlo/rules/families.hpp>

namespace plait::detail::hlo::lowering {
namespace size_rules {

inline Values get_dimension_size(const Op& op) {
  const Dim& size = op[0].real().size(op.attributes.integer("dimension"));
  const DType type = carrier_of(op.result_type().primitive());
  return {cast(Array(size_node(op.syntax.name, size, type)), type)};
}

inline Values set_dimension_size(const Op& op) {
  const int64_t axis = op.attributes.integer("dimension");
  const Dim size = op.size(1), present = op[0].real().size(axis);
  op.require_at_most(0, size, {"the size is negative"});
  if (op.symbols.proves_at_most(size, present))
    return {op[0].map([&](const Array& x) { return slice(x, axis, 0, size); })};
  // It may grow up to its bound. What the new elements are is not specified.
  return {op[0].map([&](const Array& x) { return pad(x, scalar(x.type(), 0), axis, 0, size - present); })};
}

/// States what a true `claim` says, as the relation that it was written as, so that later ops can rely on it.
inline void state(Symbols& symbols, const Array& claim, Complaint complaint, const Dims& values) {
  const Node& node = *claim.node();
  const bool is_pair = node.kind == NodeKind::map && node.rank() == 0 && node.program->code.size() == 1 &&
                       node.operands.size() == 2 && !is_floating(node.operands[0]->type);
  const std::string_view op = is_pair ? node.program->code[0].op->name : "";
  if (op == "and") {
    for (const NodeRef& part : node.operands) state(symbols, Array(part), complaint, values);
    return;
  }
  if (op != "equal" && !op.starts_with("less") && !op.starts_with("greater")) {
    symbols.equate(symbols.sizes(claim)[0], 1, complaint, values);
    return;
  }
  const Dims sides = symbols.sizes(stack({Array(node.operands[0]), Array(node.operands[1])}, 0));
  if (op == "equal") {
    symbols.equate(sides[0], sides[1], complaint, values);
    return;
  }
  const int lower = op.starts_with("less") ? 0 : 1;
  symbols.require_at_most(sides[lower] + (op.ends_with("equal") ? 0 : 1), sides[1 - lower], complaint, values);
}

inline Values shape_assertion(const Op& op) {
  Dims values;
  for (std::size_t at = 1; at < op.operands.size(); ++at) values.push_back(op.size(at));
  // With a value, the complaint is the whole message.
  if (values.empty()) values.push_back(0);
  const auto complaint = [&] {
    return join({to_string(op.syntax.position), ": ",
                 printable(op.attributes.text("error_message", "a shape assertion failed"))});
  };
  if (op[0].rank() != 0 || op[0].real().type() != DType::boolean) fail({"expected a tensor<i1> to assert"});
  state(op.symbols, op[0].real(), complaint, values);
  return Values(op.result_types.size());
}

}  // namespace size_rules

PLAIT_API void add_size_rules(Rules& rules) {
  rules.add("stablehlo.get_dimension_size", Sees::storage, size_rules::get_dimension_size);
  rules.add("stablehlo.set_dimension_size", Sees::storage, size_rules::set_dimension_size);
  rules.add("@shape_assertion", Sees::numbers, size_rules::shape_assertion);
}

}  // namespace plait::detail::hlo::lowering
