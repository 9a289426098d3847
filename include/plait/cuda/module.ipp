// The way from a source to its kernels: memory, then the binary, then the disk, then NVRTC.
#pragma once

#include <plait/core/list.hpp>
#include <plait/cuda/built_kernels.hpp>
#include <plait/cuda/compiler.hpp>
#include <plait/cuda/disk_cache.hpp>
#include <plait/cuda/module.hpp>

namespace plait::detail::cuda {

struct PLAIT_VISIBLE Module::Shared {
  static inline std::mutex mutex;
  /// The least recently used first. It is never destroyed, so that exit does not wait for the GPU.
  static inline List<Ref<Module>>* cached;
};

PLAIT_API PLAIT_COLD Ref<Module> Module::get(const Gpu& gpu, const std::string& source) {
  Ref<Module> evicted;  // It outlives the lock, since destroying it waits.
  const std::lock_guard lock(Shared::mutex);
  if (Shared::cached == nullptr) Shared::cached = new List<Ref<Module>>;
  List<Ref<Module>>& cached = *Shared::cached;

  int at = cached.size() - 1;
  while (at >= 0 && (&cached[at]->gpu_ != &gpu || cached[at]->source_ != source)) --at;
  Ref<Module> found = at >= 0 ? cached[at] : make<Module>(gpu, source);
  if (at >= 0) cached.erase(at);
  cached.push_back(found);
  if (cached.size() > cache_capacity) {
    evicted = cached[0];
    cached.erase(0);
  }
  return found;
}

PLAIT_API PLAIT_COLD Module::~Module() {
  if (handle_ == nullptr || Driver::is_forked()) return;
  const Driver& driver = gpu_.driver();
  try {
    const Gpu::Current current(gpu_);
    driver.must(driver.synchronize_context);
    driver.must(driver.unload_module, handle_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // The driver has shut down at exit, or a fault has ended the context, which the next call reports.
  }
}

PLAIT_API PLAIT_COLD api::Function Module::kernel(const std::string& entry) {
  const std::lock_guard lock(loading_);
  const Gpu::Current current(gpu_);
  if (handle_ == nullptr) load();
  const Driver& driver = gpu_.driver();
  api::Function function = nullptr;
  driver.check(driver.module_function.symbol,
               gpu_.with_room(driver.module_function, &function, handle_, entry.c_str()));
  return function;
}

PLAIT_API PLAIT_COLD void Module::load() {
  for (const BuiltKernel& built : BuiltKernels::all) {
    if (built.source == source_ && load_image(std::string(built.image)) == api::success) return;
  }
  const Driver& driver = gpu_.driver();
  const Compiler& compiler = Compiler::get(driver.cuda_version(), gpu_.architecture());
  const Target target = compiler.target_for(driver.cuda_version(), gpu_.architecture());
  const DiskCache disk = DiskCache::from_environment();
  const std::string key = join({compiler.recipe(target), "\n", source_});
  if (const std::string image = disk.find(key); !image.empty() && load_image(image) == api::success) return;

  const std::string image = compiler.compile(source_, target).image;
  driver.check(driver.load_module.symbol, load_image(image));
  disk.store(key, image);
}

PLAIT_API PLAIT_COLD api::Result Module::load_image(const std::string& image) {
  api::Module loaded = nullptr;
  const api::Result result = gpu_.with_room(gpu_.driver().load_module, &loaded, image.c_str());
  if (result == api::success) handle_ = loaded;
  return result;
}

}  // namespace plait::detail::cuda
