// Eigen Tensor as a release build with a thread pool has it.
#pragma once

#define EIGEN_NO_DEBUG
#define EIGEN_USE_THREADS

// g++ 12 warns about its own AVX-512 intrinsics wherever Eigen inlines them.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif

#include <Eigen/Core>
#include <unsupported/Eigen/CXX11/Tensor>

#include <string>

namespace bench {

inline std::string eigen_description() {
  const std::string version = std::to_string(EIGEN_WORLD_VERSION) + "." + std::to_string(EIGEN_MAJOR_VERSION) + "." +
                              std::to_string(EIGEN_MINOR_VERSION);
  return R"({"version": ")" + version + " with " + std::to_string(Eigen::internal::packet_traits<float>::size) +
         R"( floats a vector"})";
}

}  // namespace bench
