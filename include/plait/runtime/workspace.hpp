// What one call works in. Each thread keeps its own from call to call, so a warm call allocates nothing.
#pragma once

#include <plait/core/buffer.hpp>
#include <plait/core/dim.hpp>
#include <plait/runtime/cache.hpp>
#include <plait/runtime/engine.hpp>

namespace plait::detail {

/// A destination that may share bytes with an argument.
struct Overlap {
  int result = 0, argument = 0;
  bool same_elements = false;
};

/// The addresses from a buffer's lowest byte to just past its highest.
struct Footprint {
  bool meets(const Footprint& other) const { return begin < other.end && other.begin < end; }

  std::uintptr_t begin = 0, end = 0;
};

class Workspace {
 public:
  /// Borrows an empty workspace from the thread. Leases nest, since a host's parallel_for may run another call on the
  /// thread that is waiting for it.
  class Lease {
   public:
    Lease();
    Lease(const Lease&) = delete;
    ~Lease();

    Workspace& operator*() const { return *workspace_; }
    Workspace* operator->() const { return workspace_; }

   private:
    Workspace* workspace_;
  };

  /// Uninitialised, aligned to a cache line, and good until the lease ends. Throws if there is no room.
  std::byte* memory(int64_t bytes);

  // What a front end fills in.
  List<Actual> actuals;
  List<const Buffer*> arguments;
  /// The sizes that the shapes of the arguments do not tell.
  Sizes sizes;
  /// Where to run if no argument or destination has a say. Binding replaces it by where the call does run.
  Device device;

  // What the executable uses.
  Key key;
  List<Footprint> footprints;
  List<Overlap> overlaps;
  List<std::byte*> slots;
  List<ElementsRef> results;

  // What an opaque step uses: its operands, and the elements behind the views that a user's kernel gets.
  List<Buffer> buffers;
  List<Ref<Elements>> lent;

 private:
  struct Idle;

  /// A block larger than this is kept only while calls that need one come at most `patience` calls apart.
  static constexpr int64_t huge_bytes = int64_t{64} << 20;
  static constexpr int patience = 32;

  void finish_call();

  Ref<const Storage> block_;
  int64_t bytes_used_ = 0;
  int calls_since_huge_ = patience;
  Workspace* next_idle_ = nullptr;
};

}  // namespace plait::detail
