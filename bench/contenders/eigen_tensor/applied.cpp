// The programs of applied_workloads.hpp in Eigen Tensor, but for those that gather or scatter, which it cannot.
#include "call.hpp"

namespace bench::eigen {
namespace {

using Eigen::bfloat16;

void fir_filter(Call& call) { call.set(call.out<1>(), call.in<1>(0).convolve(call.in<1>(1), list(0))); }

void power_spectrum(Call& call) {
  const auto iq = call.in<2>(0);
  call.set(call.out<1>(), 4.342944819F * (iq.chip<1>(0).square() + iq.chip<1>(1).square() + 1e-6F).log());
}

void pcm_mix(Call& call) {
  const auto voice = call.in<1, std::int16_t>(0), music = call.in<1, std::int16_t>(1);
  const auto mixed = (3 * voice.cast<int>() + 2 * music.cast<int>()).unaryExpr([](int sum) { return sum >> 2; });
  call.set(call.out<1, std::int16_t>(), mixed.clip(-32768, 32767).cast<std::int16_t>());
}

void sobel(Call& call) {
  const auto bytes = call.in<2, std::uint8_t>(0), y = call.out<2, std::uint8_t>();
  const auto image = call.set(call.spare<int>(bytes.dimension(0), bytes.dimension(1)), bytes.cast<int>());
  const auto at = [&](Index row, Index column) { return image.slice(list(row, column), y.dimensions()); };
  const auto falling = call.set(call.spare<int>(y.dimension(0), y.dimension(1)), at(2, 2) - at(0, 0));
  const auto rising = call.set(call.spare<int>(y.dimension(0), y.dimension(1)), at(0, 2) - at(2, 0));
  call.set(falling,
           (falling + rising + 2 * (at(1, 2) - at(1, 0))).abs() + (falling - rising + 2 * (at(2, 1) - at(0, 1))).abs());
  call.set(y, falling.unaryExpr([](int sum) { return static_cast<std::uint8_t>(std::min(sum >> 2, 255)); }));
}

void max_pool(Call& call) { call.set(call.out<3>(), call.in<5>(0).maximum(Along<1, 3>())); }

void pixel_shuffle(Call& call) { call.set(call.out<5>(), call.in<5>(0).shuffle(list(0, 3, 1, 4, 2)).cwiseMax(0.0F)); }

void asian_option(Call& call) {
  const auto shocks = call.in<2, double>(0);
  const auto paths =
      call.set(call.spare<double>(shocks.dimension(0), shocks.dimension(1)), (0.0002 + 0.0126 * shocks).cumsum(1));
  auto y = call.set(call.out<1, double>(), (100.0 * paths.exp()).sum(Along<1>()));
  y = (y / static_cast<double>(shocks.dimension(1)) - 100.0).cwiseMax(0.0);
}

void running_profit(Call& call) { call.set(call.out<2>(), (call.in<2>(0) * call.in<2>(1)).cumsum(1)); }

void n_body(Call& call) {
  const auto places = call.in<2>(0);
  const Index n = places.dimension(0);
  const auto gap = [&](Index axis) {
    const auto along = call.set(call.spare(n), places.chip<1>(axis));
    const auto pairs = call.spare(n, n);
    return call.set(pairs, rows_of(along, pairs) - columns_of(along, pairs));
  };
  const Map<2> gaps[] = {gap(0), gap(1), gap(2)};
  const auto pull =
      call.set(call.spare(n, n), (gaps[0].square() + gaps[1].square() + gaps[2].square() + 0.01F).rsqrt().cube() *
                                     rows_of(call.in<1>(1), gaps[0]));
  auto y = call.out<2>();
  for (Index axis = 0; axis < 3; ++axis) y.chip<1>(axis) = call.set(call.spare(n), (gaps[axis] * pull).sum(Along<1>()));
}

void wave_step(Call& call) {
  const auto now = call.in<3, double>(0), y = call.out<3, double>();
  const auto at = [&](Index z, Index row, Index column) { return now.slice(list(z, row, column), y.dimensions()); };
  call.set(y, 2.0 * at(1, 1, 1) - call.in<3, double>(1).slice(list(1, 1, 1), y.dimensions()) +
                  0.1 * (at(0, 1, 1) + at(2, 1, 1) + at(1, 0, 1) + at(1, 2, 1) + at(1, 1, 0) + at(1, 1, 2) -
                         6.0 * at(1, 1, 1)));
}

void moments(Call& call) {
  const auto x = call.in<2>(0);
  const auto count = static_cast<float>(x.dimension(1));
  auto mean = call.set(call.out<1>(0), x.sum(Along<1>()));
  mean = mean / count;
  auto variance = call.set(call.out<1>(1), (x - columns_of(mean, x)).square().sum(Along<1>()));
  variance = variance / count;
  call.set(call.out<1>(2), x.minimum(Along<1>()));
  call.set(call.out<1>(3), x.maximum(Along<1>()));
}

void correlation(Call& call) {
  const auto centred = [&](const Map<2, double>& x) {
    const auto mean = call.set(call.spare<double>(x.dimension(0)), x.mean(Along<1>()));
    return call.set(call.spare<double>(x.dimension(0), x.dimension(1)), x - columns_of(mean, x));
  };
  const auto dot = [&](const Map<2, double>& a, const Map<2, double>& b) {
    return call.set(call.spare<double>(a.dimension(0)), (a * b).sum(Along<1>()));
  };
  const auto a = centred(call.in<2, double>(0)), b = centred(call.in<2, double>(1));
  const auto ab = dot(a, b), aa = dot(a, a), bb = dot(b, b);
  call.set(call.out<1, double>(), ab / (aa * bb).sqrt());
}

void batch_norm(Call& call) {
  const auto images = call.in<3>(0);
  const Index n = images.dimension(0), k = images.dimension(1), d = images.dimension(2);
  const Map<2> x(images.data(), n * k, d), y(call.out<3>().data(), n * k, d);
  const auto lines = call.spare(n, k);
  const Map<1> of_line(lines.data(), n * k);
  auto stat = call.spare(k);
  const auto mean_by_channel = [&](const auto& values) {
    call.set(of_line, values.sum(Along<1>()));
    stat = lines.sum(Along<0>());
    stat = stat / static_cast<float>(n * d);
  };
  mean_by_channel(x);
  call.set(lines, rows_of(stat, lines));
  call.set(y, x - columns_of(of_line, x));
  mean_by_channel(y.square());
  stat = call.in<1>(1) * (stat + 1e-5F).rsqrt();
  call.set(lines, rows_of(stat, lines));
  const Map<1> bias(call.set(call.spare(n, k), rows_of(call.in<1>(2), lines)).data(), n * k);
  call.set(y, y * columns_of(of_line, x) + columns_of(bias, x));
}

void weighted_mean(Call& call) {
  const auto x = call.in<3>(0);
  const auto weights = call.in<2>(1);
  auto y = call.out<2>();
  const Eigen::array<Eigen::IndexPair<Index>, 1> over_rows = {Eigen::IndexPair<Index>(0, 0)};
  for (Index at = 0; at < x.dimension(0); ++at) {
    const Map<2> own(x.data() + at * x.dimension(1) * x.dimension(2), x.dimension(1), x.dimension(2));
    call.set(y.chip<0>(at), weights.chip<0>(at).contract(own, over_rows));
  }
  const auto totals = call.set(call.spare(x.dimension(0)), weights.sum(Along<1>()));
  call.set(y, y / columns_of(totals, y));
}

void swiglu(Call& call) {
  const auto gate = call.in<1, bfloat16>(0), up = call.in<1, bfloat16>(1);
  call.set(call.out<1, bfloat16>(),
           (gate.cast<float>() * gate.cast<float>().sigmoid() * up.cast<float>()).cast<bfloat16>());
}

void rms_norm(Call& call) {
  const auto x = call.in<2, bfloat16>(0);
  const auto gain = call.set(call.spare(x.dimension(1)), call.in<1, bfloat16>(1).cast<float>());
  auto scale = call.set(call.spare(x.dimension(0)), x.cast<float>().square().sum(Along<1>()));
  scale = (scale / static_cast<float>(x.dimension(1)) + 1e-5F).rsqrt();
  call.set(call.out<2, bfloat16>(), (x.cast<float>() * columns_of(scale, x) * rows_of(gain, x)).cast<bfloat16>());
}

void quantize_rows(Call& call) {
  const auto x = call.in<2>(0);
  const auto peak = call.set(call.out<1>(1), x.abs().maximum(Along<1>()));
  const auto scale = call.set(call.spare(x.dimension(0)), 127.0F / peak);
  const auto steps = call.set(call.spare(x.dimension(0), x.dimension(1)), (x * columns_of(scale, x)).rint());
  call.set(call.out<2, std::int8_t>(0), steps.cast<std::int8_t>());
}

}  // namespace

std::span<const Form<Call>> applied_forms() {
  static constexpr Form<Call> forms[] = {{"fir_filter", fir_filter},
                                         {"power_spectrum", power_spectrum},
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
                                         {"swiglu", swiglu},
                                         {"rms_norm", rms_norm},
                                         {"quantize_rows", quantize_rows}};
  return forms;
}

}  // namespace bench::eigen
