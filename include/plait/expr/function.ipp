#pragma once

#include <plait/expr/function.hpp>

namespace plait::detail {

PLAIT_API void CallArgumentBase::evaluate(Device otherwise, const Options& options) const {
  evaluated_ = evaluate_anywhere(pending_, {}, otherwise, options);
  buffer_ = &evaluated_->buffer;
}

PLAIT_API Actual CallArgumentBase::actual(const Parameter& parameter) const {
  if (!parameter.is_size) return {.buffer = buffer_};
  if (!scalar_buffer_) fail({"call: the size ", parameter.pattern, " takes an integer, not a tensor"});
  return {.size = scalar_.as<int64_t>()};
}

PLAIT_API const Compiled& FunctionCore::compiled() const {
  if (!compiled_) fail({"call: this Function is empty; assign it what compile returns"});
  return *compiled_;
}

/// Where an argument that reads no tensor, such as an iota, should be evaluated: beside the rest of the call.
inline Device device_beside(CallArguments arguments, Destinations destinations) {
  for (const ElementsRef& destination : destinations) {
    if (destination) return destination->buffer.device;
  }
  List<NodeRef> pending;
  for (const CallArgumentBase* argument : arguments) {
    if (argument->buffer() == nullptr) {
      pending.push_back(argument->pending());
    } else if (!argument->buffer()->device.is_cpu()) {
      return argument->buffer()->device;
    }
  }
  return pending.size() > 1 ? gpu_among(pending, Device::cpu()) : Device::cpu();
}

PLAIT_API void FunctionCore::gather(CallArguments arguments, Destinations destinations, Actual* actuals) const {
  compiled();
  const Parameter* parameter = body_->parameters.begin();
  for (const CallArgumentBase* argument : arguments) {
    if (argument->buffer() == nullptr) argument->evaluate(device_beside(arguments, destinations), options_);
    *actuals++ = argument->actual(*parameter++);
  }
}

/// What is left of a body that was bound. Its weights are packed and its gradient rules are gone.
class SpentBody final : public DeclaredBody {
 public:
  using DeclaredBody::DeclaredBody;

  List<NodeRef> trace(const List<Formal>& /*formals*/) const override {
    fail(
        {"this Function has constants bound, so it can only be called: differentiate, write or unfuse it before bind"});
  }
};

PLAIT_API PLAIT_COLD FunctionCore FunctionCore::bind(List<NodeRef> values, Callback<void()> let_go) && {
  Ref<const Compiled> unbound = is_traced(compiled()) ? compiled_ : compile_body(body_->parameters, body_);
  const List<Parameter>& all = body_->parameters;
  const auto rest = make<const SpentBody>(List<Parameter>(all.begin(), all.end() - values.size()));

  const Device device = gpu_among(values, {});
  const Options bounds{.max_bytes = options_.max_bytes, .cancelled = options_.cancelled};
  List<ElementsRef> constants;
  for (NodeRef& value : values) {
    const NodeRef node = std::move(value);
    const Device otherwise = node->rank() == 0 ? Device() : device;
    constants.push_back(node->elements ? node->elements : evaluate_anywhere(node, {}, otherwise, bounds));
  }
  const auto let_go_of_all = [&] {
    compiled_ = {};
    body_ = {};
    let_go();
  };
  return {FunctionCore(rest, bind_constants(std::move(unbound), std::move(constants), options_, let_go_of_all)),
          options_};
}

}  // namespace plait::detail
