// Faults that other fusion libraries have shipped, each as a tiny input with its right result. Each back end
// runs them: the file that includes this one defines `device_under_test` first.
#pragma once

#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include <plait/plait.hpp>
#include <plait/testing.hpp>

using namespace plait;
using std::int16_t, std::int32_t, std::int64_t, std::uint8_t;

namespace {

constexpr float inf = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

template <class Expression>
auto placed(const Expression& expression) {
  return to(expression, device_under_test());
}

template <class T = float>
Tensor<T> row(std::initializer_list<std::type_identity_t<T>> values) {
  return placed(Tensor<T>({static_cast<int64_t>(values.size())}, values));
}

/// Evaluates an expression, so that the comparison sees what a user would get.
template <class Expression>
auto result(const Expression& expression) {
  return Tensor<typename Expression::value_type>(expression);
}

auto quarter_magnitude(const Tensor<float>& x) {
  const Tensor<float> local = x;  // NOLINT(performance-unnecessary-copy-initialization): it must die with the call
  auto t = local / 4;
  return where(t < 0, -t, t);
}

}  // namespace

TEST_CASE("max keeps a NaN at any position") {
  for (int position = 0; position < 37; ++position) {
    CAPTURE(position);
    Tensor<float> x = iota<float>(37) + 1;
    x(position) = not_a_number;
    CHECK(std::isnan(max(placed(x)).item()));
  }
}

TEST_CASE("idle lanes are not divisors") {
  CHECK(identical(result(row<int64_t>({23, 9, 14, 31, 8}) % row<int64_t>({5, 4, 3, 7, 6})),
                  row<int64_t>({3, 1, 2, 3, 2})));
}

TEST_CASE("the identity of max is below every number") {
  CHECK(max(row({-4.5f, -2.25f, -8})).item() == -2.25f);
  CHECK(max(row({-inf, -inf})).item() == -inf);
}

TEST_CASE("long sums do not drift") {
  const Tensor<float> ones = placed(full<float>({20'000'000, 2}, 1));
  CHECK(sum(view(ones.data(), {20'000'000}, ones.device())).item() == 20'000'000);
  CHECK(identical(result(sum(ones, 0)), row({20'000'000, 20'000'000})));
}

TEST_CASE("variance does not cancel") {
  const Tensor<float> x = row({30000, 30002, 30004, 30006});
  CHECK(allclose(result(nn::layer_norm(x, 0.0f)), row({-1.341641f, -0.447214f, 0.447214f, 1.341641f}),
                 {.rtol = 0, .atol = 1e-6}));
}

TEST_CASE("argmax takes the first of a tie") {
  CHECK(argmax(row<int16_t>({2, 9, 4, 9, 9})).item() == 1);
  Tensor<int16_t> far({1'000'003});
  far(70'001) = far(500'000) = far(1'000'002) = 9;
  CHECK(argmax(placed(far)).item() == 70'001);
}

TEST_CASE("argmax does not skip a NaN") { CHECK(argmax(row({3, not_a_number, 7})).item() == 1); }

TEST_CASE("softmax of a row of -inf") {
  CHECK(all(isnan(nn::softmax(row({-inf, -inf, -inf, -inf, -inf}), -1))).item());

  Tensor<float> x = full<float>({5002}, -inf), expected({5002});
  x(5000) = x(5001) = 2;
  expected(5000) = expected(5001) = 0.5f;
  CHECK(identical(result(nn::softmax(placed(x), -1)), expected));
}

TEST_CASE("the first size does not stick") {
  const auto softmax = compile([](auto x) { return nn::softmax(x, -1); }, arg<f16>("3, k"));
  CHECK(identical(softmax(placed(full<f16>({3, 1}, 2.5f))), result(full<f16>({3, 1}, 1.0f))));
  CHECK(identical(softmax(placed(full<f16>({3, 8}, 2.5f))), result(full<f16>({3, 8}, 0.125f))));
}

TEST_CASE("pow of zero") {
  CHECK(identical(result(pow(row({0, 0, 0}), row({-3, 2, 0}))), row({inf, 0, 1})));
  CHECK(identical(result(pow(0.0f, row({-3, 2, 0}))), row({inf, 0, 1})));
}

TEST_CASE("inverse pairs are not folded") {
  CHECK(identical(result(log(exp(row({95})))), row({inf})));
  const Tensor<float> x = row({4e25f});
  CHECK(identical(result(sqrt(x * x)), row({inf})));
  // A name makes each half a node of its own, which the graph's passes see.
  auto grown = exp(row({95}));
  auto squared = x * x;
  CHECK(identical(result(log(grown)), row({inf})));
  CHECK(identical(result(sqrt(squared)), row({inf})));
}

TEST_CASE("times zero is not folded") {
  const Tensor<float> x = row({6, inf, not_a_number}), expected = row({0, not_a_number, not_a_number});
  CHECK(identical(result(x * 0), expected));
  CHECK(identical(compile([](auto v) { return v * 0; }, arg<float>("n"))(x), expected));
}

TEST_CASE("constants keep all their bits") {
  for (const float constant : {1.0f / 7, inf, -inf, not_a_number, -0.0f, std::numeric_limits<float>::denorm_min()}) {
    CAPTURE(constant);
    const auto scale = compile([constant](auto x) { return x * constant; }, arg<float>("n"));
    CHECK(identical(scale(row({1})), row({constant})));
    CHECK(identical(result(row({1}) * constant), row({constant})));
  }
  constexpr auto seventh = elementwise([](auto x) { return x * (1.0f / 7); });
  CHECK(identical(result(seventh(row({1}))), row({1.0f / 7})));
}

TEST_CASE("small integers are not promoted") {
  CHECK(identical(result(cast<int32_t>(row<uint8_t>({180}) + row<uint8_t>({100}))), row<int32_t>({24})));
}

TEST_CASE("division does not trap") {
  constexpr int32_t lowest = std::numeric_limits<int32_t>::min();
  CHECK(identical(result(row<int32_t>({12, lowest}) / row<int32_t>({-1, -1})), row<int32_t>({-12, lowest})));
}

TEST_CASE("a transpose in place") {
  Tensor<float> a = placed(Tensor<float>({2, 2}, {1, 2, 3, 4}));
  const Tensor<float> expected = placed(Tensor<float>({2, 2}, {10, 30, 20, 40}));
  Tensor<float> batch = broadcast_to(a, {100'000, 2, 2});
  a = 10 * transpose(a);
  CHECK(identical(a, expected));
  batch = 10 * swapaxes(batch, 1, 2);
  CHECK(all(batch == expected).item());
}

TEST_CASE("negative strides") { CHECK(identical(result(3 * flip(row({1, 4, 9, 16}))), row({48, 27, 12, 3}))); }

TEST_CASE("sums of an empty tensor") {
  const Tensor<float> empty({2, 0, 3}, device_under_test());
  CHECK(result(sum(empty, 0)).shape() == Shape{0, 3});
  CHECK(identical(result(sum(empty, 1)), Tensor<float>({2, 3})));
}

TEST_CASE("an output of the wrong shape is refused and left alone") {
  Tensor<float> memory = row({-1, -2, -3});
  auto output = view(memory.data(), {2}, memory.device());
  CHECK_THROWS_AS(output = sum(placed(Tensor<float>({2, 3}, {1, 2, 3, 4, 5, 6})), 0), Error);
  CHECK(identical(memory, row({-1, -2, -3})));
}

TEST_CASE("an expression outlives what it was made from") {
  auto magnitude = quarter_magnitude(row({-8, 6}));
  CHECK(identical(result(magnitude), row({2, 1.5f})));
}

TEST_CASE("the plan for x + 2 does not answer x + 3") {
  const Tensor<float> x = row({1});
  constexpr auto plus_two = elementwise([](auto v) { return v + 2; });
  constexpr auto plus_three = elementwise([](auto v) { return v + 3; });
  // The sums send these through the plan cache; a lone map needs no plan.
  CHECK(sum(plus_two(x)).item() == 3);
  CHECK(sum(plus_three(x)).item() == 4);
  for (const float addend : {2.0f, 3.0f}) {
    CHECK(sum(x + addend).item() == 1 + addend);
    CHECK(compile([addend](auto v) { return v + addend; }, arg<float>("n"))(x).item() == 1 + addend);
  }
}

TEST_CASE("600 operands") {
  const std::vector<Tensor<float>> terms(600, row({1, 2}));
  Expr<float> total = terms[0];
  for (std::size_t term = 1; term < terms.size(); ++term) total = total + terms[term];
  CHECK(identical(result(total), row({600, 1200})));
}

TEST_SUITE("slow") {
  TEST_CASE("offsets past 32 bits") {
    Tensor<uint8_t> x({70'000, 32'768}, device_under_test()), expected({32'768});
    expected(32'767) = 7;
    view(x.data() + x.size() - 1, {1}, x.device()) = row<uint8_t>({7});
    if (x.device().is_cpu()) CHECK(x(69'999, 32'767) == 7);
    CHECK(identical(result(x(-1, ellipsis)), expected));
    CHECK(identical(result(max(x, 0)), expected));
    CHECK(identical(result(take(x, row<int32_t>({69'999}), 0)(0, ellipsis)), expected));
    CHECK(argmax(x).item() == x.size() - 1);
  }
}

TEST_CASE("a sum that two kernels compute has the same bits in both") {
  for (const int64_t length : {3, 40, 3'000}) {
    CAPTURE(length);
    const Tensor<float> a = placed(random_tensor<float>({5, length}, 1)),
                        b = placed(random_tensor<float>({70, length}, 2));
    const Expr<float> gap = expand_dims(a, 1) - b, distance = sum(gap * gap, -1);
    const Tensor<bool> is_nearest = (distance == min(distance, 0, keepdims)) | (distance == min(distance, 1, keepdims));
    CHECK(all(any(is_nearest, 0)).item());
    CHECK(all(any(is_nearest, 1)).item());
  }
}
