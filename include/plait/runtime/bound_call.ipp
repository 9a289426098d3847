#pragma once

#include <optional>

#include <plait/core/bounds.hpp>
#include <plait/core/transfer.hpp>
#include <plait/runtime/arena.hpp>
#include <plait/runtime/bound_call.hpp>
#include <plait/runtime/placement.hpp>

namespace plait::detail {
namespace arena {

/// A part of the arena that is taken until a step has run.
struct Tenancy {
  int64_t begin = 0, end = 0;
  int last_step = 0;
};

}  // namespace arena

/// As a Binding has it.
PLAIT_COLD inline Buffer without_address(Buffer buffer) {
  buffer.data =
      reinterpret_cast<std::byte*>(misalignment(buffer));  // NOLINT(performance-no-int-to-ptr): never followed
  return buffer;
}

PLAIT_API PLAIT_COLD void check_destination(int result, DType type, const Shape& shape, const Buffer& destination) {
  if (destination.type != type) {
    fail({"into: result ", result, " has type ", name_of(type), ", but its destination has ",
          name_of(destination.type)});
  }
  if (destination.shape != shape) {
    fail({"into: result ", result, " has shape ", to_string(shape), ", but its destination has shape ",
          to_string(destination.shape)});
  }
  if (may_overlap_itself(destination)) {
    fail({"into: destination ", result, " overlaps itself, as a broadcast or a window does: shape ", to_string(shape),
          ", strides ", to_string(destination.strides)});
  }
}

PLAIT_API PLAIT_COLD BoundCall::BoundCall(const Plan& plan, Sizes sizes, const Workspace& workspace,
                                          Destinations destinations)
    : plan_(plan),
      sizes_(std::move(sizes)),
      device_(workspace.device),
      buffers_(plan.slots.size()),
      offsets_(plan.slots.size(), outside) {
  for (int slot = 0; slot < plan.slots.size(); ++slot) {
    Buffer& buffer = buffers_[slot];
    const int result = slot - plan.argument_count;
    if (result < 0) {
      buffer = without_address(*workspace.arguments[slot]);
      continue;
    }
    buffer.device = device_;
    buffer.type = plan.slots[slot].type;
    buffer.shape = evaluate(plan.slots[slot].shape, sizes_);
    element_count(buffer.shape);  // It throws if the size overflows.
    buffer.strides = dense_strides(buffer.shape);
    if (slot >= plan.first_temporary()) {
      offsets_[slot] = 0;
    } else if (const ElementsRef& destination = destinations[static_cast<std::size_t>(result)]) {
      check_destination(result, buffer.type, buffer.shape, destination->buffer);
      buffer = without_address(destination->buffer);
    }
  }
  schedule_steps(workspace.overlaps);
  lay_out_arena();
  int slot = plan.argument_count;
  for (const ElementsRef& destination : destinations) {
    if (offsets_[slot] != outside) {
      schedules_.push_back(backend::schedule_copy(buffers_[slot], without_address(destination->buffer)));
    }
    ++slot;
  }
}

PLAIT_API PLAIT_COLD void BoundCall::buffer_result(int slot) {
  offsets_[slot] = 0;
  buffers_[slot].data = nullptr;
  buffers_[slot].strides = dense_strides(buffers_[slot].shape);
}

PLAIT_API PLAIT_COLD void BoundCall::schedule_steps(const List<Overlap>& overlaps) {
  List<Overwrite> in_place;
  for (const Overlap& overlap : overlaps) {
    const int slot = plan_.result_slot(overlap.result);
    const int writer = plan_.slots[slot].writer, last_reader = plan_.slots[overlap.argument].last_reader;
    if (last_reader == writer && overlap.same_elements) {
      in_place.push_back({.result_slot = slot, .argument_slot = overlap.argument});
    } else if (last_reader >= writer) {
      buffer_result(slot);
    }
  }
  for (int step = 0; step < plan_.steps.size(); ++step) {
    List<Overwrite> overwrites;
    for (const Overwrite& overwrite : in_place) {
      const int slot = overwrite.result_slot;
      if (plan_.slots[slot].writer == step && offsets_[slot] == outside) overwrites.push_back(overwrite);
    }
    lenders_.push_back(overwrites.empty() ? lender_for(step) : step);
    if (lenders_[step] != step) {
      schedules_.push_back(Ref<const Schedule>(schedules_[lenders_[step]]));
      continue;
    }
    auto fitted = backend::schedule(device_, plan_.steps[step], {sizes_, buffers_, overwrites});
    if (!fitted) {
      for (const Overwrite& overwrite : overwrites) buffer_result(overwrite.result_slot);
      overwrites.clear();
      fitted = backend::schedule(device_, plan_.steps[step], {sizes_, buffers_, overwrites});
    }
    schedules_.push_back(std::move(fitted));
  }
}

PLAIT_API PLAIT_COLD int BoundCall::lender_for(int step) const {
  const Step& own = plan_.steps[step];
  if (own.repeats < 0) return step;
  const Step& earlier = plan_.steps[lenders_[own.repeats]];
  for (const auto slots : {&Step::reads, &Step::writes}) {
    for (int at = 0; at < (own.*slots).size(); ++at) {
      if (buffers_[(own.*slots)[at]] != buffers_[(earlier.*slots)[at]]) return step;
    }
  }
  return lenders_[own.repeats];
}

PLAIT_API std::byte** BoundCall::as_lender_sees(int step, std::byte* const* slots, std::byte** lent) const {
  const Step &own = plan_.steps[step], &lender = plan_.steps[lenders_[step]];
  for (int at = 0; at < own.reads.size(); ++at) lent[lender.reads[at]] = slots[own.reads[at]];
  for (int at = 0; at < own.writes.size(); ++at) lent[lender.writes[at]] = slots[own.writes[at]];
  return lent;
}

// Each slot takes the lowest gap that fits it, among the slots that are alive when it is written.
PLAIT_API PLAIT_COLD void BoundCall::lay_out_arena() {
  List<arena::Tenancy> taken;  // in order of address
  for (int step = 0; step < plan_.steps.size(); ++step) {
    for (int at = taken.size() - 1; at >= 0; --at) {
      if (taken[at].last_step < step) taken.erase(at);
    }
    for (const int slot : plan_.steps[step].writes) {
      if (offsets_[slot] == outside || plan_.slots[slot].writer != step) continue;
      const int64_t bytes = arena::bytes_of(buffers_[slot]);
      int64_t begin = 0;
      int at = 0;
      for (; at < taken.size() && taken[at].begin - begin < bytes; ++at) begin = taken[at].end;
      const int64_t end = arena::add(begin, bytes);
      const bool is_result = slot < plan_.first_temporary();
      taken.insert(at, {begin, end, is_result ? plan_.steps.size() : plan_.slots[slot].last_reader});
      offsets_[slot] = begin;
      if (end > arena_bytes_) arena_bytes_ = end;
    }
  }
}

PLAIT_API int64_t BoundCall::working_bytes(int threads) const {
  int64_t scratch = 0;
  for (const auto& schedule : schedules_) {
    const int64_t bytes = schedule->scratch_bytes(schedule->workers(threads));
    if (bytes > scratch) scratch = bytes;
  }
  return arena::add(arena_bytes_, scratch);
}

PLAIT_API PLAIT_COLD int64_t BoundCall::fresh_bytes(Destinations destinations) const {
  int64_t bytes = 0;
  for (int slot = plan_.argument_count; const ElementsRef& destination : destinations) {
    if (!destination) bytes = arena::add(bytes, arena::bytes_of(buffers_[slot]));
    ++slot;
  }
  return bytes;
}

PLAIT_API void BoundCall::prepare() const {
  for (const auto& schedule : schedules_) schedule->prepare();
}

PLAIT_API void BoundCall::run(Workspace& workspace, Destinations destinations, const Options& options) const {
  const int threads = backend::available_threads(options);
  const int64_t bytes = working_bytes(threads);
  if (options.max_bytes != 0) check_memory(arena::add(bytes, fresh_bytes(destinations)), options);
  prepare();
  // Only the default memory is kept between calls. Nothing says that a host's allocator will outlive the thread, and
  // the next call on a GPU may be on another stream.
  const bool is_borrowed = bytes > 0 && (options.allocator != nullptr || !device_.is_cpu());
  std::optional<Storage> borrowed;
  std::byte* const memory = is_borrowed ? borrowed.emplace(bytes, options.allocator, device_, options.stream).data()
                                        : workspace.memory(bytes);

  List<std::byte*>& slots = workspace.slots;
  if (slots.size() < table_size()) slots.resize(table_size());
  int slot = 0;
  for (const Buffer* argument : workspace.arguments) slots[slot++] = argument->data;
  for (const ElementsRef& destination : destinations) {
    if (!destination) {
      workspace.results.push_back(
          allocate(buffers_[slot].type, buffers_[slot].shape, options.allocator, device_, options.stream));
    }
    slots[slot++] = (destination ? destination : workspace.results.back())->buffer.data;
  }
  run_steps(slots.data(), memory, threads, options);

  ElementsRef* fresh = workspace.results.begin();
  for (ElementsRef& destination : destinations) {
    if (!destination) destination = std::move(*fresh++);
  }
}

PLAIT_API void BoundCall::run_steps(std::byte** table, std::byte* memory, int threads, const Options& options) const {
  std::byte** const slots = table + plan_.first_temporary();
  for (int slot = 0; slot < offsets_.size(); ++slot) {
    slots[slot] = offsets_[slot] == outside ? table[slot] : memory + offsets_[slot];
  }
  const Ref<const Schedule>* next = schedules_.begin();
  const auto run_next = [&](std::byte* const* addresses) {
    const Schedule& schedule = **next++;
    schedule.run(addresses, memory + arena_bytes_, schedule.workers(threads), options);
  };
  for (int step = 0; step < plan_.steps.size(); ++step) {
    stop_if_cancelled(options);
    run_next(lenders_[step] == step ? slots : as_lender_sees(step, slots, slots + offsets_.size()));
  }
  Counters::kernels.fetch_add(plan_.steps.size(), std::memory_order_relaxed);
  if (!device_.is_cpu()) Queued::last = device_;

  for (int slot = plan_.argument_count; next != schedules_.end(); ++slot) {
    std::byte* const from_and_to[] = {slots[slot], table[slot]};
    if (offsets_[slot] != outside) run_next(from_and_to);
  }
}

}  // namespace plait::detail
