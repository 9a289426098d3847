// A caller bounds a program's memory, and cancels one that would never end.
#include <atomic>
#include <stop_token>
#include <thread>

#include "rules/observe.hpp"
#include "stablehlo_programs.hpp"

using namespace plait;
using namespace observe;

namespace {

constexpr const char* endless = R"(
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %true = stablehlo.constant dense<true> : tensor<i1>
    %y = stablehlo.while(%v = %x) : tensor<4xf32> cond { stablehlo.return %true : tensor<i1> } do {
      %next = stablehlo.sine %v : tensor<4xf32>
      stablehlo.return %next : tensor<4xf32>
    }
    return %y : tensor<4xf32>
  })";

}  // namespace

TEST_CASE("an endless loop is cancelled, whatever runs it") {
  const Tensor<float> x({4});
  int asked = 0;
  const stablehlo::Program program =
      stablehlo::parse(endless).with({.cancelled = [&] { return ++asked % 1'000 == 0; }});
  CHECK_THROWS_AS(program({x}), Cancelled);
  CHECK_THROWS_AS(program.reference({x}), Cancelled);
  CHECK_THROWS_AS(program.as<Tensor<float>(Tensor<float>)>()(x), Cancelled);
  CHECK_THROWS_AS(program.bind({x})({}), Cancelled);
  CHECK(asked == 4'000);
}

TEST_CASE("another thread cancels, and the next call works") {
  std::atomic<int> asked = 0;
  bool works = false;
  std::jthread caller([&](const std::stop_token& stop) {
    try {
      stablehlo::parse(endless).with({.cancelled = [&] { return ++asked > 0 && stop.stop_requested(); }})(
          {Tensor<float>({4})});
    } catch (const Cancelled&) {
      works = faults::is_right(stablehlo::parse(faults::every_step), 9);
    }
  });
  while (asked < 1'000) std::this_thread::yield();
  caller.request_stop();
  caller.join();
  CHECK(works);
}

TEST_CASE("a kernel that would take days is cancelled, on any number of threads") {
  const auto total = compile([](Dim count) { return sum(iota(count) * iota(count)); }, size_arg("count"));
  for (const int threads : {1, 4}) {
    set_threads(threads);
    int asked = 0;
    CHECK_THROWS_AS(total.with({.cancelled = [&] { return ++asked == 3; }})(1'000'000'000'000'000), Cancelled);
    CHECK(asked == 3);
    const auto throws = [&] { return ++asked > 5 ? throw std::range_error("the host's own") : false; };
    CHECK_THROWS_AS(total.with({.cancelled = throws})(1'000'000'000'000'000), std::range_error);
    CHECK(total.with({.cancelled = [] { return false; }})(1'000'000).item() == 333'332'833'333'500'000);
  }
}

TEST_CASE("a transform builds no table before it is refused") {
  const stablehlo::Program program = stablehlo::parse(R"(
    func.func @main(%x: tensor<f32>) -> tensor<549755813889xcomplex<f32>> {
      %0 = stablehlo.broadcast_in_dim %x, dims = [] : (tensor<f32>) -> tensor<1099511627777xf32>
      %1 = stablehlo.fft %0, type = RFFT, length = [1099511627777]
         : (tensor<1099511627777xf32>) -> tensor<549755813889xcomplex<f32>>
      return %1 : tensor<549755813889xcomplex<f32>>
    })");
  check_refused([&] { program.with({.max_bytes = 1 << 20})({1.0F}); }, {"max_bytes is 1048576"});
}

TEST_CASE("a bound holds for an argument that is an expression, for a copy, and after other options") {
  const auto total = compile([](auto x) { return sum(x); }, arg<float>("n, m")).with({.max_bytes = 1 << 20});
  const auto same = compile([](auto x) { return x; }, arg<float>("n")).with({.max_bytes = 100});
  const Tensor<float> x({3'000});
  check_refused([&] { total(x(range(), newaxis) * x); }, {"max_bytes is 1048576"});
  check_refused([&] { to(x, Device::cpu(), {.max_bytes = 100}); }, {"max_bytes is 100"});
  check_refused([&] { same.reference(x); }, {"max_bytes is 100"});
  check_refused([&] { same.with({.threads = 1})(x); }, {"max_bytes is 100"});
  CHECK_NOTHROW(same.with({.max_bytes = 1 << 20})(x));
}

TEST_CASE("a call that needs more than max_bytes is refused before it allocates") {
  const stablehlo::Program program = stablehlo::parse(R"(
    func.func @main(%size: tensor<1xi64>) -> tensor<?xi64> {
      %0 = stablehlo.dynamic_iota %size, dim = 0 : (tensor<1xi64>) -> tensor<?xi64>
      return %0 : tensor<?xi64>
    })")
                                         .with({.max_bytes = 1 << 20});
  const Tensor<std::int64_t> small({1}, {1'000}), large({1}, {1'000'000'000});
  CHECK(program({small})[0].shape() == Shape{1'000});
  const Stats spent = cost([&] {
    check_refused([&] { program({large}); }, {"it needs 80000", "max_bytes is 1048576"});
    check_refused([&] { program.reference({large}); }, {"it needs 80000", "max_bytes is 1048576"});
    check_refused([&] { program.bind({large})({}); }, {"it needs 80000", "max_bytes is 1048576"});
  });
  CHECK(spent.bytes_allocated < 1 << 20);
  check_refused([&] { program.with({.max_bytes = -1})({small}); }, {"max_bytes cannot be negative"});
}

TEST_CASE("working memory counts, and a caller's destination does not") {
  const auto twice = compile([](auto x) { return x + x; }, arg<float>("n")).with({.max_bytes = 100'000});
  const auto running = compile([](auto x) { return sum(cumsum(x, 0)); }, arg<float>("n")).with({.max_bytes = 100'000});
  Tensor<float> x({30'000});
  CHECK_NOTHROW(twice.into(x)(x));
  check_refused([&] { twice(x); }, {"max_bytes is 100000"});
  check_refused([&] { running(x); }, {"max_bytes is 100000"});
  CHECK(faults::is_right(stablehlo::parse(faults::every_step).with({.max_bytes = 1 << 20}), 1'000));
  check_refused([] { faults::is_right(stablehlo::parse(faults::every_step).with({.max_bytes = 1 << 20}), 200'000); },
                {"max_bytes"});
}
