// Runs the body of a function on symbolic arguments, to get its graph.
#pragma once

#include <plait/graph/graph.hpp>
#include <plait/runtime/signature.hpp>

namespace plait::detail {

struct Trace {
  /// It has no data nodes. Its parameters are the function's tensors, and then the captured ones.
  Graph graph;
  int argument_count = 0;
  /// Tensors that the body read from outside.
  List<ElementsRef> captured;
};

/// With `open` axes for "...". Throws if the results hold parameters or symbols of another body.
Trace trace_body(const Body& body, const Signature& signature, int open);

/// Where a compiled function gets its graphs.
class Tracer : public Counted {
 public:
  virtual Trace trace(const Signature& signature, int open) const = 0;
};

/// The graphs of `tracer`, for a `signature` that has just been bound to `values`. It needs neither any more.
/// It calls `let_go` between checking the values and computing with them.
Ref<const Tracer> bound_tracer(Ref<const Tracer> tracer, const Signature& signature, List<ElementsRef> values,
                               const Options& options, Callback<void()> let_go);

}  // namespace plait::detail
