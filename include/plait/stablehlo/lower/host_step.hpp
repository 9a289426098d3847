// Steps that only the CPU computes. On another device, the executor runs one between a copy to the host and a copy
// back.
#pragma once

#include <algorithm>

#include <plait/bind/schedule.hpp>
#include <plait/core/bounds.hpp>
#include <plait/graph/custom.hpp>

namespace plait::detail::hlo::lowering {

/// Does what `work` does, for the oracle. Its slots are the results and then the arguments.
inline void run_schedule(const Invocation& invocation, Callback<Ref<const Schedule>(const List<Buffer>&)> work) {
  List<Buffer> operands(invocation.results.data(), invocation.results.data() + invocation.results.size());
  for (const Buffer& argument : invocation.arguments) operands.push_back(argument);
  List<std::byte*> slots;
  for (const Buffer& operand : operands) slots.push_back(operand.data);
  const Ref<const Schedule> schedule = work(operands);
  check_memory(schedule->scratch_bytes(1), invocation.options);
  const Storage scratch(schedule->scratch_bytes(1), nullptr);
  schedule->prepare();
  schedule->run(slots.data(), scratch.data(), 1, invocation.options);
}

class HostStep : public Opaque {
 public:
  HostStep(std::string called, int output_count) : Opaque(std::move(called), output_count) { stays_on_host = true; }

  /// Its slots are `operands`: the results and then the arguments, dense and on the CPU. Some result has elements.
  virtual Ref<const Schedule> on_host(const List<Buffer>& operands) const = 0;

  void prepare(Device /*device*/) const final {}
  void run(const Invocation& invocation) const final {
    run_schedule(invocation, [&](const List<Buffer>& operands) { return fit(Device::cpu(), operands); });
  }
  Ref<const Schedule> fit(Device /*device*/, const List<Buffer>& operands) const final {
    const auto is_empty = [](const Buffer& result) { return element_count(result.shape) == 0; };
    if (std::all_of(operands.begin(), operands.begin() + outputs, is_empty)) return make<const Idle>();
    return on_host(operands);
  }

 private:
  class Idle final : public Schedule {
   public:
    int workers(int /*available*/) const override { return 1; }
    int64_t scratch_bytes(int /*workers*/) const override { return 0; }
    void run(std::byte* const* /*slots*/, std::byte* /*scratch*/, int /*workers*/,
             const Options& /*options*/) const override {}
    std::string describe() const override { return "nothing to compute"; }
  };
};

}  // namespace plait::detail::hlo::lowering
