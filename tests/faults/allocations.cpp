// When an allocation or the start of a thread fails: an error, no leak, and the next call works.
#include <filesystem>

#include <plait/grad.hpp>
#include <plait/npy.hpp>
#include <plait/plait.hpp>

#include "custom/operators.hpp"
#include "heap.hpp"
#include "trials/random.hpp"

using namespace plait;

namespace {

Tensor<float> counting(std::int64_t rows, std::int64_t columns) {
  Tensor<float> x({rows, columns});
  for (std::int64_t at = 0; at < x.size(); ++at) x.data()[at] = static_cast<float>(at % 7);
  return x;
}

auto attention() {
  return compile([](auto x, auto w) { return matmul(nn::softmax(matmul(x, w)), transpose(w)); }, arg<float>("n, d"),
                 arg<float>("d, k"));
}

}  // namespace

TEST_CASE("in an expression") {
  heap::fail_in_turn([] {
    Tensor<float> x = counting(5, 6);
    x = 2 * x + 1;
    x(range(), range(1, {})) = cumsum(x, 0)(range(), range(0, -1));
    const auto [low, where] = eval(min(concat({x, flip(x, 0)}, 1), 0), argmax(x, 1));
    return sum(take(low, where, 0)).item() + sum(segment_sum(x, where, 3)).item();
  });
}

TEST_CASE("in compiling, binding and explaining") {
  heap::fail_in_turn([] {
    const auto function = attention();
    const Tensor<float> x = counting(3, 8), w = counting(8, 20);
    const Explanation plan = function.explain(x, w);
    const auto length = static_cast<float>((plan.text() + plan.json() + plan.dot()).size());
    return function(x, w)(1, 1) + function.bind(w)(x)(2, 2) + function.reference(x, w)(0, 0) + length;
  });
}

TEST_CASE("in gradients and custom operators") {
  heap::fail_in_turn([] {
    const Tensor<float> x = counting(4, 5);
    const Tensor<float> slope = grad([](auto v) { return sum(operators::mish(v * v)); })(x);
    return operators::total(operators::top_k(slope, 2)).item();
  });
}

TEST_CASE("in starting threads") {
  heap::fail_in_turn([] {
    set_threads(4);
    return sum(exp(cast<float>(iota(600'000)) * 1e-6F)).item();
  });
}

TEST_CASE("in saving and loading") {
  heap::fail_in_turn([] {
    save_npy("saved.npy", transpose(counting(3, 4)));
    const auto is_draft = [](const auto& file) { return file.path().extension() == ".tmp"; };
    const float loaded = load_npy<float>("saved.npy")(3, 1);
    heap::failing = 0;  // The standard library ends the process if it cannot allocate while it lists a folder.
    std::filesystem::remove("saved.npy");
    return std::any_of(std::filesystem::directory_iterator("."), {}, is_draft) ? -1 : loaded;
  });
}

TEST_SUITE("slow") {
  TEST_CASE("a million calls at random sizes hold memory flat") {
    const auto function = compile([](auto x) { return x - max(cumsum(x, 0), -1, keepdims); }, arg<float>("n, d"));
    const Tensor<float> all = counting(64, 64);
    trials::Random random(0);
    std::int64_t early = 0, late = 0;
    for (int call = 0; call < 1'000'000; ++call) {
      const std::int64_t rows = random.below(65);
      const auto x = all(range(0, rows), range(0, random.below(65), 1 + rows % 3));
      // Each step of a range is a plan of its own, so these outgrow the cache of plans.
      const Tensor<float> y =
          call % 50 == 0 ? Tensor<float>(slice(x + x, 0, {}, {}, 1 + call / 50 % 2'000)) : function(x);
      std::int64_t& most = call < 100'000 ? early : late;
      most = std::max<std::int64_t>(most, heap::bytes);
    }
    MESSAGE("at most ", early, " bytes in the first tenth, and ", late, " after");
    CHECK(late < early + early / 10);
  }
}
