// The meaning of each kind of node, one element at a time.
#pragma once

#include <plait/core/bounds.hpp>
#include <plait/core/interval.hpp>
#include <plait/core/transfer.hpp>
#include <plait/graph/custom.hpp>
#include <plait/graph/product.hpp>
#include <plait/reference/evaluate.hpp>

namespace plait::detail::reference {

inline Scalar read(const Buffer& buffer, const Shape& index) {
  int64_t offset = 0;
  for (int axis = 0; axis < buffer.shape.size(); ++axis) {
    if (index[axis] < 0 || index[axis] >= buffer.shape[axis]) {
      fail({"reference: index ", to_string(index), " is outside ", to_string(buffer.shape)});
    }
    offset += index[axis] * buffer.strides[axis];
  }
  return Scalar::load(buffer.type, buffer.data + offset * size_of(buffer.type));
}

inline Shape zeros(Shape shape) {
  for (int axis = 0; axis < shape.size(); ++axis) shape[axis] = 0;
  return shape;
}

/// Visits, in row-major order, each index into `shape` that is 0 along all but `axes`.
inline void for_each_index(const Shape& shape, Axes axes, Callback<void(const Shape&)> visit) {
  for (const int axis : axes) {
    if (shape[axis] == 0) return;
  }
  for (Shape index = zeros(shape);;) {
    visit(index);
    Axes outer = axes;
    while (!outer.empty() && ++index[outer.highest()] == shape[outer.highest()]) {
      index[outer.highest()] = 0;
      outer = outer.without(outer.highest());
    }
    if (outer.empty()) return;
  }
}

/// Sets each element of a dense buffer, in row-major order.
inline void tabulate(const Buffer& result, Callback<Scalar(const Shape&)> element) {
  std::byte* next = result.data;
  for_each_index(result.shape, Axes::first(result.shape.size()), [&](const Shape& index) {
    element(index).store(next);
    next += size_of(result.type);
  });
}

/// Reduces a sequence pairwise, so that the error of a float sum grows only with the logarithm of its length.
class Fold {
 public:
  explicit Fold(const Reducer& reducer) : reducer_(reducer), width_(reducer.identity.size()) {}

  void restart() {
    partials_.clear();
    partials_.extend(reducer_.identity.begin(), reducer_.identity.end());
    count_ = 0;
  }

  /// Takes one element of each of the reducer's inputs.
  void add(const List<Buffer>& inputs, const Shape& index) {
    const Reducer* step = reducer_.step;
    const int count = reducer_.of_elements().body.inputs.size() - width_;
    if (step != nullptr) partials_.extend(reducer_.identity.begin(), reducer_.identity.end());
    for (int at = 0; at < count; ++at) partials_.push_back(read(inputs[at], index));
    if (step != nullptr) apply_to_last(step->body, partials_);
    for (int64_t carry = ++count_; carry % 2 == 0; carry /= 2) apply_to_last(reducer_.body, partials_);
  }

  Scalar total(int accumulator) {
    rest_.clear();
    rest_.extend(partials_.begin(), partials_.end());
    while (rest_.size() > width_) apply_to_last(reducer_.body, rest_);
    return rest_[accumulator];
  }

 private:
  /// Replaces the last of `partials`, as many as `body` takes, by its results.
  void apply_to_last(const Program& body, List<Scalar>& partials) {
    registers_.clear();
    registers_.extend(partials.end() - body.inputs.size(), partials.end());
    interpret(body, registers_);
    partials.resize(partials.size() - body.inputs.size());
    for (const int result : body.results) partials.push_back(registers_[result]);
  }

  const Reducer& reducer_;
  int width_;
  int64_t count_ = 0;
  /// The identity, and then the accumulators of one run of elements for each bit of `count_` that is set.
  List<Scalar> partials_;
  List<Scalar> rest_, registers_;
};

inline void map(const Node& node, const List<Buffer>& operands, const Buffer& result) {
  List<Scalar> registers;
  tabulate(result, [&](const Shape& index) {
    registers.clear();
    for (const Buffer& operand : operands) registers.push_back(read(operand, index));
    interpret(*node.program, registers);
    return registers[node.program->results[node.number]];
  });
}

inline void reduce(const Node& node, const List<Buffer>& operands, const Buffer& result) {
  const Shape& shape = operands[0].shape;
  Fold fold(*node.reducer);
  tabulate(result, [&](const Shape& index) {
    fold.restart();
    for_each_index(shape, node.axes, [&](Shape source) {
      int at = 0;
      for (const int axis : Axes::first(shape.size()) - node.axes) source[axis] = index[at++];
      fold.add(operands, source);
    });
    return fold.total(node.number);
  });
}

inline void product(const Node& node, List<Buffer> operands, const Buffer& result) {
  for (int side = 0; side < 2; ++side) {
    for (const int axis : own_axes(node, 1 - side)) {
      operands[side].shape[axis] = operands[1 - side].shape[axis];
      operands[side].strides[axis] = 0;
    }
  }
  reduce(node, operands, result);
}

inline void reindex(const Node& node, const Buffer& operand, const Shape& starts, const Buffer& result) {
  tabulate(result, [&](const Shape& index) {
    Shape source = starts;
    for (int at = 0; at < index.size(); ++at) {
      const Walk& walk = node.reindex.walks[at];
      if (walk.axis >= 0) source[walk.axis] += walk.step * index[at];
    }
    return read(operand, source);
  });
}

/// Sets the elements of a dense buffer of any shape to those of `operand`, in row-major order.
inline void reshape(const Buffer& operand, Buffer result) {
  result.shape = operand.shape;
  tabulate(result, [&](const Shape& index) { return read(operand, index); });
}

inline void concat(int axis, const List<Buffer>& pieces, const Buffer& result) {
  tabulate(result, [&](Shape index) {
    int piece = 0;
    while (piece + 1 < pieces.size() && index[axis] >= pieces[piece].shape[axis])
      index[axis] -= pieces[piece++].shape[axis];
    return read(pieces[piece], index);
  });
}

inline void take(int axis, const Buffer& operand, const Buffer& positions, const Buffer& result) {
  tabulate(result, [&](const Shape& index) {
    Shape source, among;
    for (int at = 0; at < axis; ++at) source.push_back(index[at]);
    for (int at = 0; at < positions.shape.size(); ++at) among.push_back(index[axis + at]);
    source.push_back(read(positions, among).as<int64_t>());
    for (int at = axis + among.size(); at < index.size(); ++at) source.push_back(index[at]);
    return read(operand, source);
  });
}

inline void write(const Buffer& result, const Shape& index, Scalar value) {
  int64_t offset = 0;
  for (int axis = 0; axis < index.size(); ++axis) offset += index[axis] * result.strides[axis];
  value.store(result.data + offset * size_of(result.type));
}

inline void scan_in_order(const Node& node, const List<Buffer>& operands, const Buffer& result) {
  const Program& body = node.reducer->body;
  for_each_index(result.shape, Axes::first(node.rank()).without(node.axis), [&](Shape index) {
    List<Scalar> totals;
    for (; index[node.axis] < result.shape[node.axis]; ++index[node.axis]) {
      for (const Buffer& operand : operands) totals.push_back(read(operand, index));
      if (index[node.axis] > 0) {
        List<Scalar> registers = std::exchange(totals, {});
        interpret(body, registers);
        for (const int total : body.results) totals.push_back(registers[total]);
      }
      write(result, index, totals[node.number]);
    }
  });
}

inline void scan(const Node& node, const List<Buffer>& operands, const Buffer& result) {
  if (node.reducer->keeps_order) return scan_in_order(node, operands, result);
  Fold fold(*node.reducer);
  for_each_index(result.shape, Axes::first(node.rank()).without(node.axis), [&](Shape index) {
    fold.restart();
    for (; index[node.axis] < result.shape[node.axis]; ++index[node.axis]) {
      fold.add(operands, index);
      write(result, index, fold.total(0));
    }
  });
}

inline void scatter(const Node& node, const List<Buffer>& operands, const Buffer& result) {
  // The rows with each id, as linked lists that end in -1.
  const int64_t rows = operands[1].shape[0], count = result.shape[0];
  const ElementsRef links = allocate(DType::i64, {count + rows});
  auto* const first = reinterpret_cast<int64_t*>(links->buffer.data);
  int64_t* const next = first + count;
  for (int64_t id = 0; id < count; ++id) first[id] = -1;
  for (int64_t row = rows - 1; row >= 0; --row) {
    const Scalar given = read(operands[1], {row});
    const int64_t id =
        visit(given.type, [&]<class T>(T) { return Integer<T> ? static_cast<int64_t>(given.as<T>()) : 0; });
    if (id >= 0 && id < count) next[row] = std::exchange(first[id], row);
  }
  Fold fold(*node.reducer);
  tabulate(result, [&](Shape index) {
    fold.restart();
    for (index[0] = first[index[0]]; index[0] >= 0; index[0] = next[index[0]]) fold.add(operands, index);
    return fold.total(0);
  });
}

inline void compute(const Node& node, const List<Buffer>& operands, const Sizes& sizes, const Buffer& result) {
  // An empty result may still have more lines than could ever be visited.
  if (element_count(result.shape) == 0) return;
  switch (node.kind) {
    case NodeKind::size:
      return Scalar::of(detail::evaluate(node.size, sizes)).store(result.data);
    case NodeKind::iota:
      return tabulate(result, [](const Shape& index) { return Scalar::of(index[0]); });
    case NodeKind::map:
      return map(node, operands, result);
    case NodeKind::reduce:
      return reduce(node, operands, result);
    case NodeKind::product:
      return product(node, operands, result);
    case NodeKind::reindex:
      return reindex(node, operands[0], detail::evaluate(node.reindex.starts, sizes), result);
    case NodeKind::reshape:
      return reshape(operands[0], result);
    case NodeKind::concat:
      return concat(node.axis, operands, result);
    case NodeKind::take:
      return take(node.axis, operands[0], operands[1], result);
    case NodeKind::scan:
      return scan(node, operands, result);
    case NodeKind::scatter:
      return scatter(node, operands, result);
    default:
      return node.constant.store(result.data);
  }
}

inline ElementsRef dense_copy(const Buffer& source) {
  ElementsRef copy = allocate(source.type, source.shape);
  reshape(source, copy->buffer);
  return copy;
}

/// The outputs come first in what it returns. An opaque op has no plainer form than its kernel for the CPU.
inline List<ElementsRef> call(const Custom& custom, List<ElementsRef> operands, const Options& options) {
  const Opaque* opaque = custom.as_opaque();
  if (opaque == nullptr) return operands;
  List<Buffer> buffers;
  for (ElementsRef& operand : operands) {
    if (buffers.size() < custom.outputs || !operand->dense) operand = dense_copy(operand->buffer);
    buffers.push_back(operand->buffer);
  }
  const std::span<const Buffer> all(buffers.begin(), buffers.end());
  const auto outputs = static_cast<std::size_t>(custom.outputs);
  opaque->prepare(Device::cpu());
  opaque->run({all.first(outputs),
               all.subspan(outputs),
               Device::cpu(),
               {.max_bytes = options.max_bytes, .cancelled = options.cancelled},
               true});
  return operands;
}

PLAIT_API PLAIT_COLD List<ElementsRef> evaluate(const Graph& graph, const List<Buffer>& arguments, const Sizes& sizes,
                                                const Options& options) {
  List<int> readers(graph.nodes.size());
  for (int at = 0; at < graph.nodes.size(); ++at) {
    for (const Requirement& requirement : graph.nodes[at]->requirements) check(requirement, sizes);
    for (const int operand : graph.operands[at]) ++readers[operand];
  }
  for (const int result : graph.results) ++readers[result];

  // A call has several values, and any other node one.
  List<List<ElementsRef>> values(graph.nodes.size());
  List<int64_t> bytes(graph.nodes.size());
  int64_t held = 0;
  for (int at = 0; at < graph.nodes.size(); ++at) {
    stop_if_cancelled(options);
    const Node& node = *graph.nodes[at];
    List<ElementsRef> operands;
    List<Buffer> buffers;
    for (const int operand : graph.operands[at]) {
      buffers.push_back(operands[operands.push_back(values[operand][0])]->buffer);
    }
    if (node.kind == NodeKind::parameter) {
      values[at] = {on_host(*make<const Elements>(arguments[node.number], Ref<const Counted>()))};
    } else if (node.kind == NodeKind::data) {
      values[at] = {on_host(*node.elements)};
    } else if (node.kind == NodeKind::call) {
      values[at] = call(*node.custom, operands, options);
    } else if (node.kind == NodeKind::result) {
      values[at] = {values[graph.operands[at][0]][node.number]};
    } else {
      const Shape shape = detail::evaluate(node.shape, sizes);
      bytes[at] = checked_multiply(element_count(shape), size_of(node.type));
      held = checked_add(held, bytes[at]);
      check_memory(held, options);
      values[at] = {allocate(node.type, shape)};
      compute(node, buffers, sizes, values[at][0]->buffer);
    }
    for (const int operand : graph.operands[at]) {
      if (--readers[operand] > 0) continue;
      values[operand] = {};
      held -= bytes[operand];
    }
  }

  // Copies, because a result may be an argument or another result.
  List<ElementsRef> results;
  int64_t copied = 0;
  for (const int result : graph.results) {
    const Buffer& value = values[result][0]->buffer;
    copied = checked_add(copied, checked_multiply(element_count(value.shape), size_of(value.type)));
    check_memory(copied, options);
    results.push_back(dense_copy(value));
  }
  return results;
}

}  // namespace plait::detail::reference
