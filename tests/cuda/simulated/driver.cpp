// What Plait asks of the driver, and what it says when that goes wrong. Each case has a process of its own.
#include <doctest/doctest.h>

#include <fstream>

#include <plait/cuda/compiler.hpp>
#include <plait/cuda/launcher.hpp>
#include <plait/cuda/module.hpp>

#include "../stand_in/control.hpp"
#include "../user_stream.hpp"
#include "processes.hpp"

using namespace plait;
using detail::cuda::Compiler;
using detail::cuda::Gpu;
using detail::cuda::Module;
using processes::in_child;
using processes::outcome;
using stand_in::control;

namespace {

const Device cpu = Device::cpu(), gpu = Device::cuda();
const auto twice = compile([](auto x) { return x + x; }, arg<float>("n"));
const std::string empty_kernel =
    "struct Arguments {};\nextern \"C\" __global__ void __launch_bounds__(32) nothing(const Arguments) {}\n";
thread_local int host_allocations = 0;

Tensor<float> four(Device device) { return to(Tensor<float>({4}, {1, 2, 3, 4}), device); }
std::string last_of(const Tensor<float>& x) { return fmt::format("{}", to(x, cpu)(3)); }
std::string eight() { return last_of(twice(four(gpu))); }

void check_says(const std::string& text, std::initializer_list<const char*> parts) {
  for (const std::string part : parts) CHECK_MESSAGE(text.find(part) != text.npos, "no '", part, "' in: ", text);
}

/// The error that `trouble` leads to. The CPU must work afterwards, and so must the GPU once the trouble is over.
std::string error_after(const std::function<void()>& trouble) {
  const std::string text = in_child([&] {
    const std::string library = std::getenv("PLAIT_CUDA_DRIVER");
    const stand_in::Control usual = control();
    setenv("PLAIT_CACHE_DIR", "", 1);  // A kernel from the disk would hide any trouble in compiling.
    trouble();
    const std::string error = outcome(eight), on_cpu = last_of(twice(four(cpu)));
    for (const char* variable : {"PLAIT_CUDA_DRIVER", "PLAIT_NVRTC"}) setenv(variable, library.c_str(), 1);
    control() = usual;
    return error + " | " + on_cpu + " " + outcome(eight);
  });
  check_says(text, {" | 8 8"});
  return text;
}

std::string error_with(const char* variable, const char* value) {
  return error_after([=] { setenv(variable, value, 1); });
}

std::string error_of(const char* call, int failure) {
  return error_after([=] {
    control().failing = call;
    control().failure = failure;
  });
}

/// How often `work` makes each of the calls.
std::string calls_in(const std::function<void()>& work, std::initializer_list<const char*> names) {
  control().calls.clear();
  work();
  std::string text;
  for (const char* name : names) text += fmt::format("{} ", control().calls[name]);
  return text;
}

/// The stand-in has the toolkit's NVRTC open, so the usual search finds it wherever it lies.
const Compiler& real_nvrtc() {
  int major = 0, minor = 0;
  void* const library = dlopen(std::getenv("PLAIT_NVRTC"), RTLD_NOW);
  reinterpret_cast<int (*)(int*, int*)>(dlsym(library, "nvrtcVersion"))(&major, &minor);
  unsetenv("PLAIT_NVRTC");
  return Compiler::get(major);
}

}  // namespace

// Not inlined, or the compiler would take `free` for the wrong partner of `new`.
[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  ++host_allocations;
  return std::malloc(bytes == 0 ? 1 : bytes);
}
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

TEST_CASE("a warm call allocates nothing on the host") {
  CHECK(in_child([] {
          Tensor<float> x = four(gpu), y = four(gpu);
          twice.into(y)(x);
          control().idle = true;
          const int before = host_allocations;
          twice.into(y)(x);
          return std::to_string(host_allocations - before);
        }) == "0");
}

TEST_CASE("work on the CPU, and explaining a GPU's, loads no CUDA library") {
  CHECK(in_child([] {
          const float anywhere = 0;
          const auto on_gpu = view(&anywhere, {1000}, gpu);
          std::string text = last_of(twice(four(cpu)));
          if (twice.explain(on_gpu).kernel_count() != 1) text += " and no kernel";
          std::ifstream maps("/proc/self/maps");
          for (std::string line; std::getline(maps, line);) {
            for (const char* name : {"libcuda", "libnvrtc", "libstand_in"}) {
              if (line.find(name) != line.npos) text += line;
            }
          }
          return text;
        }) == "8");
}

TEST_CASE("no driver, no NVRTC, no GPU") {
  check_says(error_with("PLAIT_CUDA_DRIVER", "/dev/null/libcuda.so"),
             {"no driver", "PLAIT_CUDA_DRIVER", "/dev/null/libcuda.so"});
  check_says(error_with("PLAIT_CUDA_DRIVER", "libm.so.6"), {"libm.so.6 has no cuInit", "Install NVIDIA's driver"});
  check_says(error_with("PLAIT_NVRTC", "/dev/null/libnvrtc.so"),
             {"NVRTC", "not found", "CUDA_HOME", "/dev/null/libnvrtc.so"});
  check_says(error_of("cuInit", 34), {"no driver", "stub"});
  check_says(error_of("cuInit", 999), {"did not start", "CUDA_ERROR_UNKNOWN", "nvidia-smi"});
  check_says(error_after([] { control().devices = 0; }), {"sees no GPU", "CUDA_VISIBLE_DEVICES"});
  for (const int ordinal : {2, -1}) {
    check_says(in_child([=] { return last_of(four(Device::cuda(ordinal))); }), {"no such device", "sees 2"});
  }
}

TEST_CASE("a GPU or a driver that NVRTC does not suit") {
  const auto with = [](int capability, int driver_version) {
    return in_child([=] {
      control().capability = capability;
      control().driver_version = driver_version;
      return outcome(eight) + " | " + last_of(twice(four(cpu)));
    });
  };
  check_says(with(37, 13000), {"(sm_37) is too old for NVRTC", "PLAIT_NVRTC", "| 8"});
  check_says(with(90, 11080), {"for CUDA 11.8, is older than NVRTC", "Update the driver", "| 8"});
  CHECK(with(990, 99000) == "8 | 8");
}

TEST_CASE("any call may fail") {
  for (const char* call :
       {"cuDeviceGetCount", "cuDriverGetVersion", "cuDeviceGet", "cuDeviceGetAttribute", "cuDevicePrimaryCtxRetain",
        "cuCtxGetCurrent", "cuCtxPushCurrent_v2", "cuEventCreate", "cuMemPoolCreate", "cuMemPoolSetAttribute",
        "cuMemAllocFromPoolAsync", "cuMemcpyHtoDAsync_v2", "cuStreamSynchronize", "cuModuleLoadData",
        "cuModuleGetFunction", "cuLaunchKernel", "cuMemcpyDtoHAsync_v2"}) {
    check_says(error_of(call, 999), {call, "failed with CUDA_ERROR_UNKNOWN (unknown error)"});
  }
  check_says(error_of("cuLaunchKernel", 12345), {"cuLaunchKernel failed with error 12345 |"});
  check_says(error_of("nvrtcCompileProgram", 1), {"nvrtcCompileProgram failed with NVRTC_ERROR_OUT_OF_MEMORY"});
  constexpr int deinitialized = 4;
  CHECK(error_of("cuMemFreeAsync", deinitialized) == "8 | 8 8");
}

TEST_CASE("out of memory: the pool is trimmed, and the allocation is tried once more") {
  check_says(error_after([] { control().memory = 8; }), {"cuda:0: cannot allocate 16 bytes: out of memory"});
  CHECK(in_child([] {
          control().memory = 8;
          return calls_in([] { outcome(eight); },
                          {"cuMemAllocFromPoolAsync", "cuStreamSynchronize", "cuMemPoolTrimTo"});
        }) == "2 1 1 ");
}

TEST_CASE("a forked child is told, makes no call, and keeps the CPU") {
  check_says(in_child([] {
               Tensor<float> x = twice(four(gpu));
               return in_child([&] {
                 control().calls.clear();
                 const std::string error = outcome([&] { return last_of(twice(x)); });
                 x = four(cpu);
                 return fmt::format("{} | {} {}", error, last_of(twice(x)), control().calls.size());
               });
             }),
             {"forked", "exec", "| 8 0"});
}

TEST_CASE("the context is retained once, and is current only during a call") {
  CHECK(in_child([] {
          std::string text = calls_in([] { eight(), eight(); }, {"cuDevicePrimaryCtxRetain", "cuMemPoolCreate"});
          detail::cuda::api::Context left = nullptr;
          Gpu::get(0).driver().current_context.function(&left);
          const Gpu::Current current(Gpu::get(0));
          text += calls_in(eight, {"cuCtxPushCurrent_v2"});
          return fmt::format("{}{} {}", text, left == nullptr, control().bytes_in_use);
        }) == "1 1 0 true 0");
}

TEST_CASE("launches go to the caller's stream, which is ordered with the default one, and nothing waits") {
  CHECK(in_child([] {
          const UserStream stream;
          const auto on_stream = twice.with(stream.options());
          Tensor<float> x = four(gpu), y = four(gpu);
          const auto names = {"cuEventRecord", "cuStreamWaitEvent", "cuStreamSynchronize", "cuCtxSynchronize"};
          std::string text = calls_in([&] { twice.into(y)(x); }, names) + "| ";
          text += calls_in([&] { on_stream.into(x)(y); }, names) + "| ";
          text += calls_in([&] { on_stream.into(y)(x); }, names) + "| ";
          control().failing = "cuEventCreate";
          text += calls_in([&] { on_stream.into(x)(y); }, names) + "| ";
          for (const stand_in::Launch& launch : control().launches)
            text += launch.stream == stream.options().stream ? 's' : '0';
          return text + " " + last_of(x);
        }) == "0 0 0 0 | 2 2 0 0 | 1 2 0 0 | 0 1 1 0 | 0sss 64");
}

TEST_CASE("arguments that go through the GPU's memory have arrived before the host reuses its copy") {
  CHECK(in_child([] {
          detail::cuda::Code code;
          code.source = empty_kernel;
          code.launches.push_back({.entry = "nothing"});
          code.arguments.resize(2 * code.max_direct_arguments);
          const detail::cuda::Launcher launcher(0, code);
          const detail::Storage scratch(launcher.scratch_bytes(1), nullptr, gpu);
          launcher.prepare();
          return calls_in([&] { launcher.run(nullptr, scratch.data(), 1, {}); },
                          {"cuMemcpyHtoDAsync_v2", "cuStreamSynchronize"});
        }) == "2 2 ");
}

TEST_CASE("a module leaves memory once it is old and unused, after a wait") {
  const std::string text = in_child([] {
    const Gpu& first = Gpu::get(0);
    const auto crowd = [&](int count) {
      for (int at = 0; at < count; ++at) Module::get(first, std::to_string(at));
    };
    const auto names = {"cuCtxSynchronize", "cuModuleUnload"};
    detail::Ref<Module> held = Module::get(first, empty_kernel);
    held->kernel("nothing");
    crowd(Module::cache_capacity - 1);
    std::string seen = Module::get(first, empty_kernel) == held ? "kept " : "lost ";
    seen += calls_in([&] { crowd(3 * Module::cache_capacity); }, names);
    return seen + calls_in([&] { held = {}; }, names);
  });
  CHECK(text == "kept 0 0 1 1 ");
}

TEST_CASE("the real NVRTC gives a cubin, PTX, or its log, and refuses to run at exit") {
  check_says(
      in_child([] {
        const auto [image, log] = real_nvrtc().compile(empty_kernel, {.architecture = 80});
        return image.substr(1, 3) + log + Compiler::get().compile(empty_kernel, {90, true}).image +
               outcome([] { return Compiler::get().compile("nonsense x;", {90}).log; });
      }),
      {"ELF", "registers", "0 bytes spill stores", ".target sm_90", "did not compile", "\"nonsense\" is undefined"});
  CHECK(in_child([]() -> std::string {
          std::atexit([] {
            const std::string error = outcome([] { return Compiler::get().compile(empty_kernel, {90}).log; });
            _exit(error.find("while the process exits") != error.npos ? 0 : 1);
          });
          real_nvrtc().compile(empty_kernel, {90});
          std::exit(1);
        }).empty());
}
