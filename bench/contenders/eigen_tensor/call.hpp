// Eigen Tensor's side, written for speed: a thread pool, aligned maps, axes known at compile time so that reductions
// and broadcasts vectorise, and every value that is used twice evaluated once, into memory that is allocated
// beforehand.
#pragma once

#include <algorithm>

#include "../../eigen_tensor.hpp"
#include "../peer_call.hpp"

namespace bench::eigen {

using Eigen::Index;
using One = Eigen::type2index<1>;
template <int... Axes>
using Along = Eigen::IndexList<Eigen::type2index<Axes>...>;
template <int Rank, class T = float>
using Map = Eigen::TensorMap<Eigen::Tensor<T, Rank, Eigen::RowMajor>, Eigen::Aligned>;

template <class... Sizes>
Eigen::array<Index, sizeof...(Sizes)> list(Sizes... sizes) {
  return {static_cast<Index>(sizes)...};
}

class Call {
 public:
  explicit Call(const Request& request)
      : pool_(request.threads), device_(&pool_, request.threads), inputs_(request.inputs), outputs_(request.outputs) {}

  /// The last axis takes all that the others leave.
  template <int Rank, class T = float>
  Map<Rank, T> in(int at) const {
    return map<Rank, T>(inputs_[at]);
  }
  template <int Rank, class T = float>
  Map<Rank, T> out(int at = 0) const {
    return map<Rank, T>(outputs_[at]);
  }
  template <class T = float, class... Sizes>
  Map<sizeof...(Sizes), T> spare(Sizes... sizes) {
    return {scratch.take<T>((Index{sizes} * ...)), list(sizes...)};
  }

  /// Evaluates `value` on the pool.
  template <class Target>
  Target set(Target target, const auto& value) const {
    target.device(device_) = value;
    return target;
  }

  Scratch scratch;

 private:
  template <int Rank, class T>
  static Map<Rank, T> map(const Array& array) {
    Eigen::array<Index, Rank> sizes{};
    std::copy_n(array.sizes, Rank, sizes.begin());
    for (const Index size : array.shape().subspan(Rank)) sizes[Rank - 1] *= size;
    return {array.as<T>(), sizes};
  }

  Eigen::ThreadPool pool_;
  Eigen::ThreadPoolDevice device_;
  const Array *inputs_, *outputs_;
};

inline auto as_column(Index rows) {
  Eigen::IndexList<Index, One> shape;
  shape.set(0, rows);
  return shape;
}

inline auto as_row(Index columns) {
  Eigen::IndexList<One, Index> shape;
  shape.set(1, columns);
  return shape;
}

/// `values` as each row, or as each column, of a matrix like `x`. Both outlive the expression.
auto rows_of(const auto& values, const auto& x) {
  return values.reshape(as_row(x.dimension(1))).broadcast(as_column(x.dimension(0)));
}
auto columns_of(const auto& values, const auto& x) {
  return values.reshape(as_column(x.dimension(0))).broadcast(as_row(x.dimension(1)));
}

/// Those of workloads.hpp, and of applied_workloads.hpp.
std::span<const Form<Call>> classic_forms();
std::span<const Form<Call>> applied_forms();

}  // namespace bench::eigen
