// Kernels that share a schedule must still read and write their own tensors. Data are small integers, so sums are
// exact.
#include <doctest/doctest.h>

#include <plait/plait.hpp>
#include <plait/runtime/executable.hpp>
#include <plait/testing.hpp>

using namespace plait;

namespace {

using E = Expr<float>;

Tensor<float> input(const Shape& shape, unsigned seed) { return cast<float>(random_tensor<int>(shape, seed, -2, 3)); }

/// The scan keeps the layers apart.
E layer(const E& x, const E& left, const E& right) { return cumsum(sign(x * left - right), 1); }

auto network() {
  return compile(
      [](E x, E a, E b, E c) -> E { return sign(layer(layer(layer(layer(x, a, b), b, c), c, a), a, a) * c - b); },
      arg<float>("n, n"), arg<float>("n, n"), arg<float>("n, n"), arg<float>("n, n"));
}

}  // namespace

TEST_CASE("a repeat borrows the schedule of its first kernel") {
  using namespace detail;
  const auto parameter = [](int number) { return E(parameter_node(number, DType::f32, {5, 5})); };
  const E result = layer(layer(parameter(0), parameter(1), parameter(2)), parameter(3), parameter(4));
  const Executable executable(graph_of({node_of(result)}), 5);
  const Tensor<float> x = input({5, 5}, 1);
  const Buffer& dense = Inside::elements(x).buffer;
  const Workspace::Lease workspace;
  workspace->arguments = List<const Buffer*>(5, &dense);
  ElementsRef fresh;
  const auto call = executable.bind(*workspace, {&fresh, 1}, [] { return Sizes(); });
  REQUIRE(executable.plan().steps.size() == 4);
  CHECK(&call->schedule(2) == &call->schedule(0));
}

TEST_CASE("repeats read their own operands") {
  const auto f = network();
  for (const std::int64_t n : {0, 1, 7, 300}) {
    const Tensor<float> x = input({n, n}, 1), a = input({n, n}, 2), b = input({n, n}, 3), c = input({n, n}, 4);
    CHECK(identical(f(x, a, b, c), f.reference(x, a, b, c)));
    CHECK(identical(f(x, a, transpose(b), c), f.reference(x, a, transpose(b), c)));
    CHECK(identical(f(flip(x), a, b, flip(c, 0)), f.reference(flip(x), a, b, flip(c, 0))));
  }
}

TEST_CASE("a repeat may write over an argument") {
  const auto f = network();
  const Tensor<float> x = input({40, 40}, 1), a = input({40, 40}, 2), b = input({40, 40}, 3);
  Tensor<float> c = input({40, 40}, 4);
  const Tensor<float> wanted = f.reference(x, a, b, c);
  f.into(c)(x, a, b, c);
  CHECK(identical(c, wanted));
}

TEST_CASE("a kernel that reads its tensors in another pattern, or stores along other axes, is no repeat") {
  using namespace detail;
  const auto step = [](int first_slot, int read_again, const List<int>& axes) {
    Step made{.reads = {first_slot, first_slot + 1}, .writes = {first_slot + 2}, .kernel = {}, .node = {}};
    for (const int read : {0, 1, read_again}) {
      made.kernel.values[made.kernel.values.push_back({})].slot = first_slot + read;
    }
    made.kernel.stores = {{.value = 2, .slot = first_slot + 2, .axes = axes}};
    return made;
  };
  List<Step> steps = {step(0, 0, {0, 1}), step(3, 1, {0, 1}), step(6, 0, {1, 0}), step(9, 0, {0, 1})};
  find_repeats(steps);
  CHECK(steps[1].repeats == -1);
  CHECK(steps[2].repeats == -1);
  CHECK(steps[3].repeats == 0);
}
