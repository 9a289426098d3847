// The seam between the templates of a front end and the engine.
#pragma once

#include <span>
#include <string>

#include <plait/core/callback.hpp>
#include <plait/graph/node.hpp>
#include <plait/runtime/explanation.hpp>

namespace plait::detail {

/// Where each result goes. A null entry is replaced by new dense elements. Any other must have the result's type,
/// shape and device, and may overlap what is read. Nothing is written or replaced if the call throws.
using Destinations = std::span<ElementsRef>;

/// Runs expressions that hold no parameters and no symbols, with the plan that all of their structure share.
void evaluate(const List<NodeRef>& results, Destinations destinations);
/// Runs one expression where its tensors live, or on `otherwise` if it has none. The result is written to `spare` if
/// that is on the same device; it is null, or has the right type and shape.
ElementsRef evaluate_anywhere(const NodeRef& result, ElementsRef spare, Device otherwise, const Options& options);
/// The GPU of any tensor that the expressions read from one, or else `otherwise`.
Device gpu_among(const List<NodeRef>& expressions, Device otherwise);
Explanation explain_nodes(const List<NodeRef>& results);
/// The same results, from the oracle. The destinations must be on the CPU.
void evaluate_by_reference(const List<NodeRef>& results, Destinations destinations);

/// Runs a lone map with no graph, if all is on the CPU, its inputs are dense and of one shape, and the destination is
/// null or dense, of that shape and clear of any input that it does not equal. Otherwise it does nothing and returns
/// false. `inputs[k]` is null where `scalars[k]` points to a C++ scalar.
bool try_direct_map(const Program& program, std::span<const Elements* const> inputs, const void* const* scalars,
                    ElementsRef& destination);

/// What `arg<T>(pattern)` and `size_arg(name)` declare.
struct Parameter {
  bool is_size = false;
  DType type = DType::f32;
  std::string pattern;
};

/// What a function's body gets for a parameter: a node for a tensor, a Dim for a size.
struct Formal {
  NodeRef node;
  Dim size;
};

/// What a call passes for a parameter.
struct Actual {
  /// Null for a size.
  const Buffer* buffer = nullptr;
  int64_t size = 0;
};

/// The user's body with its types erased. It is traced once for each number of axes that "..." stands for.
class Body : public Counted {
 public:
  virtual List<NodeRef> trace(const List<Formal>& formals) const = 0;
};

/// A compiled function. Many threads may call it at once.
class Compiled : public Counted {
 public:
  virtual void call(std::span<const Actual> actuals, Destinations destinations, const Options& options) const = 0;
  virtual void call_reference(std::span<const Actual> actuals, Destinations destinations,
                              const Options& options) const = 0;
  /// The plan alone. Any "..." is taken as one axis.
  virtual Explanation explain() const = 0;
  virtual Explanation explain(std::span<const Actual> actuals, const Options& options) const = 0;
};

/// Parses the patterns; and unless one has "...", traces and plans at once, so that mistakes show here.
Ref<const Compiled> compile_body(const List<Parameter>& parameters, Ref<const Body> body);

/// `function` without its last parameters, which have `values`; a size is an i64 of rank 0. Those and what it captured
/// become constants. Once they are known to fit, and before any work on them, it calls `let_go` and drops `function`.
Ref<const Compiled> bind_constants(Ref<const Compiled> function, List<ElementsRef> values, const Options& options,
                                   Callback<void()> let_go);
/// Whether `compile_body` or `bind_constants` made it, which is what the latter takes.
bool is_traced(const Compiled& function);

}  // namespace plait::detail
