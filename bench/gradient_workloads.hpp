// Forward plus backward passes. Each takes a cotangent last, and gives the output and then the gradients.
#pragma once

#include <tuple>

#include <plait/grad.hpp>

#include "workloads.hpp"

namespace bench {
namespace programs {

/// The output of `layer`, and its gradients by the arguments at `Positions`.
template <std::size_t... Positions>
auto forward_and_back(const auto& layer, const auto& cotangent, const auto&... arguments) {
  const auto [output, pullback] = vjp<Positions...>(layer, arguments...);
  return std::tuple_cat(std::tuple(output), std::tuple(pullback(cotangent)));
}

// The programs of workloads.hpp, as they are spelled there.

inline constexpr auto softmax_grad = [](auto x, auto mask, auto g) { return forward_and_back<0>(softmax, g, x, mask); };

inline constexpr auto layer_norm_grad = [](auto x, auto residual, auto gain, auto bias, auto g) {
  return forward_and_back<0, 2, 3>(layer_norm, g, x, residual, gain, bias);
};

inline constexpr auto bias_gelu_grad = [](auto x, auto bias, auto g) {
  return forward_and_back(bias_gelu, g, x, bias);
};

// The library's own, which the peers answer with theirs.

inline constexpr auto nn_softmax_grad = [](auto x, auto g) {
  return forward_and_back([](auto v) { return nn::softmax(v); }, g, x);
};

inline constexpr auto nn_layer_norm_grad = [](auto x, auto gain, auto bias, auto g) {
  return forward_and_back([](auto... all) { return nn::layer_norm(all...); }, g, x, gain, bias);
};

inline constexpr auto cross_entropy_grad = [](auto logits, auto labels, auto g) {
  return forward_and_back<0>([](auto x, auto y) { return -sum(y * nn::log_softmax(x), -1); }, g, logits, labels);
};

}  // namespace programs

// clang-format off
inline constexpr std::tuple gradient_workloads{
    Workload("softmax_grad", programs::softmax_grad, {.n = 256, .d = 384}, {.n = 32768, .d = 384},
             real("n, d"), real("d"), real("n, d")),
    Workload("layer_norm_grad", programs::layer_norm_grad, {.n = 96, .d = 768}, {.n = 16384, .d = 768},
             real("n, d"), real("n, d"), real("d"), real("d"), real("n, d")),
    Workload("nn_softmax_grad", programs::nn_softmax_grad, {.n = 256, .d = 384}, {.n = 32768, .d = 384},
             real("n, d"), real("n, d")),
    Workload("nn_layer_norm_grad", programs::nn_layer_norm_grad, {.n = 96, .d = 768}, {.n = 16384, .d = 768},
             real("n, d"), real("d"), real("d"), real("n, d")),
    Workload("bias_gelu_grad", programs::bias_gelu_grad, {.n = 16, .d = 3072}, {.n = 2048, .d = 3072},
             real("n, d"), real("d"), real("n, d")),
    Workload("cross_entropy_grad", programs::cross_entropy_grad, {.n = 64, .d = 1001}, {.n = 8192, .d = 1001},
             real("n, d"), positive("n, d"), real("n")),
};
// clang-format on

}  // namespace bench
