// Steps that only move elements.
#include <algorithm>

#include <plait/expr/join.hpp>

#include "builder.hpp"

namespace trials {

Built moved(const Built& x, const Layout& layout) { return {layout_node(x.node, layout), x.bound}; }

Built sliced(const Built& x, int axis, std::optional<Dim> start, std::optional<Dim> stop, int64_t step) {
  return moved(x, slice_layout(x.shape(), axis, {.start = std::move(start), .stop = std::move(stop), .step = step}));
}

Built lay_out(Builder& b, const Built& x, int axis) {
  const Dims& shape = x.shape();
  const Dim& size = shape[axis];
  const int near = b.random.below(3), far = 1 + b.random.below(3), stride = b.random.among({1, 1, 1, 2, 3, 70});
  switch (b.random.below(12)) {
    case 0:
      return moved(x, swapaxes_layout(shape, axis, -1));
    case 1:
      return moved(x, flip_layout(shape, b.some_axes(x.rank())));
    case 2:
      return moved(x, expand_dims_layout(shape, b.random.below(x.rank() + 1)));
    case 3: {
      if (!b.at_least(size, 1)) return x;
      const Built middle = sliced(x, axis, size / 2, size / 2 + 1);
      return moved(middle, squeeze_layout(middle.shape(), List<int64_t>{axis}));
    }
    case 4:
      if (!b.at_least(shape.back(), far)) return x;
      return moved(x, index_layout(shape, {{.kind = Subscript::Kind::ellipsis}, {Subscript::Kind::position, -far}}));
    case 5:
      return b.at_least(size, 3) ? sliced(x, axis, near, -far, stride) : sliced(x, axis, {}, {}, stride);
    case 6:
      return b.at_least(size, 3) ? sliced(x, axis, -far, near, -stride) : sliced(x, axis, {}, {}, -stride);
    case 7:
      return b.random.one_in(2) ? sliced(x, axis, size / 2, {}) : sliced(x, axis, {}, size / 3);
    case 8:
      return moved(x, sliding_window_layout(shape, axis, b.at_least(size, far + near) ? far + near : size / 2));
    case 9: {
      const Built thin = moved(x, expand_dims_layout(shape, axis));
      Dims wide = thin.shape();
      wide[axis] = b.any_size();
      return moved(thin, broadcast_layout(thin.shape(), wide));
    }
    default: {
      List<int64_t> order;
      for (const int next : b.random.permutation(x.rank())) order.push_back(next);
      return moved(x, transpose_layout(shape, order));
    }
  }
}

Built regroup(Builder& b, const Built& x, int axis) {
  Dims shape = x.shape();
  const Dim size = shape[axis];
  const int kind = b.random.below(4), part = 1 + b.random.below(4);
  if (kind == 1) {
    shape[axis] = size / part;
    shape.insert(axis + b.random.below(2), part);
    return {reshape_node(sliced(x, axis, {}, size / part * part).node, shape), x.bound};
  }
  if (kind == 0) {
    std::ranges::reverse(shape);
  } else if (kind == 2 && axis > 0) {
    shape.erase(axis);
    shape[axis - 1] = shape[axis - 1] * size;
  } else {
    shape = {-1};
  }
  return {reshape_node(x.node, shape), x.bound};
}

Built join_up(Builder& b, const Built& x, int axis) {
  const int kind = b.random.below(4);
  if (kind == 0) {
    const int before = b.random.below(3);
    const Dim after = b.random.one_in(4) ? b.any_size() : b.random.below(4);
    return {pad_node(x.node, axis, before, after, number(2, x.type())), std::max(x.bound, 2.0)};
  }
  List<NodeRef> pieces = {x.node};
  double bound = x.bound;
  for (int more = b.random.among({0, 1, 1, 1, 2, 3}); more > 0; --more) {
    Dims shape = x.shape();
    if (kind > 1) shape[axis] = b.any_size();
    const Built piece = b.other_like(x.type(), shape);
    pieces.insert(b.random.below(pieces.size() + 1), piece.node);
    bound = std::max(bound, piece.bound);
  }
  return {kind > 1 ? concat_node("concat", pieces, axis) : stack_node("stack", pieces, b.random.below(x.rank() + 1)),
          bound};
}

}  // namespace trials
