// A workload: a program, its arguments, and two sets of sizes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include <plait/plait.hpp>

namespace bench {

/// A value for each symbol that the workloads' shapes use.
struct Sizes {
  std::int64_t n = 0, d = 0, k = 0;
};

/// One argument of a workload.
template <class T = float>
struct Input {
  using value_type = T;

  plait::Shape shape(const Sizes& sizes) const {
    plait::Shape result;
    for (std::string_view rest = pattern; !rest.empty();) {
      const std::size_t comma = rest.find(", ");
      const std::string axis(rest.substr(0, comma));
      result.push_back(axis == "n" ? sizes.n : axis == "d" ? sizes.d : axis == "k" ? sizes.k : std::stoll(axis));
      rest.remove_prefix(comma == std::string_view::npos ? rest.size() : comma + 2);
    }
    return result;
  }

  /// As `arg` takes it.
  const char* pattern;
  /// Whether its values must lie in [0.5, 1.5).
  bool positive = false;
  /// If it holds indices, the symbol that they stay below.
  const char* below = "";
};

template <class T = float>
constexpr Input<T> real(const char* pattern) {
  return {pattern};
}
constexpr Input<> positive(const char* pattern) { return {pattern, true}; }
/// Any value of the type.
template <class T>
constexpr Input<T> integers(const char* pattern) {
  return {pattern};
}
constexpr Input<std::uint8_t> bytes(const char* pattern) { return integers<std::uint8_t>(pattern); }
constexpr Input<std::int32_t> indices(const char* pattern, const char* below) { return {pattern, false, below}; }

/// What `T` becomes when a workload computes in `Real` and not in float.
template <class T, class Real>
using WithReal = std::conditional_t<std::is_same_v<T, float>, Real, T>;

template <class Body, class... Ts>
struct Workload {
  constexpr Workload(const char* title, Body function, Sizes in_cache, Sizes in_memory, Input<Ts>... arguments)
      : name(title), body(function), small(in_cache), large(in_memory), inputs(arguments...) {}

  template <class Real = float>
  auto compile() const {
    return std::apply(
        [&](Input<Ts>... input) { return plait::compile(body, plait::arg<WithReal<Ts, Real>>(input.pattern)...); },
        inputs);
  }

  const char* name;
  Body body;
  /// The first fits in the cache, and the second does not.
  Sizes small, large;
  std::tuple<Input<Ts>...> inputs;
};

}  // namespace bench
