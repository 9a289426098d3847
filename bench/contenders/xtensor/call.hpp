// xtensor's side, written for speed: xsimd, ranks known at compile time, no check for aliasing, reductions done at
// once, and every value that is used twice evaluated once, into memory that is allocated beforehand. It has one thread.
#pragma once

#define XTENSOR_USE_XSIMD

// g++ 12 warns about its own AVX-512 intrinsics wherever they are inlined.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif

#include <array>
#include <xtensor/xadapt.hpp>
#include <xtensor/xmath.hpp>
#include <xtensor/xnoalias.hpp>
#include <xtensor/xsort.hpp>
#include <xtensor/xtensor.hpp>
#include <xtensor/xview.hpp>

#include "../peer_call.hpp"

namespace bench::xtensor {

inline constexpr auto at_once = xt::evaluation_strategy::immediate;

template <class T, std::size_t Rank>
auto adapted(T* data, const std::array<std::size_t, Rank>& shape) {
  // As an rvalue, the pointer is kept by value.
  return xt::adapt(+data, xt::compute_size(shape), xt::no_ownership(), shape);
}

class Call {
 public:
  explicit Call(const Request& request) : inputs_(request.inputs), outputs_(request.outputs) {}

  template <std::size_t Rank, class T = float>
  auto in(int at) const {
    return adapted(inputs_[at].as<T>(), shape_of<Rank>(inputs_[at]));
  }
  template <std::size_t Rank, class T = float>
  auto out(int at = 0) const {
    return adapted(outputs_[at].as<T>(), shape_of<Rank>(outputs_[at]));
  }

  /// Evaluates `value` into scratch.
  template <std::size_t Rank, class T = float>
  auto keep(const auto& value) {
    std::array<std::size_t, Rank> shape{};
    std::copy(value.shape().begin(), value.shape().end(), shape.begin());
    auto kept = adapted(scratch.take<T>(static_cast<std::int64_t>(value.size())), shape);
    xt::noalias(kept) = value;
    return kept;
  }

  Scratch scratch;

 private:
  /// The last axis takes all that the others leave.
  template <std::size_t Rank>
  static std::array<std::size_t, Rank> shape_of(const Array& array) {
    std::array<std::size_t, Rank> shape{};
    std::copy_n(array.sizes, Rank, shape.begin());
    for (const std::int64_t size : array.shape().subspan(Rank)) shape[Rank - 1] *= static_cast<std::size_t>(size);
    return shape;
  }

  const Array *inputs_, *outputs_;
};

void set(auto&& target, const auto& value) { xt::noalias(target) = value; }

/// Calls `action` with a row of each matrix. xtensor vectorises only what is contiguous and does not broadcast.
void by_rows(const auto& action, auto&& first, auto&&... others) {
  const auto row_of = [](auto& matrix, std::size_t row) {
    return adapted(matrix.data() + row * matrix.shape()[1], std::array{matrix.shape()[1]});
  };
  for (std::size_t row = 0; row < first.shape()[0]; ++row) action(row_of(first, row), row_of(others, row)...);
}

/// The part of a dense tensor that starts `offset` elements in.
auto run_of(auto&& tensor, std::size_t offset, std::size_t count) {
  return adapted(tensor.data() + offset, std::array{count});
}

auto total(const auto& values) { return xt::sum(values, at_once)(); }

/// Those of workloads.hpp, and of applied_workloads.hpp.
std::span<const Form<Call>> classic_forms();
std::span<const Form<Call>> applied_forms();

}  // namespace bench::xtensor
