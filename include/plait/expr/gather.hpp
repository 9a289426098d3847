// Ops that are steered by a tensor of integers: take and segment_sum.
#pragma once

#include <plait/expr/reduce.hpp>

namespace plait {
namespace detail {

template <class X>
concept LazyInteger = Lazy<X> && Integer<ValueOf<X>>;

/// Turns an index into a position in [0, size): a negative one counts from the end, and the rest is clamped.
struct PositionInRange {
  template <class Index, class Size>
  PLAIT_INLINE auto operator()(const Index& index, const Size& size) const {
    const auto wide = plait::cast<int64_t>(index);
    const auto last = size - 1;
    if constexpr (std::is_signed_v<ValueOf<Index>>) {
      // The sign as a mask has the width of the index, which a bool among narrower operands would not.
      return plait::maximum(plait::minimum(wide + (size & (wide >> 63)), last), 0);
    } else {
      // An unsigned index is negative here only if it is huge.
      return plait::where(wide < 0, last, plait::minimum(wide, last));
    }
  }
};

}  // namespace detail

/// The slices of `x` along `axis` that `indices` name; the axes of `indices` take the place of that one.
template <detail::Lazy X, detail::LazyInteger Indices>
Expr<detail::ValueOf<X>> take(const X& x, Indices&& indices, detail::AxisArgument axis) {
  const detail::NodeRef source = detail::node_of(x);
  const Dim& size = source->shape[detail::resolve_axis("take", axis.value, source->rank())];
  const auto positions = elementwise(detail::PositionInRange{})(
      static_cast<Indices&&>(indices), Expr<std::int64_t>(detail::value_node<std::int64_t>("take", size)));
  return Expr<detail::ValueOf<X>>(detail::take_node(source, detail::node_of(positions), axis.value));
}

/// Row k of the result, which has `count` rows, is the sum of the rows of `values` whose id is k.
template <detail::Lazy X, detail::LazyInteger Ids>
Expr<detail::TotalOf<detail::ValueOf<X>>> segment_sum(X&& values, Ids&& ids, const Dim& count) {
  using Total = detail::TotalOf<detail::ValueOf<X>>;
  using A = detail::ComputeOf<Total>;
  const detail::NodeRef terms = detail::node_of(detail::as_type<A>(static_cast<X&&>(values)));
  const detail::NodeRef rows = detail::node_of(ids);
  return detail::as_type<Total>(
      Expr<A>(detail::scatter_node("segment_sum", detail::sum_with_loops<A>(), terms, rows, count)));
}

template <detail::Lazy X, detail::Lazy Indices>
Expr<detail::ValueOf<X>> take(const X&, Indices&&, detail::AxisArgument)
    PLAIT_REFUSE("the indices of take are a tensor of integers");
template <detail::Lazy X, detail::Lazy Ids>
Expr<detail::ValueOf<X>> segment_sum(X&&, Ids&&, const Dim&)
    PLAIT_REFUSE("the ids of segment_sum are a tensor of integers");

}  // namespace plait
