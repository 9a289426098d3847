// Steps that are written as a user would: statements of several ops, and custom operators. Each costs a block to
// compile, so they take one type of each width, and double.
#include <algorithm>

#include <plait/graph/custom.hpp>
#include <plait/plait.hpp>

#include "builder.hpp"

namespace trials {
namespace {

constexpr auto three_results = elementwise<"three">([](auto x, auto y) {
  const auto both = x * y;
  return std::tuple(both + x, both - y, x > y);
});

constexpr auto doubled =
    elementwise<"doubled">([](auto x) { return x + x; }).with_gradient([](auto g, auto, auto) { return g * 2; });

/// The largest element, and how often it comes.
constexpr auto peak = reduction<"peak">(
    [](std::int64_t) { return std::tuple(INT64_MIN, std::int32_t{0}); },
    [](auto state, auto x) {
      const auto [top, count] = state;
      return std::tuple(maximum(top, x), where(x > top, 1, count + cast<std::int32_t>(x == top)));
    },
    [](auto a, auto b) {
      const auto top = maximum(get<0>(a), get<0>(b));
      return std::tuple(top, where(get<0>(a) == top, get<1>(a), 0) + where(get<0>(b) == top, get<1>(b), 0));
    });

/// Moves each element one place on, in row-major order. It may do so in place.
class Rotation final : public Opaque {
 public:
  explicit Rotation(bool in_place) : Opaque("rotation", 1) {
    stays_on_host = true;
    if (in_place) reuses = {0};
  }

  void prepare(Device /*device*/) const override {}
  void run(const Invocation& call) const override {
    const Buffer &from = call.arguments[0], &to = call.results[0];
    const int64_t width = size_of(to.type), bytes = element_count(to.shape) * width;
    if (bytes == 0) return;
    std::memmove(to.data, from.data, static_cast<std::size_t>(bytes));
    std::rotate(to.data, to.data + bytes - width, to.data + bytes);
  }
};

template <class T>
Built statement_on(Builder& b, const Built& first) {
  const bool stays_small = b.style() == Style::portable || b.style() == Style::smooth;
  const auto ready = [&](const Built& given) { return stays_small ? b.tamed(given) : given; };
  const Built left = ready(as(first, dtype_of<T>)), right = ready(b.fitted(as(b.other(), dtype_of<T>), first.shape()));
  const Expr<T> x(left.node), y(right.node);
  const double bound = 3 * (left.bound + 1) * (right.bound + 1);
  switch (b.random.below(4)) {
    case 0:
      return {node_of(x * 3 + 1), bound};
    case 1:
      return {node_of(x * y - x), bound};
    case 2:
      return {node_of(maximum(x, y * 3 + 1) * 2), 4 * bound};
    default:
      const auto [one, other, is_larger] = three_results(x, y);
      if (b.style() == Style::smooth || b.random.one_in(2)) return plus({node_of(one), bound}, {node_of(other), bound});
      return {op_node("where", {node_of(is_larger), node_of(one), node_of(other)}), bound};
  }
}

}  // namespace

Built statement(Builder& b, const Built& x) {
  if (x.type() == DType::f64) return statement_on<double>(b, x);
  if (size_of(x.type()) == 1) return statement_on<std::uint8_t>(b, x);
  if (size_of(x.type()) == 2) return statement_on<f16>(b, x);
  return size_of(x.type()) == 4 ? statement_on<float>(b, x) : statement_on<int64_t>(b, x);
}

Built custom_op(Builder& b, const Built& x) {
  const int kind = b.random.below(3);
  if (kind == 0 || b.style() == Style::smooth) {
    const Built wide = as(x, DType::f64);
    return {node_of(doubled(Expr<double>(wide.node))), 2 * wide.bound};
  }
  if (kind == 1 && b.style() == Style::exact) {
    return {call_nodes(make<const Rotation>(b.random.one_in(2)), {x.node, x.node})[0], x.bound};
  }
  const auto [top, count] = peak(Expr<int64_t>(as(x, DType::i64).node), b.some_axes(x.rank()));
  return b.random.one_in(2) ? Built{node_of(count)} : plus({node_of(top)}, as({node_of(count)}, DType::i64));
}

}  // namespace trials
