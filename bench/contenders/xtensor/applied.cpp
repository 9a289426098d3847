// The programs of applied_workloads.hpp in xtensor, but for those that need bf16 or a scatter, which it lacks.
#include "call.hpp"

namespace bench::xtensor {
namespace {

using xt::all, xt::newaxis;

void fir_filter(Call& call) {
  auto signal = call.in<1>(0), taps = call.in<1>(1), y = call.out<1>();
  const auto term = [&](std::size_t tap) { return run_of(signal, tap, y.size()) * float{taps(tap)}; };
  y.fill(0);
  for (std::size_t tap = 0; tap < 16; tap += 4) set(y, y + term(tap) + term(tap + 1) + term(tap + 2) + term(tap + 3));
}

void power_spectrum(Call& call) {
  const auto iq = call.in<2>(0);
  const auto power = call.keep<1>(xt::square(xt::view(iq, all(), 0)) + xt::square(xt::view(iq, all(), 1)));
  set(call.out<1>(), 4.342944819F * xt::log(power + 1e-6F));
}

void wavetable(Call& call) {
  const auto table = call.in<1>(1);
  const auto position = call.keep<1>(2048.0F * call.in<1>(0));
  const auto look_up = xt::make_lambda_xfunction([&](float at) { return table(static_cast<int>(at)); }, position);
  const auto look_next = xt::make_lambda_xfunction([&](float at) { return table(static_cast<int>(at) + 1); }, position);
  const auto left = call.keep<1>(look_up), right = call.keep<1>(look_next);
  set(call.out<1>(), left + (position - xt::floor(position)) * (right - left));
}

void pcm_mix(Call& call) {
  const auto voice = call.in<1, std::int16_t>(0), music = call.in<1, std::int16_t>(1);
  const auto mixed = call.keep<1, int>(xt::right_shift(3 * xt::cast<int>(voice) + 2 * xt::cast<int>(music), 2));
  set(call.out<1, std::int16_t>(), xt::cast<std::int16_t>(xt::clip(mixed, -32768, 32767)));
}

void sobel(Call& call) {
  auto image = call.keep<2, int>(xt::cast<int>(call.in<2, std::uint8_t>(0)));
  const std::size_t d = image.shape()[1];
  auto edges = call.keep<1, int>(xt::zeros<int>({d - 2}));
  std::size_t top = 0;
  const auto row = [&](auto y) {
    const auto at = [&](std::size_t down, std::size_t right) { return run_of(image, top + down * d + right, d - 2); };
    set(edges, xt::abs(at(2, 2) - at(0, 0) + at(0, 2) - at(2, 0) + 2 * (at(1, 2) - at(1, 0))) +
                   xt::abs(at(2, 2) - at(0, 0) - at(0, 2) + at(2, 0) + 2 * (at(2, 1) - at(0, 1))));
    set(y, xt::cast<std::uint8_t>(xt::minimum(xt::right_shift(edges, 2), 255)));
    top += d;
  };
  by_rows(row, call.out<2, std::uint8_t>());
}

void max_pool(Call& call) { set(call.out<3>(), xt::amax(call.in<5>(0), {1, 3}, at_once)); }

void pixel_shuffle(Call& call) {
  const auto positive = call.keep<5>(xt::maximum(call.in<5>(0), 0.0F));
  set(call.out<5>(), xt::transpose(positive, {0, 3, 1, 4, 2}));
}

void asian_option(Call& call) {
  const auto shocks = call.in<2, double>(0);
  const auto paths = xt::cumsum(call.keep<2, double>(0.0002 + 0.0126 * shocks), 1);
  const auto totals = xt::sum(call.keep<2, double>(100.0 * xt::exp(paths)), {1}, at_once);
  set(call.out<1, double>(), xt::maximum(totals / static_cast<double>(shocks.shape()[1]) - 100.0, 0.0));
}

void running_profit(Call& call) { set(call.out<2>(), xt::cumsum(call.keep<2>(call.in<2>(0) * call.in<2>(1)), 1)); }

void n_body(Call& call) {
  const auto places = call.in<2>(0);
  const auto masses = call.in<1>(1);
  const std::size_t n = masses.size();
  auto by_axis = call.keep<2>(xt::transpose(places));
  auto pull = call.keep<1>(masses), terms = call.keep<1>(masses);
  const auto row = [&](auto place, auto y) {
    const auto gap = [&](std::size_t axis) { return run_of(by_axis, axis * n, n) - float{place(axis)}; };
    set(pull, 1.0F / xt::sqrt(gap(0) * gap(0) + gap(1) * gap(1) + gap(2) * gap(2) + 0.01F));
    set(pull, masses * pull * pull * pull);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      set(terms, gap(axis) * pull);
      y(axis) = total(terms);
    }
  };
  by_rows(row, call.in<2>(0), call.out<2>());
}

void wave_step(Call& call) {
  auto now = call.in<3, double>(0), past = call.in<3, double>(1), y = call.out<3, double>();
  const std::size_t n = now.shape()[1], d = now.shape()[2];
  const auto at = [&](std::size_t offset) { return run_of(now, offset, d - 2); };
  for (std::size_t line = 0; line < y.shape()[0] * (n - 2); ++line) {
    const std::size_t c = ((line / (n - 2) + 1) * n + line % (n - 2) + 1) * d + 1;
    set(run_of(y, line * (d - 2), d - 2),
        2.0 * at(c) - run_of(past, c, d - 2) +
            0.1 * (at(c - n * d) + at(c + n * d) + at(c - d) + at(c + d) + at(c - 1) + at(c + 1) - 6.0 * at(c)));
  }
}

void moments(Call& call) {
  auto x = call.in<2>(0);
  auto squares = call.keep<1>(xt::zeros<float>({x.shape()[1]}));
  const auto count = static_cast<float>(squares.size());
  std::size_t at = 0;
  const auto row = [&](auto values) {
    const float mean = call.out<1>(0)(at) = total(values) / count;
    set(squares, (values - mean) * (values - mean));
    call.out<1>(1)(at++) = total(squares) / count;
  };
  by_rows(row, x);
  set(call.out<1>(2), xt::amin(x, {1}, at_once));
  set(call.out<1>(3), xt::amax(x, {1}, at_once));
}

void correlation(Call& call) {
  const auto centred = [&](const auto& x) {
    const auto mean = call.keep<1, double>(xt::sum(x, {1}, at_once) / static_cast<double>(x.shape()[1]));
    return call.keep<2, double>(x - xt::view(mean, all(), newaxis()));
  };
  const auto dot = [&](const auto& a, const auto& b) { return xt::sum(call.keep<2, double>(a * b), {1}, at_once); };
  const auto a = centred(call.in<2, double>(0)), b = centred(call.in<2, double>(1));
  const auto ab = dot(a, b), aa = dot(a, a), bb = dot(b, b);
  set(call.out<1, double>(), ab / xt::sqrt(aa * bb));
}

void batch_norm(Call& call) {
  auto x = call.in<3>(0), y = call.out<3>();
  const std::size_t n = x.shape()[0], k = x.shape()[1], d = x.shape()[2];
  auto sums = call.keep<1>(xt::zeros<float>({d}));
  for (std::size_t channel = 0; channel < k; ++channel) {
    const auto line = [&](auto& images, std::size_t image) { return run_of(images, (image * k + channel) * d, d); };
    const auto mean_of = [&](const auto& term) {
      sums.fill(0);
      for (std::size_t image = 0; image < n; ++image) set(sums, sums + term(image));
      return total(sums) / static_cast<float>(n * d);
    };
    const float mean = mean_of([&](std::size_t image) { return line(x, image); });
    const float variance =
        mean_of([&](std::size_t image) { return (line(x, image) - mean) * (line(x, image) - mean); });
    const float scale = call.in<1>(1)(channel) / std::sqrt(variance + 1e-5F), bias = call.in<1>(2)(channel);
    for (std::size_t image = 0; image < n; ++image) set(line(y, image), (line(x, image) - mean) * scale + bias);
  }
}

void weighted_mean(Call& call) {
  const auto row = [&](auto x, auto weights, auto y) {
    y.fill(0);
    for (std::size_t at = 0; at < weights.size(); ++at) set(y, y + run_of(x, at * y.size(), y.size()) * weights(at));
    set(y, y / total(weights));
  };
  by_rows(row, call.in<2>(0), call.in<2>(1), call.out<2>());
}

void embedding_bag(Call& call) {
  auto table = call.in<2>(0);
  const auto row = [&](auto ids, auto y) {
    y.fill(0);
    for (const int id : ids) set(y, y + run_of(table, static_cast<std::size_t>(id) * y.size(), y.size()));
  };
  by_rows(row, call.in<2, int>(1), call.out<2>());
}

void quantize_rows(Call& call) {
  auto all_rows = call.in<2>(0);
  auto values = call.keep<1>(xt::zeros<float>({all_rows.shape()[1]}));
  const auto row = [&](auto x, auto y, auto peak) {
    set(values, xt::abs(x));
    peak(0) = xt::amax(values, at_once)();
    set(values, xt::nearbyint(x * (127 / peak(0))));
    set(y, xt::cast<std::int8_t>(values));
  };
  by_rows(row, all_rows, call.out<2, std::int8_t>(0), call.out<2>(1));
}

}  // namespace

std::span<const Form<Call>> applied_forms() {
  static constexpr Form<Call> forms[] = {{"fir_filter", fir_filter},
                                         {"power_spectrum", power_spectrum},
                                         {"wavetable", wavetable},
                                         {"pcm_mix", pcm_mix},
                                         {"sobel", sobel},
                                         {"max_pool", max_pool},
                                         {"pixel_shuffle", pixel_shuffle},
                                         {"asian_option", asian_option},
                                         {"running_profit", running_profit},
                                         {"n_body", n_body},
                                         {"wave_step", wave_step},
                                         {"moments", moments},
                                         {"correlation", correlation},
                                         {"batch_norm", batch_norm},
                                         {"weighted_mean", weighted_mean},
                                         {"embedding_bag", embedding_bag},
                                         {"quantize_rows", quantize_rows}};
  return forms;
}

}  // namespace bench::xtensor
