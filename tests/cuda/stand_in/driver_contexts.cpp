// Devices, contexts, streams and events.
#include <chrono>
#include <cstdio>
#include <set>

#include "driver.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
struct CUevent_st {
  int device;
  bool timed;
  std::chrono::steady_clock::time_point recorded = {};
};

namespace stand_in {
namespace {

constexpr int max_devices = 8, max_depth = 16;
bool initialised = false;
CUctx_st contexts[max_devices];
thread_local CUcontext stack[max_depth];
thread_local int depth = 0;
auto& streams = *new std::set<CUstream>;

bool exists(int device) { return device >= 0 && device < state().devices && device < max_devices; }

struct ErrorText {
  CUresult error;
  const char *name, *text;
};
#define ERROR_TEXT(error, text) \
  ErrorText { error, #error, text }
constexpr ErrorText error_texts[] = {
    ERROR_TEXT(CUDA_SUCCESS, "no error"),
    ERROR_TEXT(CUDA_ERROR_INVALID_VALUE, "invalid argument"),
    ERROR_TEXT(CUDA_ERROR_OUT_OF_MEMORY, "out of memory"),
    ERROR_TEXT(CUDA_ERROR_NOT_INITIALIZED, "initialization error"),
    ERROR_TEXT(CUDA_ERROR_DEINITIALIZED, "driver shutting down"),
    ERROR_TEXT(CUDA_ERROR_NO_DEVICE, "no CUDA-capable device is detected"),
    ERROR_TEXT(CUDA_ERROR_INVALID_DEVICE, "invalid device ordinal"),
    ERROR_TEXT(CUDA_ERROR_INVALID_IMAGE, "device kernel image is invalid"),
    ERROR_TEXT(CUDA_ERROR_INVALID_CONTEXT, "invalid device context"),
    ERROR_TEXT(CUDA_ERROR_NO_BINARY_FOR_GPU, "no kernel image is available for execution on the device"),
    ERROR_TEXT(CUDA_ERROR_INVALID_HANDLE, "invalid resource handle"),
    ERROR_TEXT(CUDA_ERROR_NOT_FOUND, "named symbol not found"),
    ERROR_TEXT(CUDA_ERROR_LAUNCH_FAILED, "unspecified launch failure"),
    ERROR_TEXT(CUDA_ERROR_UNKNOWN, "unknown error"),
};

CUresult describe(CUresult error, const char* ErrorText::* part, const char** text) {
  *text = nullptr;
  for (const ErrorText& known : error_texts) {
    if (known.error == error) *text = known.*part;
  }
  return *text != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace

int current_device() { return depth > 0 ? stack[depth - 1]->device : -1; }

bool is_usable(CUstream stream) {
  if (stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD) return true;
  return streams.contains(stream) && stream->device == current_device();
}

CUresult check(const Call& call, Need need) {
  if (call.injected() != 0) return static_cast<CUresult>(call.injected());
  if (need >= Need::init && !initialised) return CUDA_ERROR_NOT_INITIALIZED;
  if (need < Need::context) return CUDA_SUCCESS;
  if (depth == 0) return refuse(CUDA_ERROR_INVALID_CONTEXT, "no context is current");
  return state().fault.empty() ? CUDA_SUCCESS : CUDA_ERROR_LAUNCH_FAILED;
}

CUresult refuse(CUresult error, const std::string& why) {
  complain(why);
  return error;
}

}  // namespace stand_in

using namespace stand_in;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

CUresult cuGetErrorName(CUresult error, const char** name) { return describe(error, &ErrorText::name, name); }
CUresult cuGetErrorString(CUresult error, const char** text) { return describe(error, &ErrorText::text, text); }

CUresult cuInit(unsigned flags) {
  ENTER(nothing);
  if (flags != 0) return CUDA_ERROR_INVALID_VALUE;
  if (state().devices == 0) return CUDA_ERROR_NO_DEVICE;
  initialised = true;
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  ENTER(nothing);
  *version = state().driver_version;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  ENTER(init);
  *count = state().devices;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  ENTER(init);
  *device = ordinal;
  return exists(ordinal) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char* name, int length, CUdevice) {
  ENTER(init);
  std::snprintf(name, static_cast<std::size_t>(length), "stand-in (not a GPU)");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  ENTER(init);
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) {
    *value = state().capability / 10;
  } else if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) {
    *value = state().capability % 10;
  } else if (attribute == CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) {
    *value = 1;
  } else {
    return refuse(CUDA_ERROR_INVALID_VALUE, "an attribute that is not simulated");
  }
  return exists(device) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  ENTER(init);
  if (!exists(device)) return CUDA_ERROR_INVALID_DEVICE;
  *context = &contexts[device];
  (*context)->device = device;
  ++state().handles_in_use;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  ENTER(init);
  *context = depth > 0 ? stack[depth - 1] : nullptr;
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
  ENTER(init);
  if (context == nullptr) return CUDA_ERROR_INVALID_VALUE;
  if (depth == max_depth) return refuse(CUDA_ERROR_INVALID_CONTEXT, "contexts are pushed and not popped");
  stack[depth++] = context;
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  ENTER(init);
  if (depth == 0) return refuse(CUDA_ERROR_INVALID_CONTEXT, "no context to pop");
  --depth;
  if (context != nullptr) *context = stack[depth];
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
  ENTER(context);
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream* stream, unsigned) {
  ENTER(context);
  *stream = *streams.insert(new CUstream_st{current_device()}).first;
  return CUDA_SUCCESS;
}

// Its memory is kept, so that no later stream has the same handle.
CUresult cuStreamDestroy(CUstream stream) {
  ENTER(init);
  return streams.erase(stream) == 1 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuStreamSynchronize(CUstream stream) {
  ENTER_ON(stream);
  return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
  ENTER_ON(stream);
  return event != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  ENTER(context);
  ++state().handles_in_use;
  *event = new CUevent_st{current_device(), (flags & CU_EVENT_DISABLE_TIMING) == 0};
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  ENTER_ON(stream);
  if (event->device != current_device()) return refuse(CUDA_ERROR_INVALID_HANDLE, "an event of another context");
  if (event->timed) event->recorded = std::chrono::steady_clock::now();
  return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent) {
  ENTER(init);
  return state().fault.empty() ? CUDA_SUCCESS : CUDA_ERROR_LAUNCH_FAILED;
}

CUresult cuEventDestroy(CUevent event) {
  ENTER(init);
  --state().handles_in_use;
  delete event;
  return CUDA_SUCCESS;
}

// cuda.h renames this to a symbol that older drivers lack. Every driver exports the plain name.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {  // NOLINT(*-naming)
  ENTER(init);
  if (!start->timed || !end->timed) return CUDA_ERROR_INVALID_HANDLE;
  *milliseconds = std::chrono::duration<float, std::milli>(end->recorded - start->recorded).count();
  return CUDA_SUCCESS;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
