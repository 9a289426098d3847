// A plan fitted to the device, sizes, strides and overlaps of a call. It holds no address, so it serves all like it.
#pragma once

#include <plait/plan/plan.hpp>
#include <plait/runtime/backend.hpp>
#include <plait/runtime/engine.hpp>
#include <plait/runtime/workspace.hpp>

namespace plait::detail {

class BoundCall : public Counted {
 public:
  /// Reads the device, arguments and overlaps of `workspace`. Throws if a destination does not suit its result.
  /// The plan must outlive it.
  BoundCall(const Plan& plan, Sizes sizes, const Workspace& workspace, Destinations destinations);

  const Sizes& sizes() const { return sizes_; }
  Device device() const { return device_; }
  const List<Buffer>& buffers() const { return buffers_; }
  const Schedule& schedule(int step) const { return *schedules_[step]; }
  /// The arena, and the scratch of the step that needs the most.
  int64_t working_bytes(int threads) const;

  /// Gets all the memory and code that it needs before it writes anything.
  void run(Workspace& workspace, Destinations destinations, const Options& options) const;

  // The parts of `run`, for a step that runs a plan many times in memory of its own.
  void prepare() const;
  int table_size() const { return plan_.first_temporary() + 2 * plan_.slots.size(); }
  /// `table` starts with the addresses of the arguments and results, which stay. `memory` has the working bytes.
  void run_steps(std::byte** table, std::byte* memory, int threads, const Options& options) const;

 private:
  void schedule_steps(const List<Overlap>& overlaps);
  /// An earlier step whose schedule serves `step` too, or else `step`.
  int lender_for(int step) const;
  /// Fills in and returns `lent`: the addresses of a step's slots, under the numbers that its lender has for them.
  std::byte** as_lender_sees(int step, std::byte* const* slots, std::byte** lent) const;
  void buffer_result(int slot);
  void lay_out_arena();
  /// Those of the results that have no destination.
  int64_t fresh_bytes(Destinations destinations) const;

  static constexpr int64_t outside = -1;

  const Plan& plan_;
  Sizes sizes_;
  Device device_;
  /// For each slot, with only the misalignment of its address.
  List<Buffer> buffers_;
  /// For each slot, its offset in the arena or `outside`. Temporaries lie there, and so do results that cannot be
  /// written straight to their destinations.
  List<int64_t> offsets_;
  int64_t arena_bytes_ = 0;
  /// One for each step, and then a copy for each result that lies in the arena.
  List<Ref<const Schedule>> schedules_;
  /// For each step, the one that its schedule was made for. So a new size binds one layer of a network, and not each.
  List<int> lenders_;
};

/// Throws unless `destination` has this type and shape, and an element of its own for each index.
void check_destination(int result, DType type, const Shape& shape, const Buffer& destination);

}  // namespace plait::detail
