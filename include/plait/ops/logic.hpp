// Operations on bits and on truth. Any element but zero is true.
#pragma once

#include <plait/ops/op.hpp>
#include <plait/simd/shift.hpp>

namespace plait {
namespace detail {

struct BitAnd : Elementwise<BitAnd, Takes::integers_and_bool> {
  static constexpr const char* name = "and";
  static constexpr HloSpelling stablehlo = {.any = "a & b"};
  static auto scalar(auto a, auto b) { return a & b; }
  static PLAIT_INLINE auto simd(auto a, auto b) { return a & b; }
  static constexpr Spelling cuda = {.any = "a & b"};
};

struct BitOr : Elementwise<BitOr, Takes::integers_and_bool> {
  static constexpr const char* name = "or";
  static constexpr HloSpelling stablehlo = {.any = "a | b"};
  static auto scalar(auto a, auto b) { return a | b; }
  static PLAIT_INLINE auto simd(auto a, auto b) { return a | b; }
  static constexpr Spelling cuda = {.any = "a | b"};
};

struct BitXor : Elementwise<BitXor, Takes::integers_and_bool> {
  static constexpr const char* name = "xor";
  static constexpr HloSpelling stablehlo = {.any = "xor(a, b)"};
  static auto scalar(auto a, auto b) { return a ^ b; }
  static PLAIT_INLINE auto simd(auto a, auto b) { return a ^ b; }
  static constexpr Spelling cuda = {.any = "a ^ b"};
};

struct BitNot : Elementwise<BitNot, Takes::integers_and_bool> {
  static constexpr const char* name = "not";
  static constexpr HloSpelling stablehlo = {.any = "not(a)"};
  template <class T>
  static auto scalar(T x) {
    if constexpr (std::is_same_v<T, bool>) {
      return !x;
    } else {
      return ~x;
    }
  }
  static PLAIT_INLINE auto simd(auto x) { return ~x; }
  static constexpr Spelling cuda = {.integers = "~a", .bools = "!a"};
};

/// A count that is negative or too large shifts everything out.
struct ShiftLeft : Elementwise<ShiftLeft, Takes::integers> {
  static constexpr const char* name = "shift_left";
  static constexpr HloSpelling stablehlo = {.any = "shift_left(a, b)"};
  static constexpr int cost = 3;
  template <class T>
  static auto scalar(T x, T count) {
    return wrapping(count) < 8 * sizeof(T) ? wrapping(x) << count : 0;
  }
  static PLAIT_INLINE auto simd(auto x, auto count) { return simd::shift<true>(simd::bits(x), simd::bits(count)); }
  static constexpr Spelling cuda = {.integers = "U(b) < 8 * sizeof(T) ? U(a) << b : 0"};
};

/// The same; a signed integer is filled with its sign.
struct ShiftRight : Elementwise<ShiftRight, Takes::integers> {
  static constexpr const char* name = "shift_right";
  static constexpr HloSpelling stablehlo = {
      .integers = "shift_right_arithmetic(a, b)",
      .naturals = "shift_right_logical(a, b)",
  };
  static constexpr int cost = 3;
  template <class T>
  static auto scalar(T x, T count) {
    if (wrapping(count) < 8 * sizeof(T)) return static_cast<T>(x >> count);
    return static_cast<T>(x < T{0} ? -1 : 0);
  }
  static PLAIT_INLINE auto simd(auto x, auto count) { return simd::shift<false>(x, count); }
  static constexpr Spelling cuda = {.integers = "U(b) < 8 * sizeof(T) ? T(a >> b) : T(is_negative(a) ? -1 : 0)"};
};

struct LogicalAnd : Predicate<LogicalAnd> {
  static constexpr const char* name = "logical_and";
  static constexpr HloSpelling stablehlo = {.any = "R(a) & R(b)"};
  static auto scalar(auto a, auto b) { return a != 0 && b != 0; }
  static PLAIT_INLINE auto simd(auto a, auto b) { return (a != 0) & (b != 0); }
  static constexpr Spelling cuda = {.any = "a != 0 && b != 0"};
};

struct LogicalOr : Predicate<LogicalOr> {
  static constexpr const char* name = "logical_or";
  static constexpr HloSpelling stablehlo = {.any = "R(a) | R(b)"};
  static auto scalar(auto a, auto b) { return a != 0 || b != 0; }
  static PLAIT_INLINE auto simd(auto a, auto b) { return (a != 0) | (b != 0); }
  static constexpr Spelling cuda = {.any = "a != 0 || b != 0"};
};

struct LogicalXor : Predicate<LogicalXor> {
  static constexpr const char* name = "logical_xor";
  static constexpr HloSpelling stablehlo = {.any = "xor(R(a), R(b))"};
  static auto scalar(auto a, auto b) { return (a != 0) != (b != 0); }
  static PLAIT_INLINE auto simd(auto a, auto b) { return (a != 0) ^ (b != 0); }
  static constexpr Spelling cuda = {.any = "(a != 0) != (b != 0)"};
};

struct LogicalNot : Predicate<LogicalNot> {
  static constexpr const char* name = "logical_not";
  static constexpr HloSpelling stablehlo = {.any = "a == 0"};
  static auto scalar(auto x) { return x == 0; }
  static PLAIT_INLINE auto simd(auto x) { return x == 0; }
  static constexpr Spelling cuda = {.any = "a == 0"};
};

}  // namespace detail

PLAIT_BINARY(operator&, BitAnd)
PLAIT_BINARY(operator|, BitOr)
PLAIT_BINARY(operator^, BitXor)
PLAIT_UNARY(operator~, BitNot)
PLAIT_BINARY(operator<<, ShiftLeft)
PLAIT_BINARY(operator>>, ShiftRight)
PLAIT_BINARY(logical_and, LogicalAnd)
PLAIT_BINARY(logical_or, LogicalOr)
PLAIT_BINARY(logical_xor, LogicalXor)
PLAIT_UNARY(logical_not, LogicalNot)
PLAIT_UNARY(operator!, LogicalNot)

}  // namespace plait
