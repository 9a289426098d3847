// One GPU: its context, its pool of memory, and the order of the work on its streams.
#pragma once

#include <atomic>
#include <cstdint>

#include <plait/cuda/driver.hpp>

namespace plait::detail::cuda {

inline api::Address address_of(const std::byte* memory) { return reinterpret_cast<std::uintptr_t>(memory); }

/// It is never destroyed, so tensors may be freed at any time.
class Gpu {
 public:
  /// Opens it at first use. Throws if it cannot be used; the next call then tries again.
  static Gpu& get(int ordinal);

  const Driver& driver() const { return driver_; }
  int ordinal() const { return ordinal_; }
  /// The compute capability, as in 90 for 9.0.
  int architecture() const { return architecture_; }
  api::Context context() const { return context_; }

  /// Both are queued on the default stream, which Turn orders with every other. So the memory may be used on any
  /// stream, and is not reused before the last of that work is done, whether or not the stream still exists.
  std::byte* allocate(std::int64_t bytes);
  void deallocate(std::byte* memory) const noexcept;

  /// Makes a call that needs memory. If there is none, the pool gives back what it has spare and the call is made
  /// once more. The context must be current.
  template <api::Result NoRoom = api::out_of_memory, class Signature, class... Arguments>
  api::Result with_room(const api::Call<Signature>& call, Arguments... arguments) const {
    const api::Result result = call.function(arguments...);
    if (result != NoRoom) return result;
    trim();
    return call.function(arguments...);
  }

  /// While it lives, the GPU's context is the thread's current one.
  class Current {
   public:
    explicit Current(const Gpu& gpu);
    Current(const Current&) = delete;
    ~Current();

   private:
    const Driver& driver_;
    bool pushed_ = false;
  };

  /// Work is queued on a stream only while one of these lives. Work on any stream but the default one then follows all
  /// that Plait queued on the default stream before, and precedes all that is queued there after.
  class Turn {
   public:
    Turn(Gpu& gpu, api::Stream stream);
    Turn(const Turn&) = delete;
    ~Turn();

   private:
    Current current_;
    Gpu& gpu_;
    api::Stream stream_;
  };

 private:
  struct Shared;

  Gpu(const Driver& driver, int ordinal);
  /// Makes what it still lacks, so that a failure on the way loses nothing.
  void start();
  void trim() const;
  void follow_default_stream(api::Stream stream);
  bool precede_default_stream(api::Stream stream) const;

  const Driver& driver_;
  int ordinal_;
  int device_ = 0, architecture_ = 0;
  api::Context context_ = nullptr;
  api::Pool pool_ = nullptr;
  std::atomic<bool> is_started_ = false;

  /// Recorded on the default stream, after at least `marked_turns_` of its `default_turns_`.
  api::Event mark_ = nullptr;
  std::atomic<std::uint64_t> default_turns_ = 0, marked_turns_ = 0;

  Gpu* opened_before_ = nullptr;
};

}  // namespace plait::detail::cuda
