// Opening a GPU, allocating on it, and ordering its streams.
#pragma once

#include <mutex>

#include <plait/cuda/gpu.hpp>

namespace plait::detail::cuda {

/// The open GPUs, as a list that only grows and so is read with no lock.
struct PLAIT_VISIBLE Gpu::Shared {
  static Gpu* find(int ordinal) {
    Gpu* gpu = last_opened.load(std::memory_order_acquire);
    while (gpu != nullptr && gpu->ordinal_ != ordinal) gpu = gpu->opened_before_;
    return gpu;
  }

  static inline std::atomic<Gpu*> last_opened;
  static inline std::mutex opening;
};

PLAIT_API Gpu& Gpu::get(int ordinal) {
  const Driver& driver = Driver::get();
  if (Gpu* gpu = Shared::find(ordinal); gpu != nullptr && gpu->is_started_) return *gpu;
  const std::lock_guard lock(Shared::opening);
  if (Shared::find(ordinal) == nullptr) Shared::last_opened = new Gpu(driver, ordinal);
  Gpu& gpu = *Shared::find(ordinal);
  if (!gpu.is_started_) gpu.start();
  return gpu;
}

PLAIT_API PLAIT_COLD Gpu::Gpu(const Driver& driver, int ordinal)
    : driver_(driver), ordinal_(ordinal), opened_before_(Shared::last_opened) {
  if (ordinal < 0 || ordinal >= driver.devices()) {
    fail({"cuda:", ordinal, ": no such device: the driver sees ", driver.devices(),
          ", numbered from 0. Check nvidia-smi and CUDA_VISIBLE_DEVICES"});
  }
  int major = 0, minor = 0, has_pools = 0;
  driver.must(driver.device, &device_, ordinal);
  driver.must(driver.device_attribute, &major, api::compute_capability_major, device_);
  driver.must(driver.device_attribute, &minor, api::compute_capability_minor, device_);
  driver.must(driver.device_attribute, &has_pools, api::memory_pools_supported, device_);
  architecture_ = 10 * major + minor;
  if (has_pools == 0) {
    fail({"cuda:", ordinal, ": this GPU (sm_", architecture_, ") or its driver has no stream-ordered memory pools, ",
          "which Plait needs. Use another GPU, or the CPU"});
  }
}

PLAIT_API PLAIT_COLD void Gpu::start() {
  const auto provide = [&]<class Handle>(Handle& kept, const auto& call, auto... arguments) {
    Handle made = kept;
    if (made == nullptr) driver_.must(call, &made, arguments...);
    kept = made;
  };
  provide(context_, driver_.retain_context, device_);
  const Current current(*this);
  provide(mark_, driver_.create_event, api::event_without_timing);
  // A pool of its own, since the threshold of the default one is the host's to choose. At the usual threshold of 0,
  // every wait would give the free memory back to the system.
  const api::PoolProperties properties = {.location_id = device_};
  std::uint64_t kept_bytes = UINT64_MAX;
  provide(pool_, driver_.create_pool, &properties);
  driver_.must(driver_.set_pool_attribute, pool_, api::pool_release_threshold, &kept_bytes);
  is_started_ = true;
}

PLAIT_API std::byte* Gpu::allocate(std::int64_t bytes) {
  const Turn turn(*this, nullptr);
  api::Address address = 0;
  // The driver refuses 0 bytes.
  const auto request = static_cast<std::size_t>(bytes == 0 ? 1 : bytes);
  const api::Result result = with_room(driver_.allocate, &address, request, pool_, nullptr);
  if (result == api::out_of_memory) {
    fail({"cuda:", ordinal_, ": cannot allocate ", bytes,
          " bytes: out of memory. Free some tensors, or use smaller ones"});
  }
  driver_.check(driver_.allocate.symbol, result);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's pointers are integers
  return reinterpret_cast<std::byte*>(address);
}

PLAIT_API void Gpu::deallocate(std::byte* memory) const noexcept {
  // It cannot throw, so a passing failure to make the context current would otherwise leak the memory.
  for (int attempt = 0; attempt < 2; ++attempt) {
    try {
      const Current current(*this);
      driver_.release.function(address_of(memory), nullptr);
      return;
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // If it lasts, the driver has shut down at exit, or a fault has ended the context, which the next call reports.
    }
  }
}

PLAIT_API PLAIT_COLD void Gpu::trim() const {
  // The pool counts memory as free only once the host has seen its stream get that far.
  driver_.must(driver_.synchronize_stream, nullptr);
  driver_.must(driver_.trim_pool, pool_, std::size_t{0});
}

PLAIT_API Gpu::Current::Current(const Gpu& gpu) : driver_(gpu.driver_) {
  api::Context current = nullptr;
  driver_.must(driver_.current_context, &current);
  if (current == gpu.context_) return;
  driver_.must(driver_.push_context, gpu.context_);
  pushed_ = true;
}

PLAIT_API Gpu::Current::~Current() {
  api::Context popped = nullptr;
  if (pushed_) driver_.pop_context.function(&popped);
}

PLAIT_API Gpu::Turn::Turn(Gpu& gpu, api::Stream stream) : current_(gpu), gpu_(gpu), stream_(stream) {
  if (stream != nullptr) gpu.follow_default_stream(stream);
}

PLAIT_API Gpu::Turn::~Turn() {
  if (stream_ == nullptr) {
    ++gpu_.default_turns_;
  } else if (!gpu_.precede_default_stream(stream_)) {
    gpu_.driver_.synchronize_stream.function(stream_);
  }
}

PLAIT_API void Gpu::follow_default_stream(api::Stream stream) {
  // The mark moves only if it must: the default stream also waits for the other streams, so a new mark puts this one
  // behind them all. Threads may race here, since a mark only ever moves later.
  const std::uint64_t turns = default_turns_;
  if (marked_turns_ < turns) {
    driver_.must(driver_.record_event, mark_, nullptr);
    marked_turns_ = turns;
  }
  driver_.must(driver_.wait_for_event, stream, mark_, 0U);
}

PLAIT_API bool Gpu::precede_default_stream(api::Stream stream) const {
  api::Event done = nullptr;
  if (driver_.create_event.function(&done, api::event_without_timing) != api::success) return false;
  const bool ordered = driver_.record_event.function(done, stream) == api::success &&
                       driver_.wait_for_event.function(nullptr, done, 0) == api::success;
  driver_.destroy_event.function(done);
  return ordered;
}

}  // namespace plait::detail::cuda
