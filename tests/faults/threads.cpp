// Threads share functions and caches while sizes change.
#include <plait/grad.hpp>
#include <plait/plait.hpp>

#include "crowd.hpp"
#include "custom/operators.hpp"

using namespace plait;

namespace {

/// More shapes than a plan keeps bound calls, and now and then one that the pool shares.
Tensor<float> ones(trials::Random& random) {
  const std::int64_t rows = 1 + random.below(20);
  return full<float>({rows, random.one_in(40) ? 20'000 : 2 + random.below(30)}, 1);
}

bool evaluates(trials::Random& random) {
  const Tensor<float> x = ones(random);
  // Each step is a plan of its own, and there are more than the cache keeps.
  const std::int64_t step = 1 + random.below(700), taken = (x.shape(1) + step - 1) / step;
  const Tensor<float> slope = grad([](auto v) { return sum(v * v); })(x);
  return sum(slice(slope + x, 1, {}, {}, step)).item() == static_cast<float>(3 * x.shape(0) * taken);
}

}  // namespace

TEST_CASE("a process may exit with work in flight") { faults::check_exit_among(evaluates); }

TEST_CASE("16 threads share expressions' plans, while the pool changes its size") {
  faults::check_in_a_crowd(60, [](trials::Random& random) {
    if (random.one_in(20)) set_threads(random.below(5));
    return evaluates(random);
  });
}

TEST_CASE("16 threads share functions, an expression and constants") {
  set_threads(4);
  const auto running = compile([](auto x) { return operators::total(cumsum(x, -1), -1); }, arg<float>("..., d"));
  const auto best = compile([](auto x) { return sum(operators::top_k(x, 2)); }, arg<float>("n, d"));
  const auto layer = compile([](auto x, auto w) { return matmul(x, w); }, arg<float>("n, 1"), arg<float>("1, k"))
                         .bind(Tensor<float>(full<float>({1, 70}, 2)));
  const Expr<float> shared = sum(Tensor<float>(full<float>({100}, 1)) * 2);
  faults::check_in_a_crowd(100, [&](trials::Random& random) {
    const Tensor<float> x = ones(random);
    const auto rows = static_cast<float>(x.shape(0));
    const auto columns = static_cast<double>(x.shape(1));
    const double total = random.one_in(2) ? running(x)(0) : running(x(newaxis, ellipsis))(0, 0);
    return std::abs(total / (columns * (columns + 1) / 2) - 1) < 1e-5 && best(x).item() == 2 * rows &&
           sum(layer(x(range(), range(0, 1)))).item() == 140 * rows && Tensor<float>(shared + 1).item() == 201 &&
           running.explain(x).kernel_count() == 2;
  });
}
