// Function<Signature>: a compiled function, and the ways to call it.
#pragma once

#include <plait/expr/call_argument.hpp>
#include <plait/expr/eval.hpp>

namespace plait {
namespace detail {

/// The user's body, with the parameters that were declared for it.
class DeclaredBody : public Body {
 public:
  explicit DeclaredBody(List<Parameter> declared) : parameters(std::move(declared)) {}

  List<Parameter> parameters;
};

using CallArguments = std::initializer_list<const CallArgumentBase*>;

/// All that a Function holds.
class FunctionCore {
 public:
  FunctionCore() = default;
  explicit FunctionCore(const Ref<const DeclaredBody>& body)
      : body_(body), compiled_(compile_body(body->parameters, body)) {}
  FunctionCore(Ref<const DeclaredBody> body, Ref<const Compiled> compiled)
      : body_(std::move(body)), compiled_(std::move(compiled)) {}
  FunctionCore(const FunctionCore& other, Options options)
      : body_(other.body_), compiled_(other.compiled_), options_(layered_over(other.options_, std::move(options))) {}

  /// These throw if it is default-constructed or moved from.
  const Compiled& compiled() const;
  /// Evaluates the arguments that are expressions, and fills in one of `actuals` for each argument.
  void gather(CallArguments arguments, Destinations destinations, Actual* actuals) const;
  /// Without its last parameters, which have `values`. If they fit, it empties this one and calls `let_go`.
  FunctionCore bind(List<NodeRef> values, Callback<void()> let_go) &&;

  const Ref<const DeclaredBody>& body() const { return body_; }
  const Options& options() const { return options_; }

 private:
  Ref<const DeclaredBody> body_;
  Ref<const Compiled> compiled_;
  Options options_;
};

/// The arguments of one call, as the engine takes them.
template <std::size_t Count>
class ActualList {
 public:
  ActualList(const FunctionCore& core, CallArguments arguments, Destinations destinations = {}) {
    core.gather(arguments, destinations, actuals_);
  }
  std::span<const Actual> span() const { return {actuals_, Count}; }

 private:
  Actual actuals_[Count + 1];  // An array cannot be empty.
};

/// What the result type of a signature says: a tensor, or a tuple of them.
template <class Result>
struct ResultTraits;

template <class T>
struct ResultTraits<Tensor<T>> {
  using Types = TypeList<T>;
  static constexpr std::size_t count = 1;
  static Tensor<T> holding(ElementsRef* elements) { return Inside::holding<Tensor<T>>(std::move(*elements)); }
};

template <class... Ts>
struct ResultTraits<std::tuple<Tensor<Ts>...>> {
  using Types = TypeList<Ts...>;
  static constexpr std::size_t count = sizeof...(Ts);
  static std::tuple<Tensor<Ts>...> holding(ElementsRef* elements) { return tensors_holding<Ts...>(elements); }
};

template <class Result, class... Xs>
concept Receives =
    (Writable<Xs> && ...) && std::same_as<typename ResultTraits<Result>::Types, TypeList<ValueOf<Xs>...>>;

/// What Function::into returns. `Core` is a reference, unless the function was a temporary.
template <class Core, std::size_t Results, class... Ts>
struct CallInto {
  void operator()(const CallArgument<Ts>&... arguments) const {
    ElementsRef destinations[Results];
    load_slots(slots, destinations);
    const ActualList<sizeof...(Ts)> actuals(core, {&arguments...}, destinations);
    core.compiled().call(actuals.span(), destinations, core.options());
    store_slots(slots, destinations);
  }

  Core core;
  ResultSlot slots[Results];
};

template <class From, class To>
concept SameParameter = std::same_as<ParameterOf<From>, ParameterOf<To>> || (IsDim<From> && std::same_as<To, int64_t>);

/// The value of a parameter of `bind`.
template <class P, class X>
NodeRef bound_node(const X& x) {
  return value_node<std::conditional_t<IsDim<ParameterOf<P>>, int64_t, ParameterOf<P>>>("bind", x);
}

template <class X>
void empty_if_moved(X&& x) {
  if constexpr (InMemory<X> && !std::is_reference_v<X>) static_cast<void>(std::remove_const_t<X>(static_cast<X&&>(x)));
}

/// A signature, split before its last parameters.
template <class Result, class Parameters, class Kept, class Last>
struct Binder;

template <class Result, class... Parameters, std::size_t... Kept, std::size_t... Last>
struct Binder<Result, TypeList<Parameters...>, std::index_sequence<Kept...>, std::index_sequence<Last...>> {
  template <std::size_t At>
  using Nth = std::tuple_element_t<At, std::tuple<Parameters...>>;
  using Signature = Result(Nth<Kept>...);

  template <class... Xs>
  static constexpr bool takes =
      (std::convertible_to<Xs, CallArgument<ParameterOf<Nth<sizeof...(Kept) + Last>>>> && ...);

  template <class... Xs>
  static List<NodeRef> nodes(const Xs&... xs) {
    return {bound_node<Nth<sizeof...(Kept) + Last>>(xs)...};
  }
};

}  // namespace detail

template <class Signature>
class Function;

/// What `compile` returns. Copies are cheap and share the plan, and many threads may call one at once.
template <class Result, class... Parameters>
class Function<Result(Parameters...)> {
  template <class P>
  using Argument = detail::CallArgument<detail::ParameterOf<P>>;
  using Actuals = detail::ActualList<sizeof...(Parameters)>;
  using Results = detail::ResultTraits<Result>;
  template <class Core>
  using Bound = detail::CallInto<Core, Results::count, detail::ParameterOf<Parameters>...>;
  template <std::size_t Count>
    requires(Count <= sizeof...(Parameters))
  using Binder =
      detail::Binder<Result, detail::TypeList<Parameters...>, std::make_index_sequence<sizeof...(Parameters) - Count>,
                     std::make_index_sequence<Count>>;

 public:
  /// A call throws until another function is assigned to it.
  Function() = default;
  explicit Function(detail::FunctionCore core) : core_(std::move(core)) {}

  /// A signature may spell a tensor of rank 0 as its element type, and a size as `std::int64_t`.
  template <class... Others>
    requires(sizeof...(Others) == sizeof...(Parameters)) && (detail::SameParameter<Others, Parameters> && ...)
  Function(Function<Result(Others...)> other) : core_(std::move(other.core_)) {}

  /// Takes tensors, views, C++ scalars and sizes.
  Result operator()(const Argument<Parameters>&... arguments) const {
    const Actuals actuals(core_, {&arguments...});
    detail::ElementsRef results[Results::count];
    core_.compiled().call(actuals.span(), results, core_.options());
    return Results::holding(results);
  }

  /// `f.into(a, b)(x, y)` writes the results to tensors or views of the right shapes.
  template <class... Xs>
    requires detail::Receives<Result, Xs...>
  [[nodiscard]] Bound<const detail::FunctionCore&> into(Xs&&... destinations) const& {
    return {core_, {detail::ResultSlot(static_cast<Xs&&>(destinations))...}};
  }
  template <class... Xs>
    requires detail::Receives<Result, Xs...>
  [[nodiscard]] Bound<detail::FunctionCore> into(Xs&&... destinations) && {
    return {std::move(core_), {detail::ResultSlot(static_cast<Xs&&>(destinations))...}};
  }
  template <class... Xs>
    requires(!detail::Receives<Result, Xs...>)
  Bound<detail::FunctionCore> into(Xs&&...) const& PLAIT_REFUSE(
      "into takes one writable tensor or view for each result, of that result's element type");

  /// The same function, whose calls use `options`.
  [[nodiscard]] Function with(Options options) const {
    return Function(detail::FunctionCore(core_, std::move(options)));
  }

  /// The function without its last parameters. They, and the tensors that it captured, become constants with the values
  /// that they have now: work that depends only on them is done here, once. What is moved in is released,
  /// unless it does not fit.
  template <class... Xs>
    requires(Binder<sizeof...(Xs)>::template takes<Xs...>)
  [[nodiscard]] auto bind(Xs&&... constants) && {
    using Last = Binder<sizeof...(Xs)>;
    const auto let_go = [&] { (detail::empty_if_moved(static_cast<Xs&&>(constants)), ...); };
    return Function<typename Last::Signature>(std::move(core_).bind(Last::nodes(constants...), let_go));
  }
  template <class... Xs>
    requires(Binder<sizeof...(Xs)>::template takes<Xs...>)
  [[nodiscard]] auto bind(Xs&&... constants) const& {
    return Function(*this).bind(static_cast<Xs&&>(constants)...);
  }

  /// The plan; with arguments, also how a call on them would run.
  Explanation explain() const { return core_.compiled().explain(); }
  Explanation explain(const Argument<Parameters>&... arguments) const
    requires(sizeof...(Parameters) > 0)
  {
    const Actuals actuals(core_, {&arguments...});
    return core_.compiled().explain(actuals.span(), core_.options());
  }

  /// The same results from plain scalar loops, for tests.
  Result reference(const Argument<Parameters>&... arguments) const {
    const Actuals actuals(core_, {&arguments...});
    detail::ElementsRef results[Results::count];
    core_.compiled().call_reference(actuals.span(), results, core_.options());
    return Results::holding(results);
  }

 private:
  template <class>
  friend class Function;
  friend detail::Inside;

  detail::FunctionCore core_;
};

}  // namespace plait
