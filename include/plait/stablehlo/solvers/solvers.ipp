#pragma once

#if !__has_include(<Eigen/Cholesky>)
#error "<plait/stablehlo.hpp> needs Eigen 3.4 or later: use the package plait-stablehlo, or add Eigen's include folder"
#endif

// g++ 12 warns falsely inside its own AVX-512 intrinsics.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <Eigen/Cholesky>
#pragma GCC diagnostic pop

#include <plait/core/config.hpp>
#include <plait/stablehlo/solvers/solvers.hpp>

namespace plait::detail::hlo {
namespace solving {

template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

template <class T>
bool factorise(T* matrix, std::int64_t order) {
  Eigen::Map<Matrix<T>> mapped(matrix, order, order);
  return Eigen::LLT<Eigen::Ref<Matrix<T>>>(mapped).info() == Eigen::Success;
}

/// From the right, because with AVX-512 Eigen 5's solve from the left crashes if `malloc` fails.
template <class T>
void solve(const T* matrix, std::int64_t order, T* rows, std::int64_t count) {
  Eigen::Map<Matrix<T>> sides(rows, count, order);
  const Eigen::Map<const Matrix<T>> lower(matrix, order, order);
  lower.transpose().template triangularView<Eigen::Upper>().template solveInPlace<Eigen::OnTheRight>(sides);
}

}  // namespace solving

PLAIT_API bool factorise_lower(float* matrix, std::int64_t order) { return solving::factorise(matrix, order); }
PLAIT_API bool factorise_lower(double* matrix, std::int64_t order) { return solving::factorise(matrix, order); }
PLAIT_API bool factorise_lower(std::complex<double>* matrix, std::int64_t order) {
  return solving::factorise(matrix, order);
}

PLAIT_API void solve_lower(const float* matrix, std::int64_t order, float* rows, std::int64_t count) {
  solving::solve(matrix, order, rows, count);
}
PLAIT_API void solve_lower(const double* matrix, std::int64_t order, double* rows, std::int64_t count) {
  solving::solve(matrix, order, rows, count);
}
PLAIT_API void solve_lower(const std::complex<double>* matrix, std::int64_t order, std::complex<double>* rows,
                           std::int64_t count) {
  solving::solve(matrix, order, rows, count);
}

}  // namespace plait::detail::hlo
