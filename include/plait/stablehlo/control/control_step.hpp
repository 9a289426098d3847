// What a loop and a branch share: the host runs their subroutines, on whichever device.
#pragma once

#include <cstring>

#include <plait/bind/schedule.hpp>
#include <plait/core/bounds.hpp>
#include <plait/runtime/arena.hpp>
#include <plait/stablehlo/control/subroutine.hpp>

namespace plait::detail::hlo::lowering {

/// Gives each result of a step the elements of the argument that it reuses, unless it is that argument already.
inline void inherit(const Opaque& step, const List<Buffer>& operands, std::byte* const* slots, const Options& options) {
  for (int at = 0; at < step.reuses.size(); ++at) {
    if (step.reuses[at] < 0) continue;
    const Device device = operands[at].device;
    const std::byte* from = slots[step.outputs + step.reuses[at]];
    if (from == slots[at]) continue;
    const int64_t bytes = element_count(operands[at].shape) * size_of(operands[at].type);
    if (bytes == 0) continue;
    if (device.is_cpu()) {
      std::memcpy(slots[at], from, static_cast<std::size_t>(bytes));
    } else {
      device.backend()->copy(device.ordinal(), from, device.ordinal(), slots[at], bytes, options.stream);
    }
  }
}

class ControlStep : public Opaque, public text::Printable {
 public:
  using Opaque::Opaque;

  /// The one slot that is not an operand: a bool for a condition to write.
  static constexpr int flag = -1;

  void prepare(Device /*device*/) const final {}

  List<Subroutine> routines;

 protected:
  /// A buffer for the flag, and then one for each operand. A result starts as the argument that it reuses.
  List<Buffer> buffers_of(const Invocation& invocation, bool& flag_value) const {
    List<Buffer> buffers = {Buffer{DType::boolean, reinterpret_cast<std::byte*>(&flag_value), {}, {}}};
    for (const Buffer& result : invocation.results) buffers.push_back(result);
    for (const Buffer& argument : invocation.arguments) buffers.push_back(argument);
    for (int at = 0; at < outputs; ++at) {
      if (reuses[at] >= 0) backend::copy(buffers[1 + outputs + reuses[at]], buffers[1 + at]);
    }
    return buffers;
  }

  /// The same for printing. Any other result has only its type.
  text::Printeds values_of(text::Printer& printer, const text::Printeds& arguments,
                           const text::TensorTypes& results) const {
    text::Printeds values = {{"", {DType::boolean}}};
    for (int at = 0; const text::TensorType& type : results) {
      const int reused = reuses[at++];
      values.push_back(reused < 0 ? text::Printed{"", type}
                                  : printer.convert(arguments[static_cast<std::size_t>(reused)], type));
    }
    values.insert(values.end(), arguments.begin(), arguments.end());
    return values;
  }
};

class ControlSchedule : public Schedule {
 public:
  ControlSchedule(const ControlStep& step, Device device, List<Buffer> operands)
      : step_(step), device_(device), operands_(std::move(operands)) {
    for (const Subroutine& routine : step.routines) {
      routines_.push_back({routine, device, operands_});
      table_size_ = std::max(table_size_, routines_.back().table_size());
    }
  }

  int workers(int available) const final { return available; }
  int64_t scratch_bytes(int workers) const final {
    int64_t most = 0;
    for (const BoundSubroutine& routine : routines_) most = std::max(most, routine.working_bytes(workers));
    return arena::add(flag_bytes, most);
  }
  void prepare() const final {
    for (const BoundSubroutine& routine : routines_) routine.prepare();
  }

 protected:
  /// One run of the step. It starts by filling the results that reuse an argument.
  class Run {
   public:
    Run(const ControlSchedule& schedule, std::byte* const* slots, std::byte* scratch, int threads,
        const Options& options)
        : schedule_(schedule), scratch_(scratch), threads_(threads), options_(options) {
      inherit(schedule.step_, schedule.operands_, slots, options);
      List<std::byte*>& addresses = workspace_->slots;
      const int count = schedule.operands_.size();
      if (addresses.size() < 1 + count + schedule.table_size_) addresses.resize(1 + count + schedule.table_size_);
      slots_ = addresses.data() + 1;
      slots_[ControlStep::flag] = scratch;
      table_ = std::copy_n(slots, count, slots_);
    }

    void call(int routine) const {
      stop_if_cancelled(options_);  // A body may have no kernel at all.
      schedule_.routines_[routine].run(slots_, table_, scratch_ + flag_bytes, threads_, options_);
    }

    /// On a GPU, this waits for the stream.
    template <class T>
    T read(int slot) const {
      T value{};
      auto* const bytes = reinterpret_cast<std::byte*>(&value);
      if (const Device device = schedule_.device_; device.is_cpu()) {
        std::memcpy(bytes, slots_[slot], sizeof value);
      } else {
        device.backend()->download(device.ordinal(), slots_[slot], bytes, sizeof value, options_.stream);
      }
      return value;
    }

   private:
    const ControlSchedule& schedule_;
    Workspace::Lease workspace_;
    std::byte **slots_, **table_, *scratch_;
    int threads_;
    const Options& options_;
  };

  const ControlStep& step_;
  Device device_;
  List<Buffer> operands_;

 private:
  static constexpr int64_t flag_bytes = Storage::alignment;

  List<BoundSubroutine> routines_;
  int table_size_ = 0;
};

}  // namespace plait::detail::hlo::lowering
