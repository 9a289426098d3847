// A choice among regions as a step. Only the chosen one runs.
#pragma once

#include <plait/stablehlo/control/control_step.hpp>

namespace plait::detail::hlo::lowering {

/// Of `count` branches, the one for a bool, which takes the first if it is true, or for an i32.
inline int branch_for(DType type, int64_t index, int count) {
  if (type == DType::boolean) return index != 0 ? 0 : 1;
  return index >= 0 && index < count ? static_cast<int>(index) : count - 1;
}

class Branch final : public ControlStep {
 public:
  /// `index` is a slot.
  Branch(const char* called, int result_count, int index) : ControlStep(called, result_count), index_(index) {}

  List<Subplan> subplans() const override {
    List<Subplan> plans;
    for (const Subroutine& routine : routines) plans.push_back(routine.plan);
    return plans;
  }

  Ref<const Schedule> fit(Device device, const List<Buffer>& operands) const override {
    return make<const Fitted>(*this, device, operands);
  }

  void run(const Invocation& invocation) const override {
    bool unused = false;
    const List<Buffer> buffers = buffers_of(invocation, unused);
    const Buffer* slots = buffers.data() + 1;
    const Scalar index = Scalar::load(slots[index_].type, slots[index_].data);
    routines[branch_for(index.type, index.as<std::int32_t>(), routines.size())].evaluate(slots, invocation.options);
  }

  text::Printeds print(text::Printer& printer, const text::Printeds& arguments,
                       const text::TensorTypes& results) const override {
    const text::Printeds initial = values_of(printer, arguments, results);
    std::vector<std::string> regions;
    for (const Subroutine& routine : routines) {
      regions.push_back(printer.region({}, [&](const text::Printeds& /*arguments*/) {
        text::Printeds values = initial;
        text::Printed* const slots = values.data() + 1;
        routine.print(printer, slots);
        return text::Printeds(slots, slots + outputs);
      }));
    }
    return printer.generic(name, {initial[static_cast<std::size_t>(index_) + 1]}, "", results, regions);
  }

 private:
  class Fitted final : public ControlSchedule {
   public:
    Fitted(const Branch& branch, Device device, const List<Buffer>& operands)
        : ControlSchedule(branch, device, operands), index_(branch.index_) {}

    void run(std::byte* const* slots, std::byte* scratch, int workers, const Options& options) const override {
      const Run run(*this, slots, scratch, workers, options);
      const DType type = operands_[index_].type;
      const int64_t index = type == DType::boolean ? int64_t{run.read<bool>(index_)} : run.read<std::int32_t>(index_);
      run.call(branch_for(type, index, step_.routines.size()));
    }

    std::string describe() const override { return "the host reads the choice"; }

   private:
    int index_;
  };

  int index_;
};

}  // namespace plait::detail::hlo::lowering
