// The tree of ops in a statement, as a type with no state: the body of its block.
#pragma once

#include <cstddef>
#include <utility>

#include <plait/ops/ops.hpp>

namespace plait::detail {

/// A leaf, which reads the next input of the block: elements of type T, or a `Uniform<T>`.
template <class T, class Input = T>
struct LeafFormula {
  using value_type = T;
  using Inputs = TypeList<Input>;
  static constexpr int input_count = 1, cost = 0;
};

/// `Op` on the values of `Parts`, whose inputs follow one another.
template <class Result, class Op, class... Parts>
struct OpFormula {
  using value_type = Result;
  using Inputs = decltype((typename Parts::Inputs{} + ...));
  static constexpr int input_count = (Parts::input_count + ...);
  static constexpr int cost = (body_cost<Op> + ... + Parts::cost);
};

template <std::size_t Position, class Value>
struct InputValue {
  const Value& value;
};

/// Overload resolution finds an input among the bases, which compiles much sooner than a std::tuple does.
template <class Positions, class... Values>
struct InputValues;
template <std::size_t... Positions, class... Values>
struct InputValues<std::index_sequence<Positions...>, Values...> : InputValue<Positions, Values>... {};

template <std::size_t First, class T, class Input, class Value>
PLAIT_INLINE const Value& compute_formula(LeafFormula<T, Input> /*leaf*/, const InputValue<First, Value>& input) {
  return input.value;
}

template <class... Parts>
constexpr std::size_t inputs_before(std::size_t part) {
  const std::size_t counts[] = {Parts::input_count...};
  std::size_t total = 0;
  while (part > 0) total += counts[--part];
  return total;
}

/// `First` is the position of the formula's first input.
template <std::size_t First, class Result, class Op, class... Parts, class Inputs, std::size_t... Part>
PLAIT_INLINE auto compute_parts(OpFormula<Result, Op, Parts...> /*formula*/, const Inputs& inputs,
                                std::index_sequence<Part...> /*parts*/) {
  return Op{}(compute_formula<First + inputs_before<Parts...>(Part)>(Parts{}, inputs)...);
}

template <std::size_t First, class Result, class Op, class... Parts, class Inputs>
PLAIT_INLINE auto compute_formula(OpFormula<Result, Op, Parts...> formula, const Inputs& inputs) {
  return compute_parts<First>(formula, inputs, std::index_sequence_for<Parts...>{});
}

template <class Formula>
struct FormulaBody {
  static constexpr int cost = Formula::cost;

  template <class... Values>
  PLAIT_INLINE auto operator()(const Values&... values) const {
    return compute_formula<0>(Formula{}, InputValues<std::index_sequence_for<Values...>, Values...>{{values}...});
  }
};

template <class Formula, class... Inputs>
const Program& formula_program(TypeList<Inputs...> /*inputs*/) {
  return program_of<FormulaBody<Formula>, Inputs...>();
}

}  // namespace plait::detail
