// Sums, products, signs and roots. Integers wrap.
#pragma once

#include <plait/ops/op.hpp>

namespace plait {
namespace detail {

struct Add : Elementwise<Add, Takes::numbers> {
  static constexpr const char* name = "add";
  static constexpr HloSpelling stablehlo = {.any = "a + b"};
  static auto scalar(auto a, auto b) { return wrapping(a) + wrapping(b); }
  static PLAIT_INLINE auto simd(auto a, auto b) { return simd::wrapping(a) + simd::wrapping(b); }
  static constexpr Spelling cuda = {.integers = "U(a) + U(b)", .floats = "a + b"};
  static auto derivative(auto g, auto /*y*/, auto /*a*/, auto /*b*/) { return std::tuple(g, g); }
};

struct Sub : Elementwise<Sub, Takes::numbers> {
  static constexpr const char* name = "sub";
  static constexpr HloSpelling stablehlo = {.any = "a - b"};
  static auto scalar(auto a, auto b) { return wrapping(a) - wrapping(b); }
  static PLAIT_INLINE auto simd(auto a, auto b) { return simd::wrapping(a) - simd::wrapping(b); }
  static constexpr Spelling cuda = {.integers = "U(a) - U(b)", .floats = "a - b"};
  static auto derivative(auto g, auto /*y*/, auto /*a*/, auto /*b*/) { return std::tuple(g, -g); }
};

struct Mul : Elementwise<Mul, Takes::numbers> {
  static constexpr const char* name = "mul";
  static constexpr HloSpelling stablehlo = {.any = "a * b"};
  static auto scalar(auto a, auto b) { return wrapping(a) * wrapping(b); }
  static PLAIT_INLINE auto simd(auto a, auto b) { return simd::wrapping(a) * simd::wrapping(b); }
  static constexpr Spelling cuda = {.integers = "U(a) * U(b)", .floats = "a * b"};
  static auto derivative(auto g, auto /*y*/, auto a, auto b) { return std::tuple(g * b, g * a); }
};

struct Neg : Elementwise<Neg, Takes::numbers> {
  static constexpr const char* name = "neg";
  static constexpr HloSpelling stablehlo = {.any = "-a"};
  static auto scalar(auto x) { return -wrapping(x); }
  static PLAIT_INLINE auto simd(auto x) { return -simd::wrapping(x); }
  static constexpr Spelling cuda = {.integers = "0 - U(a)", .floats = "-a"};
  static auto derivative(auto g, auto /*y*/, auto /*x*/) { return -g; }
};

struct Square : Elementwise<Square, Takes::numbers> {
  static constexpr const char* name = "square";
  static constexpr HloSpelling stablehlo = {.any = "a * a"};
  static auto scalar(auto x) { return Mul::scalar(x, x); }
  static PLAIT_INLINE auto simd(auto x) { return Mul::simd(x, x); }
  static constexpr Spelling cuda = {.integers = "U(a) * U(a)", .floats = "a * a"};
  static auto derivative(auto g, auto /*y*/, auto x) { return 2 * g * x; }
};

/// Rounds once.
struct Fma : Elementwise<Fma, Takes::numbers> {
  static constexpr const char* name = "fma";
  static constexpr HloSpelling stablehlo = {
      .integers = "a * b + c",
      .floats = "return T(f64(a) * f64(b) + f64(c));",
      .doubles = R"(
          a_high = from_bits(bits(a) + 67108864 & -134217728); a_low = a - a_high;
          b_high = from_bits(bits(b) + 67108864 & -134217728); b_low = b - b_high;
          product = a * b; sum = product + c; c_part = sum - product;
          lost = a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low;
          lost = lost + (product - (sum - c_part) + (c - c_part));
          return is_finite(lost) & lost != 0 ? sum + lost : sum;)",
  };
  template <class T>
  static auto scalar(T a, T b, T c) {
    if constexpr (Floating<T>) {
      return std::fma(a, b, c);
    } else {
      return wrapping(a) * wrapping(b) + wrapping(c);
    }
  }
  template <class V>
  static PLAIT_INLINE auto simd(V a, V b, V c) {
    if constexpr (simd::FloatVector<V>) {
      return simd::fused_multiply_add(a, b, c);
    } else {
      return simd::bits(a) * simd::bits(b) + simd::bits(c);
    }
  }
  static constexpr Spelling cuda = {.integers = "U(a) * U(b) + U(c)", .floats = "fma(a, b, c)"};
  static auto derivative(auto g, auto /*y*/, auto a, auto b, auto /*c*/) { return std::tuple(g * b, g * a, g); }
};

struct Abs : Elementwise<Abs, Takes::numbers> {
  static constexpr const char* name = "abs";
  static constexpr HloSpelling stablehlo = {.any = "abs(a)", .naturals = "a"};
  template <class T>
  static auto scalar(T x) {
    if constexpr (Floating<T>) {
      return std::fabs(x);
    } else {
      return x > 0 ? wrapping(x) : -wrapping(x);
    }
  }
  template <class V>
  static PLAIT_INLINE auto simd(V x) {
    if constexpr (simd::FloatVector<V>) {
      return simd::magnitude(x);
    } else if constexpr (simd::SignedVector<V>) {
      return simd::extreme<true>(x, __builtin_bit_cast(V, -simd::bits(x)));
    } else {
      return x;
    }
  }
  static constexpr Spelling cuda = {.integers = "a > 0 ? U(a) : 0 - U(a)", .floats = "fabs(a)"};
  static auto derivative(auto g, auto /*y*/, auto x) { return g * sign(x); }
};

/// A zero or a NaN stays as it is.
struct Sign : Elementwise<Sign, Takes::numbers> {
  static constexpr const char* name = "sign";
  static constexpr HloSpelling stablehlo = {.any = "sign(a)", .naturals = "minimum(a, 1)"};
  static constexpr int cost = 4;
  template <class T>
  static auto scalar(T x) {
    if (x > 0) return T{1};
    return x < T{0} ? static_cast<T>(-1) : x;
  }
  template <class V>
  static PLAIT_INLINE auto simd(V x) {
    const V one = simd::repeat<V>(1);
    return x > 0 ? one : x < 0 ? -one : x;
  }
  static constexpr Spelling cuda = {.integers = "a > 0 ? 1 : a == 0 ? 0 : -1",
                                    .floats = "a > 0 ? T(1) : a < 0 ? T(-1) : a"};
  static Flat derivative(auto... /*values*/) { return {}; }
};

struct CopySign : Elementwise<CopySign, Takes::floats> {
  static constexpr const char* name = "copysign";
  static constexpr HloSpelling stablehlo = {.any = "return bits(b) < 0 ? -abs(a) : abs(a);"};
  static auto scalar(auto a, auto b) { return std::copysign(a, b); }
  static PLAIT_INLINE auto simd(auto a, auto b) { return simd::with_sign_of(a, b); }
  static constexpr Spelling cuda = {.floats = "copysign(a, b)"};
  static auto derivative(auto g, auto y, auto a, auto /*b*/) { return std::tuple(g * sign(a) * sign(y), Flat{}); }
};

struct Reciprocal : Elementwise<Reciprocal, Takes::floats> {
  static constexpr const char* name = "reciprocal";
  static constexpr HloSpelling stablehlo = {.any = "1 / a"};
  static constexpr int cost = 8;
  static auto scalar(auto x) { return 1 / x; }
  static PLAIT_INLINE auto simd(auto x) { return 1 / x; }
  static constexpr Spelling cuda = {.floats = "1 / a"};
  static auto derivative(auto g, auto y, auto /*x*/) { return -(g * y) * y; }
};

struct Sqrt : Elementwise<Sqrt, Takes::floats> {
  static constexpr const char* name = "sqrt";
  static constexpr HloSpelling stablehlo = {.any = "sqrt(a)"};
  static constexpr int cost = 12;
  static auto scalar(auto x) { return std::sqrt(x); }
  static PLAIT_INLINE auto simd(auto x) { return simd::square_root(x); }
  static constexpr Spelling cuda = {.floats = "sqrt(a)"};
  static auto derivative(auto g, auto y, auto /*x*/) { return 0.5 * g / y; }
};

/// Exactly `1 / sqrt(x)`, with both roundings.
struct Rsqrt : Elementwise<Rsqrt, Takes::floats> {
  static constexpr const char* name = "rsqrt";
  static constexpr HloSpelling stablehlo = {.any = "rsqrt(a)"};
  static constexpr int cost = 20;
  static auto scalar(auto x) { return 1 / std::sqrt(x); }
  static PLAIT_INLINE auto simd(auto x) { return 1 / simd::square_root(x); }
  static constexpr Spelling cuda = {.floats = "1 / sqrt(a)"};
  static auto derivative(auto g, auto y, auto x) { return g * (-0.5 * y / x); }
};

}  // namespace detail

PLAIT_BINARY(operator+, Add)
PLAIT_BINARY(operator-, Sub)
PLAIT_BINARY(operator*, Mul)
PLAIT_UNARY(operator-, Neg)
PLAIT_UNARY(square, Square)
PLAIT_TERNARY(fma, Fma)
PLAIT_UNARY(abs, Abs)
PLAIT_UNARY(sign, Sign)
PLAIT_BINARY(copysign, CopySign)
PLAIT_UNARY(reciprocal, Reciprocal)
PLAIT_UNARY(sqrt, Sqrt)
PLAIT_UNARY(rsqrt, Rsqrt)

}  // namespace plait
