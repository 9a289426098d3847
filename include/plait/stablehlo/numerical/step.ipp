#pragma once

#include <plait/graph/build.hpp>
#include <plait/stablehlo/numerical/step.hpp>

namespace plait::detail::hlo::lowering {

PLAIT_API NumericalStep::NumericalStep(const char* op, std::string properties, int operand_parts, int result_parts)
    : HostStep(op, result_parts), op_(op), properties_(std::move(properties)), operand_parts_(operand_parts) {}

PLAIT_API Value NumericalStep::apply(const Values& operands, const Dims& shape) const {
  const DType type = operands[0].real().type() == DType::f64 ? DType::f64 : DType::f32;
  List<NodeRef> nodes(outputs, zeros_node(op_, type, shape));
  for (const Array& part : flatten(operands)) nodes.push_back(cast(part, type).node());
  const List<NodeRef> parts = call_nodes(Ref<const Custom>(this), std::move(nodes));
  return outputs == 1 ? Value(Array(parts[0])) : Complex{Array(parts[0]), Array(parts[1])};
}

PLAIT_API text::Printeds NumericalStep::print(text::Printer& printer, const text::Printeds& arguments,
                                              const text::TensorTypes& results) const {
  const auto complex_of = [](const text::TensorType& part) {
    return text::TensorType{part.dtype, part.shape, join({"complex<", name_of(part.dtype), ">"})};
  };
  text::Printeds operands;
  for (auto part = arguments.begin(); part != arguments.end(); part += operand_parts_) {
    operands.push_back(
        operand_parts_ == 1 ? *part : printer.generic("complex", {part[0], part[1]}, "", {complex_of(part->type)})[0]);
  }
  if (outputs == 1) return printer.generic(op_, operands, properties_, results);
  const text::Printeds whole = printer.generic(op_, operands, properties_, {complex_of(results[0])});
  return {printer.pretty("real", whole, "", results[0]), printer.pretty("imag", whole, "", results[1])};
}

}  // namespace plait::detail::hlo::lowering
