// The rules about values: fusing changes nothing, IEEE where it matters, and no undefined behaviour from data.
#include <cfenv>
#include <cmath>
#include <cstring>
#include <limits>
#include <thread>

#include "observe.hpp"

namespace {

using namespace plait;
using namespace observe;

constexpr float inf = std::numeric_limits<float>::infinity(), not_a_number = std::numeric_limits<float>::quiet_NaN();

TEST_CASE("fusing never changes the answer: no rewrite alters a value") {
  const auto rewritable = compile(
      [](auto x) {
        const auto grown = exp(x);
        const auto narrow = cast<f16>(x);
        return std::tuple(x * 0, log(grown), cast<float>(narrow));
      },
      arg<float>("n"));
  const auto [zeroed, logged, narrowed] = rewritable(Tensor<float>({3}, {2049, inf, -inf}));
  CHECK(holds(zeroed, {0, not_a_number, not_a_number}));
  CHECK(holds(logged, {inf, inf, -inf}));
  CHECK(holds(narrowed, {2048, inf, -inf}));
}

TEST_CASE("fusing never changes the answer: each op rounds once") {
  const Tensor<float> a({1}, {1 + 0x1p-12F}), c({1}, {-1});
  CHECK(holds<float>(a * a + c, {0x1p-11F}));
  CHECK(holds<float>(fma(a, a, c), {0x1p-11F + 0x1p-24F}));
  CHECK(sum(a * a + c).item() == 0x1p-11F);
  const Tensor<f16> big({1}, {2048}), one({1}, {1});
  CHECK(holds<f16>(big + one + one, {2048}));
}

void on_new_threads(std::int64_t count, const std::function<void(std::int64_t)>& task) {
  std::vector<std::jthread> threads;
  for (std::int64_t at = count - 1; at >= 0; --at) threads.emplace_back(task, at);
}

TEST_CASE("fusing never changes the answer: nor do threads or alignment") {
  const auto sums =
      compile([](auto x) { return std::tuple(sum(x), sum(x, 0), sum(x, 1), cumsum(x, 1)); }, arg<float>("n, d"));
  for (const Shape& shape : {Shape{701, 1003}, Shape{2, 400001}, Shape{200003, 3}}) {
    const Tensor<float> x = random_tensor<float>(shape);
    const auto [all, columns, rows, running] = sums.with({.threads = 1})(x);
    std::vector<float> shifted(static_cast<std::size_t>(x.size()) + 8);
    for (const int threads : {2, 3, 7}) {
      std::memcpy(shifted.data() + threads, x.data(), static_cast<std::size_t>(x.size()) * sizeof(float));
      const auto again =
          sums.with({.parallel_for = on_new_threads, .threads = threads})(view(shifted.data() + threads, shape));
      CHECK(identical(std::get<0>(again), all));
      CHECK(identical(std::get<1>(again), columns));
      CHECK(identical(std::get<2>(again), rows));
      CHECK(identical(std::get<3>(again), running));
    }
  }
}

TEST_CASE("IEEE: min, max and argmax") {
  for (std::int64_t at = 0; at < 37; ++at) {
    Tensor<float> x = iota<float>(37);
    x(at) = not_a_number;
    const auto [least, most, position] = eval(min(x), max(x), argmax(x));
    CHECK(std::isnan(least.item()));
    CHECK(std::isnan(most.item()));
    CHECK(position.item() == at);
  }
  const Tensor<float> zeros({3}, {0.0F, -0.0F, 0.0F}), nothing({0});
  CHECK(holds<float>(min(zeros), {-0.0F}));
  CHECK(holds<float>(max(-zeros), {0.0F}));
  CHECK(min(nothing).item() == inf);
  CHECK(max(nothing).item() == -inf);
  CHECK(argmax(Tensor<float>({5}, {2, 9, 4, 9, 9})).item() == 1);
  check_refused([&] { argmax(nothing).item(); }, {"argmax"});
}

TEST_CASE("IEEE: sums do not drift, and var does not cancel") {
  const Tensor<float> one({}, {1});
  CHECK(sum(broadcast_to(one, {20000000})).item() == 20000000);
  CHECK(static_cast<float>(sum(full<f16>({5000}, 1)).item()) == 5000);
  CHECK(var(Tensor<float>({4}, {30000, 30002, 30004, 30006})).item() == 5);
}

TEST_CASE("IEEE: subnormals work on every worker, and the caller's rounding mode is neither used nor changed") {
  for (const std::int64_t n : {16, 1000000}) {
    const Tensor<float> tiny = full<float>({n}, 0x5p-149F), halved = full<float>({n}, 0x2p-149F);
    std::fesetround(FE_UPWARD);
    const Tensor<float> result = tiny * 0.5F;
    CHECK(std::fegetround() == FE_UPWARD);
    std::fesetround(FE_TONEAREST);
    CHECK(identical(result, halved));
  }
}

TEST_CASE("IEEE: tanh, erf and sigmoid saturate exactly") {
  const Tensor<float> far({4}, {-inf, -200, 200, inf});
  CHECK(holds<float>(tanh(far), {-1, -1, 1, 1}));
  CHECK(holds<float>(erf(far), {-1, -1, 1, 1}));
  CHECK(holds<float>(sigmoid(far), {0, 0, 1, 1}));
}

TEST_CASE("no undefined behaviour from data: integers") {
  constexpr int least = std::numeric_limits<int>::min(), most = std::numeric_limits<int>::max();
  const Tensor<int> x({4}, {-7, 7, least, most}), y({4}, {2, 0, -1, 1});
  CHECK(holds<int>(x + y, {-5, 7, most, least}));
  CHECK(holds<int>(x / y, {-3, -1, least, most}));
  CHECK(holds<int>(x % y, {-1, 7, 0, 0}));
  CHECK(holds<int>(x << 32, {0, 0, 0, 0}));
  CHECK(holds<int>(x >> 40, {-1, 0, -1, 0}));
  CHECK(holds<int>(cast<int>(Tensor<float>({4}, {not_a_number, -inf, 3e9F, -2.9F})), {0, least, most, -2}));
}

TEST_CASE("no undefined behaviour from data: indices") {
  constexpr auto least = std::numeric_limits<std::int64_t>::min(), most = std::numeric_limits<std::int64_t>::max();
  const Tensor<float> x({5}, {1, 2, 4, 8, 16});
  const Tensor<std::int64_t> ids({5}, {-1, 1, least, most, 1});
  CHECK(holds<float>(take(x, ids, 0), {16, 2, 1, 16, 2}));
  CHECK(holds<float>(segment_sum(x, ids, 3), {0, 18, 0}));
}

TEST_CASE("a sum that is computed more than once is blocked too") {
  const Tensor<float> ones = full<float>({2, 1}, 1), row = full<float>({20'000'000}, 1);
  const Expr<float> counts = sum(ones(range(), newaxis, range()) * ones * row, -1);
  const Explanation plan = explain(min(counts, 0), max(counts, 1));
  REQUIRE(plan.text().find("is computed 2 times") != std::string::npos);
  const auto [least, most] = eval(min(counts, 0), max(counts, 1));
  CHECK(least(0) == 20'000'000);
  CHECK(most(1) == 20'000'000);

  const Expr<float> fractions = sum(ones(range(), newaxis, range()) * ones * 0.09F * row, -1);
  const auto [low, high] = eval(min(fractions, 0), max(fractions, 1));
  CHECK(low(0) == high(1));
  CHECK(std::abs(static_cast<double>(low(0)) / (20'000'000 * static_cast<double>(0.09F)) - 1) < 1e-5);
}

}  // namespace
