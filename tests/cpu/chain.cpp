// Maps of one op each run as chains. Random programs of exact ops must give the oracle's bits.
#include <doctest/doctest.h>

#include <random>
#include <tuple>
#include <vector>

#include <plait/graph/build.hpp>
#include <plait/ops/table.hpp>
#include <plait/plait.hpp>
#include <plait/testing.hpp>

using namespace plait;

namespace {

using detail::DType;
using detail::NodeRef;

template <class T>
NodeRef node_of(const Expr<T>& x) {
  return detail::ReturnTraits<Expr<T>>::nodes(x)[0];
}

template <class T>
Expr<T> op(const char* name, const detail::List<NodeRef>& operands) {
  detail::List<DType> types;
  for (const NodeRef& operand : operands) types.push_back(operand->type);
  return Expr<T>(detail::map_node(detail::op_program(name, types, detail::dtype_of<T>), operands));
}

/// It has three results, one of a narrower type. It reads values again, adds products, and has casts down and up, a
/// concat and a reduction among its maps.
template <class T>
auto random_function(unsigned seed, unsigned length) {
  using E = Expr<T>;
  const auto body = [=](E x, E y, E row, E column, Expr<std::uint8_t> bytes) {
    std::mt19937 random(seed);
    std::vector<E> values = {x, y, row, expand_dims(column, 1), scalar<T>(3), op<T>("cast", {node_of(bytes)})};
    const auto pick = [&] { return node_of(random() % 2 == 0 ? values.back() : values[random() % values.size()]); };
    for (unsigned done = 0; done < length; ++done) {
      constexpr const char* names[] = {"add",     "sub",     "mul", std::is_integral_v<T> ? "shift_right" : "div",
                                       "minimum", "maximum", "neg", "abs"};
      const auto choice = random() % 25;
      const E whole = broadcast_to(E(pick()), {x.shape(0), x.shape(1)});
      if (choice < 18) {
        values.push_back(choice % 8 < 6 ? op<T>(names[choice % 8], {pick(), pick()})
                                        : op<T>(names[choice % 8], {pick()}));
      } else if (choice < 22) {
        const NodeRef total = node_of(values.back()), product = node_of(op<T>("mul", {pick(), pick()}));
        values.push_back(choice < 20 ? op<T>(names[choice % 2], {total, product})
                                     : op<T>(names[choice % 2], {product, total}));
      } else if (choice == 22) {
        values.push_back(op<T>("cast", {node_of(op<std::int8_t>("cast", {pick()}))}));
      } else if (choice == 23) {
        values.push_back(concat({whole(range(), range(1, {})), whole(range(), range(0, 1))}, 1));
      } else {
        values.push_back(max(whole, 1, keepdims));
      }
    }
    const E first = op<T>("add", {pick(), node_of(y)});
    const E second = op<T>("sub", {node_of(op<T>("mul", {node_of(first), pick()})), node_of(x)});
    return std::tuple(first, second, op<std::uint8_t>("cast", {node_of(op<T>("add", {node_of(second), pick()}))}));
  };
  return compile(body, arg<T>("n, d"), arg<T>("n, d"), arg<T>("d"), arg<T>("n"), arg<std::uint8_t>("n, d"));
}

template <class T>
void check(unsigned seed, unsigned length, std::int64_t n, std::int64_t d) {
  INFO("seed ", seed, ", ", length, " ops on ", n, " x ", d);
  const auto function = random_function<T>(seed, length);
  Tensor<T> x = random_tensor<T>({n, d}, 1), y = random_tensor<T>({n, d}, 2);
  const Tensor<T> row = random_tensor<T>({d}, 3), column = random_tensor<T>({n}, 4);
  Tensor<std::uint8_t> bytes = random_tensor<std::uint8_t>({n, d}, 5), narrow({n, d});
  const auto [first, second, third] = function.reference(x, y, row, column, bytes);

  // The rows of the first start anywhere, and the column beside them must stay 0.
  Tensor<T> wide({n, d + 1}), dense({n, d});
  function.into(wide(range(), range(1, {})), dense, narrow)(x, y, row, column, bytes);
  CHECK(identical(wide(range(), range(1, {})), first));
  CHECK(identical(wide(range(), 0), Tensor<T>({n})));
  CHECK(identical(dense, second));
  CHECK(identical(narrow, third));

  function.into(x, y, bytes)(x, y, row, column, bytes);
  CHECK(identical(x, first));
  CHECK(identical(y, second));
  CHECK(identical(bytes, third));
}

}  // namespace

TEST_CASE_TEMPLATE("whole strips and parts of them, in place too", T, float, double, std::int16_t, std::int32_t) {
  constexpr std::int64_t widths[] = {256, 513, 1279, 3100};
  for (unsigned seed = 0; seed < 120; ++seed) check<T>(seed, seed % 20 == 0 ? 90 : seed % 13, 3, widths[seed / 3 % 4]);
}

TEST_CASE("results that are streamed") {
  check<float>(0, 0, 4200, 2001);
  // A line of this result is longer than a strip, and the last tile is shorter than a line.
  const auto squared = compile(
      [](Expr<double> x) { return op<std::uint8_t>("cast", {node_of(op<double>("mul", {node_of(x), node_of(x)}))}); },
      arg<double>("n"));
  const Tensor<double> roots = random_tensor<double>({4096 * 2100 + 40}, 1, 1, 15);
  Tensor<std::uint8_t> squares({roots.size() + 64});
  squared.into(squares(range(1, roots.size() + 1)))(roots);
  CHECK(identical(squares, Tensor<std::uint8_t>(pad(cast<std::uint8_t>(roots * roots), 0, 1, 63, 0))));

  for (const std::int64_t d : {127, 250}) {
    const auto function = compile(
        [](Expr<double> x, Expr<double> row) {
          return op<double>("sub", {node_of(op<double>("abs", {node_of(x)})), node_of(row)});
        },
        arg<double>("n, d"), arg<double>("d"));
    const Tensor<double> x = random_tensor<double>({1'100'000 / d, d}, 1), row = random_tensor<double>({d}, 2);
    CHECK(identical(function(x, row), function.reference(x, row)));
  }
}
