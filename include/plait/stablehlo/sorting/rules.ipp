// Ops that sort. A step finds the order, and what reads a result takes its elements from the operand.
#pragma once

#include <plait/stablehlo/control/subroutine.hpp>
#include <plait/stablehlo/indexing/numbering.hpp>
#include <plait/stablehlo/rules/families.hpp>
#include <plait/stablehlo/sorting/keys.hpp>
#include <plait/stablehlo/sorting/order.hpp>

namespace plait::detail::hlo::lowering {
namespace sorting {

inline Array swap_with_last(const Array& x, int axis) {
  Integers order;
  for (int at = 0; at < x.rank(); ++at) order.push_back(at);
  std::swap(order[static_cast<std::size_t>(axis)], order.back());
  return transpose(x, order);
}

/// The elements of `x` at `order` along `axis`.
inline Array arrange(Symbols& symbols, const Array& x, int axis, const Array& order) {
  if (const auto known = indexing::progression_of(symbols, x); known && known->first == 0) {
    bool is_position = x.type() != DType::boolean;
    for (int at = 0; at < x.rank(); ++at) is_position = is_position && known->steps[at] == (at == axis ? 1 : 0);
    if (is_position) return cast(order, x.type());
  }
  if (x.shape().contains(0)) return broadcast(scalar(x.type(), 0), order.shape());
  Array offset;
  for (int at = 0; at < x.rank(); ++at) {
    offset = indexing::horner(offset, x.size(at), at == axis ? cast(order, DType::i64) : iota(order.shape(), at));
  }
  return take(reshape(x, {product(x.shape())}), 0, offset);
}

/// The parameters of a comparator of `operands`.
inline Values pairs_of(const Values& operands) {
  Values pairs;
  for (const Value& element : elements_like(operands)) pairs.insert(pairs.end(), 2, element);
  return pairs;
}

/// The first `count` elements along `axis`, once the operands are sorted.
inline Values sort_by(const Op& op, const Values& operands, int64_t dimension, const Nested& comparator,
                      const Dim& count) {
  const int axis = resolve_axis("sort", dimension, operands[0].rank());
  Values rows, results;
  for (const Value& operand : operands)
    rows.push_back(operand.map([&](const Array& x) { return swap_with_last(x, axis); }));
  const std::optional<Program> program = scalar_program(comparator, flatten(pairs_of(operands)));
  const std::optional<Arrays> keys = program ? KeyFinder(*program, rows, comparator.captured).find() : std::nullopt;
  const Array order = swap_with_last(
      keys ? order_by_keys(*keys, count) : order_by_comparator(op.symbols, rows, comparator, count), axis);
  for (const Value& operand : operands) {
    results.push_back(operand.map([&](const Array& x) { return arrange(op.symbols, x, axis, order); }));
  }
  return results;
}

inline Values sort(const Op& op) {
  const Values operands = op.aligned(op.operands);
  const int axis = resolve_axis("sort", op.attributes.integer("dimension", -1), operands[0].rank());
  return sort_by(op, operands, axis, op.nest(op.syntax.regions[0], pairs_of(operands)), operands[0].shape()[axis]);
}

inline void check_count(const Op& op, const Dim& count, const Dim& length) {
  op.require_at_most(0, count, {"k is negative"});
  op.require_at_most(count, length, {"k is more than the axis has"});
}

/// Floats are in their total order, and of equal elements the first comes first.
inline Values top_k(const Op& op, const Dim& count, bool largest = true) {
  if (op[0].rank() == 0 || op[0].is_complex() || op.result_types.size() != 2) {
    fail({"expected real numbers along at least one axis, and two results"});
  }
  const int axis = op[0].rank() - 1;
  check_count(op, count, op[0].shape()[axis]);
  const Value numbers = dequantize(op[0]);
  Arrays keys;
  add_keys(is_floating(numbers.real().type()) ? total_order_key(numbers) : numbers.real(), largest, keys);
  const Array order = order_by_keys(keys, count);
  return {op[0].map([&](const Array& x) { return arrange(op.symbols, x, axis, order); }),
          convert(order, op.result_type(1).element())};
}

inline Values mhlo_top_k(const Op& op) {
  const Dictionary& fields = op.attributes.fields("mhlo.attributes");
  return top_k(op, fields.integer("k"), fields.boolean("largest", true));
}

/// It gives the exact answer. The operands are the inputs, their initial values, and perhaps k and the results' shapes.
inline Values approx_top_k(const Op& op, bool takes_k) {
  const std::size_t count = op.result_types.size();
  const std::vector<Attribute>& called = op.attributes.at("called_computations").list();
  if (count == 0 || op.operands.size() < 2 * count || called.size() != 1) {
    fail({"expected an input and an initial value for each result, and one comparator"});
  }
  const Dictionary& fields =
      op.attributes.fields(op.attributes.find("mhlo.backend_config") ? "mhlo.backend_config" : "backend_config");
  const Values inputs = op.aligned({op.operands.begin(), op.operands.begin() + static_cast<std::ptrdiff_t>(count)});
  const int rank = inputs[0].rank(), axis = resolve_axis("sort", fields.integer("reduction_dim"), rank);
  for (const Value& input : inputs) {
    if (input.rank() != rank || op.result_type().rank() != rank) fail({"expected inputs and results of one rank"});
  }
  // Without `aggregate_to_topk`, the results are longer than k.
  const Integers shapes = op.attributes.integers("indices_of_shape_operands");
  const Dim kept = op.result_type().size(axis) != dynamic ? op.result_type().size(axis)
                   : !shapes.empty()                      ? op.size(static_cast<std::size_t>(shapes[0]), axis)
                   : takes_k                              ? op.size(2 * count)
                                                          : Dim(fields.integer("top_k"));
  check_count(op, kept, inputs[0].shape()[axis]);
  const Nested comparator =
      nest_function(pairs_of(inputs), [&](const Values& pairs) { return op.call(called[0].text(), pairs); });
  const Arrays answer = flatten(comparator.results);
  if (answer.size() != 1 || answer[0].type() != DType::boolean || answer[0].rank() != 0) {
    fail({"expected a comparator that gives a tensor<i1>"});
  }
  return sort_by(op, inputs, axis, comparator, kept);
}

}  // namespace sorting

PLAIT_API void add_sorting_rules(Rules& rules) {
  using namespace sorting;
  rules.add("stablehlo.sort", Sees::storage, sorting::sort);
  for (const char* name : {"chlo.top_k", "composite chlo.top_k"}) {
    rules.add(name, Sees::storage, [](const Op& op) { return top_k(op, op.attributes.integer("k")); });
  }
  rules.add("@stablehlo.dynamic_top_k", Sees::storage, [](const Op& op) { return top_k(op, op.size(1)); });
  rules.add("@mhlo.topk", Sees::storage, mhlo_top_k);
  rules.add("@ApproxTopK", Sees::storage, [](const Op& op) { return approx_top_k(op, false); });
  rules.add("@stablehlo.dynamic_approx_top_k", Sees::storage, [](const Op& op) { return approx_top_k(op, true); });
}

}  // namespace plait::detail::hlo::lowering
