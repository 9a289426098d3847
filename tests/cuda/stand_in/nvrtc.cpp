// The real NVRTC judges each source, and a warning fails. What comes out is the source itself, for the driver to build.
#include <dlfcn.h>
#include <nvrtc.h>

#include <cstring>
#include <filesystem>
#include <stdexcept>

#include "image.hpp"
#include "state.hpp"
#include "store.hpp"

using namespace stand_in;

// NOLINTNEXTLINE(readability-identifier-naming)
struct _nvrtcProgram {
  std::string name;
  Image image;
  std::string log = {}, cubin = {}, ptx = {};
};

namespace {

/// The toolkit's pip packages have only the names that end in a version.
void* open_library(const std::string& name) {
  for (const auto& file : std::filesystem::directory_iterator(STAND_IN_TOOLKIT_LIBRARIES)) {
    if (file.path().filename().string().starts_with(name)) return dlopen(file.path().c_str(), RTLD_NOW);
  }
  return nullptr;
}

void* real_symbol(const char* name) {
  // NVRTC finds its builtins only if they are open already.
  [[maybe_unused]] static void* const builtins = open_library("libnvrtc-builtins.so");
  static void* const library = open_library("libnvrtc.so");
  if (library != nullptr) return dlsym(library, name);
  complain("cannot open the real NVRTC in " STAND_IN_TOOLKIT_LIBRARIES);
  std::abort();
}

#define REAL(function) reinterpret_cast<decltype(&(function))>(real_symbol(#function))

/// The result's number, a space, and the log.
std::string judge(const _nvrtcProgram& program, int option_count, const char* const* options) {
  nvrtcProgram real = nullptr;
  REAL(nvrtcCreateProgram)(&real, program.image.source.c_str(), program.name.c_str(), 0, nullptr, nullptr);
  const nvrtcResult result = REAL(nvrtcCompileProgram)(real, option_count, options);
  std::size_t size = 0;
  REAL(nvrtcGetProgramLogSize)(real, &size);
  std::string log(size, '\0');
  REAL(nvrtcGetProgramLog)(real, log.data());
  REAL(nvrtcDestroyProgram)(&real);
  return std::to_string(result) + " " + log.substr(0, log.find('\0'));
}

void read_architecture(const std::string& option, Image& image) {
  if (!option.starts_with("-arch=") && !option.starts_with("--gpu-architecture=")) return;
  image.is_ptx = option.find("=compute_") != std::string::npos;
  image.architecture = std::stoi(option.substr(option.find('_') + 1));
}

nvrtcResult measure(const std::string& text, std::size_t* size) {
  *size = text.size() + 1;
  return NVRTC_SUCCESS;
}

nvrtcResult give(const std::string& text, char* to) {
  std::memcpy(to, text.c_str(), text.size() + 1);
  return NVRTC_SUCCESS;
}

}  // namespace

#define ENTER()              \
  const Call call(__func__); \
  if (call.injected() != 0) return static_cast<nvrtcResult>(call.injected())

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

const char* nvrtcGetErrorString(nvrtcResult result) { return REAL(nvrtcGetErrorString)(result); }
nvrtcResult nvrtcVersion(int* major, int* minor) { return REAL(nvrtcVersion)(major, minor); }
nvrtcResult nvrtcGetNumSupportedArchs(int* count) { return REAL(nvrtcGetNumSupportedArchs)(count); }
nvrtcResult nvrtcGetSupportedArchs(int* architectures) { return REAL(nvrtcGetSupportedArchs)(architectures); }

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name, int header_count,
                               const char* const*, const char* const*) {
  ENTER();
  if (header_count != 0) return NVRTC_ERROR_INVALID_INPUT;
  ++state().handles_in_use;
  *program = new _nvrtcProgram{name != nullptr ? name : "default_program", {.source = source}};
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  const Call call(__func__);
  --state().handles_in_use;
  delete *program;
  *program = nullptr;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count, const char* const* options) {
  ENTER();
  Image& image = program->image;
  state().source = image.source;
  int major = 0, minor = 0;
  nvrtcVersion(&major, &minor);
  std::string inputs = std::to_string(major) + "." + std::to_string(minor) + "\n";
  for (int at = 0; at < option_count; ++at) {
    inputs += options[at] + std::string("\n");
    read_architecture(options[at], image);
  }

  std::string verdict;
  try {
    verdict = read_file(stored(inputs + image.source, ".log", [&](const std::string& path) {
      write_file(path, judge(*program, option_count, options));
    }));
  } catch (const std::runtime_error& failure) {
    complain(failure.what());
    return NVRTC_ERROR_INTERNAL_ERROR;
  }
  program->log = verdict.substr(verdict.find(' ') + 1);
  if (const int result = std::stoi(verdict)) return static_cast<nvrtcResult>(result);
  if (program->log.find("warning") != std::string::npos) return NVRTC_ERROR_COMPILATION;
  if (!image.is_ptx) program->cubin = image.encode();
  program->ptx = Image{image.architecture, true, image.source}.encode();
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, std::size_t* size) { return measure(program->log, size); }
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) { return give(program->log, log); }
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, std::size_t* size) { return measure(program->ptx, size); }
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* ptx) { return give(program->ptx, ptx); }

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, std::size_t* size) {
  *size = 0;
  return program->cubin.empty() ? NVRTC_SUCCESS : measure(program->cubin, size);
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* cubin) {
  return program->cubin.empty() ? NVRTC_SUCCESS : give(program->cubin, cubin);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
