// The programs of workloads.hpp in Eigen Tensor.
#include "call.hpp"

namespace bench::eigen {
namespace {

void bias_gelu(Call& call) {
  const auto x = call.in<2>(0);
  const auto h = call.set(call.out<2>(), x + rows_of(call.in<1>(1), x));
  call.set(h, 0.5F * h * (1.0F + (0.7978845608F * (h + 0.044715F * h.cube())).tanh()));
}

void adam(Call& call) {
  const auto g = call.in<1>(3);
  const auto m = call.set(call.out<1>(1), 0.9F * call.in<1>(1) + 0.1F * g);
  const auto v = call.set(call.out<1>(2), 0.999F * call.in<1>(2) + 0.001F * g * g);
  call.set(call.out<1>(0), call.in<1>(0) - 1e-3F * m / (v.sqrt() + 1e-8F));
}

void black_scholes(Call& call) {
  const auto spot = call.in<1>(0), strike = call.in<1>(1), years = call.in<1>(2);
  const auto cdf = [](const auto& d) { return 0.5F * (1.0F + (d * 0.7071067812F).erf()); };
  const auto vol = call.set(call.spare(spot.size()), 0.3F * years.sqrt());
  const auto d1 = call.set(call.spare(spot.size()), ((spot / strike).log() + 0.065F * years) / vol);
  call.set(call.out<1>(), spot * cdf(d1) - strike * (-0.02F * years).exp() * cdf(d1 - vol));
}

void softmax(Call& call) {
  const auto x = call.in<2>(0);
  const auto y = call.set(call.out<2>(), x * 0.125F + rows_of(call.in<1>(1), x));
  auto stat = call.set(call.spare(x.dimension(0)), y.maximum(Along<1>()));
  call.set(y, (y - columns_of(stat, x)).exp());
  call.set(stat, y.sum(Along<1>()));
  stat = stat.inverse();
  call.set(y, y * columns_of(stat, x));
}

void layer_norm(Call& call) {
  const auto y = call.set(call.out<2>(), call.in<2>(0) + call.in<2>(1));
  const float share = 1 / static_cast<float>(y.dimension(1));
  auto stat = call.set(call.spare(y.dimension(0)), y.sum(Along<1>()));
  stat = stat * share;
  call.set(y, y - columns_of(stat, y));
  call.set(stat, y.square().sum(Along<1>()));
  stat = (stat * share + 1e-5F).rsqrt();
  call.set(y, y * columns_of(stat, y) * rows_of(call.in<1>(2), y) + rows_of(call.in<1>(3), y));
}

void log_sum_exp(Call& call) {
  const auto x = call.in<2>(0);
  const auto peak = call.set(call.spare(x.dimension(0)), x.maximum(Along<1>()));
  auto y = call.set(call.out<1>(), (x - columns_of(peak, x)).exp().sum(Along<1>()));
  y = peak + y.log();
}

void standardize_columns(Call& call) {
  const auto x = call.in<2>(0);
  const float share = 1 / static_cast<float>(x.dimension(0));
  auto stat = call.set(call.spare(x.dimension(1)), x.sum(Along<0>()));
  stat = stat * share;
  const auto y = call.set(call.out<2>(), x - rows_of(stat, x));
  call.set(stat, y.square().sum(Along<0>()));
  stat = (stat * share + 1e-5F).rsqrt();
  call.set(y, y * rows_of(stat, x));
}

void unit_vectors(Call& call) {
  const auto x = call.in<2>(0);
  const auto part = [&](Index axis) { return x.chip<1>(axis).square(); };
  const auto scale = call.set(call.spare(x.dimension(0)), (part(0) + part(1) + part(2)).rsqrt());
  call.set(call.out<2>(), x * columns_of(scale, x));
}

void nearest_centroid(Call& call) {
  const auto points = call.in<2>(0), centroids = call.in<2>(1);
  const Index n = points.dimension(0), k = centroids.dimension(0), d = points.dimension(1);
  auto distances = call.spare(k, n);
  for (Index at = 0; at < k; ++at) {
    const Map<1> centroid(centroids.data() + at * d, d);
    call.set(distances.chip<0>(at), (points - rows_of(centroid, points)).square().sum(Along<1>()));
  }
  call.set(call.out<1, std::int64_t>(), distances.argmin(0));
}

void rope(Call& call) {
  const auto x = call.in<3>(0);
  const auto cosines = call.in<2>(1), sines = call.in<2>(2);
  const auto half = list(x.dimension(0), 32);
  auto y = call.out<3>();
  for (Index head = 0; head < x.dimension(1); ++head) {
    const auto own = call.set(call.spare(x.dimension(0), 64), x.chip<1>(head));
    auto turned = call.spare(x.dimension(0), 64);
    call.set(turned.slice(list(0, 0), half), -own.slice(list(0, 32), half));
    call.set(turned.slice(list(0, 32), half), own.slice(list(0, 0), half));
    call.set(y.chip<0>(head), own * cosines + turned * sines);
  }
}

void transpose_add(Call& call) { call.set(call.out<2>(), call.in<2>(0) + 2.0F * call.in<2>(1).shuffle(list(1, 0))); }

void image_prep(Call& call) {
  const auto image = call.in<3, std::uint8_t>(0);
  auto y = call.out<3>();
  for (Index channel = 0; channel < 3; ++channel) {
    const float centre = call.in<1>(1)(channel), deviation = call.in<1>(2)(channel);
    call.set(y.chip<0>(channel), (image.chip<2>(channel).cast<float>() * (1.0F / 255) - centre) / deviation);
  }
}

void heat_step(Call& call) {
  const auto u = call.in<2>(0), y = call.out<2>();
  const auto at = [&](Index row, Index column) { return u.slice(list(row, column), y.dimensions()); };
  call.set(y, at(1, 1) + 0.2F * (at(0, 1) + at(2, 1) + at(1, 0) + at(1, 2) - 4.0F * at(1, 1)));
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

}  // namespace bench::eigen

std::unique_ptr<bench::Job> bench::make_job(const Request& request) {
  std::unique_ptr<Job> job = job_among(eigen::classic_forms(), request);
  return job ? std::move(job) : job_among(eigen::applied_forms(), request);
}

std::string bench::describe() { return eigen_description(); }
