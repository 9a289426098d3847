// Steps that steer towards the planner's rules and the schedules that chance alone seldom reaches.
#include <plait/ops/reducer_table.hpp>

#include "builder.hpp"

namespace trials {
namespace {

Built flipped(const Built& x, int axis) { return moved(x, flip_layout(x.shape(), List<int64_t>{axis})); }

/// `x`, read at so many neighbouring places.
Built stencil(Builder& b, const Built& x, int axis, int taps) {
  const Built small = b.tamed(x), padded{pad_node(small.node, axis, 0, taps, number(0, x.type())), small.bound};
  const Built wide = b.at_least(x.shape()[axis], taps) && b.random.one_in(2) ? small : padded;
  const Dim length = wide.shape()[axis] - taps;
  Built total = sliced(wide, axis, 0, length);
  for (int tap = 1; tap < taps; ++tap) total = plus(total, sliced(wide, axis, tap, length + tap));
  return total;
}

/// Reductions that each need the one before, or that only share their input.
Built many_reductions(Builder& b, const Built& x, int axis) {
  const bool is_chained = b.random.one_in(2);
  Built y = b.tamed(x), total = y;
  for (int count = 0; count < 18; ++count) {
    y = b.tamed(plus(y, is_chained ? summed(b, y, {axis}, true) : Built{number(1, x.type()), 1}));
    total = plus(total, is_chained ? y : summed(b, y, {axis}, true));
  }
  return total;
}

/// Each turn doubles the formula of an index.
Built shuffled(const Built& x) {
  Built y = x;
  for (int turn = 0; turn < 4; ++turn) {
    y = moved(y, reverse_axes_layout(y.shape()));
    y.node = reshape_node(y.node, x.shape());
  }
  return y;
}

/// The distances between all pairs of rows, and then what a nearest neighbour or a force would make of them.
Built pairs(Builder& b, const Built& x) {
  const Built small = b.tamed(x);
  const Built gaps =
      plus(moved(small, expand_dims_layout(x.shape(), -2)), moved(small, expand_dims_layout(x.shape(), -3)));
  const Built distances = b.tamed(summed(b, times(gaps, gaps), {-1}, true));
  return summed(b, b.random.one_in(2) ? times(distances, gaps) : distances, {-2}, false);
}

/// Sums of fractions, whose bits show their order. But in any order some sum equals the least of them, whichever
/// kernels compute the two.
Built finds_its_least(Builder& b, const Built& x) {
  const DType type = b.random.one_in(4) ? DType::f64 : DType::f32;
  // A long sum has a schedule of its own.
  const int more = b.count_of(x.shape()) <= 60 ? b.random.among({0, 70, 300, 2'100}) : 0;
  const auto lengthened = [&](const Built& y) {
    return Built{pad_node(y.node, x.rank() - 1, more, 0, number(1, type))};
  };
  const Built small = lengthened(b.tamed(as(x, type))), other = lengthened(b.tamed(b.other_like(type, x.shape())));
  const auto fractions = [&](const Built& y, double scale, int axis) {
    const NodeRef finite = op_node("where", {op_node("isfinite", {y.node}), y.node, number(1, type)});
    return layout_node(op_node("fma", {finite, number(scale, type), number(0.1, type)}),
                       expand_dims_layout(y.shape(), axis));
  };
  const NodeRef terms = op_node("mul", {fractions(small, 0.37, -2), fractions(other, 0.71, -3)});
  const auto along = [&](const char* name, const NodeRef& y, int axis) {
    return reduce_node(*find_reducer(name, y->type), 0, {y}, Axes::only(x.rank() + 1 + axis), true);
  };
  NodeRef sums = along("sum", terms, -1);
  if (b.random.one_in(4)) {
    Dims twice = terms->shape;
    twice.insert(0, 2);
    const NodeRef both = layout_node(terms, broadcast_layout(terms->shape, twice));
    sums = reduce_node(*find_reducer("sum", type), 0, {both}, Axes::only(0) | Axes::only(x.rank() + 1), true);
    sums = layout_node(sums, squeeze_layout(sums->shape, List<int64_t>{0}));
  }
  const auto has_least = [&](int axis) {
    return along("any", op_node("equal", {sums, along("min", sums, axis)}), axis);
  };
  return {op_node("and", {has_least(-2), has_least(-3)})};
}

Built attention(Builder& b, const Built& x) {
  const Built keys = moved(b.other_like(x.type(), x.shape()), swapaxes_layout(x.shape(), -1, -2));
  Built scores = b.tamed(multiplied(b, x, keys));
  if (b.random.one_in(2)) scores = plus(scores, summed(b, scores, {-1}, true));
  return multiplied(b, scores, b.random.one_in(2) ? x : multiplied(b, scores, x));
}

/// A scan or a scatter of a few lines that are long enough to be cut into parts.
Built long_lines(Builder& b, const Built& x) {
  const Built few = sliced(x, 0, {}, min(x.shape()[0], Dim(40)));
  const Built line{concat_node("concat", List<NodeRef>(3, pad_node(few.node, 0, 700, 900, number(0, x.type()))), 0),
                   x.bound};
  const Built done = steer(b, line, 0);
  return done.rank() == 0 ? done : sliced(done, 0, {}, {}, 70);
}

/// A value with a kernel to itself, as `unfused` makes them.
Built alone(const Built& x) {
  const Ref<Node> node = make<Node>(*plus(x, x).node);
  node->alone = true;
  return {node, 2 * x.bound};
}

}  // namespace

Built motif(Builder& b, const Built& x, int axis) {
  const bool is_small = b.count_of(x.shape()) <= 300, is_matrix = x.rank() >= 2 && x.rank() <= 4;
  Dims box = x.shape();
  if (is_matrix) box.push_back(box[x.rank() - 2]);
  const bool has_few_pairs = is_matrix && b.count_of(box) <= 4 * b.limit();
  const int kind = b.random.below(16);
  if (kind == 0 && is_small) return b.random.one_in(3) ? stencil(b, x, axis, 70) : stencil(b, plus(x, x), axis, 14);
  if (kind == 1 && is_small && b.random.one_in(3)) return many_reductions(b, x, axis);
  if (kind == 2 && is_small) return shuffled(x);
  if (kind == 12 && has_few_pairs && b.style() == Style::exact) return finds_its_least(b, x);
  if (kind >= 3 && kind < 6 && has_few_pairs) return pairs(b, x);
  if (kind >= 6 && kind < 9 && has_few_pairs) return attention(b, x);
  if (kind == 13 && b.count_of(x.shape()) <= 8) return long_lines(b, x);
  if (kind == 9) return alone(x);
  if (kind == 10 && is_matrix) return plus(summed(b, x, {-1}, true), summed(b, x, {-2}, true));
  if (kind == 11) return stencil(b, x, axis, 3);
  const Built dear = dear_work(b, x);
  return b.random.one_in(2) ? plus(dear, flipped(dear, axis)) : dear;
}

}  // namespace trials
