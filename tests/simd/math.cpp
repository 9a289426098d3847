// Sweeps the vector math against the C library in long double. PLAIT_MATH_SAMPLES sets the slow sweep's density and
// prints the worst errors.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <numbers>
#include <random>
#include <string>
#include <type_traits>
#include <vector>

#include <plait/simd/math.hpp>

#include "bounds.hpp"

namespace {

namespace math = plait::detail::math;
using Exact = long double;
template <class T>
using Batch = xsimd::batch<T>;
template <class T>
using Limits = std::numeric_limits<T>;

// Every function takes two arguments here; most ignore the second.
template <class T>
struct Function {
  std::string name;
  Batch<T> (*vector)(Batch<T>, Batch<T>);
  Exact (*exact)(Exact, Exact);
  double bound;
  bool binary;
};

Exact sigmoidl(Exact x) { return 1 / (1 + std::exp(-x)); }

#define UNARY(name, bound) \
  {#name, [](Batch<T> x, Batch<T>) { return math::name(x); }, [](Exact x, Exact) { return name##l(x); }, bound, false},
#define BINARY(name, bound) {#name, [](Batch<T> x, Batch<T> y) { return math::name(x, y); }, name##l, bound, true},

template <class T>
std::vector<Function<T>> functions() {
  return {PLAIT_UNARY_BOUNDS(UNARY) PLAIT_BINARY_BOUNDS(BINARY)};
}

template <class T>
bool identical(T a, T b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

// In units of the last place of the exact result. A wrong sign or a wrong special value is infinitely far off.
template <class T>
double ulp_error(T actual, Exact exact) {
  const T rounded = static_cast<T>(exact);
  if (exact == 0 || !std::isfinite(rounded) || !std::isfinite(actual) || std::signbit(actual) != std::signbit(exact)) {
    return identical(actual, rounded) ? 0 : Limits<double>::infinity();
  }
  const int exponent = std::max(std::ilogb(exact), Limits<T>::min_exponent - 1);
  return static_cast<double>(std::ldexp(std::abs(actual - exact), Limits<T>::digits - 1 - exponent));
}

// Arguments from the whole range, and many from where the functions change form, cancel, overflow or underflow.
template <class T>
class Sampler {
 public:
  T argument() {
    const T sign = below(2) == 0 ? 1 : -1;
    switch (below(8)) {
      case 0:
        return std::bit_cast<T>(static_cast<std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>(random_()));
      case 1:
        return sign * octaves(-Limits<T>::digits - 4, Limits<T>::digits);
      case 2:
        return sign * (1 + (between(-1, 1) * octaves(-Limits<T>::digits, 0)));
      case 3:
        return sign * static_cast<T>(std::round(octaves(0, 42)) * std::numbers::pi_v<Exact> / 2);
      case 4:
        return sign * between(0.6, 1.2) * Limits<T>::max_exponent;
      case 5:
        return sign * octaves(-5, 5);
      case 6:
        return sign * between(0, 1);
      default:
        return sign * between(0, 10);
    }
  }

  T partner(T x) {
    switch (below(4)) {
      case 0:
        return argument();
      case 1:
        return x * between(-2, 2);
      case 2:
        return std::round(between(-40, 40));
      default:  // x to this power is anywhere in the range
        return between(-1.2, 1.1) * Limits<T>::max_exponent / std::log2(std::abs(x));
    }
  }

 private:
  uint64_t below(uint64_t count) { return random_() % count; }
  T between(double low, double high) {
    return static_cast<T>(low + ((high - low) * 0x1p-64L * static_cast<Exact>(random_())));
  }
  T octaves(int low, int high) {
    return std::ldexp(between(1, 2), low + static_cast<int>(below(static_cast<uint64_t>(high - low))));
  }

  std::mt19937_64 random_;
};

template <class T>
T at(const Function<T>& function, T x, T y = 0) {
  std::array<T, Batch<T>::size> result{};
  function.vector(Batch<T>(x), Batch<T>(y)).store_unaligned(result.data());
  return result[0];
}

template <class T>
T at(const std::string& name, double x, double y = 0) {
  static const auto all = functions<T>();
  return at(*std::ranges::find(all, name, &Function<T>::name), static_cast<T>(x), static_cast<T>(y));
}

template <class T>
void sweep(const Function<T>& function, size_t samples, bool print) {
  constexpr size_t width = Batch<T>::size;
  const bool saturates = function.name == "tanh" || function.name == "erf" || function.name == "sigmoid";
  Sampler<T> sampler;
  std::array<T, width> x{};
  std::array<T, width> y{};
  std::array<T, width> result{};
  double worst = 0;
  double worst_x = 0;
  double worst_y = 0;
  size_t swayed_by_neighbours = 0;
  size_t beyond_one = 0;
  for (size_t batch = 0; batch < samples / width; ++batch) {
    for (size_t i = 0; i < width; ++i) {
      x[i] = sampler.argument();
      if (function.binary) y[i] = sampler.partner(x[i]);
    }
    function.vector(Batch<T>::load_unaligned(x.data()), Batch<T>::load_unaligned(y.data()))
        .store_unaligned(result.data());
    for (size_t i = 0; i < width; ++i) {
      const double error = ulp_error(result[i], function.exact(x[i], y[i]));
      if (error > worst) {
        worst = error;
        worst_x = x[i];
        worst_y = y[i];
      }
      if (saturates && std::abs(result[i]) > 1) ++beyond_one;
    }
    const size_t lane = batch % width;
    if (!identical(result[lane], at(function, x[lane], y[lane]))) ++swayed_by_neighbours;
  }
  if (print) {
    std::printf("%-8s %-6s %.2f ULP at %.17g, %.17g\n", function.name.c_str(), sizeof(T) == 4 ? "float" : "double",
                worst, worst_x, worst_y);
  }
  INFO(function.name, " is worst at ", worst_x, ", ", worst_y);
  CHECK(worst <= function.bound);
  CHECK(swayed_by_neighbours == 0);
  CHECK(beyond_one == 0);
}

template <class T>
std::vector<T> edges() {
  std::vector<T> values = {0,
                           Limits<T>::denorm_min(),
                           Limits<T>::min(),
                           Limits<T>::epsilon(),
                           Limits<T>::max(),
                           Limits<T>::infinity(),
                           Limits<T>::quiet_NaN(),
                           0.5,
                           1,
                           2,
                           2.5,
                           3,
                           88.5,
                           100,
                           1e9};
  const T overflows = std::log(Limits<T>::max());
  const T all_integers = 1 / Limits<T>::epsilon();
  for (const T middle : {T(1), overflows, overflows + std::numbers::ln2_v<T>, -std::log(Limits<T>::denorm_min()),
                         T(Limits<T>::max_exponent), all_integers, 2 * all_integers}) {
    values.insert(values.end(), {std::nextafter(middle, T(0)), middle, std::nextafter(middle, Limits<T>::max())});
  }
  for (size_t i = values.size(); i-- > 0;) values.push_back(-values[i]);
  return values;
}

}  // namespace

TEST_CASE_TEMPLATE("each function keeps its bound, whatever is in the other lanes", T, float, double) {
  for (const auto& function : functions<T>()) sweep(function, 20'000, false);
}

TEST_CASE_TEMPLATE("special values are those of C, and the ends of the range keep the bound", T, float, double) {
  const auto special = [](T value) { return value == 0 || !std::isfinite(value); };
  for (const auto& function : functions<T>()) {
    for (const T x : edges<T>()) {
      for (const T y : function.binary ? edges<T>() : std::vector<T>{1}) {
        const T actual = at(function, x, y);
        const Exact exact = function.exact(x, y);
        INFO(function.name, "(", x, ", ", y, ") gives ", actual);
        CHECK((special(x) || special(y) ? identical(actual, static_cast<T>(exact))
                                        : ulp_error(actual, exact) <= function.bound));
      }
    }
  }
}

TEST_CASE_TEMPLATE("tanh, erf and sigmoid saturate exactly", T, float, double) {
  constexpr bool single = sizeof(T) == 4;
  for (int step = 0; step < 400; ++step) {
    const double beyond = std::pow(1.2, step) - 1;
    for (const double sign : {-1, 1}) {
      CHECK(at<T>("tanh", sign * ((single ? 10 : 20) + beyond)) == sign);
      CHECK(at<T>("erf", sign * ((single ? 4 : 6) + beyond)) == sign);
    }
    CHECK(at<T>("sigmoid", (single ? 18 : 38) + beyond) == 1);
    CHECK(at<T>("sigmoid", (single ? -105 : -746) - beyond) == 0);
  }
}

TEST_CASE_TEMPLATE("results that are whole numbers or powers of two are exact", T, float, double) {
  for (int n = Limits<T>::min_exponent - Limits<T>::digits; n < Limits<T>::max_exponent; ++n) {
    const double power = std::ldexp(1.0, n);
    CHECK(at<T>("exp2", n) == power);
    CHECK(at<T>("pow", 2, n) == power);
    CHECK(at<T>("log2", power) == static_cast<T>(n));
  }
  for (int n = 0; n <= 10; ++n) CHECK(at<T>("log10", std::pow(10.0, n)) == static_cast<T>(n));
  for (int i = -250; i <= 250; ++i) {
    const double n = i;
    CHECK(at<T>("pow", n, 1) == n);
    CHECK(at<T>("pow", n, 2) == n * n);
    CHECK(at<T>("pow", n, 3) == n * n * n);
    CHECK(at<T>("pow", n * n, 0.5) == std::abs(n));
    CHECK(at<T>("cbrt", n * n * n) == n);
    CHECK(at<T>("hypot", 3 * n, 4 * n) == 5 * std::abs(n));
  }
}

TEST_SUITE("slow") {
  TEST_CASE_TEMPLATE("each function keeps its bound over a dense sweep", T, float, double) {
    const char* const samples = std::getenv("PLAIT_MATH_SAMPLES");
    for (const auto& function : functions<T>()) {
      sweep(function, samples != nullptr ? std::stoull(samples) : 400'000, samples != nullptr);
    }
  }
}
