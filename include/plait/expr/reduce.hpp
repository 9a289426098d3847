// Reductions and the running sum.
#pragma once

#include <plait/expr/elementwise.hpp>

namespace plait {
namespace detail {

/// The type that arithmetic on T is done in.
template <class T>
using ComputeOf = std::conditional_t<Half<T>, float, T>;

/// The type of a sum or product of T.
template <class T>
using TotalOf =
    std::conditional_t<Floating<T>, T, std::conditional_t<Integer<T> && std::is_unsigned_v<T>, std::uint64_t, int64_t>>;

template <class X>
concept LazyFloating = Lazy<X> && Floating<ValueOf<X>>;

/// What `var` takes from the number of elements before it divides.
struct Correction {
  int64_t count = 0;
};

NodeRef reduce_over(const char* op, const Reducer& reducer, NodeRef source, const AxesArgument& axes, KeepDims keep);
NodeRef locate_over(const char* op, const Reducer& reducer, NodeRef source, const AxesArgument& axes, KeepDims keep);
/// How many elements of `source` go into each result, less the correction, and at least 0.
Dim count_over(const char* op, const Node& source, const AxesArgument& axes, Correction correction = {});

/// Reduces with an accumulator of type `A`.
template <class R, class A, class X>
Reduced<A> reduce_as(const char* op, X&& x, const AxesArgument& axes, KeepDims keep) {
  return Reduced<A>(reduce_over(op, reducer_of<R, A>(), node_of(as_type<A>(static_cast<X&&>(x))), axes, keep));
}

template <class R, class X>
Reduced<TotalOf<ValueOf<X>>> total_of(const char* op, X&& x, const AxesArgument& axes, KeepDims keep) {
  using Total = TotalOf<ValueOf<X>>;
  return as_type<Total>(reduce_as<R, ComputeOf<Total>>(op, static_cast<X&&>(x), axes, keep));
}

/// The sum of `x` over the count, rounded once to `Result`.
template <class Result, class A>
Reduced<Result> average_of(const char* op, const Expr<A>& x, const AxesArgument& axes, KeepDims keep,
                           Correction correction = {}) {
  return as_type<Result>(reduce_as<Sum, A>(op, x, axes, keep) / count_over(op, *node_of(x), axes, correction));
}

/// Two passes, because the mean of the squares less the square of the mean cancels.
template <class Result, class A>
Reduced<Result> variance_of(const Expr<A>& x, const AxesArgument& axes, KeepDims keep, Correction correction) {
  const Expr<A> squares = make_statement<SquaredDifference, A>(x, average_of<A>("var", x, axes, keepdims));
  return average_of<Result>("var", squares, axes, keep, correction);
}

}  // namespace detail

// Each reduction takes one axis, a list of them, or none for all; and then perhaps `keepdims`. It gives an Expr.
#define PLAIT_OVER_AXES const detail::AxesArgument &axes = detail::AxesArgument::every(), detail::KeepDims keep = {}

/// Integers and bools add up in 64 bits.
template <detail::Lazy X>
auto sum(X&& x, PLAIT_OVER_AXES) {
  return detail::total_of<detail::Sum>("sum", static_cast<X&&>(x), axes, keep);
}

template <detail::Lazy X>
auto prod(X&& x, PLAIT_OVER_AXES) {
  return detail::total_of<detail::Prod>("prod", static_cast<X&&>(x), axes, keep);
}

template <detail::Lazy X>
auto min(X&& x, PLAIT_OVER_AXES) {
  return detail::reduce_as<detail::Min, detail::ValueOf<X>>("min", x, axes, keep);
}

template <detail::Lazy X>
auto max(X&& x, PLAIT_OVER_AXES) {
  return detail::reduce_as<detail::Max, detail::ValueOf<X>>("max", x, axes, keep);
}

/// Whether some element is not zero.
template <detail::Lazy X>
auto any(X&& x, PLAIT_OVER_AXES) {
  return detail::reduce_as<detail::Any, bool>("any", static_cast<X&&>(x), axes, keep);
}

/// Whether no element is zero.
template <detail::Lazy X>
auto all(X&& x, PLAIT_OVER_AXES) {
  return detail::reduce_as<detail::All, bool>("all", static_cast<X&&>(x), axes, keep);
}

/// The row-major position, among the reduced axes, of the first minimum.
template <detail::Lazy X>
auto argmin(X&& x, PLAIT_OVER_AXES) {
  const detail::Reducer& reducer = detail::reducer_of<detail::ArgMin, detail::ValueOf<X>>();
  return detail::Reduced<std::int64_t>(detail::locate_over("argmin", reducer, detail::node_of(x), axes, keep));
}

template <detail::Lazy X>
auto argmax(X&& x, PLAIT_OVER_AXES) {
  const detail::Reducer& reducer = detail::reducer_of<detail::ArgMax, detail::ValueOf<X>>();
  return detail::Reduced<std::int64_t>(detail::locate_over("argmax", reducer, detail::node_of(x), axes, keep));
}

template <detail::LazyFloating X>
auto mean(X&& x, PLAIT_OVER_AXES) {
  using A = detail::ComputeOf<detail::ValueOf<X>>;
  return detail::average_of<detail::ValueOf<X>, A>("mean", detail::as_type<A>(static_cast<X&&>(x)), axes, keep);
}

/// As the last argument of `var`, divides by `n - count`; 1 gives the sample variance.
constexpr detail::Correction correction(detail::Whole auto count) { return {detail::saturated(count)}; }

template <detail::LazyFloating X>
auto var(X&& x, PLAIT_OVER_AXES, detail::Correction less = {}) {
  using A = detail::ComputeOf<detail::ValueOf<X>>;
  return detail::variance_of<detail::ValueOf<X>, A>(detail::as_type<A>(static_cast<X&&>(x)), axes, keep, less);
}
template <detail::LazyFloating X>
auto var(X&& x, const detail::AxesArgument& axes, detail::Correction less) {
  return var(static_cast<X&&>(x), axes, {}, less);
}
template <detail::LazyFloating X>
auto var(X&& x, detail::Correction less) {
  return var(static_cast<X&&>(x), detail::AxesArgument::every(), {}, less);
}

#define PLAIT_NEEDS_FLOATS PLAIT_REFUSE("this needs floating elements: convert with cast<float>(x)")

template <detail::Lazy X>
Expr<detail::ValueOf<X>> mean(X&&, PLAIT_OVER_AXES) PLAIT_NEEDS_FLOATS;
template <detail::Lazy X>
Expr<detail::ValueOf<X>> var(X&&, PLAIT_OVER_AXES, detail::Correction = {}) PLAIT_NEEDS_FLOATS;

#undef PLAIT_OVER_AXES

/// The running sum along `axis`, with the type that `sum` has.
template <detail::Lazy X>
Expr<detail::TotalOf<detail::ValueOf<X>>> cumsum(X&& x, detail::AxisArgument axis) {
  using Total = detail::TotalOf<detail::ValueOf<X>>;
  using A = detail::ComputeOf<Total>;
  const detail::NodeRef terms = detail::node_of(detail::as_type<A>(static_cast<X&&>(x)));
  return detail::as_type<Total>(Expr<A>(detail::scan_node("cumsum", detail::sum_with_loops<A>(), terms, axis.value)));
}

/// The running sum of all elements, in row-major order.
template <detail::Lazy X>
auto cumsum(const X& x) {
  return cumsum(Expr<detail::ValueOf<X>>(detail::reshape_node(detail::node_of(x), {-1})), 0);
}

}  // namespace plait
