// The oracle: each node in turn, by plain loops over the ops' scalar forms.
#pragma once

#include <plait/graph/graph.hpp>

namespace plait::detail::reference {

/// New dense results on the CPU. `arguments` has an entry for each parameter. They and the data nodes may be anywhere.
/// Of the options it heeds `max_bytes`, for the values that it holds at once, and `cancelled`, before each node.
List<ElementsRef> evaluate(const Graph& graph, const List<Buffer>& arguments, const Sizes& sizes,
                           const Options& options = {});

}  // namespace plait::detail::reference
