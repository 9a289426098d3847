// Thirteen programs that stand for whole classes of fusion, written as a user would write them.
#pragma once

#include <tuple>

#include "workload.hpp"

namespace bench {
namespace programs {

using namespace plait;

inline constexpr auto gelu =
    elementwise([](auto h) { return 0.5F * h * (1 + tanh(0.7978845608F * (h + 0.044715F * h * h * h))); });

inline constexpr auto bias_gelu = [](auto x, auto bias) { return gelu(x + bias); };

inline constexpr auto adam = [](auto p, auto m, auto v, auto g) {
  auto m1 = 0.9F * m + 0.1F * g;
  auto v1 = 0.999F * v + 0.001F * g * g;
  return std::tuple(p - 1e-3F * m1 / (sqrt(v1) + 1e-8F), m1, v1);
};

inline constexpr auto call_price = elementwise([](auto spot, auto strike, auto years) {
  const auto cdf = [](auto d) { return 0.5F * (1 + erf(d * 0.7071067812F)); };
  auto vol = 0.3F * sqrt(years);
  auto d1 = (log(spot / strike) + 0.065F * years) / vol;
  return spot * cdf(d1) - strike * exp(-0.02F * years) * cdf(d1 - vol);
});

inline constexpr auto black_scholes = [](auto spot, auto strike, auto years) {
  return call_price(spot, strike, years);
};

inline constexpr auto softmax = [](auto x, auto mask) {
  auto h = x * 0.125F + mask;
  auto e = exp(h - max(h, -1, keepdims));
  return e / sum(e, -1, keepdims);
};

inline constexpr auto layer_norm = [](auto x, auto residual, auto gain, auto bias) {
  auto h = x + residual;
  auto c = h - mean(h, -1, keepdims);
  return c / sqrt(mean(c * c, -1, keepdims) + 1e-5F) * gain + bias;
};

inline constexpr auto log_sum_exp = [](auto x) {
  auto peak = max(x, -1, keepdims);
  return peak + log(sum(exp(x - peak), -1, keepdims));
};

inline constexpr auto standardize_columns = [](auto x) {
  auto c = x - mean(x, 0, keepdims);
  return c / sqrt(mean(c * c, 0, keepdims) + 1e-5F);
};

inline constexpr auto unit_vectors = [](auto x) { return x / sqrt(sum(x * x, -1, keepdims)); };

inline constexpr auto nearest_centroid = [](auto points, auto centroids) {
  auto gap = points(range(), newaxis, range()) - centroids;
  return argmin(sum(gap * gap, -1), -1);
};

inline constexpr auto rope = [](auto x, auto cosines, auto sines) {
  auto turned = concat({-x(ellipsis, range(32, 64)), x(ellipsis, range(0, 32))}, -1);
  return transpose(x * expand_dims(cosines, 1) + turned * expand_dims(sines, 1), {1, 0, 2});
};

inline constexpr auto transpose_add = [](auto a, auto b) { return a + 2 * transpose(b); };

inline constexpr auto image_prep = [](auto image, auto centre, auto deviation) {
  using Real = typename decltype(centre)::value_type;
  return transpose((cast<Real>(image) * (1.0F / 255) - centre) / deviation, {2, 0, 1});
};

inline constexpr auto heat_step = [](auto u) {
  const auto before = range(0, -2), inner = range(1, -1), after = range(2, {});
  auto c = u(inner, inner);
  return c + 0.2F * (u(before, inner) + u(after, inner) + u(inner, before) + u(inner, after) - 4 * c);
};

}  // namespace programs

// clang-format off
inline constexpr std::tuple workloads{
    Workload("bias_gelu", programs::bias_gelu, {.n = 32, .d = 3072}, {.n = 4096, .d = 3072},
             real("n, d"), real("d")),
    Workload("adam", programs::adam, {.n = 32768}, {.n = 6'000'000},
             real("n"), real("n"), positive("n"), real("n")),
    Workload("black_scholes", programs::black_scholes, {.n = 65536}, {.n = 8'000'000},
             positive("n"), positive("n"), positive("n")),
    Workload("softmax", programs::softmax, {.n = 256, .d = 384}, {.n = 32768, .d = 384},
             real("n, d"), real("d")),
    Workload("layer_norm", programs::layer_norm, {.n = 96, .d = 768}, {.n = 16384, .d = 768},
             real("n, d"), real("n, d"), real("d"), real("d")),
    Workload("log_sum_exp", programs::log_sum_exp, {.n = 4, .d = 50257}, {.n = 512, .d = 50257},
             real("n, d")),
    Workload("standardize_columns", programs::standardize_columns, {.n = 512, .d = 200}, {.n = 65536, .d = 200},
             real("n, d")),
    Workload("unit_vectors", programs::unit_vectors, {.n = 32768}, {.n = 4'000'000},
             positive("n, 3")),
    Workload("nearest_centroid", programs::nearest_centroid, {.n = 1024, .k = 64}, {.n = 65536, .k = 64},
             real("n, 16"), real("k, 16")),
    Workload("rope", programs::rope, {.n = 128}, {.n = 16384},
             real("n, 12, 64"), real("n, 64"), real("n, 64")),
    Workload("transpose_add", programs::transpose_add, {.n = 256, .d = 300}, {.n = 3000, .d = 4096},
             real("n, d"), real("d, n")),
    Workload("image_prep", programs::image_prep, {.n = 224, .d = 224}, {.n = 2160, .d = 3840},
             bytes("n, d, 3"), real("3"), positive("3")),
    Workload("heat_step", programs::heat_step, {.n = 300, .d = 300}, {.n = 4000, .d = 4000},
             real("n, d")),
};
// clang-format on

template <class Visitor>
void for_each_workload(const Visitor& visitor) {
  std::apply([&](const auto&... workload) { (visitor(workload), ...); }, workloads);
}

}  // namespace bench
