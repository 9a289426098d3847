// A reducer from the user's initial value, step and merge.
#pragma once

#include <plait/ops/named_body.hpp>
#include <plait/ops/reducers.hpp>

namespace plait::detail {

/// Tries `merge` on states that have seen no element, as a lane's or a thread's may be, and tells whether it goes wrong
/// there, as by 0 / 0. Throws if the initial value would count more than once.
bool fails_on_empty(const Reducer& step, const Program& merge);

template <class Positions, class... Ts>
struct RecordOf;
template <std::size_t... K, class... Ts>
struct RecordOf<std::index_sequence<K...>, Ts...> {
  using Type = Record<Field<K, Ts>...>;
};

template <class Accumulators, class Positions, Name called, class Initial, class Step, class Merge, class... Inputs>
struct CustomRule;

template <class... Ts, std::size_t... K, Name called, class Initial, class Step, class Merge, class... Inputs>
struct CustomRule<TypeList<Ts...>, std::index_sequence<K...>, called, Initial, Step, Merge, Inputs...> {
  static_assert((Element<Ts> && ...), "the initial value is an element, such as a float or an int64_t, or a tuple");
  static constexpr const char* name = called.text;
  using Accumulators = Record<Field<K, Ts>...>;

  template <class...>
  static PLAIT_INLINE Accumulators identity() {
    const auto initial = Initial{}(Inputs{}...);
    return {{item_at<K>(initial)}...};
  }

  template <class State, std::size_t... J, class... Values>
  static PLAIT_INLINE State step(const State& state, const Record<Field<J, Values>...>& inputs) {
    return state_of(Step{}(one_or_tuple(field<K>(state)...), field<J>(inputs)...), state);
  }

  template <class State>
  static PLAIT_INLINE State combine(const State& a, const State& b) {
    const State both = merged(a, b);
    if (!spares_merge) return both;
    const auto only_b = is_initial(a), only_a = is_initial(b);
    return {{where(only_a, field<K>(a), where(only_b, field<K>(b), field<K>(both)))}...};
  }

  struct Merging : Symmetric<CustomRule> {
    static constexpr const char* name = called.text;

    template <class...>
    static PLAIT_INLINE Accumulators identity() {
      return CustomRule::identity();
    }
    static PLAIT_INLINE auto combine(const auto& a, const auto& b) { return CustomRule::combine(a, b); }
  };

  static const Reducer& reducer() {
    static const Reducer& merging = []() -> const Reducer& {
      using Elements = typename RecordOf<std::index_sequence_for<Inputs...>, Inputs...>::Type;
      const Origin origin(name);
      Program merge;
      using State = Record<Field<K, Traced<Ts>>...>;
      const State a{{{trace_input(merge, dtype_of<Ts>)}}...}, b{{{trace_input(merge, dtype_of<Ts>)}}...};
      const State both = merged(a, b);
      merge.results = {field<K>(both).held.index...};
      static const Reducer& step = *forever(TypedReducer<CustomRule, Accumulators, Elements>::make());
      spares_merge = fails_on_empty(step, merge);

      Reducer made = TypedReducer<Merging, Accumulators>::make();
      made.step = &step;
      return *forever(std::move(made));
    }();
    return merging;
  }

 private:
  /// Whether an empty state must be kept from the user's merge. It is set before any block runs.
  static inline bool spares_merge = false;

  template <class State>
  static PLAIT_INLINE State merged(const State& a, const State& b) {
    return state_of(Merge{}(one_or_tuple(field<K>(a)...), one_or_tuple(field<K>(b)...)), a);
  }

  template <class State>
  static PLAIT_INLINE State state_of(const auto& given, const State& model) {
    const auto values = as_body_values(TypeList<Ts...>{}, given, PositionsIn<decltype(given)>{}, field<0>(model));
    return {{item_at<K>(values)}...};
  }

  static PLAIT_INLINE auto is_initial(const auto& state) { return ((field<K>(state) == field<K>(identity())) & ...); }
};

template <class... Ts>
TypeList<Ts...> as_type_list(TypeList<Ts...>);

/// The rule for inputs of these element types.
template <Name name, class Initial, class Step, class Merge, class... Inputs>
using CustomRuleFor =
    CustomRule<decltype(as_type_list(Several<std::invoke_result_t<Initial, Inputs...>>{})),
               PositionsIn<std::invoke_result_t<Initial, Inputs...>>, name, Initial, Step, Merge, Inputs...>;

}  // namespace plait::detail
