// The programs of workloads.hpp in xtensor.
#include "call.hpp"

namespace bench::xtensor {
namespace {

using xt::all, xt::newaxis;

void bias_gelu(Call& call) {
  const auto bias = call.in<1>(1);
  const auto row = [&](auto x, auto h) {
    set(h, x + bias);
    set(h, 0.5F * h * (1.0F + xt::tanh(0.7978845608F * (h + 0.044715F * h * h * h))));
  };
  by_rows(row, call.in<2>(0), call.out<2>());
}

void adam(Call& call) {
  const auto g = call.in<1>(3);
  auto m = call.out<1>(1), v = call.out<1>(2);
  set(m, 0.9F * call.in<1>(1) + 0.1F * g);
  set(v, 0.999F * call.in<1>(2) + 0.001F * g * g);
  set(call.out<1>(0), call.in<1>(0) - 1e-3F * m / (xt::sqrt(v) + 1e-8F));
}

void black_scholes(Call& call) {
  const auto spot = call.in<1>(0), strike = call.in<1>(1), years = call.in<1>(2);
  const auto vol = call.keep<1>(0.3F * xt::sqrt(years));
  const auto d1 = call.keep<1>((xt::log(spot / strike) + 0.065F * years) / vol);
  set(call.out<1>(), spot * (0.5F * (1.0F + xt::erf(d1 * 0.7071067812F))) -
                         strike * xt::exp(-0.02F * years) * (0.5F * (1.0F + xt::erf((d1 - vol) * 0.7071067812F))));
}

void softmax(Call& call) {
  const auto mask = call.in<1>(1);
  const auto row = [&](auto x, auto y) {
    set(y, x * 0.125F + mask);
    set(y, xt::exp(y - xt::amax(y, at_once)()));
    set(y, y * (1 / total(y)));
  };
  by_rows(row, call.in<2>(0), call.out<2>());
}

void layer_norm(Call& call) {
  const auto gain = call.in<1>(2), bias = call.in<1>(3);
  const auto count = static_cast<float>(gain.size());
  auto squares = call.keep<1>(gain);
  const auto row = [&](auto x, auto residual, auto y) {
    set(y, x + residual);
    set(y, y - total(y) / count);
    set(squares, y * y);
    set(y, y * (1 / std::sqrt(total(squares) / count + 1e-5F)) * gain + bias);
  };
  by_rows(row, call.in<2>(0), call.in<2>(1), call.out<2>());
}

void log_sum_exp(Call& call) {
  const auto all_rows = call.in<2>(0);
  auto weights = call.keep<1>(xt::zeros<float>({all_rows.shape()[1]}));
  const auto row = [&](auto x, auto y) {
    const float peak = xt::amax(x, at_once)();
    set(weights, xt::exp(x - peak));
    y(0) = peak + std::log(total(weights));
  };
  by_rows(row, call.in<2>(0), call.out<2>());
}

void standardize_columns(Call& call) {
  auto x = call.in<2>(0), y = call.out<2>();
  const auto count = static_cast<float>(x.shape()[0]);
  const auto mean = call.keep<1>(xt::sum(x, {0}, at_once) / count);
  auto scale = call.keep<1>(0.0F * mean);
  const auto centre = [&](auto from, auto to) {
    set(to, from - mean);
    set(scale, scale + to * to);
  };
  by_rows(centre, x, y);
  set(scale, 1.0F / xt::sqrt(scale / count + 1e-5F));
  by_rows([&](auto row) { set(row, row * scale); }, y);
}

void unit_vectors(Call& call) {
  const auto x = call.in<2>(0);
  const auto scale = call.keep<1>(1.0F / xt::sqrt(xt::sum(call.keep<2>(x * x), {1}, at_once)));
  set(call.out<2>(), x * xt::view(scale, all(), newaxis()));
}

void nearest_centroid(Call& call) {
  const auto centroids = call.in<2>(1);
  auto by_axis = call.keep<2>(xt::transpose(centroids));
  const std::size_t k = centroids.shape()[0];
  auto distances = call.keep<1>(xt::zeros<float>({k}));
  std::int64_t* choice = call.out<1, std::int64_t>().data();
  const auto row = [&](auto point) {
    distances.fill(0);
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      const auto along = run_of(by_axis, axis * k, k);
      set(distances, distances + (along - point(axis)) * (along - point(axis)));
    }
    *choice++ = static_cast<std::int64_t>(xt::argmin(distances)());
  };
  by_rows(row, call.in<2>(0));
}

void rope(Call& call) {
  auto x = call.in<3>(0), y = call.out<3>();
  auto cosines = call.in<1>(1), sines = call.in<1>(2);
  const std::size_t n = x.shape()[0], heads = x.shape()[1];
  for (std::size_t at = 0; at < n; ++at) {
    for (std::size_t head = 0; head < heads; ++head) {
      const std::size_t from = (at * heads + head) * 64, to = (head * n + at) * 64, angle = at * 64;
      const auto low = run_of(x, from, 32), high = run_of(x, from + 32, 32);
      set(run_of(y, to, 32), low * run_of(cosines, angle, 32) - high * run_of(sines, angle, 32));
      set(run_of(y, to + 32, 32), high * run_of(cosines, angle + 32, 32) + low * run_of(sines, angle + 32, 32));
    }
  }
}

void transpose_add(Call& call) {
  const auto b = call.in<2>(1);
  set(call.out<2>(), call.in<2>(0) + 2.0F * xt::transpose(b));
}

void image_prep(Call& call) {
  const auto image = call.in<3, std::uint8_t>(0);
  auto y = call.out<3>();
  const std::size_t pixels = image.size() / 3;
  for (std::size_t channel = 0; channel < 3; ++channel) {
    set(xt::view(y, channel), xt::cast<float>(xt::view(image, all(), all(), channel)));
    auto plane = run_of(y, channel * pixels, pixels);
    set(plane, (plane * (1.0F / 255) - call.in<1>(1)(channel)) / call.in<1>(2)(channel));
  }
}

void heat_step(Call& call) {
  auto u = call.in<2>(0);
  const std::size_t d = u.shape()[1];
  std::size_t top = 0;
  const auto row = [&](auto y) {
    const auto at = [&](std::size_t down, std::size_t right) { return run_of(u, top + down * d + right, d - 2); };
    set(y, at(1, 1) + 0.2F * (at(0, 1) + at(2, 1) + at(1, 0) + at(1, 2) - 4.0F * at(1, 1)));
    top += d;
  };
  by_rows(row, call.out<2>());
}

}  // namespace

std::span<const Form<Call>> classic_forms() {
  static constexpr Form<Call> forms[] = {{"bias_gelu", bias_gelu},
                                         {"adam", adam},
                                         {"black_scholes", black_scholes},
                                         {"softmax", softmax},
                                         {"layer_norm", layer_norm},
                                         {"log_sum_exp", log_sum_exp},
                                         {"standardize_columns", standardize_columns},
                                         {"unit_vectors", unit_vectors},
                                         {"nearest_centroid", nearest_centroid},
                                         {"rope", rope},
                                         {"transpose_add", transpose_add},
                                         {"image_prep", image_prep},
                                         {"heat_step", heat_step}};
  return forms;
}

}  // namespace bench::xtensor

std::unique_ptr<bench::Job> bench::make_job(const Request& request) {
  std::unique_ptr<Job> job = job_among(xtensor::classic_forms(), request);
  return job ? std::move(job) : job_among(xtensor::applied_forms(), request);
}

std::string bench::describe() {
  return R"({"version": ")" + std::to_string(XTENSOR_VERSION_MAJOR) + "." + std::to_string(XTENSOR_VERSION_MINOR) +
         " with " + std::to_string(xsimd::batch<float>::size) + R"( floats a vector"})";
}
