// The rule of every op and of every kind of node, against finite differences and at its special points.
#include <doctest/doctest.h>

#include <cmath>
#include <limits>
#include <plait/grad.hpp>
#include <plait/grad/derivatives.hpp>
#include <plait/graph/explode.hpp>
#include <plait/testing.hpp>
#include <string>

using namespace plait;
using detail::DType;
using detail::List;
using detail::NodeRef;

namespace {

using E = Expr<double>;
using Body = E (*)(const E&);

constexpr double inf = std::numeric_limits<double>::infinity();

Tensor<double> input(const Shape& shape, unsigned seed = 1) { return random_tensor<double>(shape, seed, 0.2, 0.9); }
Tensor<double> listed(std::initializer_list<double> values) { return {{std::ssize(values)}, values}; }

/// The op from the table, so that this file compiles no block for it.
template <class T, class... Others>
Expr<T> op(const std::string& name, const Expr<T>& first, const Others&... others) {
  return Expr<T>(detail::op_node(name, {detail::node_of(first), detail::value_node<T>("test", others)...}));
}

template <class T = double>
Tensor<T> slope(const std::string& name, const Expr<T>& x) {
  return grad([&](const Expr<T>& v) { return sum(op(name, v)); })(x);
}

Tensor<double> gradient(Body body, const Tensor<double>& x) {
  return grad([&](const E& v) { return sum(body(v)); })(x);
}

/// It is squared so that there is a second derivative. The sizes are symbolic inside `compile`, and known outside.
void check_layout(Body body, const Shape& shape, const char* pattern) {
  const Tensor<double> x = input(shape);
  INFO(std::string(pattern), " = ", detail::to_string(shape));
  const auto squares = [=](const E& v) { return E(square(body(v))); };
  CHECK(check_gradients(squares, x));
  const auto loss = [=](const E& v) { return sum(squares(v)); };
  const auto compiled = compile(grad(loss), arg<double>(pattern));
  CHECK(allclose(compiled(x), grad(loss)(x)));
  CHECK(allclose(compiled(x), compiled.reference(x)));
  // The cotangent of a plain sum is never broadcast, which takes other paths.
  const auto [y, pull] = vjp(body, x);
  CHECK(allclose(gradient(body, x), pull(Tensor<double>(full<double>(y.shape(), 1)))));
}

}  // namespace

TEST_CASE("every op that has a derivative agrees with finite differences") {
  int checked = 0;
  for (const detail::Program& program : detail::all_op_programs()) {
    const std::string name = program.code[0].op->name;
    if (program.inputs[0] != DType::f64 || detail::result_type(program) != DType::f64) continue;
    if (detail::adjoint::find_derivative(name, DType::f64) == nullptr) continue;
    INFO(name);
    const auto body = [&](const E& a, const E& b, const E& c) {
      List<NodeRef> operands = {detail::node_of(a), detail::node_of(b), detail::node_of(c)};
      operands.resize(program.inputs.size());
      return E(detail::map_node(program, operands));
    };
    const auto b = listed({0.75, -0.35, 0.13, -0.62}), c = listed({0.9, 0.1, -0.7, 1.7});
    int domains = 0;
    for (const auto& a :
         {listed({0.3, 0.8, 0.56, 0.21}), listed({-0.3, -0.8, -0.56, -0.21}), listed({1.3, 2.9, 1.1, 4.2})}) {
      if (!all(isfinite(body(a, b, c))).item()) continue;
      CHECK(check_gradients(body, a, b, c));
      ++domains;
    }
    checked += domains > 0 ? 1 : 0;
  }
  CHECK(checked >= 51);
  const auto choose = [](const E& a, const E& b) { return where(a < b, a * b, a + b); };
  CHECK(check_gradients(choose, input({2, 3}), input({3}, 2)));
}

TEST_CASE("kinks and ties") {
  const Tensor<double> x = listed({-1, 0, 1, 2});
  CHECK(allclose(slope<double>("abs", x), listed({-1, 0, 1, 1})));
  CHECK(allclose(gradient([](const E& v) { return op("maximum", v, 1); }, x), listed({0, 0, 0.5, 1})));
  CHECK(allclose(gradient([](const E& v) { return op("minimum", v, 1); }, x), listed({1, 1, 0.5, 0})));
  CHECK(allclose(gradient([](const E& v) { return op("clip", v, 0, 1); }, x), listed({0, 1, 1, 0})));
  CHECK(allclose(gradient([](const E& v) { return op("hypot", v, 0); }, x), listed({-1, 0, 1, 1})));
  CHECK(allclose(gradient([](const E& v) -> E { return nn::relu(v); }, x), listed({0, 0, 1, 1})));
  CHECK(allclose(gradient([](const E& v) -> E { return max(v); }, listed({3, 1, 3, 2})), listed({0.5, 0, 0.5, 0})));
  CHECK(all(isnan(gradient([](const E& v) -> E { return max(v); }, listed({3, inf - inf})))).item());
}

TEST_CASE("pow at 0") {
  const Tensor<double> zeros({3}), exponents = listed({0, 1, 2});
  const auto power = [](const E& a, const E& b) { return sum(op("pow", a, b)); };
  const auto [by_base, by_exponent] = grad<0, 1>(power)(zeros, exponents);
  CHECK(allclose(by_base, listed({0, 1, 0})));
  CHECK(allclose(by_exponent, zeros));
  const auto first = [&](const E& a, const E& b) { return sum(grad(power)(a, b)); };
  CHECK(allclose(grad(first)(zeros, exponents), listed({0, 0, 2})));
  CHECK(check_gradients(power, listed({0.5, 2}), listed({0, 0})));
}

TEST_CASE("tails keep their digits, and never give NaN") {
  const Tensor<float> x({4}, {-20, 20, -1e30F, std::numeric_limits<float>::infinity()});
  const Tolerance relative{.rtol = 1e-5};
  CHECK(allclose(slope<float>("sigmoid", x), listed({std::exp(-20), std::exp(-20), 0, 0}), relative));
  CHECK(allclose(slope<float>("tanh", x), listed({4 * std::exp(-40), 4 * std::exp(-40), 0, 0}), relative));
  for (const std::string name : {"sigmoid", "tanh"}) {
    const auto total = [&](const Expr<float>& v) { return sum(op(name, v)); };
    CHECK(allclose(grad([&](const Expr<float>& v) { return sum(grad(total)(v)); })(x), Tensor<float>({4})));
  }
}

TEST_CASE("the second derivative of tanh keeps its digits near 0") {
  const auto total = [](const Expr<float>& v) { return sum(tanh(v)); };
  const Tensor<float> x({2}, {1e-7F, -1e-6F});
  CHECK(allclose(grad([&](const Expr<float>& v) { return sum(grad(total)(v)); })(x), -2 * x, {.rtol = 1e-5}));
}

TEST_CASE("a cotangent that is zero by construction meets no infinity") {
  const Tensor<double> zeros({2});
  CHECK(identical(gradient([](const E& v) { return op("floor", op("sqrt", v)); }, zeros), zeros));
  CHECK(identical(gradient([](const E& v) -> E { return stop_gradient(op("log", v)); }, zeros), zeros));
  const auto mean_of_nothing = [](const E& w, const E& x) { return mean(w * x); };
  CHECK(identical(grad(mean_of_nothing)(input({2}), Tensor<double>({0, 2})), zeros));
}

TEST_CASE("16-bit floats are differentiated in float, and rounded once") {
  using H = Expr<bf16>;
  const auto many_uses = [](const H& v) {
    H total = v;
    for (int use = 1; use < 600; ++use) total = op("add", total, v);
    return total;
  };
  CHECK(grad(many_uses)(bf16(1)).item() == 600);
  const auto scaled = [](const H& w, const H& x) { return sum(op("mul", w, x)); };
  CHECK(grad(scaled)(bf16(3), full<bf16>({4096}, 1)).item() == 4096);
  // The rounded result is 1.
  CHECK(allclose(slope<bf16>("tanh", scalar<bf16>(4)), scalar<double>(1 / std::pow(std::cosh(4), 2)), {.rtol = 4e-3}));
}

TEST_CASE("reductions") {
  for (const Body body : std::initializer_list<Body>{
           [](const E& v) -> E { return sum(v, 1); }, [](const E& v) -> E { return sum(v); },
           [](const E& v) -> E { return mean(v, {0, 2}, keepdims); }, [](const E& v) -> E { return var(v, 2); },
           [](const E& v) -> E { return max(v, 0); }, [](const E& v) -> E { return min(v, {1, 2}); },
           [](const E& v) -> E { return prod(v, 2); }, [](const E& v) -> E { return cumsum(v, 1); },
           [](const E& v) -> E { return nn::softmax(v, 1); }, [](const E& v) -> E { return nn::logsumexp(v, 2); },
           [](const E& v) -> E { return nn::layer_norm(v); }}) {
    check_layout(body, {2, 3, 4}, "a, b, c");
    check_layout(body, {2, 1, 3}, "a, b, c");
  }
}

TEST_CASE("prod with zeros") {
  const Tensor<double> x({4, 3}, {2, 3, 4, 0, 3, 4, 0, 0, 4, 0, 0, 0});
  const Body rows = [](const E& v) -> E { return prod(v, 1); };
  CHECK(allclose(gradient(rows, x), Tensor<double>({4, 3}, {12, 8, 6, 12, 0, 0, 0, 0, 0, 0, 0, 0})));
  CHECK(check_gradients(rows, x));
}

TEST_CASE("layout ops") {
  for (const Body body : std::initializer_list<Body>{
           [](const E& v) -> E { return transpose(v); }, [](const E& v) -> E { return flip(v, 1); },
           [](const E& v) -> E { return squeeze(expand_dims(v, 1), 1); },
           [](const E& v) -> E { return broadcast_to(expand_dims(v, 1), {2, v.shape(0), 3, v.shape(1)}); },
           [](const E& v) -> E { return reshape(transpose(v), {-1}); }, [](const E& v) -> E { return v(ellipsis, -2); },
           [](const E& v) -> E { return v(newaxis, range(), range(1, -1)); },
           [](const E& v) -> E { return v(range({}, {}, 2), range(1, {}, 3)); },
           [](const E& v) -> E { return v(range({}, {}, -1), range(-2, 0, -2)); },
           [](const E& v) -> E { return v(range({}, {}, -1000), range(1, {}, 1LL << 40)); },
           [](const E& v) -> E { return v(range(), range(1, 2, -3)); },
           [](const E& v) -> E { return pad(v, 1, 2, 1, sum(v)); },
           [](const E& v) -> E { return concat({v, v(range(), range(1, {})), flip(v)}, 1); },
           [](const E& v) -> E { return stack({v, flip(v)}, 1); },
           [](const E& v) -> E { return sliding_window(v, 1, 3); },
           [](const E& v) -> E { return sliding_window(v, 1, v.shape(1) - 1); },
           [](const E& v) -> E { return sliding_window(sliding_window(v, 1, 2), 0, v.shape(0) / 2); }}) {
    for (const Shape& shape : {Shape{3, 10}, Shape{1, 3}, Shape{0, 4}}) check_layout(body, shape, "n, d");
  }
}

TEST_CASE("the gradient of a window takes memory in proportion to the windows") {
  const auto loss = [](const E& v, const Dim& size) { return sum(square(sliding_window(v, 0, size))); };
  const auto compiled = compile(grad(loss), arg<double>("n"), size_arg("w"));
  const Tensor<double> x = input({20'000});
  for (const int size : {2, 19'999}) CHECK(compiled.explain(x, size).scratch_bytes() < 4 << 20);
}

TEST_CASE("take and segment_sum") {
  static const Tensor<int> picks({2, 3}, {0, 2, 2, -1, 9, 0}), ids({4}, {2, -1, 2, 3});
  for (const Body body : std::initializer_list<Body>{[](const E& v) -> E { return take(v, picks, 0); },
                                                     [](const E& v) -> E { return take(v, picks, 1); },
                                                     [](const E& v) -> E { return take(v, scalar<int>(1), 2); },
                                                     [](const E& v) -> E { return segment_sum(v, ids, 3); },
                                                     [](const E& v) -> E { return segment_sum(v, ids, 0); }}) {
    check_layout(body, {4, 3, 2}, "a, b, c");
  }
}
