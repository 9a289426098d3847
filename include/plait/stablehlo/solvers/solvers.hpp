// Dense linear algebra on matrices that lie column after column. Only this folder knows Eigen.
#pragma once

#include <complex>
#include <cstdint>

namespace plait::detail::hlo {

/// Replaces the lower triangle by its Cholesky factor, and reads no other. False if it is not positive definite.
bool factorise_lower(float* matrix, std::int64_t order);
bool factorise_lower(double* matrix, std::int64_t order);
bool factorise_lower(std::complex<double>* matrix, std::int64_t order);

/// Replaces each of `count` rows b by the x that the lower triangle takes to b.
void solve_lower(const float* matrix, std::int64_t order, float* rows, std::int64_t count);
void solve_lower(const double* matrix, std::int64_t order, double* rows, std::int64_t count);
void solve_lower(const std::complex<double>* matrix, std::int64_t order, std::complex<double>* rows,
                 std::int64_t count);

}  // namespace plait::detail::hlo
