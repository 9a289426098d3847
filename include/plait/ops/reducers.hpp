// The rules of the reductions, and their programs and blocks.
#pragma once

#include <limits>
#include <utility>

#include <plait/core/ref.hpp>
#include <plait/ops/arithmetic.hpp>
#include <plait/ops/comparison.hpp>
#include <plait/ops/extremes.hpp>
#include <plait/ops/logic.hpp>
#include <plait/ops/reduce_block.hpp>
#include <plait/ops/scan_block.hpp>
#include <plait/ops/where.hpp>

namespace plait::detail {

template <class T>
inline constexpr T highest_of = Floating<T> ? std::numeric_limits<T>::infinity() : std::numeric_limits<T>::max();
template <class T>
inline constexpr T lowest_of = [] {
  if constexpr (Floating<T>) {
    return static_cast<T>(-std::numeric_limits<float>::infinity());
  } else {
    return std::numeric_limits<T>::min();
  }
}();

template <class Rule, class State, class Inputs = State>
struct TypedReducer;

template <class Rule, std::size_t... K, class... Ts, std::size_t... J, class... Us>
struct TypedReducer<Rule, Record<Field<K, Ts>...>, Record<Field<J, Us>...>> {
  PLAIT_COLD static Reducer make() {
    using Blocks = ReduceBlocks<Rule, Record<Field<K, Ts>...>, Record<Field<J, Us>...>>;
    using State = Record<Field<K, Traced<Ts>>...>;
    Reducer reducer{.name = Rule::name, .body = {}, .identity = {}, .along = Blocks::along, .across = Blocks::across};
    reducer.selects = requires { Rule::selects; };
    const State accumulators{{{trace_input(reducer.body, dtype_of<Ts>)}}...};
    const Record<Field<J, Traced<Us>>...> inputs{{{trace_input(reducer.body, dtype_of<Us>)}}...};
    const State results = Rule::step(accumulators, inputs);
    (reducer.body.results.push_back(field<K>(results).held.index), ...);
    (reducer.identity.push_back(Scalar::of(field<K>(Rule::template identity<Ts...>()))), ...);
    return reducer;
  }
};

/// The base of a rule `Self` whose inputs are like its accumulators, so that a step is its `combine`.
template <class Self>
struct Symmetric {
  template <class State>
  static PLAIT_INLINE State step(const State& state, const State& inputs) {
    return Self::combine(state, inputs);
  }
};

/// One accumulator, under a binary op. `Self` adds a `name`, and the identity as `start<T>`.
template <class Self, class Op>
struct Fold : Symmetric<Self> {
  template <class T>
  using Typed = TypedReducer<Self, Record<Field<0, T>>>;

  template <class T>
  static constexpr Record<Field<0, T>> identity() {
    return {{Self::template start<T>}};
  }
  template <class State>
  static PLAIT_INLINE State combine(const State& a, const State& b) {
    return {{Op{}(field<0>(a), field<0>(b))}};
  }
};

struct Sum : Fold<Sum, Add> {
  static constexpr const char* name = "sum";
  template <class T>
  static constexpr T start = 0;
};

/// A term of a variance or of a distance.
struct SquaredDifference {
  template <class Value>
  PLAIT_INLINE auto operator()(const Value& left, const Value& right) const {
    const auto difference = left - right;
    return difference * difference;
  }
};

struct Prod : Fold<Prod, Mul> {
  static constexpr const char* name = "prod";
  template <class T>
  static constexpr T start = 1;
};

struct Min : Fold<Min, Minimum> {
  static constexpr const char* name = "min";
  static constexpr bool selects = true;
  template <class T>
  static constexpr T start = highest_of<T>;
};

struct Max : Fold<Max, Maximum> {
  static constexpr const char* name = "max";
  static constexpr bool selects = true;
  template <class T>
  static constexpr T start = lowest_of<T>;
};

struct Any : Fold<Any, BitOr> {
  static constexpr const char* name = "any";
  template <class T>
  static constexpr T start = false;
};

struct All : Fold<All, BitAnd> {
  static constexpr const char* name = "all";
  template <class T>
  static constexpr T start = true;
};

/// The element that `Beats` all others, and its position. A NaN beats any number, and a tie, which includes -0 against
/// +0, goes to the smaller position.
template <class Self, class Extreme, class Beats>
struct Search : Symmetric<Self> {
  static constexpr bool selects = true;
  template <class T>
  using Typed = TypedReducer<Self, Record<Field<0, T>, Field<1, int64_t>>>;

  template <class T, class Position>
  static constexpr Record<Field<0, T>, Field<1, Position>> identity() {
    return {{Extreme::template start<T>}, {highest_of<Position>}};
  }
  template <class State>
  static PLAIT_INLINE State combine(const State& a, const State& b) {
    const auto earlier = field<1>(b) < field<1>(a);
    const auto wins = beats(field<0>(b), field<0>(a)) | (earlier & ~beats(field<0>(a), field<0>(b)));
    return {{where(wins, field<0>(b), field<0>(a))}, {where(wins, field<1>(b), field<1>(a))}};
  }
  static PLAIT_INLINE auto beats(const auto& a, const auto& b) { return (Beats{}(a, b) | isnan(a)) & ~isnan(b); }
};

struct ArgMin : Search<ArgMin, Min, Less> {
  static constexpr const char* name = "argmin";
};

struct ArgMax : Search<ArgMax, Max, Greater> {
  static constexpr const char* name = "argmax";
};

/// T is the type of the accumulator, to which the caller has cast the elements.
template <class Rule, class T>
const Reducer& reducer_of() {
  static const Reducer& reducer = *forever(Rule::template Typed<T>::make());
  return reducer;
}

/// The sum for a scan or a scatter. It is apart so that a plain sum does not compile their loops.
template <class T>
const Reducer& sum_with_loops() {
  static const Reducer& reducer = []() -> const Reducer& {
    Reducer sum = reducer_of<Sum, T>();
    sum.loops = &Summation<T>::loops;
    return *forever(std::move(sum));
  }();
  return reducer;
}

}  // namespace plait::detail
