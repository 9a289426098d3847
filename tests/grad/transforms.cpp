// grad, value_and_grad, vjp and check_gradients as a user meets them, with custom operators and with mistakes.
#include <doctest/doctest.h>

#include <cmath>
#include <plait/grad.hpp>
#include <plait/testing.hpp>
#include <string>
#include <tuple>

using namespace plait;
using doctest::Contains;

namespace {

using E = Expr<double>;

Tensor<double> input(const Shape& shape, unsigned seed = 1) { return random_tensor<double>(shape, seed, 0.2, 0.9); }

constexpr auto dot = [](const E& a, const E& b) { return sum(a * b); };
constexpr auto cube = [](const E& v) { return v * v * v; };

}  // namespace

TEST_CASE("a gradient is by the chosen arguments, and by no other use of their tensors") {
  const Tensor<double> x = input({2, 3}), w = input({3}, 2);
  CHECK(allclose(grad(dot)(x, w), broadcast_to(w, {2, 3})));
  CHECK(allclose(grad<1, 0>(dot)(x, w), eval(sum(x, 0), broadcast_to(w, {2, 3}))));
  CHECK(allclose(grad(dot)(w, w), w));
  CHECK(allclose(grad([&](const E& v) { return dot(v, w); })(w), w));
  CHECK(identical(grad<1>([](const E& v, const E&) { return sum(v); })(x, w), Tensor<double>({3})));
  const auto along = [](int axis, const E& v, const Expr<int>& picks) { return sum(take(v, picks, axis)); };
  CHECK(allclose(grad<1>(along)(0, w, Tensor<int>({2}, {2, 2})), Tensor<double>({3}, {0, 0, 2})));
}

TEST_CASE("gradients nest, and an inner one does not see the outer argument as its own") {
  CHECK(grad(cube)(2.0).item() == 12);
  CHECK(grad(grad(cube))(2.0).item() == 12);
  CHECK(grad(grad(grad(cube)))(2.0).item() == 6);
  const auto outer = [](const E& x) { return x * grad([&](const E& y) { return x + y; })(x); };
  CHECK(grad(outer)(5.0).item() == 1);
}

TEST_CASE("value_and_grad gives the values and then the gradients") {
  const Tensor<double> x = input({4});
  const auto [loss, peak, slope] = value_and_grad([](const E& v) { return std::pair(dot(v, v), argmax(v)); })(x);
  CHECK(allclose(loss, dot(x, x)));
  CHECK(peak.item() == argmax(x).item());
  CHECK(allclose(slope, x + x));
}

TEST_CASE("a pullback outlives its call, and can be used again") {
  const Tensor<double> a = input({3}), b = input({3}, 2), g = input({3}, 3);
  const auto [outputs, pull] = vjp([](const E& p, const E& q) { return std::tuple(p * q, sum(q)); }, a, b);
  CHECK(allclose(std::get<0>(outputs), a * b));
  CHECK(allclose(pull(g, 0), eval(g * b, g * a)));
  CHECK(allclose(pull(g, 2), eval(g * b, g * a + 2)));
  CHECK_THROWS_WITH(pull(2, 2), "vjp: output 0 is [3], but its cotangent is []");
  CHECK_THROWS_WITH(pull(input({4}), 2), Contains("vjp: output 0 is [3], but its cotangent is [4]: axis 0"));
}

TEST_CASE("the gradient of a Function is a Function, with one plan for all sizes") {
  const auto loss = compile(dot, arg<double>("..., d"), arg<double>("d"));
  const Function<std::tuple<Tensor<double>, Tensor<double>>(Tensor<double>, Tensor<double>)> both =
      value_and_grad<1>(loss);
  const auto by_x = grad(loss);
  for (const Shape& shape : {Shape{2, 3}, Shape{1, 1}, Shape{0, 2}, Shape{70, 33}}) {
    const Tensor<double> x = input(shape), w = input({shape[1]}, 2);
    const std::int64_t plans = stats().plans;
    const auto results = both(x, w);
    CHECK(stats().plans - plans == (shape[0] == 2 ? 1 : 0));
    CHECK(allclose(results, eval(dot(x, w), sum(x, 0))));
    CHECK(allclose(by_x(x, w), broadcast_to(w, shape)));
  }
  CHECK_THROWS_WITH(grad(Function<Tensor<double>(double)>()), Contains("this Function is empty"));
}

TEST_CASE("a gradient keeps the shape checks of its function") {
  const auto slope =
      compile(grad([](const E& a, const E& b) { return sum(a + b); }), arg<double>("n"), arg<double>("m"));
  CHECK_THROWS_WITH(slope(input({3}), input({4})), Contains("add: cannot broadcast [n] with [m]"));
}

TEST_CASE("a gradient outside compile does not plan again for new sizes or scalars") {
  const auto scaled = [](const E& w, const E& x, double factor) { return mean(w * x * factor); };
  eval(grad(scaled)(input({3}), input({2, 3}), 2));
  const std::int64_t plans = stats().plans;
  eval(grad(scaled)(input({5}), input({5, 5}), 1));
  eval(grad(scaled)(input({7}), input({0, 7}), 0));
  CHECK(stats().plans == plans);
}

TEST_CASE("a long chain neither recurses nor grows faster than its length") {
  const auto chain = [](const E& x) {
    E v = x;
    for (int step = 0; step < 20'000; ++step) v = v * v;
    return v;
  };
  CHECK(detail::graph_of({detail::node_of(grad(chain)(1.0))}).nodes.size() < 100'000);
}

TEST_CASE("mistakes") {
  const Tensor<double> x = input({3});
  CHECK_THROWS_WITH(grad(cube)(x), "grad: the function must give a scalar, not [3]: sum it, or use vjp");
  CHECK_THROWS_WITH(grad([](const E& v) { return sum(eval(v + v)); })(x), Contains("would cut its gradient off"));
}

TEST_CASE("an elementwise body is differentiated, with all of its results") {
  constexpr auto polar = elementwise([](auto r, auto angle) {
    const auto reach = r * cast<double>(cast<int>(angle * 4) + 1);
    return std::tuple(reach * angle, angle > r, reach + r * r);
  });
  CHECK(check_gradients(polar, input({2, 3}), input({3}, 2)));
}

TEST_CASE("a rule replaces the derivative of an elementwise op, at every order") {
  static constexpr auto straight_through = elementwise<"straight_through">([](auto v) {
                                             return round(v);
                                           }).with_gradient([](auto g, auto, auto) { return g; });
  const auto squared = [](const E& v) { return square(straight_through(v)); };
  CHECK(grad(squared)(2.25).item() == 4);
  CHECK(grad(grad(squared))(2.25).item() == 2);
}

TEST_CASE("a composite is seen through, unless it has a rule") {
  constexpr auto norm = composite<"norm">([](const E& v) { return sqrt(dot(v, v)); });
  const Tensor<double> x = input({4});
  CHECK(check_gradients(norm, x));
  CHECK(check_gradients(norm.with_gradient([](const E& g, const E& y, const E& v) { return g * v / y; }), x));
}

TEST_CASE("a custom reduction needs a rule, whatever its name") {
  constexpr auto squares = reduction<"sum">([](auto zero) { return zero; }, [](auto s, auto v) { return s + v * v; },
                                            [](auto a, auto b) { return a + b; });
  const Tensor<double> x = input({2, 3});
  CHECK_THROWS_WITH(grad(squares)(x), "grad: sum has no gradient: give it one with with_gradient");
  CHECK(allclose(grad([&](const E& v, const E& w) { return squares(w) * sum(v); })(1.0, x), dot(x, x)));
  constexpr auto ruled =
      squares.with_gradient([](const E& g, const E&, const E& v, const auto&) { return g * (v + v); });
  CHECK(check_gradients(ruled, x, 1));
}

TEST_CASE("check_gradients catches a wrong rule, and says where") {
  constexpr auto cubed = composite<"cubed">(cube);
  const Tensor<double> x({3}, {0, 2, 1});
  const auto wrong = cubed.with_gradient([](const E& g, const E&, const E& v) { return g * v * v; });
  const Comparison verdict = check_gradients([&](int, const E& v) { return wrong(v); }, 0, x);
  CHECK_FALSE(verdict);
  CHECK(verdict.message().starts_with("order 1, argument 1: 2 of 3 elements differ; the worst, at [1], is "));

  const auto shallow =
      cubed.with_gradient([](const E& g, const E&, const E& v) { return g * stop_gradient(3 * v) * v; });
  CHECK(check_gradients({.order = 1}, shallow, x));
  CHECK(check_gradients(shallow, x).message().starts_with("order 2, argument 0: "));

  CHECK_FALSE(check_gradients([](const E& v) { return sqrt(v); }, Tensor<double>({1}, {-1})));
  CHECK(check_gradients([](const Expr<float>& v) { return v * v; }, random_tensor<float>({5})));
}

TEST_CASE("the shapes that a cotangent's or a rule's broadcast requires are checked") {
  const auto pulled = compile(
      [](auto x, auto g) { return vjp([](const E& v) { return v + v; }, x).second(broadcast_to(g, x.shape())); },
      arg<double>("2, n"), arg<double>("m"));
  CHECK(pulled(input({2, 3}), Tensor<double>({3}, {1, 2, 3}))(1, 2) == 6);
  CHECK_THROWS_WITH(pulled(input({2, 3}), input({2})), Contains("cannot broadcast"));

  constexpr auto first =
      composite<"first">([](auto x, auto /*g*/) { return x; }).with_gradient([](auto, auto, auto x, auto g) {
        return std::tuple(broadcast_to(g, x.shape()), g);
      });
  const auto ruled = compile([&](auto x, auto g) { return grad([&](const E& v) { return sum(first(v, g)); })(x); },
                             arg<double>("2, n"), arg<double>("m"));
  CHECK_THROWS_WITH(ruled(input({2, 3}), input({2})), Contains("cannot broadcast"));
}
