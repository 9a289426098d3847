// Steps that add elements up: reductions, products, scans and scatters.
#include <cmath>

#include <plait/expr/convolution.hpp>
#include <plait/ops/reducer_table.hpp>

#include "builder.hpp"

namespace trials {
namespace {

Axes axes_in(const List<int64_t>& listed, int rank) { return resolve_axes("trial", listed, rank); }

Dims sizes_along(const Built& x, Axes axes) {
  Dims sizes;
  for (const int axis : axes) sizes.push_back(x.shape()[axis]);
  return sizes;
}

/// Whether every integer up to `bound` is one of that type.
bool holds(DType type, double bound) {
  return !is_floating(type) ||
         bound <= visit(type, []<class T>(T) { return std::ldexp(1, std::numeric_limits<T>::digits); });
}

/// `x`, made fit for sums of `count` elements in a type that `is_usable`. Its bound is that of the sums.
Built summable(Builder& b, Built x, int count, Callback<bool(DType)> is_usable) {
  // Nothing reads the values of a linear step: only its gradient counts.
  const bool is_smooth = b.style() == Style::smooth;
  if (!b.is_linear &&
      (is_smooth ? x.bound * count > 1e4 : !holds(x.type() == DType::f64 ? x.type() : DType::f32, x.bound * count)))
    x = b.tamed(x);
  const double bound = (b.is_linear ? 0 : x.bound) * count;
  const auto wider = {x.type(), is_floating(x.type()) ? DType::f32 : DType::i64, DType::f64};
  for (const DType type : wider) {
    if (is_usable(type) && holds(type, bound)) return {as(x, type).node, bound};
  }
  return {as(x, DType::f64).node, bound};
}

/// A bool would lose too much.
Built back_to(DType type, const Built& total) { return as(total, type == DType::boolean ? total.type() : type); }

/// The last element so far that is not zero. It associates, and does not commute.
const Reducer& latest_not_zero() {
  static const Reducer reducer = [] {
    constexpr DType type = DType::i32;
    const Program *test = find_op("not_equal", {type, type}), *choice = find_op("where", {DType::boolean, type, type});
    Reducer made{.name = "latest", .body = {}, .identity = {Scalar{.type = type}}, .keeps_order = true};
    const Register before = trace_input(made.body, type), next = trace_input(made.body, type);
    const Register counts = trace_op(*test->code[0].op, {next, trace_constant(made.body, {.type = type})});
    made.body.results = {trace_op(*choice->code[0].op, {counts, next, before}).index};
    made.blocks = {nullptr, test->block, choice->block};
    return made;
  }();
  return reducer;
}

Built reduced(Builder& b, const Built& x, const List<int64_t>& listed, bool keeps) {
  const int kind = b.is_linear ? 12 : b.random.below(13);
  const bool is_smooth = b.style() == Style::smooth;
  const Axes axes = axes_in(listed, x.rank());
  const auto by = [&](const char* name, const Built& operand) {
    return reduce_node(*find_reducer(name, operand.type()), 0, {operand.node}, axes, keeps);
  };
  const bool has_elements = b.at_least(product(sizes_along(x, axes)), 1);
  if (kind < 2 && has_elements && !is_smooth) {
    const char* name = kind == 0 ? "argmax" : "argmin";
    return {locate_over(name, *find_reducer(name, x.type()), x.node, listed, {keeps})};
  }
  if (kind < 5 && (has_elements || !is_smooth)) return {by(kind < 4 ? "max" : "min", x), x.bound};
  if (kind == 5 && is_smooth) {
    const NodeRef share = number(0.25 / b.count_of(sizes_along(x, axes)), x.type());
    return {by("prod", {op_node("fma", {b.tamed(x).node, share, number(1, x.type())})}), 3};
  }
  if (kind == 5 && x.type() != DType::boolean) {
    if (is_floating(x.type())) return {by("prod", {op_node("sign", {x.node})}), 1};
    return {by("prod", {op_node("or", {x.node, number(1, x.type())})})};
  }
  if (kind == 6 && !is_smooth) return {by(b.random.one_in(2) ? "any" : "all", as(x, DType::boolean))};
  return summed(b, x, listed, keeps);
}

}  // namespace

Built summed(Builder& b, const Built& x, const List<int64_t>& listed, bool keeps) {
  const Axes axes = axes_in(listed, x.rank());
  const auto adds = [](DType type) { return type != DType::boolean; };
  const Built terms = summable(b, x, b.count_of(sizes_along(x, axes)), adds);
  return as({reduce_node(*find_reducer("sum", terms.type()), 0, {terms.node}, axes, keeps), terms.bound}, x.type());
}

Built reduce(Builder& b, const Built& x) {
  const List<int64_t> axes = b.some_axes(x.rank());
  const bool is_chained = b.random.one_in(3), keeps = is_chained || b.random.one_in(3);
  const Built total = reduced(b, x, axes, keeps);
  return is_chained ? plus(x, as(total, x.type())) : total;
}

namespace {

/// Small factors keep every partial sum exact.
Built product_of(Builder& b, const Built& x, const Built& y, const Dims& terms,
                 Callback<NodeRef(const Reducer&, const NodeRef&, const NodeRef&)> make) {
  const Built left = b.is_linear ? x : b.tamed(x), right = b.tamed(y);
  const DType otherwise = is_floating(x.type()) ? DType::f32 : DType::i32;
  const DType type = find_product_reducer(x.type()) != nullptr ? x.type() : otherwise;
  const NodeRef made = make(*find_product_reducer(type), as(left, type).node, as(right, type).node);
  return back_to(x.type(), {made, is_floating(type) ? 16.0 * b.count_of(terms) : Built::unknown});
}

}  // namespace

Built multiplied(Builder& b, const Built& x, const Built& y) {
  return product_of(b, x, as(y, x.type()), {x.shape().back()},
                    [](const auto&... parts) { return matmul_node(parts...); });
}

// By a vector, a matrix or a batch of them.
Built multiply(Builder& b, const Built& x) {
  Dims shape = {x.shape().back()}, box = x.shape();
  const int kind = b.random.below(6);
  box.push_back(b.random.one_in(4) ? Dim(b.random.among({16, 70, 260})) : b.any_size());
  if (kind > 0) shape.push_back(b.count_of(box) <= 8 * b.limit() ? box.back() : 2);
  if (kind > 3 && x.rank() > 2) shape.insert(0, x.shape()[x.rank() - 3]);
  return multiplied(b, x, b.other_like(x.type(), shape));
}

Built convolve(Builder& b, const Built& x) {
  Built image = x;
  while (image.rank() < 3) image = moved(image, expand_dims_layout(image.shape(), 0));
  if (image.rank() > 4 || b.count_of(x.shape()) > b.limit() / 4) return x;
  nn::ConvOptions options{
      .stride = 1 + b.random.below(2), .padding = b.random.below(3), .dilation = 1 + b.random.below(2)};
  options.channels_last = b.random.one_in(2);
  Dims weight = {b.random.among({1, 2, 5}), options.channels_last ? image.shape().back() : image.shape()[1]};
  for (int at = 2; at < image.rank(); ++at) {
    const bool is_long = b.at_least(image.shape()[options.channels_last ? at - 1 : at], 5);
    if (!b.at_least(image.shape()[options.channels_last ? at - 1 : at], 1)) return x;
    weight.push_back(is_long ? 1 + b.random.below(3) : 1);
  }
  return product_of(b, image, b.other_like(x.type(), weight), weight,
                    [&](const auto&... parts) { return conv_node(parts..., options); });
}

Built steer(Builder& b, const Built& x, int axis) {
  const int kind = b.random.below(9);
  const Built indices = b.indices();
  if (kind < 4 && b.at_least(x.shape()[axis], 1) && indices.rank() < 4) {
    const NodeRef last = size_node(x.shape()[axis] - 1);
    return {take_node(x.node, op_node("clip", {indices.node, number(0, DType::i64), last}), axis), x.bound};
  }
  // XLA takes the body of a long scan to commute.
  const bool may_keep_order = b.style() == Style::exact || b.style() == Style::written;
  if ((kind == 4 || (kind == 5 && b.limit() > 1'000)) && !b.is_linear && may_keep_order) {
    return {scan_node(latest_not_zero(), 0, {as(x, DType::i32).node}, axis)};
  }
  const int along = kind < 7 ? axis : 0;
  const Built terms =
      summable(b, x, b.count_of({x.shape()[along]}), [](DType type) { return find_sum_with_loops(type) != nullptr; });
  const Reducer& sum = *find_sum_with_loops(terms.type());
  if (kind < 7) return back_to(x.type(), {scan_node("cumsum", sum, terms.node, axis), terms.bound});
  constexpr DType id_types[] = {DType::i64, DType::i32, DType::i8, DType::u16};
  const Built ids = b.fitted(as(indices, id_types[(kind + axis) % 4]), {x.shape()[0]});
  const NodeRef each = moved(ids, broadcast_layout(ids.shape(), {x.shape()[0]})).node;
  return back_to(x.type(), {scatter_node("segment_sum", sum, terms.node, each, b.any_size()), terms.bound});
}

}  // namespace trials
