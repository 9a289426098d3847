// The algebra of sizes: its normal form, its rules, and that they never change a value.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include <plait/core/polynomial.hpp>

using namespace plait;
using namespace plait::detail;
using doctest::Contains;

TEST_CASE("constants are plain integers that round down") {
  CHECK((Dim(7) / 2).value() == 3);
  CHECK((Dim(-7) / 2).value() == -4);
  CHECK((Dim(7) / -2).value() == -4);
  CHECK((Dim(-7) % 3).value() == 2);
  CHECK((min(Dim(2), 3) * max(Dim(2), 5) - 1).value() == 9);
  CHECK_THROWS_WITH_AS(Dim(1) / 0, Contains("divides by zero"), Error);
  CHECK_THROWS_WITH_AS(Dim(INT64_MAX) + 1, Contains("overflows"), Error);
  CHECK_THROWS_WITH_AS(Dim(INT64_MIN) / -1, Contains("overflows"), Error);
  CHECK_THROWS_WITH_AS(symbol(0, "n") * INT64_MAX * 2, Contains("overflows"), Error);
}

TEST_CASE("equal polynomials have one form") {
  const Dim n = symbol(0, "n"), d = symbol(1, "d");
  CHECK((n + 1 - n).is_constant());
  CHECK((n + d) * (n - d) == n * n - d * d);
  CHECK(hash(n * d + 1) == hash(1 + d * n));
  CHECK(min(n, d) == min(d, n));
  CHECK(n + 1 != n);
  CHECK(to_string(Dims{2 * n + 1, 768, 3 - n * d, (n + 1) / 2, n % d, max(n - 2, 0)}) ==
        "[2*n + 1, 768, -n*d + 3, (n + 1)/2, -d*(n/d) + n, max(n - 2, 0)]");
  CHECK_THROWS_WITH_AS(n.value(), Contains("n is symbolic"), Error);
  CHECK_THROWS_WITH_AS(evaluate(n / d, Sizes{1, 0}), Contains("divides by zero"), Error);
  CHECK_THROWS_WITH_AS(evaluate(d, Sizes{1}), Contains("d has no value"), Error);
}

TEST_CASE("quotients simplify") {
  const Dim n = symbol(0, "n"), d = symbol(1, "d"), i = axis_variable(0), j = axis_variable(1, 8);
  CHECK(n * d / d == n);
  CHECK((6 * n * d + 2 * d) / (2 * d) == 3 * n + 1);
  CHECK((2 * n + 5) / 2 == n + 2);
  CHECK(n / 2 / 3 == n / 6);
  CHECK((8 * i + j) / 8 == i);
  CHECK((8 * i + j) % 8 == j);
  CHECK((8 * i + j) / 24 == i / 3);
  CHECK((23 - 8 * i - j) / 8 == 2 - i);
  CHECK((8 * i + n % 4) / 8 == i);
  CHECK(axes_of((8 * i + j) / 8) == Axes::only(0));
}

TEST_CASE("the index of a reshape cancels against dense strides") {
  const Dim e = symbol(0, "e"), f = symbol(1, "f");
  for (const int inner : {2, 5, 8, 24}) {
    const Dim flat = inner * axis_variable(0, 100) + axis_variable(1, inner);
    for (const Sizes& sizes : {Sizes{3, 4}, Sizes{4, 2}, Sizes{1, 8}, Sizes{6, 5}}) {
      const Dim offset = flat / (e * f) * e * f + flat / f % e * f + flat % f;
      CHECK(substitute(offset, [&](const Atom& atom) {
              return atom.kind == Atom::Kind::symbol ? sizes[atom.id] : to_dim(atom);
            }) == flat);
    }
  }
}

TEST_CASE("inequalities are proven from ranges and from the meaning of each operation") {
  const Dim n = symbol(0, "n"), d = symbol(1, "d");
  CHECK(proves_at_most(0, n * d));
  CHECK(proves_at_most(n / 2, n));
  CHECK(proves_at_most(n / 3 * 3, n));
  CHECK(proves_at_most(n % 4, 3));
  CHECK(proves_at_most(min(n, d), max(d, 1)));
  CHECK(proves_different(n + 1, n));
  CHECK_FALSE(proves_at_most(1, n));
  CHECK_FALSE(proves_at_most(n, INT64_MAX - 1));
  CHECK_FALSE(proves_different(n, d));
  CHECK(min(axis_variable(0, 8), 7) == axis_variable(0, 8));
  CHECK(max(n, 0) == n);
}

namespace {

constexpr int points = 24;

/// A formula, beside what plain integers give for it at each point.
struct Sample {
  Dim formula;
  std::vector<int64_t> values;
};

template <class Op>
Sample combine(const Sample& left, const Sample& right, const Op& op) {
  Sample result{op(left.formula, right.formula), {}};
  for (std::size_t at = 0; at < points; ++at)
    result.values.push_back(op(Dim(left.values[at]), Dim(right.values[at])).value());
  return result;
}

Sample combine(const Sample& left, const Sample& right, unsigned kind) {
  if (kind >= 5 && std::ranges::count(right.values, 0) > 0) kind -= 5;
  return combine(left, right, [kind](const Dim& a, const Dim& b) {
    if (kind < 3) return kind == 0 ? a + b : kind == 1 ? a - b : a * b;
    if (kind < 5) return kind == 3 ? min(a, b) : max(a, b);
    return kind < 7 ? a / b : a % b;
  });
}

bool is_true_to(const Sample& sample, const Sample& other, const std::vector<Sample>& variables) {
  const bool at_most = proves_at_most(sample.formula, other.formula);
  const Interval range = range_of(sample.formula);
  for (std::size_t at = 0; at < points; ++at) {
    const int64_t value = evaluate(
        sample.formula, [&](const Atom& atom) { return variables[static_cast<std::size_t>(atom.id)].values[at]; });
    if (value != sample.values[at] || value < range.low || value > range.high) return false;
    if (at_most && value > other.values[at]) return false;
  }
  return true;
}

}  // namespace

TEST_CASE("a formula stays short where it can, and is refused before it would take too long") {
  const Dim n = symbol(0, "n"), d = symbol(1, "d");
  Dim windows = n;
  for (int layer = 0; layer < 1000; ++layer) windows = max(windows - 2, Dim(0));
  CHECK(windows == max(n - 2000, Dim(0)));
  const auto grown = [&](auto step) {
    for (Dim size = n;;) size = step(size);
  };
  CHECK_THROWS_WITH(grown([](const Dim& size) { return size * size; }), doctest::Contains("more than 65536 parts"));
  CHECK_THROWS_WITH(grown([&](const Dim& size) { return size / d; }), doctest::Contains("nests more than 500"));
}

TEST_CASE("no rule changes the value of a random formula, and no proof is wrong") {
  std::mt19937 random(1);
  const auto below = [&](std::size_t count) { return static_cast<unsigned>(random() % count); };
  for (int round = 0; round < 3000; ++round) {
    std::vector<Sample> pool{
        {symbol(0, "n"), {}}, {symbol(1, "d"), {}}, {axis_variable(2, 4), {}}, {axis_variable(3, 8), {}}};
    for (std::size_t id = 0; id < 4; ++id) {
      const unsigned limits[] = {30, 5, 4, 8};
      for (int at = 0; at < points; ++at) pool[id].values.push_back(below(limits[id]) + (id == 1 ? 1 : 0));
    }
    for (int step = 0; step < 10; ++step) {
      const int64_t constants[] = {-3, -1, 1, 2, 3, 4, 8, 24}, constant = constants[below(8)];
      const Sample left = below(2) == 0 ? pool.back() : pool[below(pool.size())];
      const Sample right =
          below(2) == 0 ? Sample{constant, std::vector<int64_t>(points, constant)} : pool[below(pool.size())];
      const Sample made = combine(left, right, below(8));
      if (!is_true_to(made, pool[below(pool.size())], pool)) {
        FAIL(to_string(Dims{left.formula, right.formula, made.formula}), " in round ", round);
      }
      if (std::ranges::all_of(made.values, [](int64_t value) { return std::abs(value) < 1000; })) pool.push_back(made);
    }
    REQUIRE(pool.size() > 4);
  }
}
