// A plan, and the calls that it has been fitted to.
#pragma once

#include <plait/core/callback.hpp>
#include <plait/runtime/bound_call.hpp>
#include <plait/runtime/cache.hpp>

namespace plait::detail {

class Executable : public Counted {
 public:
  static constexpr int most_bound_calls = 128;

  /// Simplifies and plans a graph that has no data nodes.
  Executable(const Graph& graph, int argument_count);

  const Plan& plan() const { return plan_; }

  /// Throws unless the sizes meet what the planner could not prove.
  void check_requirements(const Sizes& sizes) const;

  /// The call for the arguments and sizes in `workspace`, from the cache if it is there. If not, `solve` gives the
  /// value of every symbol, and the requirements are checked. Many threads may bind at once.
  Ref<const BoundCall> bind(Workspace& workspace, Destinations destinations, Callback<Sizes()> solve) const;

  /// Gives the destinations, which are null or on the CPU, what the oracle computes for `graph`.
  static void run_reference(const Graph& graph, const List<const Buffer*>& arguments, const Sizes& sizes,
                            Destinations destinations, const Options& options);

 private:
  Ref<const BoundCall> bind_anew(const Workspace& workspace, Destinations destinations, Sizes sizes) const;

  /// Those of the graph as it was written, in the order of its nodes.
  List<Requirement> requirements_;
  Plan plan_;
  mutable Cache calls_{most_bound_calls};
};

}  // namespace plait::detail
