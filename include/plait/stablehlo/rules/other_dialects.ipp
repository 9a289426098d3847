// The ops of MLIR's shape, arith and tensor dialects with which some exporters compute sizes. A scalar is a tensor of
// rank 0, and a witness is nothing: its constraint is stated where it is made.
#pragma once

#include <algorithm>

#include <plait/stablehlo/rules/families.hpp>

namespace plait::detail::hlo::lowering {
namespace other_dialects {

inline Array extents(const Dims& sizes) {
  Arrays elements;
  for (const Dim& size : sizes) elements.push_back(scalar(DType::i64, size));
  return sizes.empty() ? broadcast(scalar(DType::i64, 0), {0}) : stack(elements, 0);
}

inline Values broadcast_shapes(const Op& op) {
  Dims common;
  for (const Value& operand : op.operands) {
    const Dims shape = op.symbols.sizes(operand.real());
    while (common.size() < shape.size()) common.insert(0, 1);
    for (int axis = common.size() - shape.size(); const Dim& size : shape) {
      Dim& other = common[axis++];
      if (size == 1 || size == other) continue;
      op.symbols.equate((size - 1) * (other - 1) * (size - other), 0,
                        [&] { return join({to_string(op.syntax.position), ": cannot broadcast {0} with {1}"}); },
                        {other, size});
      if (other == 1 || size.is_constant()) {
        other = size;
      } else if (!other.is_constant()) {
        other = max(other, size) * min(min(other, size), 1);
      }
    }
  }
  return {extents(common)};
}

inline Values require_equal_shapes(const Op& op) {
  const Dims first = op.symbols.sizes(op[0].real());
  for (const Value& operand : op.operands) {
    const Dims shape = op.symbols.sizes(operand.real());
    if (shape.size() != first.size()) fail({"expected one rank, found ", first.size(), " and ", shape.size()});
    for (int axis = 0; axis < shape.size(); ++axis) op.equate(first[axis], shape[axis], {"axis ", axis});
  }
  return Values(1);
}

/// Of the axis that the second operand names.
inline Values size_among(const Op& op, const Dims& sizes) {
  const Dim axis = op.symbols.sizes(op[1].real())[0];
  if (!axis.is_constant() || axis.value() < 0 || axis.value() >= sizes.size()) {
    fail({"expected a constant axis below ", sizes.size(), ", found ", detail::to_string(axis)});
  }
  return {scalar(DType::i64, sizes[static_cast<int>(axis.value())])};
}

inline Values extract(const Op& op) {
  Value value = op[0];
  for (std::size_t at = 1; at < op.operands.size(); ++at) {
    const Dim position = op.symbols.sizes(op[at].real())[0];
    op.require_at_most(0, position, {"index ", at - 1, " is negative"});
    op.require_at_most(position + 1, value.shape()[0], {"index ", at - 1, " is out of range"});
    value = value.map([&](const Array& x) { return pick(x, 0, position); });
  }
  return {value};
}

inline Values from_elements(const Op& op) {
  const Dims shape = dims_of(op.result_type().shape());
  if (op.operands.empty()) return {broadcast(scalar(DType::i64, 0), shape)};
  return {reshape(stack(flatten(op.operands), 0), shape)};
}

inline Values constant_op(const Op& op) {
  const Attribute& value = op.attributes.at("value");
  if (value.kind() == Attribute::Kind::dense) return {constant(value.dense())};
  if (value.kind() == Attribute::Kind::real) return {scalar(DType::f64, value.real())};
  return {scalar(DType::i64, value.kind() == Attribute::Kind::boolean ? int64_t{value.boolean()} : value.integer())};
}

/// The integers of arith have no sign of their own: each op says how it takes them.
inline Array taken(const Value& value, bool is_signed) {
  const Array& x = value.real();
  if (is_floating(x.type())) fail({"expected integers, found ", name_of(x.type())});
  if (x.type() == DType::boolean) return is_signed ? -cast(x, DType::i8) : cast(x, DType::u8);
  return cast(x, integer_type(bits_of(x.type()), is_signed));
}

inline Values answer(const Op& op, const Array& x) {
  return {op.result_type().primitive() == Primitive::i1 ? x & 1 : x};
}

inline Values compare(const Op& op) {
  constexpr const char* names[] = {"equal", "not_equal", "less", "less_equal", "greater", "greater_equal"};
  constexpr int64_t first_unsigned = 6, unsigned_count = 4;
  const int64_t predicate = op.attributes.integer("predicate");
  if (predicate < 0 || predicate >= first_unsigned + unsigned_count) fail({"there is no predicate ", predicate});
  const bool is_signed = predicate < first_unsigned;
  const Values pair = op.aligned(op.operands);
  return {apply(names[is_signed ? predicate : predicate - unsigned_count],
                {taken(pair[0], is_signed), taken(pair[1], is_signed)})};
}

inline Array floored(const Array& a, const Array& b) {
  const Array quotient = a / b;
  return where((sign(a) != sign(b)) & (a % b != 0), quotient - 1, quotient);
}

inline void add_arith_rules(Rules& rules) {
  const auto add = [&](std::string_view name, Rule rule) {
    rules.add(join({"arith.", name}), Sees::numbers, std::move(rule));
  };
  const auto add_binary = [&](std::string_view name, const auto& function) {
    add(name, [function, is_signed = !name.ends_with("ui")](const Op& op) {
      const Values pair = op.aligned(op.operands);
      return answer(op, function(taken(pair[0], is_signed), taken(pair[1], is_signed)));
    });
  };
  constexpr const char* twins[][2] = {{"addi", "add"},      {"subi", "sub"},  {"muli", "mul"},  {"divsi", "div"},
                                      {"divui", "div"},     {"remsi", "rem"}, {"remui", "rem"}, {"maxsi", "maximum"},
                                      {"minsi", "minimum"}, {"andi", "and"},  {"ori", "or"},    {"xori", "xor"}};
  for (const auto& twin : twins) {
    add_binary(twin[0], [name = twin[1]](const Array& a, const Array& b) { return apply(name, {a, b}); });
  }
  add_binary("floordivsi", floored);
  add_binary("ceildivsi", [](const Array& a, const Array& b) { return -floored(-a, b); });
  for (const std::string_view name : {"index_cast", "index_castui", "extsi", "extui", "trunci"}) {
    add(name, [is_signed = !name.ends_with("ui")](const Op& op) { return answer(op, taken(op[0], is_signed)); });
  }
  add("constant", constant_op);
  add("cmpi", compare);
  add("select", [](const Op& op) {
    const Values three = op.aligned(op.operands);
    return Values{where(three[0].real(), three[1].real(), three[2].real())};
  });
}

}  // namespace other_dialects

PLAIT_API void add_other_dialect_rules(Rules& rules) {
  using namespace other_dialects;
  add_arith_rules(rules);
  const auto add = [&](const char* name, Rule rule) { rules.add(name, Sees::storage, std::move(rule)); };
  add("tensor.extract", extract);
  rules.add("tensor.from_elements", Sees::numbers, from_elements);
  for (const char* name : {"tensor.dim", "shape.dim"}) {
    add(name, [](const Op& op) { return size_among(op, op[0].shape()); });
  }
  add("shape.get_extent", [](const Op& op) { return size_among(op, op.symbols.sizes(op[0].real())); });
  add("shape.shape_of", [](const Op& op) { return Values{extents(op[0].shape())}; });
  add("shape.const_shape", [](const Op& op) { return Values{extents(dims_of(op.attributes.integers("shape")))}; });
  add("shape.to_extent_tensor", [](const Op& op) { return op.operands; });
  add("shape.num_elements",
      [](const Op& op) { return Values{scalar(DType::i64, product(op.symbols.sizes(op[0].real())))}; });
  add("shape.broadcast", broadcast_shapes);
  add("shape.concat", [](const Op& op) { return Values{concat(flatten(op.operands), 0)}; });
  add("shape.cstr_broadcastable", [](const Op& op) { return Values(broadcast_shapes(op).size()); });
  add("shape.cstr_eq", require_equal_shapes);
  add("shape.assuming_all", [](const Op& /*op*/) { return Values(1); });
  add("shape.assuming", [](const Op& op) { return op.run(op.syntax.regions[0], {}); });
}

}  // namespace plait::detail::hlo::lowering
