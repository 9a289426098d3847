// A compiled function: one plan for each number of axes that "..." stands for.
#pragma once

#include <atomic>

#include <plait/runtime/engine.hpp>
#include <plait/runtime/executable.hpp>
#include <plait/runtime/report.hpp>
#include <plait/runtime/trace.hpp>

namespace plait::detail {

class BodyTracer final : public Tracer {
 public:
  explicit BodyTracer(Ref<const Body> body) : body_(std::move(body)) {}

  Trace trace(const Signature& signature, int open) const override { return trace_body(*body_, signature, open); }

 private:
  Ref<const Body> body_;
};

class CompiledBody final : public Compiled {
 public:
  PLAIT_COLD CompiledBody(Signature signature, Ref<const Tracer> tracer)
      : signature_(std::move(signature)), tracer_(std::move(tracer)) {
    if (!signature_.has_dots()) variant(0);
  }
  PLAIT_COLD ~CompiledBody() override {
    for (const auto& variant : variants_) delete variant.load();
  }

  const Signature& signature() const { return signature_; }
  /// The graph that its calls run, if it has made one: the body need not give the same again.
  PLAIT_COLD Trace trace(int open) const {
    const Variant* known = variants_[open].load(std::memory_order_acquire);
    return known != nullptr ? known->trace : tracer_->trace(signature_, open);
  }

  void call(std::span<const Actual> actuals, Destinations destinations, const Options& options) const override {
    const Workspace::Lease workspace;
    bind(gather(actuals, *workspace), actuals, *workspace, destinations)->run(*workspace, destinations, options);
  }

  PLAIT_COLD void call_reference(std::span<const Actual> actuals, Destinations destinations,
                                 const Options& options) const override {
    const Workspace::Lease workspace;
    const Variant& chosen = gather(actuals, *workspace);
    Executable::run_reference(chosen.trace.graph, workspace->arguments, signature_.solve(actuals), destinations,
                              options);
  }

  PLAIT_COLD Explanation explain() const override {
    const int told = signature_.bound_open_axes(), open = told >= 0 ? told : 1;
    return explanation_of(variant(open).executable, {}, {}, signature_.symbol_count(open));
  }

  PLAIT_COLD Explanation explain(std::span<const Actual> actuals, const Options& options) const override {
    const Workspace::Lease workspace;
    const Variant& chosen = gather(actuals, *workspace);
    List<ElementsRef> fresh(chosen.trace.graph.results.size());
    return explanation_of(chosen.executable, bind(chosen, actuals, *workspace, {fresh.begin(), fresh.end()}), options);
  }

 private:
  struct Variant {
    Trace trace;
    Ref<const Executable> executable = make<const Executable>(trace.graph, trace.argument_count);
  };

  const Variant& variant(int open) const {
    const Variant* known = variants_[open].load(std::memory_order_acquire);
    return known != nullptr ? *known : add_variant(open);
  }

  // No lock is held while the user's body runs, so it may call Plait, and fork leaves nothing locked. Threads that race
  // each make a plan, and the first is kept.
  PLAIT_COLD const Variant& add_variant(int open) const {
    const Variant* made = new Variant{tracer_->trace(signature_, open)};
    const Variant* first = nullptr;
    if (variants_[open].compare_exchange_strong(first, made)) {
      ++Counters::plans;
      return *made;
    }
    delete made;
    return *first;
  }

  /// Puts the arguments in the workspace, and returns the variant for their rank.
  const Variant& gather(std::span<const Actual> actuals, Workspace& workspace) const {
    const Variant& chosen = variant(signature_.open_axes(actuals));
    for (const Actual& actual : actuals) {
      if (actual.buffer != nullptr) {
        workspace.arguments.push_back(actual.buffer);
      } else {
        workspace.sizes.push_back(actual.size);
      }
    }
    for (const ElementsRef& captured : chosen.trace.captured) workspace.arguments.push_back(&captured->buffer);
    return chosen;
  }

  Ref<const BoundCall> bind(const Variant& chosen, std::span<const Actual> actuals, Workspace& workspace,
                            Destinations destinations) const {
    return chosen.executable->bind(workspace, destinations, [&] { return signature_.solve(actuals); });
  }

  Signature signature_;
  Ref<const Tracer> tracer_;
  mutable std::atomic<const Variant*> variants_[max_rank + 1] = {};
};

class FunctionTracer final : public Tracer {
 public:
  explicit FunctionTracer(const CompiledBody& function) : function_(&function) {}

  Trace trace(const Signature& /*signature*/, int open) const override { return function_->trace(open); }

 private:
  Ref<const CompiledBody> function_;
};

PLAIT_API PLAIT_COLD Ref<const Compiled> compile_body(const List<Parameter>& parameters, Ref<const Body> body) {
  return make<CompiledBody>(Signature(parameters), make<const BodyTracer>(std::move(body)));
}

PLAIT_API PLAIT_COLD bool is_traced(const Compiled& function) {
  return dynamic_cast<const CompiledBody*>(&function) != nullptr;
}

PLAIT_API PLAIT_COLD Ref<const Compiled> bind_constants(Ref<const Compiled> function, List<ElementsRef> values,
                                                        const Options& options, Callback<void()> let_go) {
  const auto& unbound = dynamic_cast<const CompiledBody&>(*function);
  Signature signature = unbound.signature();
  Ref<const Tracer> tracer = make<const FunctionTracer>(unbound);
  function = {};
  signature.bind(values);
  tracer = bound_tracer(std::move(tracer), signature, std::move(values), options, let_go);
  return make<CompiledBody>(std::move(signature), std::move(tracer));
}

}  // namespace plait::detail
