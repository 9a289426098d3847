// The stand-in's switches, and its record of what it was asked. It runs kernels on the CPU, and is no GPU.
#pragma once

#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace stand_in {

/// In which order blocks run, and warps within a block, and threads within a warp.
enum class Order { forward, reverse, shuffled, varying };

struct Launch {
  std::string entry;
  int device = 0;
  void* stream = nullptr;
  unsigned blocks = 0, threads_x = 0, threads_y = 0;
  const std::string* source = nullptr;
};

/// A call of cuBLAS, and the settings of its handle.
struct Product {
  int device = 0;
  void* stream = nullptr;
  int math_mode = 0;
  std::size_t workspace_bytes = 0;
};

/// Use it only while no other thread calls the stand-in. A switch starts from the variable named beside it, which has
/// the prefix PLAIT_STAND_IN_.
struct Control {
  int devices = 2;                              ///< DEVICES, at most 8
  int capability = 90;                          ///< CAPABILITY
  int driver_version = 13000;                   ///< DRIVER_VERSION
  std::int64_t memory = std::int64_t{8} << 30;  ///< MEMORY, in bytes for each device
  /// IDLE. Allocations, copies and launches do nothing and are not recorded, so that the host can be timed.
  bool idle = false;
  /// FAIL. The call with this exported name, such as cuMemFree_v2, returns `failure`.
  std::string failing;
  /// Or else the call that brings this down to 0 does, and leaves its name in `failed`.
  std::int64_t countdown = 0;
  std::string failed;
  int failure = 999;  ///< FAILURE
  Order order = Order::varying;

  std::vector<Launch> launches;
  std::vector<Product> products;
  /// By exported name.
  std::map<std::string, std::int64_t> calls;
  std::int64_t bytes_in_use = 0;
  /// Events, pools, references to contexts, and NVRTC's programs.
  int handles_in_use = 0;
  /// The source that was last compiled.
  std::string source;
  /// What a kernel did wrong. As on a GPU, its launch succeeds and every later call fails, here until this is cleared.
  std::string fault;

  /// A switch: launches run what this makes of their source, to show that a fault would be caught.
  std::function<std::string(std::string)> spoil;
};

/// Null unless PLAIT_CUDA_DRIVER names the stand-in.
inline Control* find_control() {
  const char* name = std::getenv("PLAIT_CUDA_DRIVER");
  void* library = name != nullptr ? dlopen(name, RTLD_NOW) : nullptr;
  void* function = library != nullptr ? dlsym(library, "stand_in_control") : nullptr;
  return function != nullptr ? reinterpret_cast<Control* (*)()>(function)() : nullptr;
}

/// For the tests in simulated/, which mean nothing without the stand-in.
inline Control& control() {
  static Control* const found = find_control();
  if (found == nullptr) std::abort();
  return *found;
}

}  // namespace stand_in
