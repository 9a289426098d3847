#pragma once

#include <utility>

#include <plait/stablehlo/lower/scope.hpp>
#include <plait/stablehlo/syntax/limits.hpp>

namespace plait::detail::hlo::lowering {

PLAIT_API void Rules::add(std::string name, Sees sees, Rule rule) {
  entries_.insert_or_assign(std::move(name), Entry{std::move(rule), sees});
}

PLAIT_API const Rules::Entry* Rules::find(std::string_view name) const {
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : &found->second;
}

inline std::string complaint_at(const Operation& op, Words what) {
  return join({to_string(op.position), ": ", op.name, ": ", join(what)});
}

PLAIT_API Types Op::argument_types(const Region& region) const { return scope.types_of(region.arguments); }

PLAIT_API Dim Op::equate(const Dim& left, const Dim& right, Words what) const {
  return symbols.equate(left, right, [&] { return complaint_at(syntax, what); });
}

PLAIT_API void Op::require_at_most(const Dim& left, const Dim& right, Words what) const {
  symbols.require_at_most(left, right, [&] { return complaint_at(syntax, what); });
}

PLAIT_API const Value& Op::operator[](std::size_t operand) const {
  if (operand >= operands.size()) fail({"expected at least ", operand + 1, " operands, found ", operands.size()});
  return operands[operand];
}

PLAIT_API const Type& Op::result_type(std::size_t result) const {
  if (result >= result_types.size()) fail({"expected at least ", result + 1, " results, found ", result_types.size()});
  return result_types[result];
}

PLAIT_API Dim Op::size(std::size_t operand, int element) const {
  const Dims sizes = symbols.sizes((*this)[operand].real());
  if (element >= sizes.size())
    fail({"expected ", element + 1, " sizes in operand ", operand, ", found ", sizes.size()});
  return sizes[element];
}

PLAIT_API Values Op::aligned(Values tensors) const {
  Dims shape;
  for (const Value& tensor : tensors) {
    if (shape.empty()) shape = tensor.shape();
    if (tensor.rank() == 0 || tensor.shape() == shape) continue;
    if (tensor.rank() != shape.size()) fail({"expected one rank, found ", shape.size(), " and ", tensor.rank()});
    for (int axis = 0; axis < shape.size(); ++axis) {
      shape[axis] = equate(shape[axis], tensor.shape()[axis], {"the operands must have one shape, but axis ", axis});
    }
  }
  for (Dim& size : shape) size = symbols.plain(size);
  for (Value& tensor : tensors) {
    if (tensor.rank() == 0) continue;
    for (Array& part : tensor.parts) part = with_shape(part, shape);
  }
  return tensors;
}

PLAIT_API Values Op::run(const Region& region, const Values& arguments) const { return scope.run(region, arguments); }

PLAIT_API Values Op::call(std::string_view function, const Values& arguments) const {
  const Func* callee = scope.module.find(function);
  if (callee == nullptr || callee->is_declaration()) fail({"expected a function with a body, found @", function});
  return scope.call(*callee, arguments);
}

PLAIT_API Values Scope::call(const Func& function, const Values& arguments) {
  return within(function, [&] { return run(function.body, arguments); });
}

PLAIT_API Values Scope::within(const Func& function, Callback<Values()> work) {
  Frame frame{function, Values(function.types.size())};
  Frame* const caller = std::exchange(frame_, &frame);
  Values results = work();
  frame_ = caller;
  return results;
}

PLAIT_API Values Scope::run(const Region& region, const Values& arguments) {
  if (++depth_ > max_call_depth)
    fail({"calls and regions are more than ", max_call_depth, " deep: recursion is not supported"});
  if (arguments.size() != region.arguments.size()) {
    fail({"expected ", region.arguments.size(), " arguments, found ", arguments.size()});
  }
  for (std::size_t at = 0; at < arguments.size(); ++at) frame_->values[region.arguments[at]] = arguments[at];
  for (std::size_t at = 0; at + 1 < region.operations.size(); ++at) lower(region.operations[at]);
  Values results;
  for (const ValueId id : region.returned()) {
    results.push_back(frame_->values[id].map([&](const Array& part) { return symbols.plain(part); }));
  }
  --depth_;
  return results;
}

PLAIT_API void Scope::lower(const Operation& syntax) try {
  if (++op_count_ > max_ops) fail({"with its calls inlined, the program has more than ", max_ops, " ops"});
  if (NodeCount::made - first_node_ > max_nodes) {
    fail({"with its calls inlined and its ops expanded, the program has more than ", max_nodes, " nodes"});
  }
  const Rules::Entry* entry = all_rules().find(syntax.name);
  if (entry == nullptr) fail({"this op is not supported"});
  Values operands;
  operands.reserve(syntax.operands.size());
  for (const ValueId id : syntax.operands) {
    operands.push_back(frame_->values[id].map([&](const Array& part) { return symbols.plain(part); }));
  }
  Values results =
      apply(*entry, {syntax, syntax.attributes, std::move(operands), types_of(syntax.results), symbols, *this});
  for (std::size_t at = 0; at < results.size(); ++at) frame_->values[syntax.results[at]] = std::move(results[at]);
} catch (const Error& error) {
  const std::string_view message = error.what();
  if (module.file && message.starts_with(*module.file + ":")) throw;
  fail_at(syntax, {message});
}

PLAIT_API Values Scope::apply(const Rules::Entry& entry, Op op) {
  const bool sees_numbers = entry.sees == Sees::numbers;
  for (Value& operand : op.operands) {
    if (sees_numbers && operand.element.is_quantized()) operand = dequantize(operand);
  }
  Values results = entry.rule(op);
  if (results.size() != op.result_types.size()) {
    fail({"expected ", op.result_types.size(), " results, found ", results.size()});
  }
  for (std::size_t at = 0; at < results.size(); ++at) {
    const Type& type = op.result_types[at];
    results[at] =
        conform(sees_numbers ? convert(results[at], type.element()) : std::move(results[at]), type, op.syntax);
  }
  return results;
}

PLAIT_API Value Scope::conform(Value value, const Type& type, const Operation& syntax) {
  const bool is_tensor = type.is_tensor() || type.kind() == Type::Kind::scalar;
  if (type.is_tuple() && value.members.size() == type.members().size()) {
    for (std::size_t at = 0; at < value.members.size(); ++at) {
      value.members[at] = conform(std::move(value.members[at]), type.members()[at], syntax);
    }
    return value;
  }
  if (!is_tensor && !type.is_tuple()) return value;
  const ElementType& element = type.element();
  if (!is_tensor || !value.is_tensor() || value.rank() != type.rank() ||
      value.is_complex() != is_complex(element.primitive) || value.real().type() != carrier_of(element.primitive)) {
    fail({"expected a result of ", to_string(type), ", found ",
          value.is_tensor() ? to_string(value.element) + detail::to_string(value.shape()) : "no tensor"});
  }
  // An op that moves elements may move the quantized axis, or ask for another scale.
  if (value.element.is_quantized() && element.is_quantized() && !element.is_per_axis()) value = convert(value, element);
  value.element = element;

  Dims shape = value.shape();
  for (int axis = 0; axis < shape.size(); ++axis) {
    const auto complaint = [&] {
      return complaint_at(syntax, {"the result must be ", to_string(type), ", but axis ", axis});
    };
    if (type.size(axis) != dynamic) shape[axis] = symbols.equate(shape[axis], type.size(axis), complaint);
    if (type.bound(axis) == dynamic) continue;
    symbols.require_at_most(shape[axis], type.bound(axis), [&] { return complaint() + " is above its bound"; });
  }
  for (Array& part : value.parts) part = with_shape(part, shape);
  return value;
}

PLAIT_API void Scope::visit_check(const std::string& name, const Op& op) {
  if (!options.keeps_checks) return;
  if (nesting_ > 0) fail({"a check cannot be inside a loop, a branch or a reducer"});
  checks.push_back({name, &op.syntax, types_of(op.syntax.operands), op.operands});
}

}  // namespace plait::detail::hlo::lowering
