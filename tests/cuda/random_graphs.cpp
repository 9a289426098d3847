// Random graphs on a GPU. PLAIT_FIRST_SEED and PLAIT_SEED_COUNT choose the seeds; each compiles several kernels.
#include <doctest/doctest.h>

#include <plait/cuda.hpp>
#include <plait/testing.hpp>

#include "eager_gpu.hpp"
#include "stand_in/control.hpp"
#include "trials/memory.hpp"
#include "trials/trial.hpp"

namespace trials {
namespace {

/// Any number of axes of each role, in any order and with any strides.
void try_contraction(Device device, std::uint64_t seed) {
  Random random(seed);
  enum Role : std::uint8_t { row, column, term, batch };
  Shape left, right, result;
  detail::Axes summed;
  for (const int at : random.permutation(3 + random.below(4))) {
    const int role = at < batch ? at : random.below(4), size = random.among({2, 3, 4, 5, 8, at < batch ? 18 : 2});
    if (role == term) summed.add(left.size());
    if (role != term) result.push_back(size);
    left.push_back(role == column ? 1 : size);
    right.push_back(role == row ? 1 : size);
  }
  const Memory one(random, device, DType::f32, left, Strides::any_or_zero, Fill::integers),
      other(random, device, DType::f32, right, Strides::any_or_zero, Fill::integers),
      destination(random, device, DType::f32, result, Strides::any, Fill::integers);
  const List<NodeRef> product = {detail::product_node(detail::product_reducer<float>(),
                                                      detail::data_node(one.elements()),
                                                      detail::data_node(other.elements()), summed)};
  ElementsRef computed[] = {destination.elements()}, expected[1];
  detail::evaluate(product, computed);
  detail::evaluate_by_reference(product, expected);
  CHECK(first_difference(*computed[0], *expected[0]) == "");
  destination.restore();
  CHECK((one.is_intact() && other.is_intact() && destination.is_intact()));
}

/// Products among layout ops, reductions and values that are read again. In double, so that a fault stands out.
void try_network(Device device, std::uint64_t seed) {
  using D = Expr<double>;
  Random random(seed);
  const auto size = [&] { return random.among({1, 2, 3, 4, 4, 6, 6, 9, 20}); };
  const auto weight = [&](const Shape& shape) -> D {
    return to(random_tensor<double>(shape, static_cast<unsigned>(random.below(1000))), device);
  };
  const auto step = [&](const D& x) -> D {
    const int64_t batch = x.shape(0).value(), rows = x.shape(1).value(), columns = x.shape(2).value();
    const int axis = random.below(3);
    // clang-format off
    switch (random.below(12)) {
      case 0: return matmul(x, swapaxes(x, 1, 2));
      case 1: return matmul(weight({size(), rows}), x);
      case 2: return matmul(x, weight({batch, columns, size()})) + weight({rows, 1});
      case 3: return x + matmul(tanh(matmul(x, weight({columns, 8}))), weight({8, columns}));
      case 4: return matmul(nn::softmax(matmul(x, weight({columns, rows})), axis), x);
      case 5: return x - mean(x, axis, keepdims);
      case 6: return swapaxes(x, axis, random.below(3));
      case 7: return reshape(x, {rows, batch, columns});
      case 8: return random.one_in(2) ? flip(x, axis) : concat({x, sin(x)}, axis);
      case 9: return sum(matmul(expand_dims(x, 1), weight({2, columns, size()})), axis);
      default: return matmul(x, transpose(weight({size(), columns})));
    }
    // clang-format on
  };
  std::vector<D> values = {weight({size(), size(), size()})};
  for (int count = 2 + random.below(4); count > 0; --count) values.push_back(step(values.back()));
  const D &last = values.back(), earlier = values[static_cast<std::size_t>(random.below(std::ssize(values)))];
  INFO(explain(last, earlier).text());
  const auto [one, other] = eval(last, earlier);
  CHECK(allclose(one, reference(last), {.rtol = 1e-9, .atol = 1e-9}));
  CHECK(allclose(other, reference(earlier), {.rtol = 1e-9, .atol = 1e-9}));
}

const Seeds seeds(40);

}  // namespace

TEST_CASE("random graphs agree with the oracle") {
  try_seeds(seeds, {}, [](const Recipe& recipe) {
    // After a kernel's fault a GPU is lost to the process, but the stand-in can go on to the next trial.
    if (stand_in::Control* control = stand_in::find_control()) control->fault.clear();
    return run_trial(recipe, recipe.seed % 2 == 0 ? Device::cuda() : eager_gpu(1 << 10));
  });
}

TEST_CASE("random contractions and networks agree with the oracle") {
  for (std::uint64_t seed = seeds.first; seed <= seeds.first + seeds.count / 8; ++seed) {
    CAPTURE(seed);
    CHECK_NOTHROW(try_contraction(eager_gpu(seed % 3 == 0 ? 1 << 10 : 1 << 20), seed));
    CHECK_NOTHROW(try_network(eager_gpu(seed % 2 == 0 ? 1 << 10 : 1 << 20), seed));
  }
}

}  // namespace trials
