#pragma once

#include <plait/core/bounds.hpp>
#include <plait/core/transfer.hpp>
#include <plait/expr/assign.hpp>
#include <plait/runtime/engine.hpp>

namespace plait::detail {

PLAIT_API NodeRef fit_node(std::string_view op, NodeRef node, const Elements& destination) {
  const Dims shape = to_dims(destination.buffer.shape);
  if (node->shape == shape) return node;
  bool fits = node->rank() <= shape.size();
  for (int back = 1; fits && back <= node->rank(); ++back) {
    const Dim& size = node->shape[node->rank() - back];
    fits = size == 1 || size == shape[shape.size() - back];
  }
  if (!fits) fail({op, ": cannot write ", to_string(node->shape), " to a destination of shape ", to_string(shape)});
  Layout layout = broadcast_layout(node->shape, shape);
  return layout_node(std::move(node), std::move(layout));
}

PLAIT_API void assign_node(ElementsRef& target, const NodeRef& node) {
  const bool fits = target && node->shape == to_dims(target->buffer.shape);
  target = evaluate_anywhere(node, fits ? target : ElementsRef(), target ? target->buffer.device : Device(), {});
}

PLAIT_API void write_node(ElementsRef& target, NodeRef node) {
  evaluate({fit_node("assign", std::move(node), *target)}, {&target, 1});
}

PLAIT_API ElementsRef node_to(const NodeRef& node, Device device, const Options& options) {
  const bool is_dense_tensor = node->kind == NodeKind::data && node->elements->dense;
  ElementsRef source = is_dense_tensor ? node->elements : evaluate_anywhere(node, {}, device, options);
  const Buffer& from = source->buffer;
  if (!is_dense_tensor && from.device == device) return source;
  check_memory(source->count * size_of(from.type), options);
  // Between two GPUs, the stream is the source's.
  Stream stream = from.device.is_cpu() || from.device == device ? options.stream : nullptr;
  ElementsRef target = allocate(from.type, from.shape, options.allocator, device, stream);
  transfer(*source, *target, options.stream);
  return target;
}

PLAIT_API PLAIT_COLD ElementsRef dense_on_host(const Elements& elements) {
  const ElementsRef near = on_host(elements);
  return near->buffer.strides == dense_strides(near->buffer.shape) ? near : node_to(node_of_elements(*near), {}, {});
}

}  // namespace plait::detail
