// A sum that computes its own terms gives the bits of one that reads them, and needs no room for them.
#include <doctest/doctest.h>

#include <algorithm>
#include <tuple>

#include <plait/plait.hpp>
#include <plait/testing.hpp>

using namespace plait;

namespace {

/// Fractions, so that a change of order or a missed rounding shows.
template <class T>
Tensor<T> fractions(int64_t rows, int64_t columns, int seed) {
  return reshape(sin(iota<T>(rows * columns) + seed), {rows, columns});
}

template <class T>
void check_term(const auto& term) {
  const auto compiled = [](const auto& body) { return compile(body, arg<T>("n, d"), arg<T>("n, d")); };
  for (const int axis : {0, 1}) {
    const auto folded = compiled([&](auto a, auto b) { return sum(term(a, b), axis); });
    // Two negations change no bit, and keep the terms in a map.
    const auto apart = compiled([&](auto a, auto b) { return sum(-(-term(a, b)), axis); });
    for (const int64_t rows : {1, 3, 40, 700}) {
      for (const int64_t columns : {1, 3, 16, 45, 1030}) {
        INFO("axis ", axis, " of ", rows, " x ", columns);
        const Tensor<T> a = fractions<T>(rows, columns, 0), b = fractions<T>(rows, columns, 1);
        const Tensor<T> found = folded(a, b), expected = apart(a, b);
        CHECK(std::equal(found.data(), found.data() + found.size(), expected.data()));
        // Short rows are transposed, and then the terms take the room of that copy.
        if (rows > 1 && columns > 1000)
          CHECK(folded.explain(a, b).scratch_bytes() < apart.explain(a, b).scratch_bytes());
      }
    }
  }
}

auto first_column(const auto& x) { return x(range(), range(0, 1)); }

}  // namespace

TEST_CASE_TEMPLATE("a sum of products", T, float, double) {
  check_term<T>([](auto a, auto b) { return a * b; });
  check_term<T>([](auto a, auto b) { return first_column(a) * b; });
}

TEST_CASE_TEMPLATE("a sum of squared differences", T, float, double) {
  const auto square = [](const Expr<T>& gap) { return gap * gap; };
  check_term<T>([&](auto a, auto b) { return square(a - b); });
  check_term<T>([&](auto a, auto b) { return square(a - first_column(b)); });
}

TEST_CASE("a term that something else reads is still computed") {
  const auto both = compile(
      [](auto a, auto b) {
        const auto gap = a - b;
        const auto product = a * b;
        return std::tuple(gap / sum(gap * gap, -1, keepdims), product, sum(product, -1));
      },
      arg<double>("n, d"), arg<double>("n, d"));
  const Tensor<double> a = fractions<double>(9, 300, 0), b = fractions<double>(9, 300, 1);
  const auto [scaled, products, totals] = both(a, b);
  const auto [right_scaled, right_products, right_totals] = both.reference(a, b);
  CHECK(allclose(scaled, right_scaled));
  CHECK(allclose(products, right_products));
  CHECK(allclose(totals, right_totals));
}
