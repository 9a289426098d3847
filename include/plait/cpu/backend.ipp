// The schedule of a fused kernel: the passes that make its routine, in order.
#pragma once

#include <plait/bind/stages.hpp>
#include <plait/cpu/products.hpp>
#include <plait/cpu/routine.hpp>
#include <plait/cpu/scalar_schedule.hpp>
#include <plait/cpu/scan.hpp>
#include <plait/cpu/scatter.hpp>

namespace plait::detail::cpu {

class FusedSchedule final : public Schedule {
 public:
  /// Results in the slots `spared` wait in scratch until their tile has been read.
  PLAIT_COLD FusedSchedule(const Kernel& kernel, const Binding& binding, const List<int>& spared) {
    Nest nest = lower(kernel, binding);
    merge_axes(nest);
    add_stages(nest);
    for (Routine& routine : stages_) {
      routine.tiling = choose_tiling(routine.nest);
      emit(routine);
      use_built_blocks(routine);
      fold_terms(routine);
      forward_results(routine, spared);
      chain_maps(routine);
      plan_streaming(routine, binding.overwrites);
      plan_prefetches(routine);
      assign_scratch(routine);
      list_operands(routine);
      share_out_work(routine);
      if (routine.scratch_bytes > scratch_bytes_) scratch_bytes_ = routine.scratch_bytes;
    }
  }

  /// Only the last stage writes results.
  PLAIT_COLD bool allows(const List<Overwrite>& overwrites) {
    for (const Overwrite& overwrite : overwrites) {
      if (!is_safe(stages_.back(), overwrite)) return false;
    }
    return true;
  }

  int workers(int available) const override {
    int most = 1;
    for (const Routine& routine : stages_) {
      if (const int worth = workers_for(routine, available); worth > most) most = worth;
    }
    return most;
  }

  int64_t scratch_bytes(int workers) const override { return staged_bytes_ + scratch_bytes_ * workers; }

  void run(std::byte* const* slots, std::byte* scratch, int workers, const Options& options) const override {
    const Memory memory{slots, scratch, scratch + staged_bytes_};
    for (const Routine& routine : stages_) execute(routine, memory, workers_for(routine, workers), options);
  }

  PLAIT_COLD std::string describe() const override {
    std::string text;
    for (const Routine& routine : stages_) append(text, {text.empty() ? "" : "; then ", describe(routine)});
    return text;
  }

 private:
  PLAIT_COLD void add_stages(Nest& nest) {
    for (int item = item_to_stage(nest); item >= 0; item = item_to_stage(nest)) {
      Nest first = cut_off(nest, item, staged_bytes_);
      add_stages(first);
    }
    stages_[stages_.push_back({})].nest = std::move(nest);
  }

  static int workers_for(const Routine& routine, int available) {
    if (routine.tiling.loops.empty()) return 1;
    const double worth = routine.tiling.work / work_per_worker;
    return worth >= available ? available : worth < 1 ? 1 : static_cast<int>(worth);
  }

  static PLAIT_COLD std::string describe(const Routine& routine) {
    const Tiling& tiling = routine.tiling;
    std::string tile;
    std::string all;
    for (int at = tiling.layout.size() - 1; at >= 0; --at) {
      append(tile, {tiling.tile[tiling.layout[at]], at > 0 ? " x " : ""});
      append(all, {routine.nest.extents[tiling.layout[at]], at > 0 ? " x " : ""});
    }
    if (all.empty()) return routine.nest.outputs.empty() ? "no elements" : "one element";
    const std::string built = routine.built_blocks > 0 ? join({", built blocks: ", routine.built_blocks}) : "";
    return join({all, " in tiles of ", tile, ", lanes along the last", built});
  }

  /// Divides the kernel's estimated work among its scopes, by the elements that their leaves cover.
  static PLAIT_COLD void share_out_work(Routine& routine) {
    List<Scope>& scopes = routine.scopes;
    for (int id = scopes.size() - 1; id >= 0; --id) {
      for (const Action& action : scopes[id].actions) {
        const Axes box = action.kind == Action::Kind::product ? routine.nest.items[action.item].box() : action.box();
        const bool is_leaf = action.kind != Action::Kind::scope;
        scopes[id].work += is_leaf ? static_cast<double>(routine.tiling.tile.volume(box)) : scopes[action.scope].work;
      }
      if (scopes[id].is_loop()) scopes[id].work *= static_cast<double>(scopes[id].tiles);
    }
    const double scale = routine.tiling.work / (scopes[0].work + 1);
    for (Scope& scope : scopes) scope.work = scope.is_loop() ? scope.work * scale : 0;
  }

  List<Routine> stages_;
  /// Those of the stages' values, and then those of each worker.
  int64_t staged_bytes_ = 0, scratch_bytes_ = 0;
};

PLAIT_API PLAIT_COLD Ref<const Schedule> schedule(const Step& step, const Binding& binding) {
  if (step.kind != Step::Kind::fused) {
    if (!binding.overwrites.empty()) return {};
    return step.kind == Step::Kind::scan ? schedule_scan(step, binding) : schedule_scatter(step, binding);
  }
  if (Ref<const Schedule> scalars = ScalarSchedule::of(step.kernel, binding)) return scalars;
  // Each result that turns out to be written too early is spared in the next try.
  List<int> spared;
  for (int tries = 0; tries < 2; ++tries) {
    const Ref<FusedSchedule> fused = make<FusedSchedule>(step.kernel, binding, spared);
    if (fused->allows(binding.overwrites)) return fused;
    for (const Overwrite& overwrite : binding.overwrites) spared.push_back(overwrite.result_slot);
  }
  return {};
}

}  // namespace plait::detail::cpu
