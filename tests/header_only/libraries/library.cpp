// It is built twice, with a NUMBER each.
#include "library.hpp"

#ifndef NUMBER
#define NUMBER 1
#endif

using namespace plait;

namespace {

Expr<float> marked(const Expr<float>& x) {
  static const auto mark =
      opaque<"mark">([](auto v) { return v; }).on_cpu([](View<const float> v) { return v + NUMBER; });
  return mark(x);
}

}  // namespace

extern "C" __attribute__((visibility("default"))) const Library library = {
    .row_sums = [](const Tensor<float>& x) -> Tensor<float> { return sum(x, 1); },
    .marked = marked,
    .doubling = [] { return compile([](auto x) { return x + x; }, arg<float>("n")); },
};
