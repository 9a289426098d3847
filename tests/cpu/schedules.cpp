// Each way of covering a kernel with tiles, at sizes that need loops, chunks and threads. The data are small integers,
// so every order of summing gives the oracle's bits.
#include <doctest/doctest.h>

#include <plait/plait.hpp>
#include <plait/testing.hpp>
#include <string>

using namespace plait;

namespace {

using E = Expr<float>;

Tensor<float> input(const Shape& shape, unsigned seed = 1) {
  return cast<float>(random_tensor<std::int8_t>(shape, seed, -9, 9));
}

template <class T>
void check(const Expr<T>& result) {
  INFO(explain(result).text());
  const Tensor<T> expected = reference(result);
  for (const int threads : {1, 3}) {
    set_threads(threads);
    CHECK(identical(Tensor<T>(result), expected));
  }
  set_threads(0);
}

bool scheduled_as(const E& result, const std::string& phrase) {
  return explain(result).text().find(phrase) != std::string::npos;
}

}  // namespace

TEST_CASE("the lanes go along long rows and across short ones") {
  CHECK(scheduled_as(sum(E(input({5000, 300})), 1), "5000 x 300 in tiles"));
  CHECK(scheduled_as(sum(E(input({5000, 3})), 1), "3 x 5000 in tiles"));
}

TEST_CASE("axes that lie end to end become one, and an axis splits to undo a reshape") {
  const E x = input({20, 30, 40});
  CHECK(scheduled_as(x * x, "24000 in tiles"));
  CHECK(scheduled_as(reshape(x * E(input({40})), {-1}), "600 x 40 in tiles"));
  check<float>(reshape(x * E(input({40})), {-1}));
  check<float>(reshape(transpose(x), {64, -1}) * E(input({375})));
}

TEST_CASE("reductions over each set of axes") {
  for (const Shape& shape : {Shape{3, 70, 1100}, Shape{40001, 2, 3}, Shape{2, 3, 40001}, Shape{37, 130, 50}}) {
    const E x = input(shape);
    for (const int axis : {0, 1, 2}) {
      check<float>(sum(x, axis));
      check<float>(x - max(x - sum(x, axis, keepdims), axis, keepdims));
      check<std::int64_t>(argmax(x, axis));
    }
    check<float>(sum(x, {0, 2}));
    check<float>(sum(transpose(x) * E(input({shape[0]}))));
    check<std::int64_t>(argmin(transpose(x)));
  }
}

TEST_CASE("transposes, channels, pieces and rows taken") {
  const E x = input({301, 517});
  check<float>(transpose(x) * E(input({517, 301})));
  check<float>(transpose(E(input({70, 901, 3})), {2, 0, 1}) * E(input({3, 1, 1})));
  check<float>(transpose(E(input({3, 70, 901})), {1, 2, 0}) * E(input({3})));
  check<float>(flip(concat({x, E(x * x), x}, 1), 1)(range({}, {}, 2), range(1, {}, 3)));
  check<float>(sum(pad(pad(x, 0, 3, 200, 1.0f), 1, 2500, 7, 2.0f), 0));
  const Tensor<int> positions = random_tensor<int>({700}, 3, -400, 400);
  check<float>(take(x, positions, 0) * E(input({517})));
  check<float>(take(x, positions, 1));
}

TEST_CASE("results too large for the cache") {
  const Tensor<float> x = input({1201, 2003});
  const Tensor<float> doubled = x + x;
  CHECK(all(doubled - x == x).item());
  Tensor<float> wider({1201, 2010});
  wider(range(), range(3, 2006)) = doubled - x;
  CHECK(all(wider(range(), range(3, 2006)) == x).item());
  CHECK(sum(abs(wider)).item() == doctest::Approx(sum(abs(x)).item()));
  const Tensor<float> turned = transpose(x);
  CHECK(all(transpose(turned) == x).item());
}

TEST_CASE_TEMPLATE("short rows that are streamed", T, std::int16_t, float, double) {
  constexpr std::int64_t count = (9 << 20) / sizeof(T);
  for (const std::int64_t length : {2, 3, 35, 64, 129, 515}) {
    CAPTURE(length);
    const Tensor<T> x = random_tensor<T>({count / length, length}, 1), row = random_tensor<T>({length}, 2);
    // One element on, no row starts where a vector would.
    Tensor<T> memory({x.size() + 2});
    for (const int offset : {0, 1}) {
      memory(ellipsis) = T{7};
      const View<T> y = view(memory.data() + offset, x.shape());
      into(y)(x - row);
      std::int64_t wrong = memory(x.size() + offset) == 7 && memory(offset == 0 ? -1 : 0) == 7 ? 0 : 1;
      for (std::int64_t at = 0; at < x.size(); ++at) {
        wrong += y.data()[at] == static_cast<T>(x.data()[at] - row.data()[at % length]) ? 0 : 1;
      }
      CHECK(wrong == 0);
    }
  }
}

TEST_CASE("a long row is kept for all passes over it, where there are rows for many threads") {
  const auto centred = [](const E& x) { return E(x - max(x, 1, keepdims)); };
  const E many = centred(input({64, 40'000}));
  CHECK(scheduled_as(many, "in tiles of 1 x 40000"));
  CHECK_FALSE(scheduled_as(centred(input({4, 40'000})), "in tiles of 1 x 40000"));
  check<float>(many);
}

TEST_CASE("reductions that do not wait for each other keep nothing") {
  const E x = input({100, 2000});
  CHECK(scheduled_as(sum(x, 0) - max(x, 0), "in tiles of 4 x 1024"));
  check<float>(sum(x, 0) - max(x, 0));
}

TEST_CASE_TEMPLATE("ids of any type, with more segments than the type counts to", Id, std::int8_t, std::uint8_t,
                   std::int16_t, std::int32_t, std::uint64_t) {
  const Tensor<Id> ids = cast<Id>(random_tensor<int>({3000}, 1, -300, 300));
  for (const Shape& shape : {Shape{3000}, Shape{3000, 64}}) {
    const E x = input(shape);
    for (const std::int64_t count : {100, 70'000}) {
      CHECK(identical(Tensor<float>(segment_sum(x, ids, count)),
                      reference(segment_sum(x, cast<std::int64_t>(ids), count))));
    }
  }
}

TEST_CASE("a result overwrites its own argument only after the last read") {
  const auto in_place = [](const Shape& shape, auto first, auto second) {
    Tensor<float> a = input(shape, 1);
    Tensor<float> b = input(shape, 2);
    const E new_a = first(E(a), E(b));
    const E new_b = second(E(a), E(b));
    const Tensor<float> expected_a = reference(new_a);
    const Tensor<float> expected_b = reference(new_b);
    into(a, b)(new_a, new_b);
    CHECK(identical(a, expected_a));
    CHECK(identical(b, expected_b));
  };
  for (const Shape& shape : {Shape{150, 150}, Shape{3, 30000}, Shape{30000, 3}}) {
    in_place(
        shape, [](const E& a, const E& b) -> E { return a * b; }, [](const E& a, const E& b) -> E { return a - b; });
    in_place(shape, [](const E&, const E& b) { return b; }, [](const E& a, const E&) { return a; });
    in_place(
        shape, [](const E& a, const E& b) -> E { return a - b; },
        [](const E& a, const E& b) -> E { return b - max(a, 0); });
    in_place(
        shape, [](const E& a, const E&) -> E { return a - flip(a, 1); },
        [](const E&, const E& b) -> E { return b - max(b); });
  }
}
