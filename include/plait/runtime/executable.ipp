#pragma once

#include <plait/reference/evaluate.hpp>
#include <plait/runtime/executable.hpp>
#include <plait/runtime/placement.hpp>

namespace plait::detail {
namespace binding {

/// Adds all of a buffer but its address to the key.
PLAIT_INLINE Footprint describe(const Buffer& buffer, Key& key) {
  const int rank = buffer.shape.size();
  int64_t* word = key.extend(1 + 2 * rank);
  *word++ = rank << 8 | static_cast<int>(buffer.type);
  const auto element = static_cast<std::uintptr_t>(size_of(buffer.type));
  const auto origin = reinterpret_cast<std::uintptr_t>(buffer.data);
  Footprint footprint{origin, origin + element};
  bool empty = false;
  for (int axis = 0; axis < rank; ++axis) {
    const int64_t size = buffer.shape[axis], stride = buffer.strides[axis];
    *word++ = size;
    *word++ = stride;
    empty |= size == 0;
    const std::uintptr_t reach = static_cast<std::uintptr_t>(size - 1) * static_cast<std::uintptr_t>(stride) * element;
    footprint.begin += stride < 0 ? reach : 0;
    footprint.end += stride < 0 ? 0 : reach;
  }
  return empty ? Footprint{} : footprint;
}

/// Adds the device to the key, and what kernels off the CPU also depend on: which scalars they get by value, and how
/// each address is aligned.
inline void describe_placement(Workspace& workspace, Destinations destinations) {
  Key& key = workspace.key;
  workspace.device = device_of(workspace.arguments, destinations, workspace.device);
  key.add(reinterpret_cast<std::intptr_t>(workspace.device.backend()));
  if (workspace.device.is_cpu()) return;
  key.add(workspace.device.ordinal());
  for (const Buffer* argument : workspace.arguments) key.add(argument->device.is_cpu() ? -1 : misalignment(*argument));
  for (const ElementsRef& destination : destinations) key.add(destination ? misalignment(destination->buffer) : 0);
}

inline void check_apart(Destinations destinations, std::size_t first, std::size_t second) {
  if (may_overlap(destinations[first]->buffer, destinations[second]->buffer)) {
    fail({"into: destinations ", first, " and ", second, " overlap, so one result would overwrite the other"});
  }
}

PLAIT_COLD inline void check_count(const Graph& graph, Destinations destinations) {
  if (graph.results.size() != std::ssize(destinations)) {
    fail({"into: there are ", graph.results.size(), " results, but ", destinations.size(), " destinations"});
  }
}

/// Fills in the key and the overlaps. The footprints spare most pairs of buffers the closer look.
inline void describe_call(Workspace& workspace, Destinations destinations) {
  Key& key = workspace.key;
  List<Footprint>& footprints = workspace.footprints;
  const int arguments = workspace.arguments.size(), results = static_cast<int>(destinations.size());
  if (footprints.size() < arguments + results) footprints.resize(arguments + results);
  workspace.overlaps.clear();
  key.clear();
  key.add(results);
  describe_placement(workspace, destinations);
  for (const int64_t size : workspace.sizes) key.add(size);
  for (int at = 0; at < arguments; ++at) footprints[at] = describe(*workspace.arguments[at], key);
  for (int result = 0; result < results; ++result) {
    const ElementsRef& destination = destinations[static_cast<std::size_t>(result)];
    key.add(destination ? 1 : 0);
    const Footprint footprint = destination ? describe(destination->buffer, key) : Footprint{};
    footprints[arguments + result] = footprint;
    for (int other = 0; other < arguments + result; ++other) {
      if (!footprint.meets(footprints[other])) continue;
      if (other >= arguments) {
        check_apart(destinations, static_cast<std::size_t>(other - arguments), static_cast<std::size_t>(result));
        continue;
      }
      const bool same = same_elements(destination->buffer, *workspace.arguments[other]);
      if (same || may_overlap(destination->buffer, *workspace.arguments[other])) {
        workspace.overlaps.push_back({.result = result, .argument = other, .same_elements = same});
      }
    }
  }
  for (const Overlap& overlap : workspace.overlaps) {
    key.add(int64_t{overlap.result} << 32 | int64_t{overlap.argument} << 1 | int64_t{overlap.same_elements});
  }
}

}  // namespace binding

PLAIT_API PLAIT_COLD Executable::Executable(const Graph& graph, int argument_count) {
  for (const NodeRef& node : graph.nodes) requirements_.extend(node->requirements.begin(), node->requirements.end());
  Graph simple = simplify(graph);
  verify(simple);
  plan_ = make_plan(std::move(simple), argument_count);
}

PLAIT_API PLAIT_COLD void Executable::check_requirements(const Sizes& sizes) const {
  for (const Requirement& requirement : requirements_) check(requirement, sizes);
}

PLAIT_API Ref<const BoundCall> Executable::bind(Workspace& workspace, Destinations destinations,
                                                Callback<Sizes()> solve) const {
  binding::describe_call(workspace, destinations);
  if (auto call = calls_.find<BoundCall>(workspace.key)) return call;
  return bind_anew(workspace, destinations, solve());
}

PLAIT_API PLAIT_COLD Ref<const BoundCall> Executable::bind_anew(const Workspace& workspace, Destinations destinations,
                                                                Sizes sizes) const {
  binding::check_count(plan_.graph, destinations);
  check_requirements(sizes);
  auto call = make<const BoundCall>(plan_, std::move(sizes), workspace, destinations);
  calls_.insert(workspace.key, call);
  return call;
}

PLAIT_API PLAIT_COLD void Executable::run_reference(const Graph& graph, const List<const Buffer*>& arguments,
                                                    const Sizes& sizes, Destinations destinations,
                                                    const Options& options) {
  binding::check_count(graph, destinations);
  for (const NodeRef& node : graph.nodes) {
    for (const Requirement& requirement : node->requirements) check(requirement, sizes);
  }
  List<Buffer> buffers;
  for (const Buffer* argument : arguments) buffers.push_back(*argument);
  const List<ElementsRef> results = reference::evaluate(graph, buffers, sizes, options);
  for (std::size_t at = 0; at < destinations.size(); ++at) {
    if (!destinations[at]) continue;
    const Buffer& result = results.data()[at]->buffer;
    check_destination(static_cast<int>(at), result.type, result.shape, destinations[at]->buffer);
    for (std::size_t other = 0; other < at; ++other) {
      if (destinations[other]) binding::check_apart(destinations, other, at);
    }
  }
  const ElementsRef* result = results.begin();
  for (ElementsRef& destination : destinations) {
    if (destination) {
      backend::copy((*result)->buffer, destination->buffer);
    } else {
      destination = *result;
    }
    ++result;
  }
}

}  // namespace plait::detail
