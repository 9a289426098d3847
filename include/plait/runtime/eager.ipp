// Evaluation outside `compile`: the plan is found by the structure of the expression.
#pragma once

#include <plait/runtime/engine.hpp>
#include <plait/runtime/executable.hpp>
#include <plait/runtime/generalise.hpp>
#include <plait/runtime/placement.hpp>
#include <plait/runtime/report.hpp>

namespace plait::detail {
namespace eager {

/// It is never destroyed, so that static destructors and threads that outlive `main` can still evaluate.
union PLAIT_VISIBLE Plans {
  static constexpr int capacity = 512;

  constexpr Plans() : cache(capacity) {}
  ~Plans() {}  // NOLINT(modernize-use-equals-default): that would be deleted

  Cache cache;
};

PLAIT_VISIBLE inline constinit Plans plans;

PLAIT_COLD inline Ref<const Executable> plan_anew(const Graph& graph) {
  const Workspace::Lease workspace;
  const Generaliser generaliser(graph, *workspace, Generaliser::Goal::key_and_graph);
  auto executable = make<const Executable>(generaliser.symbolic_graph(), workspace->arguments.size());
  if (plans.cache.insert(workspace->key, executable)) ++Counters::plans;
  return executable;
}

/// An expression and its plan.
struct Call {
  explicit Call(const List<NodeRef>& results)
      : graph(graph_of(results)),
        generaliser(graph, *workspace, Generaliser::Goal::key),
        executable(plans.cache.find<Executable>(workspace->key)) {
    if (!executable) executable = plan_anew(graph);
  }

  Ref<const BoundCall> bind(Destinations destinations) const {
    return executable->bind(*workspace, destinations, [&] { return workspace->sizes; });
  }

  Workspace::Lease workspace;
  Graph graph;
  Generaliser generaliser;
  Ref<const Executable> executable;
};

}  // namespace eager

PLAIT_API void evaluate(const List<NodeRef>& results, Destinations destinations) {
  const eager::Call call(results);
  call.bind(destinations)->run(*call.workspace, destinations, {});
}

PLAIT_API ElementsRef evaluate_anywhere(const NodeRef& result, ElementsRef spare, Device otherwise,
                                        const Options& options) {
  const eager::Call call({result});
  call.workspace->device = device_of(call.workspace->arguments, {}, otherwise);
  if (spare && spare->buffer.device != call.workspace->device) spare = {};
  call.bind({&spare, 1})->run(*call.workspace, {&spare, 1}, options);
  return spare;
}

PLAIT_API PLAIT_COLD Explanation explain_nodes(const List<NodeRef>& results) {
  List<ElementsRef> fresh(results.size());
  const eager::Call call(results);
  return explanation_of(call.executable, call.bind({fresh.begin(), fresh.end()}), {});
}

PLAIT_API PLAIT_COLD void evaluate_by_reference(const List<NodeRef>& results, Destinations destinations) {
  const Graph graph = graph_of(results);
  const Workspace::Lease workspace;
  const Generaliser refuses_parameters_and_symbols(graph, *workspace, Generaliser::Goal::key);
  Executable::run_reference(graph, {}, {}, destinations, {});
}

}  // namespace plait::detail
