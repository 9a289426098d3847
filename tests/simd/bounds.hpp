// The bounds of the math functions, in ULP, as docs/math.md states them.
#pragma once

// clang-format off
#define PLAIT_UNARY_BOUNDS(X)                                                                                         \
  X(exp, 2) X(exp2, 2) X(expm1, 2.5) X(sigmoid, 3) X(log, 2.5) X(log2, 1) X(log10, 1) X(log1p, 2.5) X(sin, 1)         \
  X(cos, 1) X(tan, 1.5) X(asin, 1.5) X(acos, 1.5) X(atan, 2.5) X(sinh, 1.5) X(cosh, 1) X(tanh, 3) X(asinh, 1.5)       \
  X(acosh, 2) X(atanh, 1.5) X(erf, 2.5) X(erfc, 3) X(cbrt, 1)
#define PLAIT_BINARY_BOUNDS(X) X(pow, 1) X(atan2, 2.5) X(hypot, 1.5) X(fmod, 0)
// clang-format on
