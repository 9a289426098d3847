// Pools, allocations and copies.
#include <cstring>

#include "driver.hpp"
#include "memory.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
struct CUmemPoolHandle_st {
  int device;
};

using namespace stand_in;

namespace {

/// While idle, allocations are only numbers, from here up.
constexpr CUdeviceptr first_idle_address = CUdeviceptr{1} << 60;

// NOLINTNEXTLINE(performance-no-int-to-ptr)
char* pointer(CUdeviceptr address) { return reinterpret_cast<char*>(address); }

CUresult allocate(CUdeviceptr* address, std::size_t bytes, int device) {
  if (bytes == 0) return refuse(CUDA_ERROR_INVALID_VALUE, "an allocation of 0 bytes");
  if (state().idle) {
    static CUdeviceptr next = first_idle_address;
    *address = next;
    next += (bytes + 255) / 256 * 256;
    return CUDA_SUCCESS;
  }
  *address = reinterpret_cast<CUdeviceptr>(memory::allocate(device, bytes));
  return *address != 0 ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult release(CUdeviceptr address) {
  if (address >= first_idle_address || memory::release(pointer(address))) return CUDA_SUCCESS;
  return refuse(CUDA_ERROR_INVALID_VALUE, "a free of what is not an allocation");
}

constexpr int host = -1;

bool open_on(int device, const void* data, std::size_t bytes) {
  const auto* const address = static_cast<const char*>(data);
  if (memory::device_of(address, device == host ? 0 : bytes) != device) return false;
  return device == host || memory::open(address, device) == nullptr;
}

CUresult copy(void* to, int to_device, const void* from, int from_device, std::size_t bytes) {
  if (state().idle || bytes == 0) return CUDA_SUCCESS;
  const bool is_valid = open_on(to_device, to, bytes) && open_on(from_device, from, bytes);
  if (is_valid) std::memmove(to, from, bytes);
  memory::close_all();
  return is_valid ? CUDA_SUCCESS : refuse(CUDA_ERROR_INVALID_VALUE, "a copy outside a buffer, or on the wrong device");
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) {
  ENTER(init);
  const CUmemLocation location = properties->location;
  if (properties->allocType != CU_MEM_ALLOCATION_TYPE_PINNED || location.type != CU_MEM_LOCATION_TYPE_DEVICE ||
      location.id < 0 || location.id >= state().devices) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  ++state().handles_in_use;
  *pool = new CUmemPoolHandle_st{location.id};
  return CUDA_SUCCESS;
}

CUresult cuMemPoolSetAttribute(CUmemoryPool, CUmemPool_attribute attribute, void*) {
  ENTER(init);
  return attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemPoolTrimTo(CUmemoryPool, std::size_t) {
  ENTER(init);
  return CUDA_SUCCESS;
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, std::size_t bytes, CUmemoryPool pool, CUstream stream) {
  ENTER_ON(stream);
  return allocate(address, bytes, pool->device);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  ENTER_ON(stream);
  return release(address);
}

CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
  ENTER(context);
  *total = static_cast<std::size_t>(state().memory);
  *free = memory::room_on(current_device());
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  ENTER(context);
  return allocate(address, bytes, current_device());
}

CUresult cuMemFree(CUdeviceptr address) {
  ENTER(context);
  return release(address);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, std::size_t bytes, CUstream stream) {
  ENTER_ON(stream);
  return copy(pointer(to), current_device(), from, host, bytes);
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  ENTER_ON(stream);
  return copy(to, host, pointer(from), current_device(), bytes);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  ENTER_ON(stream);
  return copy(pointer(to), current_device(), pointer(from), current_device(), bytes);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context,
                           std::size_t bytes, CUstream stream) {
  ENTER_ON(stream);
  return copy(pointer(to), to_context->device, pointer(from), from_context->device, bytes);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, std::size_t bytes, CUstream stream) {
  ENTER_ON(stream);
  if (state().idle || bytes == 0) return CUDA_SUCCESS;
  if (!open_on(current_device(), pointer(to), bytes))
    return refuse(CUDA_ERROR_INVALID_VALUE, "a fill outside a buffer");
  std::memset(pointer(to), value, bytes);
  memory::close_all();
  return CUDA_SUCCESS;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
