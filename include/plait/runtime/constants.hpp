// Doing once the work that depends only on constants.
#pragma once

#include <plait/graph/graph.hpp>

namespace plait::detail {

/// The GPU of any of the values that lives on one, or else `otherwise`.
Device gpu_among(const List<ElementsRef>& values, Device otherwise);

/// Replaces each symbol by its entry in `known`, unless that is negative. Throws if that breaks a requirement.
Graph fix_sizes(const Graph& graph, const Sizes& known);

/// The parameters of `graphs` from `first_constant` on have `values`. It rewrites the graphs, which keep their
/// requirements and lose their gradient rules, and returns what those parameters must be from now on: tensors on
/// `device` that nothing else refers to, and that the graphs share. Each value is let go as soon as it has been read.
/// Of the options it heeds `cancelled`, and `max_bytes` for all that it stores.
List<ElementsRef> precompute(List<Graph>& graphs, int first_constant, List<ElementsRef> values, Device device,
                             const Options& options);

/// Gives each product with a constant operand that operand in the order that the CPU's micro-kernel reads it. The
/// packed tensors are the nodes that are `alone`, and are ordinary layouts of the constants.
Graph pack_weights(const Graph& graph, int first_constant);

}  // namespace plait::detail
