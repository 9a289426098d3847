// Which step comes next, and what the results are.
#include "builder.hpp"

#include <algorithm>
#include <utility>

#include <plait/grad/tape.hpp>

namespace trials {
namespace {

Random stream(std::uint64_t seed, int number) { return Random(mix(seed, number)); }

}  // namespace

DType any_type(Random& random) {
  return random.one_in(3) ? DType::f32 : static_cast<DType>(random.below(static_cast<int>(DType::f64) + 1));
}

List<NodeRef> Builder::build(const List<NodeRef>& inputs) {
  recalled_ = 0;
  List<NodeRef> built = style() == Style::smooth ? loss_and_gradients(inputs) : results(inputs);
  is_replaying_ = true;
  built_.clear();
  return built;
}

// Each step has numbers of its own and leaves one value, so that the others stay much the same when it is skipped.
void Builder::take_steps(const List<NodeRef>& inputs) {
  built_.clear();
  for (const NodeRef& input : inputs)
    built_.push_back({input, is_floating(input->type) ? input_bound_ : Built::unknown});
  random = stream(recipe_.seed, -1);
  const int count = 1 + random.below(random.among({3, 8, Recipe::most_steps}));
  for (int at = 0; at < count; ++at) {
    random = stream(recipe_.seed, at);
    const Built x = random.one_in(3) ? random.item_of(built_) : built_.back();
    const Recipe::Step kind = recipe_.steps[static_cast<std::size_t>(at)];
    only_ = kind == Recipe::Step::plain ? x : Built();
    const Built made = kind == Recipe::Step::skipped ? x : step(x);
    built_.push_back(made.rank() <= 5 && count_of(made.shape()) <= limit_ ? made : x);
  }
  only_ = {};
  random = stream(recipe_.seed, -2);
}

List<NodeRef> Builder::results(const List<NodeRef>& inputs) {
  take_steps(inputs);
  List<NodeRef> chosen;
  const int count = random.among({1, 1, 2, 3});
  while (chosen.size() < (recipe_.has_one_result ? 1 : count)) {
    Built result = chosen.empty() ? built_.back() : other();
    // A result like an input can be written in place.
    const Built& input = built_[static_cast<std::size_t>(random.below(inputs.size()))];
    if (random.one_in(4) && !recipe_.has_one_result)
      result = plus(input, fitted(as(result, input.type()), input.shape()));
    chosen.push_back(result.node);
  }
  return chosen;
}

List<NodeRef> Builder::loss_and_gradients(const List<NodeRef>& inputs) {
  const Tape tape(inputs, [&](const List<NodeRef>& stand_ins) {
    Built loss{number(0, DType::f64), 0};
    for (const NodeRef& result : results(stand_ins)) {
      // Each element has a weight of its own, so that a gradient in the wrong place shows.
      const NodeRef weights = op_node("cos", {cast_node(iota_node(product(result->shape)), DType::f64)});
      loss = plus(loss, summed(*this, times({reshape_node(result, {-1}), 1}, {weights, 1}), {0}, false));
    }
    return List<NodeRef>{loss.node};
  });
  return tape.gradients(true);
}

Built Builder::step(const Built& x) {
  const int kind = random.below(is_linear ? 20 : 36);
  if (kind < 3) return arithmetic(*this, x);
  if (kind < 7) return reduce(*this, x);
  if (kind >= 20 && kind < 27) return table_op(*this, x);
  if (kind >= 27 && kind < 29) return statement(*this, x);
  if (kind == 29) return custom_op(*this, x);
  if (kind == 30) return create(*this, x);
  if (x.rank() == 0) return moved(x, expand_dims_layout(x.shape(), 0));
  const int axis = random.below(x.rank());
  if (kind < 11) return lay_out(*this, x, axis);
  if (kind < 12) return regroup(*this, x, axis);
  if (kind < 14) return join_up(*this, x, axis);
  if (kind < 16) return steer(*this, x, axis);
  if (kind < 19) return multiply(*this, x);
  if (kind < 20) return convolve(*this, x);
  if (kind < 34) return motif(*this, x, axis);

  // The gradient of linear steps, whose sums are of integers. A float has room for one step's.
  const DType type = style() == Style::smooth ? DType::f64 : random.among({DType::f64, DType::f32, DType::bf16});
  const Built start = tamed(as(x, type));
  is_linear = true;
  const Tape tape({start.node}, [&](const List<NodeRef>& stand_ins) {
    Built y{stand_ins[0], start.bound};
    for (int more = type == DType::f64 ? 1 + random.below(3) : 1; more > 0; --more) {
      const Built next = step(y);
      if (next.rank() <= 5 && count_of(next.shape()) <= limit_) y = next;
    }
    is_linear = false;
    return List<NodeRef>{(style() == Style::smooth ? table_op(*this, {y.node}) : y).node};
  });
  const NodeRef& y = tape.outputs()[0];
  const NodeRef pulled = tape.pull_back({tamed(other_like(y->type, y->shape)).node})[0];
  // A sum over an axis that is known to be 1 is left out, and -0 would show that.
  const Built gradient = plus({pulled}, {number(0, type)});
  return style() == Style::exact || style() == Style::written ? gradient : tamed(gradient);
}

Built Builder::other() {
  const Built& any = random.item_of(built_);
  return only_.node ? only_ : any;
}

Dim Builder::any_size() {
  const Built term = other();
  return term.rank() == 0 || random.one_in(3) ? Dim(random.below(5)) : random.item_of(term.shape());
}

List<int64_t> Builder::some_axes(int rank) {
  List<int64_t> axes;
  for (const int axis : random.permutation(rank)) axes.push_back(axis);
  if (rank > 0) axes.resize(random.one_in(3) ? 1 + random.below(rank) : 1);
  return axes;
}

int Builder::notice(Callback<int()> fact) {
  if (!is_replaying_) noted_.push_back(fact());
  return noted_.at(recalled_++);
}

int64_t Builder::value_of(const Dim& size) const {
  return evaluate(size, [&](const Atom& symbol) { return sizes_[symbol.name[0] - 'a']; });
}

bool Builder::at_least(const Dim& size, const Dim& least) {
  return notice([&] { return value_of(size) >= value_of(least); }) != 0;
}

int Builder::count_of(const Dims& shape) {
  return notice([&] {
    int64_t count = 1;
    for (const Dim& size : shape) count = std::min(count * std::max<int64_t>(value_of(size), 1), 64 * limit_);
    return static_cast<int>(count);
  });
}

Built Builder::fitted(Built y, const Dims& shape) {
  const bool was_linear = std::exchange(is_linear, false);
  // For each axis of y, the axis of `shape` that it will be.
  List<int> places;
  for (int axis = y.rank() - 1; axis >= 0; --axis) {
    const bool is_picky = !random.one_in(3);
    const int place = notice([&] {
      int best = -1;
      for (int at = 0; at < shape.size(); ++at) {
        if (places.contains(at)) continue;
        if (shape[at] == y.shape()[axis] || (!is_picky && (best < 0 || shape[best] != y.shape()[axis]))) best = at;
      }
      return best;
    });
    if (place < 0) {
      y = summed(*this, y, {axis}, false);
      continue;
    }
    places.insert(0, place);
    if (!at_least(shape[place], y.shape()[axis])) y = sliced(y, axis, {}, shape[place]);
  }
  for (int axis = 0; axis < y.rank(); ++axis) {
    const Dim missing = shape[places[axis]] - y.shape()[axis];
    if (!at_least(missing, 1)) continue;
    y = {pad_node(y.node, axis, missing / 2, missing - missing / 2, number(1, y.type())), y.bound + 1};
  }
  List<int64_t> order;
  for (int at = 0; at < shape.size(); ++at) {
    if (places.contains(at)) {
      order.push_back(places.find(at));
    } else if (!order.empty()) {
      order.push_back(y.rank());
      y = moved(y, expand_dims_layout(y.shape(), -1));
    }
  }
  is_linear = was_linear;
  return std::ranges::is_sorted(order) ? y : moved(y, transpose_layout(y.shape(), order));
}

Built Builder::other_like(DType type, const Dims& shape) {
  const Built y = fitted(as(other(), type), shape);
  return moved(y, broadcast_layout(y.shape(), shape));
}

Built Builder::tamed(const Built& x) const {
  if (!is_floating(x.type()) || x.bound <= 4) return x;
  const auto constant = [&](double value) { return number(value, x.type()); };
  if (style() != Style::smooth) return {op_node("round", {op_node("clip", {x.node, constant(-3), constant(3)})}), 3};
  return {op_node("div", {x.node, op_node("hypot", {x.node, constant(3)})}), 1};
}

Built Builder::indices() {
  if (random.one_in(3)) {
    const Built counted{iota_node(any_size())};
    return plus(times(counted, {number(3, DType::i64)}), {number(-4, DType::i64)});
  }
  // No smooth value lies at a step by construction.
  const Built source = other();
  return as(style() == Style::smooth ? plus(source, {number(0.137, DType::f64), 1}) : source, DType::i64);
}

}  // namespace trials
