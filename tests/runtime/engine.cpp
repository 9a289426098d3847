// Eager and compiled calls: which plan they get, how they treat overlap, and what explain says of them.
#include <optional>

#include <plait/runtime/report.hpp>

#include "../rules/observe.hpp"

namespace {

using namespace plait;
using namespace observe;

using Floats = Expr<float>;
using Range = decltype(range());

void check_against_reference(const Floats& result) { CHECK(identical(Tensor<float>(result), reference(result))); }

/// Small whole numbers, whose sums are exact in any order.
Tensor<float> numbers(const Shape& shape, int seed = 0) {
  return cast<float>(random_tensor<int>(shape, static_cast<unsigned>(seed), -9, 9));
}

TEST_CASE("every kind of node gets one plan, whatever its sizes and whether they happen to be equal") {
  using Builder = Floats (*)(const Floats&, std::int64_t, std::int64_t);
  const Builder builders[] = {
      [](const Floats& x, std::int64_t n, std::int64_t d) -> Floats { return sum(reshape(x, {d, n}), 0); },
      [](const Floats& x, std::int64_t, std::int64_t) -> Floats { return flip(x) + x; },
      [](const Floats& x, std::int64_t, std::int64_t d) -> Floats { return x + iota<float>(d); },
      [](const Floats& x, std::int64_t, std::int64_t) -> Floats { return sum(sliding_window(x, 1, 2), -1); },
      [](const Floats& x, std::int64_t, std::int64_t d) -> Floats { return x(range(), d / 2); },
      [](const Floats& x, std::int64_t n, std::int64_t) -> Floats { return x(range(n, {}), range({}, {}, -1)); },
      [](const Floats& x, std::int64_t n, std::int64_t d) -> Floats { return concat({x, x}, 1) + numbers({n, 2 * d}); },
      [](const Floats& x, std::int64_t, std::int64_t) -> Floats { return pad(x, 1, 0, 3, 7) + pad(x, 1, 3, 0, 7); },
      [](const Floats& x, std::int64_t, std::int64_t) -> Floats { return cumsum(x, 1); },
      [](const Floats& x, std::int64_t, std::int64_t) -> Floats { return cast<float>(argmax(x, 1)); },
      [](const Floats& x, std::int64_t n, std::int64_t d) -> Floats {
        return take(x, random_tensor<int>({d, n}, 0, -20, 20), 1);
      },
      [](const Floats& x, std::int64_t n, std::int64_t d) -> Floats {
        return segment_sum(x, random_tensor<int>({n}, 0, -1, 6), d);
      }};
  for (const Builder& build : builders) {
    CAPTURE(&build - builders);
    const auto run = [&](std::int64_t n, std::int64_t d) { check_against_reference(build(numbers({n, d}), n, d)); };
    run(4, 4);
    const Stats spent = cost([&] {
      run(5, 7);
      run(0, 3);
      run(33, 18);
    });
    CHECK(spent.plans == 0);
    run(1, 6);
    run(1, 2);
  }
}

TEST_CASE("the plan for equal tensors is not used for different ones, and strides are no part of a plan") {
  const Tensor<float> a = numbers({4, 4}, 1), b = numbers({4, 4}, 2);
  const auto plans = [](const Floats& x, const Floats& y) {
    return cost([&] { check_against_reference(sum(x, 1) + sum(y, 0)); }).plans;
  };
  CHECK(plans(a, a) == 1);
  CHECK(plans(a, b) == 1);
  CHECK(plans(b(range()), b) == 0);
  CHECK(plans(a, transpose(a)) == 0);
  CHECK(plans(flip(a), b) == 0);
  CHECK(plans(Tensor<float>({0, 0}), Tensor<float>({0, 0})) == 0);
}

TEST_CASE("a lone small map needs no plan; a large or strided one is planned") {
  const auto plans = [](const Tensor<float>& x, bool turned) {
    Tensor<float> y = x;
    const Stats spent = cost([&] { y = 2 * y - (turned ? flip(x) : x(range())); });
    CHECK(spent.kernels == 1);
    CHECK(y(0) == 2 * x(0) - x(turned ? -1 : 0));
    return spent.plans;
  };
  CHECK(plans(numbers({4096}), false) == 0);
  CHECK(plans(numbers({1 << 20}), false) == 1);
  CHECK(plans(numbers({4096}), true) == 0);
}

TEST_CASE("one function meets every overlap of its destinations and arguments") {
  const auto function = compile([](auto x, auto y) { return std::tuple(x + y, cumsum(flip(x) + y, 0)); },
                                arg<float>("n"), arg<float>("n"));
  constexpr std::int64_t n = 40;
  const Tensor<float> initial = numbers({6 * n});
  const Range places[] = {range(0, n),        range(1, n + 1),    range(n - 1, {}, -1),
                          range(0, 2 * n, 2), range(1, 2 * n, 2), range(3 * n, 4 * n)};
  const Range apart = range(5 * n, 6 * n);
  for (const Range& x : places) {
    for (const Range& y : places) {
      const auto [first, second] = function.reference(initial(x), initial(y));
      for (const Range& out : places) {
        for (const bool swapped : {false, true}) {
          Tensor<float> memory = initial, expected = initial;
          const Range &one = swapped ? apart : out, &two = swapped ? out : apart;
          function.into(memory(one), memory(two))(memory(x), memory(y));
          expected(one) = first;
          expected(two) = second;
          CHECK(identical(memory, expected));
        }
      }
    }
  }
}

TEST_CASE("destinations may interleave, and results may repeat, be arguments or be empty") {
  const Tensor<float> x({2}, {1, 2});
  Tensor<float> woven({2, 2});
  into(woven(range(), 0), woven(range(), 1))(x + x, x);
  CHECK(holds(woven, {2, 1, 4, 2}));

  const auto function =
      compile([](auto a, auto) { return std::tuple(a, a, a(range(0, 0))); }, arg<float>("n"), arg<float>("unused"));
  const auto [same, again, empty] = function(x, x);
  CHECK(holds(same, {1, 2}));
  CHECK(holds(again, {1, 2}));
  CHECK(same.data() != again.data());
  CHECK(same.data() != x.data());
  CHECK(empty.shape() == Shape{0});
}

TEST_CASE("temporaries share the arena by lifetime") {
  Floats chain = numbers({10000});
  for (int link = 0; link < 8; ++link) chain = cumsum(chain, 0);
  const Explanation explanation = explain(chain);
  CHECK(explanation.kernel_count() == 8);
  CHECK(explanation.scratch_bytes() >= 2 * 40000);
  CHECK(explanation.scratch_bytes() < 3 * 40000);
}

TEST_CASE("an ellipsis makes one plan for each rank, at its first call") {
  const Stats spent = cost([] {
    const auto halves = compile(
        [](auto x, Dim past) {
          const Dim half = x.shape(-1) / 2;
          return x(ellipsis, range(half, {})) + past;
        },
        arg<float>("..., 2*half"), size_arg("past"));
    for (int past = 0; past < 3; ++past) {
      const auto by = static_cast<float>(past);
      CHECK(holds(halves(Tensor<float>({4}, {1, 2, 3, 4}), past), {3 + by, 4 + by}));
      CHECK(holds(halves(Tensor<float>({2, 1, 2}, {1, 2, 3, 4}), past), {2 + by, 4 + by}));
    }
  });
  CHECK(spent.plans == 2);
}

TEST_CASE("a captured tensor is read at each call, and may be the destination") {
  Tensor<float> state({2}, {1, 2});
  const auto function = compile([&](auto x) { return x + flip(Floats(state)); }, arg<float>("2"));
  const Tensor<float> tens({2}, {10, 20});
  function.into(state)(tens);
  CHECK(holds(state, {12, 21}));
  CHECK(holds(function(tens), {31, 32}));
  CHECK(holds(function.reference(tens), {31, 32}));
}

TEST_CASE("a requirement is checked even if simplifying has removed its node") {
  const auto function = compile([](auto x) { return flip(flip(x(range(0, 3))))(0, ellipsis); }, arg<float>("n"));
  CHECK(holds(function(Tensor<float>({3}, {5, 6, 7})), {5}));
  check_refused([&] { function(Tensor<float>({2})); }, {"3", "2"});
  check_refused([&] { function.reference(Tensor<float>({2})); }, {"3", "2"});
}

TEST_CASE("a parameter or a symbol is refused outside its own body") {
  std::optional<Floats> parameter;
  Dim size;
  compile(
      [&](auto x) {
        parameter = x;
        size = x.shape(0);
        return x;
      },
      arg<float>("n"));
  check_refused([&] { eval(*parameter); }, {"parameter", "outside"});
  check_refused([&] { reference(*parameter); }, {"parameter", "outside"});
  check_refused([&] { eval(iota<float>(size)); }, {"size n", "outside"});
  check_refused([&] { compile([&](auto) { return *parameter; }, arg<float>("n")); }, {"parameter", "another"});
  check_refused([&] { compile([&](auto x) { return x + size; }, arg<float>("n")); }, {"size n", "another"});
}

TEST_CASE("explain gives axes, formulas and bytes, and runs nothing") {
  const auto function = compile([](auto x) { return x - max(x, -1, keepdims); }, arg<float>("n, d"));
  const Explanation symbolic = function.explain();
  CHECK(symbolic.kernel_count() == 1);
  check_has(symbolic.text(), {"1 kernel, moving 8*n*d bytes", "arg0: f32[n, d]", "i0 < n", "v0 = arg0[i0, i1]",
                              "max(v0 over i1)", "out0[i0, i1] = "});
  check_has(symbolic.json(), {R"("bytes_formula": "8*n*d", "bytes_moved": null)", R"("reads": ["arg0"])"});
  check_has(symbolic.dot(), {"digraph", "arg0 -> kernel0;", "kernel0 -> out0;"});
  check_refused([&] { symbolic.bytes_moved(); }, {"bytes_moved", "not known"});
  check_refused([&] { symbolic.scratch_bytes(); }, {"scratch_bytes", "not known"});

  const Tensor<float> x({100, 50});
  const Stats spent = cost([&] {
    const Explanation sized = function.explain(x);
    CHECK(sized.bytes_moved() == 40000);
    check_has(sized.text(), {"8*n*d = 40000 bytes", "f32[n, d] = [100, 50]", "i1 < d = 50", "schedule: "});
    CHECK(explain(sum(Floats(x)(range(0, 2)))).bytes_moved() == 404);
    const Explanation split = explain(cumsum(x + x, 0));
    check_has(split.text(), {"2 kernels", "kernel 1: scan", "of kernel 0 is stored for kernel 1: "});
    check_has(split.json(), {R"({"kind": "stored", "kernel": 0, "other_kernel": 1, "reason": ")"});
  });
  CHECK(spent.kernels == 0);
  CHECK(spent.bytes_allocated == 0);
}

TEST_CASE("a name stays text in JSON, in DOT and on a terminal") {
  const auto report = detail::make<detail::Report>();
  report->kernels.push_back({});
  report->kernels[0].values.push_back("say \"\\N\"]; &lt; \xFF\t\n");
  const Explanation explanation(report);
  check_has(explanation.json(), {R"("values": ["say \"\\N\"]; &lt; ���"])"});
  check_has(explanation.dot(), {R"(say \"\\N\"]; &amp;lt; ���\l"];)"});
  check_has(explanation.text(), {"&lt; ���\n"});
}

}  // namespace
