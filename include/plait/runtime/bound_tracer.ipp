// The graphs of a function whose constants are bound. Every rank is traced at once, so that the originals can go.
#pragma once

#include <exception>
#include <new>

#include <plait/runtime/buffer_set.hpp>
#include <plait/runtime/constants.hpp>
#include <plait/runtime/trace.hpp>

namespace plait::detail {

class BoundTracer final : public Tracer {
 public:
  PLAIT_COLD BoundTracer(Ref<const Tracer> tracer, const Signature& signature, List<ElementsRef> given,
                         const Options& options, Callback<void()> let_go) {
    for (int at = 0; at < signature.passed_count(); ++at) first_constant_ += signature.parameters()[at].is_size ? 0 : 1;
    List<ElementsRef> values;
    for (int at = 0; at < given.size(); ++at) {
      if (!signature.parameters()[signature.passed_count() + at].is_size) values.push_back(std::move(given[at]));
    }
    trace_each_rank(*tracer, signature, values);
    tracer = {};
    let_go();
    const Device device = gpu_among(values, {});
    constants_ = precompute(graphs_, first_constant_, std::move(values), device, options);
  }

  PLAIT_COLD Trace trace(const Signature& /*signature*/, int open) const override {
    if (failures_[open]) std::rethrow_exception(failures_[open]);
    return {graphs_[opens_.find(open)], first_constant_ + constants_.size(), constants_};
  }

 private:
  /// Adds what the body captured to `values`. What it throws for one rank is kept for the calls that have that rank.
  PLAIT_COLD void trace_each_rank(const Tracer& tracer, const Signature& signature, List<ElementsRef>& values) {
    const int first_captured = first_constant_ + values.size(), only = signature.bound_open_axes();
    BufferSet captured;
    for (int open = 0; open <= max_rank; ++open) {
      try {
        const Sizes known = signature.bound_sizes(open);
        const Trace trace = tracer.trace(signature, open);
        graphs_.push_back(rewrite(fix_sizes(trace.graph, known), [&](const NodeRef& node) -> NodeRef {
          if (node->kind != NodeKind::parameter || node->number < first_captured) return node;
          const ElementsRef& elements = trace.captured[node->number - first_captured];
          const Ref<Node> copy = make<Node>(*node);
          copy->number = captured.number_of(*elements, first_constant_ + values.size());
          if (copy->number == first_constant_ + values.size()) values.push_back(elements);
          return copy;
        }));
        opens_.push_back(open);
      } catch (const std::bad_alloc&) {
        throw;  // That says nothing of the rank.
      } catch (...) {
        failures_[open] = std::current_exception();
      }
      if (!signature.has_dots()) break;
    }
    if (graphs_.empty()) std::rethrow_exception(failures_[only >= 0 ? only : 1]);
  }

  int first_constant_ = 0;
  /// For each of `opens_`.
  List<Graph> graphs_;
  List<int> opens_;
  std::exception_ptr failures_[max_rank + 1];
  List<ElementsRef> constants_;
};

PLAIT_API PLAIT_COLD Ref<const Tracer> bound_tracer(Ref<const Tracer> tracer, const Signature& signature,
                                                    List<ElementsRef> values, const Options& options,
                                                    Callback<void()> let_go) {
  return make<const BoundTracer>(std::move(tracer), signature, std::move(values), options, let_go);
}

}  // namespace plait::detail
