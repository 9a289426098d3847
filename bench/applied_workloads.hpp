// Programs from six fields, written as a user would write them. Among them they have rows of 2 to a million elements,
// reductions over middle and several axes, most element types, gathers, scans and several results.
#pragma once

#include <cstdint>
#include <tuple>

#include "workload.hpp"

namespace bench {
namespace programs {

using namespace plait;

// Signals

inline constexpr auto fir_filter = [](auto signal, auto taps) { return sum(sliding_window(signal, 0, 16) * taps, -1); };

inline constexpr auto power_spectrum = [](auto iq) { return 4.342944819F * log(sum(iq * iq, -1) + 1e-6F); };

inline constexpr auto wavetable = [](auto phases, auto table) {
  auto position = 2048 * phases;
  auto at = cast<std::int32_t>(position);
  auto left = take(table, at, 0);
  return left + (position - cast<float>(at)) * (take(table, at + 1, 0) - left);
};

inline constexpr auto pcm_mix = [](auto voice, auto music) {
  return cast<std::int16_t>(clip((3 * cast<std::int32_t>(voice) + 2 * cast<std::int32_t>(music)) >> 2, -32768, 32767));
};

// Images

inline constexpr auto sobel = [](auto image) {
  const auto before = range(0, -2), inner = range(1, -1), after = range(2, {});
  const auto at = [&](auto rows, auto columns) { return cast<std::int16_t>(image(rows, columns)); };
  auto falling = at(after, after) - at(before, before);
  auto rising = at(before, after) - at(after, before);
  auto across = falling + rising + 2 * (at(inner, after) - at(inner, before));
  auto down = falling - rising + 2 * (at(after, inner) - at(before, inner));
  return cast<std::uint8_t>(minimum((abs(across) + abs(down)) >> 2, 255));
};

inline constexpr auto max_pool = [](auto x) { return max(x, {1, 3}); };

inline constexpr auto pixel_shuffle = [](auto x) { return transpose(maximum(x, 0), {0, 3, 1, 4, 2}); };

// Finance

inline constexpr auto asian_option = [](auto shocks) {
  auto prices = 100 * exp(cumsum(0.0002 + 0.0126 * shocks, -1));
  return maximum(mean(prices, -1) - 100, 0);
};

inline constexpr auto running_profit = [](auto positions, auto returns) { return cumsum(positions * returns, -1); };

// Physics

inline constexpr auto n_body = [](auto places, auto masses) {
  auto gap = places - places(range(), newaxis, range());
  auto closeness = rsqrt(sum(gap * gap, -1) + 0.01F);
  return sum(gap * expand_dims(masses * closeness * closeness * closeness, -1), 1);
};

inline constexpr auto wave_step = [](auto now, auto past) {
  const auto before = range(0, -2), inner = range(1, -1), after = range(2, {});
  auto centre = now(inner, inner, inner);
  auto around = now(before, inner, inner) + now(after, inner, inner) + now(inner, before, inner) +
                now(inner, after, inner) + now(inner, inner, before) + now(inner, inner, after);
  return 2 * centre - past(inner, inner, inner) + 0.1 * (around - 6 * centre);
};

// Statistics

inline constexpr auto moments = [](auto x) { return std::tuple(mean(x, -1), var(x, -1), min(x, -1), max(x, -1)); };

inline constexpr auto correlation = [](auto x, auto y) {
  auto a = x - mean(x, -1, keepdims);
  auto b = y - mean(y, -1, keepdims);
  return sum(a * b, -1) / sqrt(sum(a * a, -1) * sum(b * b, -1));
};

inline constexpr auto histogram = [](auto weights, auto bins) { return segment_sum(weights, bins, 256); };

// Training

inline constexpr auto batch_norm = [](auto x, auto gain, auto bias) {
  auto c = x - mean(x, {0, 2}, keepdims);
  return c * (gain * rsqrt(mean(c * c, {0, 2}, keepdims) + 1e-5F)) + bias;
};

inline constexpr auto weighted_mean = [](auto x, auto weights) { return sum(x * weights, 1) / sum(weights, 1); };

inline constexpr auto embedding_bag = [](auto table, auto ids) { return sum(take(table, ids, 0), 1); };

inline constexpr auto swiglu = [](auto gate, auto up) {
  return cast<bf16>(nn::silu(cast<float>(gate)) * cast<float>(up));
};

inline constexpr auto rms_norm = [](auto x, auto gain) { return nn::rms_norm(x, gain); };

inline constexpr auto quantize_rows = [](auto x) {
  auto peak = max(abs(x), -1, keepdims);
  return std::tuple(cast<std::int8_t>(round(x * (127 / peak))), peak);
};

}  // namespace programs

// clang-format off
inline constexpr std::tuple applied_workloads{
    Workload("fir_filter", programs::fir_filter, {.n = 16384}, {.n = 8'000'000},
             real("n"), real("16")),
    Workload("power_spectrum", programs::power_spectrum, {.n = 32768}, {.n = 8'000'000},
             real("n, 2")),
    Workload("wavetable", programs::wavetable, {.n = 32768}, {.n = 8'000'000},
             positive("n"), real("4096")),
    Workload("pcm_mix", programs::pcm_mix, {.n = 65536}, {.n = 16'000'000},
             integers<std::int16_t>("n"), integers<std::int16_t>("n")),
    Workload("sobel", programs::sobel, {.n = 240, .d = 320}, {.n = 6000, .d = 8000},
             bytes("n, d")),
    Workload("max_pool", programs::max_pool, {.n = 28, .d = 28}, {.n = 2688, .d = 56},
             real("n, 2, d, 2, 32")),
    Workload("pixel_shuffle", programs::pixel_shuffle, {.n = 64, .d = 96, .k = 3}, {.n = 540, .d = 960, .k = 6},
             real("k, 2, 2, n, d")),
    Workload("asian_option", programs::asian_option, {.n = 128, .d = 252}, {.n = 32768, .d = 252},
             real<double>("n, d")),
    Workload("running_profit", programs::running_profit, {.n = 8, .d = 4096}, {.n = 8, .d = 1 << 20},
             real("n, d"), real("n, d")),
    Workload("n_body", programs::n_body, {.n = 256}, {.n = 4096},
             real("n, 3"), positive("n")),
    Workload("wave_step", programs::wave_step, {.n = 32, .d = 32, .k = 32}, {.n = 160, .d = 160, .k = 160},
             real<double>("k, n, d"), real<double>("k, n, d")),
    Workload("moments", programs::moments, {.n = 4, .d = 20011}, {.n = 20, .d = 1'000'003},
             real("n, d")),
    Workload("correlation", programs::correlation, {.n = 4096, .d = 7}, {.n = 1'000'000, .d = 7},
             real<double>("n, d"), real<double>("n, d")),
    Workload("histogram", programs::histogram, {.n = 65536}, {.n = 16'000'000},
             positive("n"), bytes("n")),
    Workload("batch_norm", programs::batch_norm, {.n = 8, .d = 784, .k = 16}, {.n = 64, .d = 3136, .k = 64},
             real("n, k, d"), real("k, 1"), real("k, 1")),
    Workload("weighted_mean", programs::weighted_mean, {.n = 4, .d = 768, .k = 32}, {.n = 192, .d = 768, .k = 128},
             real("n, k, d"), positive("n, k, 1")),
    Workload("embedding_bag", programs::embedding_bag, {.n = 128, .k = 1000}, {.n = 32768, .k = 250'000},
             real("k, 64"), indices("n, 20", "k")),
    Workload("swiglu", programs::swiglu, {.n = 8, .d = 8192}, {.n = 2048, .d = 8192},
             real<plait::bf16>("n, d"), real<plait::bf16>("n, d")),
    Workload("rms_norm", programs::rms_norm, {.n = 16, .d = 4096}, {.n = 6144, .d = 4096},
             real<plait::bf16>("n, d"), real<plait::bf16>("d")),
    Workload("quantize_rows", programs::quantize_rows, {.n = 64, .d = 1024}, {.n = 16384, .d = 1024},
             real("n, d")),
};
// clang-format on

}  // namespace bench
