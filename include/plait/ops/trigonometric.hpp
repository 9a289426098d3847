// Circular and hyperbolic functions, and their inverses.
#pragma once

#include <plait/ops/math_function.hpp>

namespace plait {
namespace detail {

struct Sin : MathFunction<Sin> {
  static constexpr const char* name = "sin";
  static constexpr HloSpelling stablehlo = {.any = "sine(a)"};
  static constexpr int cost = 26;
  static auto scalar(auto x) { return std::sin(wider(x)); }
  static PLAIT_INLINE auto simd(auto x) { return simd::to_vector(math::sin(simd::to_batch(x))); }
  static constexpr Spelling cuda = {.floats = "sin(a)"};
  static auto derivative(auto g, auto /*y*/, auto x) { return g * cos(x); }
};

struct Cos : MathFunction<Cos> {
  static constexpr const char* name = "cos";
  static constexpr HloSpelling stablehlo = {.any = "cosine(a)"};
  static constexpr int cost = 26;
  static auto scalar(auto x) { return std::cos(wider(x)); }
  static PLAIT_INLINE auto simd(auto x) { return simd::to_vector(math::cos(simd::to_batch(x))); }
  static constexpr Spelling cuda = {.floats = "cos(a)"};
  static auto derivative(auto g, auto /*y*/, auto x) { return -g * sin(x); }
};

struct Tan : MathFunction<Tan> {
  static constexpr const char* name = "tan";
  static constexpr HloSpelling stablehlo = {.any = "tan(a)"};
  static constexpr int cost = 36;
  static auto scalar(auto x) { return std::tan(wider(x)); }
  static PLAIT_INLINE auto simd(auto x) { return simd::to_vector(math::tan(simd::to_batch(x))); }
  /// CUDA's tanf may be 4 ULP off.
  static constexpr Spelling cuda = {.floats = "T(tan(f64(a)))"};
  static auto derivative(auto g, auto y, auto /*x*/) { return g * (1 + square(y)); }
};

struct Asin : MathFunction<Asin> {
  static constexpr const char* name = "asin";
  static constexpr HloSpelling stablehlo = {.any = "return atan2(a, sqrt((1 - a) * (1 + a)));"};
  static constexpr int cost = 30;
  static auto scalar(auto x) { return std::asin(wider(x)); }
  static PLAIT_INLINE auto simd(auto x) { return simd::to_vector(math::asin(simd::to_batch(x))); }
  static constexpr Spelling cuda = {.floats = "asin(a)"};
  static auto derivative(auto g, auto /*y*/, auto x) { return g * rsqrt((1 - x) * (1 + x)); }
};

struct Acos : MathFunction<Acos> {
  static constexpr const char* name = "acos";
  static constexpr HloSpelling stablehlo = {.any = "return atan2(sqrt((1 - a) * (1 + a)), a);"};
  static constexpr int cost = 30;
  static auto scalar(auto x) { return std::acos(wider(x)); }
  static PLAIT_INLINE auto simd(auto x) { return simd::to_vector(math::acos(simd::to_batch(x))); }
  static constexpr Spelling cuda = {.floats = "acos(a)"};
  static auto derivative(auto g, auto /*y*/, auto x) { return -g * rsqrt((1 - x) * (1 + x)); }
};

struct Atan : MathFunction<Atan> {
  static constexpr const char* name = "atan";
  static constexpr HloSpelling stablehlo = {.any = "return atan2(a, 1);"};
  static constexpr int cost = 30;
  static auto scalar(auto x) { return std::atan(wider(x)); }
  static PLAIT_INLINE auto simd(auto x) { return simd::to_vector(math::atan(simd::to_batch(x))); }
  static constexpr Spelling cuda = {.floats = "atan(a)"};
  static auto derivative(auto g, auto /*y*/, auto x) { return g / (1 + square(x)); }
};

struct Atan2 : MathFunction<Atan2> {
  static constexpr const char* name = "atan2";
  static constexpr HloSpelling stablehlo = {.any = "atan2(a, b)"};
  static constexpr int cost = 44;
  static auto scalar(auto a, auto b) { return std::atan2(wider(a), wider(b)); }
  static PLAIT_INLINE auto simd(auto a, auto b) {
    return simd::to_vector(math::atan2(simd::to_batch(a), simd::to_batch(b)));
  }
  static constexpr Spelling cuda = {.floats = "atan2(a, b)"};
  static auto derivative(auto g, auto /*y*/, auto a, auto b) {
    const auto radius = hypot(a, b);
    return std::tuple(g * (b / radius / radius), -g * (a / radius / radius));
  }
};

struct Hypot : MathFunction<Hypot> {
  static constexpr const char* name = "hypot";
  static constexpr HloSpelling stablehlo = {
      .any = R"(
          larger = maximum(abs(a), abs(b)); ratio = minimum(abs(a), abs(b)) / larger;
          return abs(a) == inf | abs(b) == inf ? inf : larger == 0 ? 0 : larger * sqrt(1 + ratio * ratio);)",
  };
  static constexpr int cost = 24;
  static auto scalar(auto a, auto b) { return std::hypot(wider(a), wider(b)); }
  static PLAIT_INLINE auto simd(auto a, auto b) {
    return simd::to_vector(math::hypot(simd::to_batch(a), simd::to_batch(b)));
  }
  static constexpr Spelling cuda = {.floats = "hypot(a, b)"};
  /// It is 0 at the origin, as that of `abs` is.
  static auto derivative(auto g, auto y, auto a, auto b) {
    const auto radius = where(y == 0, 1, y);
    return std::tuple(g * (a / radius), g * (b / radius));
  }
};

struct Sinh : MathFunction<Sinh> {
  static constexpr const char* name = "sinh";
  static constexpr HloSpelling stablehlo = {
      .any = R"(
          e = exponential_minus_one(abs(a)); root = exponential(abs(a) / 2);
          return sign(a) * (abs(a) < 20 ? (e + e / (e + 1)) / 2 : root / 2 * root);)",
  };
  static constexpr int cost = 32;
  static auto scalar(auto x) { return std::sinh(wider(x)); }
  static PLAIT_INLINE auto simd(auto x) { return simd::to_vector(math::sinh(simd::to_batch(x))); }
  static constexpr Spelling cuda = {.floats = "sinh(a)"};
  static auto derivative(auto g, auto /*y*/, auto x) { return g * cosh(x); }
};

struct Cosh : MathFunction<Cosh> {
  static constexpr const char* name = "cosh";
  static constexpr HloSpelling stablehlo = {
      .any = R"(
          e = exponential(abs(a)); root = exponential(abs(a) / 2);
          return abs(a) < 20 ? (e + 1 / e) / 2 : root / 2 * root;)",
  };
  static constexpr int cost = 26;
  static auto scalar(auto x) { return std::cosh(wider(x)); }
  static PLAIT_INLINE auto simd(auto x) { return simd::to_vector(math::cosh(simd::to_batch(x))); }
  static constexpr Spelling cuda = {.floats = "cosh(a)"};
  static auto derivative(auto g, auto /*y*/, auto x) { return g * sinh(x); }
};

struct Tanh : MathFunction<Tanh> {
  static constexpr const char* name = "tanh";
  static constexpr HloSpelling stablehlo = {.any = "tanh(a)"};
  static constexpr int cost = 22;
  static auto scalar(auto x) { return std::tanh(wider(x)); }
  static PLAIT_INLINE auto simd(auto x) { return simd::to_vector(math::tanh(simd::to_batch(x))); }
  static constexpr Spelling cuda = {.floats = "saturated(tanh(a), a, 10)", .doubles = "saturated(tanh(a), a, 20)"};
  /// `1 / (1 + sinh^2)`, since `1 - y * y` would cancel in both tails, and the derivative of `exp(x) + exp(-x)` near 0.
  /// The bound keeps a second derivative from `0 * inf`.
  static auto derivative(auto g, auto y, auto x) {
    constexpr int bound = std::is_same_v<typename decltype(x)::value_type, float> ? 80 : 700;
    const auto grown = exp(clip(x, -bound, bound));
    return g / (1 + square(0.5 * (grown + reciprocal(grown)) * y));
  }
};

struct Asinh : MathFunction<Asinh> {
  static constexpr const char* name = "asinh";
  static constexpr HloSpelling stablehlo = {
      .any = R"(
          x = abs(a);
          return sign(a) * (x < 1e9 ? log_plus_one(x + x * x / (1 + sqrt(1 + x * x))) : log(x) + 0.6931471805599453);)",
  };
  static constexpr int cost = 50;
  static auto scalar(auto x) { return std::asinh(wider(x)); }
  static PLAIT_INLINE auto simd(auto x) { return simd::to_vector(math::asinh(simd::to_batch(x))); }
  static constexpr Spelling cuda = {.floats = "asinh(a)"};
  static auto derivative(auto g, auto /*y*/, auto x) { return g / hypot(x, 1); }
};

struct Acosh : MathFunction<Acosh> {
  static constexpr const char* name = "acosh";
  static constexpr HloSpelling stablehlo = {
      .any = R"(
          near = log_plus_one(a - 1 + sqrt((a - 1) * (a + 1)));
          return a < 1 ? nan : a < 1e9 ? near : log(a) + 0.6931471805599453;)",
  };
  static constexpr int cost = 50;
  static auto scalar(auto x) { return std::acosh(wider(x)); }
  static PLAIT_INLINE auto simd(auto x) { return simd::to_vector(math::acosh(simd::to_batch(x))); }
  /// CUDA's acoshf may be 4 ULP off.
  static constexpr Spelling cuda = {.floats = "T(acosh(f64(a)))"};
  static auto derivative(auto g, auto /*y*/, auto x) { return g * (rsqrt(x - 1) * rsqrt(x + 1)); }
};

struct Atanh : MathFunction<Atanh> {
  static constexpr const char* name = "atanh";
  static constexpr HloSpelling stablehlo = {.any = "return (log_plus_one(a) - log_plus_one(-a)) / 2;"};
  static constexpr int cost = 40;
  static auto scalar(auto x) { return std::atanh(wider(x)); }
  static PLAIT_INLINE auto simd(auto x) { return simd::to_vector(math::atanh(simd::to_batch(x))); }
  static constexpr Spelling cuda = {.floats = "atanh(a)"};
  static auto derivative(auto g, auto /*y*/, auto x) { return g / ((1 - x) * (1 + x)); }
};

}  // namespace detail

PLAIT_UNARY(sin, Sin)
PLAIT_UNARY(cos, Cos)
PLAIT_UNARY(tan, Tan)
PLAIT_UNARY(asin, Asin)
PLAIT_UNARY(acos, Acos)
PLAIT_UNARY(atan, Atan)
PLAIT_BINARY(atan2, Atan2)
PLAIT_BINARY(hypot, Hypot)
PLAIT_UNARY(sinh, Sinh)
PLAIT_UNARY(cosh, Cosh)
PLAIT_UNARY(tanh, Tanh)
PLAIT_UNARY(asinh, Asinh)
PLAIT_UNARY(acosh, Acosh)
PLAIT_UNARY(atanh, Atanh)

}  // namespace plait
