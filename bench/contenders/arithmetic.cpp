// The arithmetic of each workload alone, in a loop over vectors in the first-level cache: the other half of its floor.
// A sum is one addition. What is done once a row is left out, and so are conversions, shuffles and gathers.
#include <array>
#include <xsimd/xsimd.hpp>

#include <plait/simd/math.hpp>

#include "../eigen_tensor.hpp"
#include "threaded_job.hpp"

namespace bench {
namespace {

// The math of each library, where it is within 3 ULP, and ours for the rest.

struct Ours {
  static PLAIT_INLINE auto exp(auto x) { return plait::detail::math::exp(x); }
  static PLAIT_INLINE auto log(auto x) { return plait::detail::math::log(x); }
  static PLAIT_INLINE auto tanh(auto x) { return plait::detail::math::tanh(x); }
  static PLAIT_INLINE auto erf(auto x) { return plait::detail::math::erf(x); }
};

/// Its exp overflows and underflows early.
struct Xsimds : Ours {
  static PLAIT_INLINE auto log(auto x) { return xsimd::log(x); }
  static PLAIT_INLINE auto tanh(auto x) { return xsimd::tanh(x); }
  static PLAIT_INLINE auto erf(auto x) { return xsimd::erf(x); }
};

/// Its tanh and erf are off by 4.6 and 6 ULP.
struct Eigens : Ours {
  static PLAIT_INLINE auto exp(auto x) { return decltype(x)(Eigen::internal::pexp(x.data)); }
  static PLAIT_INLINE auto log(auto x) { return decltype(x)(Eigen::internal::plog(x.data)); }
};

/// As many operands as any workload has, of a length at which all of them and the result fit.
constexpr int operands = 20, row_bytes = 1024;

/// Calls `body` for `points` elements in all. It is given `x`, and `x(k)` is the next vector of operand k.
template <class T, class Body>
std::unique_ptr<Job> loop(const Request& request, std::int64_t points, Body body) {
  using V = xsimd::batch<T>;
  constexpr std::size_t length = row_bytes / sizeof(T);
  const std::int64_t rows = points / request.threads / std::int64_t{length};
  return on_every_thread(request.threads, [=](int /*thread*/) __attribute__((flatten)) {
    // A line between the rows keeps them from sharing sets of the cache.
    alignas(64) T data[operands + 1][length + 64 / sizeof(T)];
    for (auto& operand : data) std::fill(std::begin(operand), std::end(operand), static_cast<T>(1.25));
    for (std::int64_t row = 0; row < rows; ++row) {
      asm volatile("" : : "r"(data) : "memory");
      for (std::size_t at = 0; at < length; at += V::size) {
        const V result = body([&](int operand) { return V::load_aligned(data[operand] + at); });
        result.store_aligned(data[operands] + at);
      }
    }
    asm volatile("" : : "r"(data) : "memory");
  });
}

/// `term(0) + term(1) + ...`
template <int Count>
PLAIT_INLINE auto total(const auto& term) {
  if constexpr (Count == 1) {
    return term(0);
  } else {
    return total<Count - 1>(term) + term(Count - 1);
  }
}

PLAIT_INLINE auto square(auto x) { return x * x; }

/// Those that call a math function. Where a value is only stored or reduced, an exclusive or keeps it alive.
template <class Math>
std::unique_ptr<Job> with_math(std::string_view name, const Request& request) {
  const std::int64_t count = request.inputs[0].count();
  const auto floats = [&](auto body) { return loop<float>(request, count, body); };
  const auto gelu_inside = [](auto h) { return Math::tanh(0.7978845608F * (h + 0.044715F * h * h * h)); };
  const auto softmax = [](auto x, auto h) {
    const auto e = Math::exp(h - max(h, x(2)));
    return e / (e + x(3));
  };
  const auto softmax_slope = [](auto x, auto y) { return y * (x(4) - (x(4) * y + x(5))); };

  if (name == "bias_gelu") {
    return floats([=](auto x) { return 0.5F * (x(0) + x(1)) * (1.0F + gelu_inside(x(0) + x(1))); });
  }
  if (name == "bias_gelu_grad") {
    return floats([=](auto x) {
      const auto h = x(0) + x(1), t = gelu_inside(h), half = 0.5F * (1.0F + t);
      return (h * half) ^ (x(2) * (half + h * (1.0F - t * t) * (0.39894228F + 0.05351611F * (h * h))) + x(3));
    });
  }
  if (name == "black_scholes") {
    return floats([](auto x) {
      const auto cdf = [](auto d) { return 0.5F * (1.0F + Math::erf(d * 0.7071067812F)); };
      const auto vol = 0.3F * sqrt(x(2)), d1 = (Math::log(x(0) / x(1)) + 0.065F * x(2)) / vol;
      return x(0) * cdf(d1) - x(1) * Math::exp(-0.02F * x(2)) * cdf(d1 - vol);
    });
  }
  if (name == "softmax") return floats([=](auto x) { return softmax(x, x(0) * 0.125F + x(1)); });
  if (name == "softmax_grad") {
    return floats([=](auto x) { return 0.125F * softmax_slope(x, softmax(x, x(0) * 0.125F + x(1))); });
  }
  if (name == "nn_softmax_grad") return floats([=](auto x) { return softmax_slope(x, softmax(x, x(0))); });
  if (name == "cross_entropy_grad") {
    return floats([](auto x) {
      const auto shifted = x(0) - max(x(0), x(2)), e = Math::exp(shifted);
      return (x(1) * (shifted - (e + x(3))) + x(4)) ^ (e * (x(1) + x(5)) - x(1) * x(6));
    });
  }
  if (name == "log_sum_exp") return floats([](auto x) { return Math::exp(x(0) - max(x(0), x(1))) + x(2); });
  if (name == "swiglu") return floats([](auto x) { return x(0) / (1.0F + Math::exp(-x(0))) * x(1); });
  if (name == "power_spectrum") {
    return loop<float>(request, count / 2,
                       [](auto x) { return 4.342944819F * Math::log(square(x(0)) + square(x(1)) + 1e-6F); });
  }
  if (name == "asian_option") {
    return loop<double>(request, count, [](auto x) { return 100.0 * Math::exp(0.0002 + 0.0126 * x(0) + x(1)) + x(2); });
  }
  return nullptr;
}

std::unique_ptr<Job> normalising(std::string_view name, const Request& request) {
  const std::int64_t count = request.inputs[0].count();
  const auto floats = [&](auto body) { return loop<float>(request, count, body); };
  const auto centred = [](auto x, auto h) { return h - (h + x(1)); };
  const auto standard = [=](auto x, auto h) { return centred(x, h) / (square(centred(x, h)) + x(2)); };
  const auto layer_norm_and_back = [=](auto x, auto h) {
    const auto unit = standard(x, h), scaled = x(5) * x(3);
    const auto slope = (scaled - (scaled + x(6)) - unit * (scaled * unit + x(7))) * x(8);
    return (unit * x(3) + x(4)) ^ slope ^ (x(5) * unit + x(9)) ^ (x(5) + x(10));
  };

  if (name == "layer_norm") return floats([=](auto x) { return standard(x, x(0) + x(11)) * x(3) + x(4); });
  if (name == "layer_norm_grad") return floats([=](auto x) { return layer_norm_and_back(x, x(0) + x(11)); });
  if (name == "nn_layer_norm_grad") return floats([=](auto x) { return layer_norm_and_back(x, x(0)); });
  if (name == "standardize_columns") return floats([=](auto x) { return standard(x, x(0)); });
  if (name == "batch_norm") {
    return floats([=](auto x) { return centred(x, x(0)) * (square(centred(x, x(0))) + x(2)) + x(3); });
  }
  if (name == "rms_norm") return floats([](auto x) { return x(0) / (square(x(0)) + x(1)) * x(2); });
  if (name == "quantize_rows") return floats([](auto x) { return nearbyint(x(0) * max(abs(x(0)), x(1))); });
  if (name == "moments") {
    return floats([=](auto x) { return max(min(square(centred(x, x(0))) + x(2), x(3)), x(4)); });
  }
  if (name == "unit_vectors") {
    return loop<float>(request, count / 3, [](auto x) {
      const auto length = sqrt(total<3>([&](int axis) { return square(x(axis)); }));
      return (x(0) / length) ^ (x(1) / length) ^ (x(2) / length);
    });
  }
  if (name == "correlation") {
    return loop<double>(request, count, [=](auto x) {
      const auto a = centred(x, x(0)), b = centred(x, x(2));
      return a * b + (a * a + (b * b + x(3)));
    });
  }
  return nullptr;
}

std::unique_ptr<Job> over_neighbours(std::string_view name, const Request& request) {
  const Array* in = request.inputs;
  const std::int64_t results = request.outputs[0].count();
  if (name == "heat_step") {
    return loop<float>(request, results, [](auto x) { return x(4) + 0.2F * (total<4>(x) - 4.0F * x(4)); });
  }
  if (name == "wave_step") {
    return loop<double>(request, results, [](auto x) { return 2.0 * x(6) - x(7) + 0.1 * (total<6>(x) - 6.0 * x(6)); });
  }
  if (name == "fir_filter") {
    return loop<float>(request, results, [](auto x) { return total<16>([&](int tap) { return x(tap) * x(16); }); });
  }
  if (name == "sobel") {
    return loop<std::int16_t>(request, results, [](auto x) {
      const auto falling = x(0) - x(1), rising = x(2) - x(3);
      const auto across = falling + rising + ((x(4) - x(5)) << 1), down = falling - rising + ((x(6) - x(7)) << 1);
      return min((abs(across) + abs(down)) >> 2, x(8));
    });
  }
  if (name == "max_pool")
    return loop<float>(request, results, [](auto x) { return max(max(x(0), x(1)), max(x(2), x(3))); });
  if (name == "embedding_bag") return loop<float>(request, results, [](auto x) { return total<20>(x); });
  if (name == "nearest_centroid") {
    return loop<float>(request, in[0].sizes[0] * in[1].sizes[0], [](auto x) {
      const auto distance = total<16>([&](int axis) { return square(x(axis) - x(16)); });
      return select(distance < x(17), x(18), x(19)) ^ min(distance, x(17));
    });
  }
  if (name == "n_body") {
    return loop<float>(request, in[1].count() * in[1].count(), [](auto x) {
      const auto gap = [&](int axis) { return x(axis) - x(axis + 3); };
      const auto closeness = 1.0F / sqrt(total<3>([&](int axis) { return square(gap(axis)); }) + 0.01F);
      const auto pull = x(6) * closeness * closeness * closeness;
      return x(7) + total<3>([&](int axis) { return gap(axis) * pull; });
    });
  }
  return nullptr;
}

std::unique_ptr<Job> pointwise(std::string_view name, const Request& request) {
  const std::int64_t count = request.inputs[0].count();
  const auto floats = [&](auto body) { return loop<float>(request, count, body); };
  if (name == "adam") {
    return floats([](auto x) {
      const auto m = 0.9F * x(1) + 0.1F * x(3), v = 0.999F * x(2) + 0.001F * x(3) * x(3);
      return x(0) - 1e-3F * m / (sqrt(v) + 1e-8F);
    });
  }
  if (name == "rope") return floats([](auto x) { return x(0) * x(1) + x(2) * x(3); });
  if (name == "image_prep") return floats([](auto x) { return (x(0) * (1.0F / 255) - x(1)) / x(2); });
  if (name == "pixel_shuffle") return floats([](auto x) { return max(x(0), x(1)); });
  if (name == "histogram") return floats([](auto x) { return x(0) + x(1); });
  if (name == "wavetable") return floats([](auto x) { return x(1) + (2048.0F * x(0) - x(2)) * (x(3) - x(1)); });
  if (name == "transpose_add" || name == "running_profit" || name == "weighted_mean") {
    return floats([](auto x) { return x(0) * x(1) + x(2); });
  }
  if (name == "pcm_mix") {
    return loop<std::int32_t>(request, count, [](auto x) { return min(max((3 * x(0) + 2 * x(1)) >> 2, x(2)), x(3)); });
  }
  return nullptr;
}

}  // namespace

/// The name is a workload's, and then " with xsimd" or " with Eigen" for their math.
std::unique_ptr<Job> make_job(const Request& request) {
  const std::string_view title = request.name, name = title.substr(0, title.find(' '));
  if (title.ends_with(" with xsimd")) return with_math<Xsimds>(name, request);
  if (title.ends_with(" with Eigen")) return with_math<Eigens>(name, request);
  for (const auto family : {with_math<Ours>, normalising, over_neighbours, pointwise}) {
    if (std::unique_ptr<Job> job = family(name, request)) return job;
  }
  return nullptr;
}

std::string describe() {
  return R"({"version": ")" + std::to_string(xsimd::batch<float>::size) + R"( floats a vector"})";
}

}  // namespace bench
