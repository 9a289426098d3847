// What an elementwise op may be applied to, and the macros that make its public function or operator.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include <plait/core/dim.hpp>
#include <plait/core/dtype.hpp>
#include <plait/core/error.hpp>
#include <plait/ops/op_list.hpp>

namespace plait::detail {

/// A tensor, an expression or a value in an elementwise body. Its Domain has
/// `template <class Op, class T> static auto apply(arguments...)`, where T is the type that C++ scalars adopt.
template <class A>
concept Operand = requires {
  typename std::remove_cvref_t<A>::Domain;
  typename std::remove_cvref_t<A>::value_type;
};

/// A number with no element type of its own.
template <class A>
concept CppScalar = std::is_arithmetic_v<std::remove_cvref_t<A>> || OneOf<std::remove_cvref_t<A>, f16, bf16, Dim>;

template <class S>
concept FloatingScalar = std::is_floating_point_v<S> || Half<S>;

template <class... Ts>
struct LastOf : decltype((..., std::type_identity<Ts>{})) {};

/// The element type of the result of `Op`, on operands of these types.
template <class Op, class... Ts>
using ResultOf = typename Op::template Result<typename LastOf<Ts...>::type>;

template <Element T, class S>
PLAIT_INLINE T convert_scalar(S scalar) {
  return static_cast<T>(static_cast<std::conditional_t<Half<S>, float, S>>(scalar));
}

/// Converts a C++ scalar to the element type that it meets. Throws if an integer does not fit.
template <Element T, class S>
T adopt(const char* op, S scalar) {
  const T adopted = convert_scalar<T>(scalar);
  if constexpr (!Floating<T> || (std::same_as<T, f16> && std::integral<S>)) {
    bool fits = false;
    if constexpr (Floating<T>) {
      fits = __builtin_fabs(static_cast<double>(scalar)) <= static_cast<double>(std::numeric_limits<T>::max());
    } else {
      fits = static_cast<S>(adopted) == scalar && (adopted > T{}) == (scalar > S{});
    }
    if (!fits) fail({op, ": ", std::to_string(+scalar), " does not fit in ", name_of(dtype_of<T>)});
  }
  return adopted;
}

/// The element types for which an op has a meaning.
enum class Takes : std::uint8_t { anything, numbers, floats, integers, integers_and_bool };

enum class Verdict : std::uint8_t {
  accepted,
  two_domains,
  two_types,
  floating_scalar,
  needs_number,
  needs_float,
  needs_integer,
  needs_condition,
};

/// The first Operand among some arguments.
template <class... Arguments>
struct Leader {};
template <class First, class... Rest>
struct Leader<First, Rest...> : Leader<Rest...> {};
template <Operand First, class... Rest>
struct Leader<First, Rest...> {
  using Type = std::remove_cvref_t<First>;
  using Domain = typename Type::Domain;
  using T = typename Type::value_type;
};

template <class Domain, class T, class Argument>
consteval Verdict judge_argument() {
  using A = std::remove_cvref_t<Argument>;
  if constexpr (!Operand<A>) {
    return FloatingScalar<A> && !Floating<T> ? Verdict::floating_scalar : Verdict::accepted;
  } else if constexpr (!std::is_same_v<typename A::Domain, Domain>) {
    return Verdict::two_domains;
  } else {
    return std::is_same_v<typename A::value_type, T> ? Verdict::accepted : Verdict::two_types;
  }
}

template <class Domain, class T, class... Arguments>
consteval Verdict judge(Takes takes) {
  for (const Verdict found : {judge_argument<Domain, T, Arguments>()...}) {
    if (found != Verdict::accepted) return found;
  }
  if (takes == Takes::floats && !Floating<T>) return Verdict::needs_float;
  if (takes == Takes::numbers && std::is_same_v<T, bool>) return Verdict::needs_number;
  if (takes == Takes::integers && !Integer<T>) return Verdict::needs_integer;
  if (takes == Takes::integers_and_bool && Floating<T>) return Verdict::needs_integer;
  return Verdict::accepted;
}

/// Whether a call is Plait's to accept or refuse. Any other is left to <cmath> and the rest of the world.
template <class... Arguments>
concept Operands = (Operand<Arguments> || ...) && ((Operand<Arguments> || CppScalar<Arguments>) && ...);

template <Takes Types, class... Arguments>
inline constexpr Verdict verdict_on =
    judge<typename Leader<Arguments...>::Domain, typename Leader<Arguments...>::T, Arguments...>(Types);

template <Verdict Wanted, Takes Types, class... Arguments>
concept Judged = Operands<Arguments...> && verdict_on<Types, Arguments...> == Wanted;

}  // namespace plait::detail

// Each of these stands in namespace plait, after the op's definition, and declares `name` there and in plait::detail:
// once for arguments that are right, and once for each kind of mistake. It also lists the op for the op table.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define PLAIT_UNARY(name, Op) \
  PLAIT_ENLIST(Op, 1)         \
  PLAIT_OVERLOADS(name, Op, (class A), (A), (A && a), (static_cast<A&&>(a)))

#define PLAIT_BINARY(name, Op)                                       \
  PLAIT_ENLIST(Op, 2)                                                \
  PLAIT_MISMATCHES(name, Op, (class A, class B), (A, B), (A&&, B&&)) \
  PLAIT_OVERLOADS(name, Op, (class A, class B), (A, B), (A && a, B && b), (static_cast<A&&>(a), static_cast<B&&>(b)))

#define PLAIT_TERNARY(name, Op)                                                               \
  PLAIT_ENLIST(Op, 3)                                                                         \
  PLAIT_MISMATCHES(name, Op, (class A, class B, class C), (A, B, C), (A&&, B&&, C&&))         \
  PLAIT_OVERLOADS(name, Op, (class A, class B, class C), (A, B, C), (A && a, B && b, C && c), \
                  (static_cast<A&&>(a), static_cast<B&&>(b), static_cast<C&&>(c)))

#define PLAIT_OVERLOADS(name, Op, head, types, parameters, arguments)                                             \
  template <PLAIT_LIST head>                                                                                      \
    requires detail::Judged<detail::Verdict::accepted, detail::Op::takes, PLAIT_LIST types>                       \
  PLAIT_INLINE auto name parameters {                                                                             \
    using Leader = detail::Leader<PLAIT_LIST types>;                                                              \
    return Leader::Domain::template apply<detail::Op, typename Leader::T> arguments;                              \
  }                                                                                                               \
  PLAIT_MISTAKE(name, Op, head, types, parameters, needs_number, "bool has no arithmetic: cast it to a number")   \
  PLAIT_MISTAKE(name, Op, head, types, parameters, needs_float, "this needs floating-point elements: cast first") \
  PLAIT_MISTAKE(name, Op, head, types, parameters, needs_integer, "this needs integer elements: cast first")      \
  namespace detail {                                                                                              \
  using plait::name;                                                                                              \
  }

#define PLAIT_MISMATCHES(name, Op, head, types, parameters)                        \
  PLAIT_MISTAKE(name, Op, head, types, parameters, two_domains, PLAIT_TWO_DOMAINS) \
  PLAIT_MISTAKE(name, Op, head, types, parameters, two_types, PLAIT_TWO_TYPES)     \
  PLAIT_MISTAKE(name, Op, head, types, parameters, floating_scalar, PLAIT_FLOATING_SCALAR)

#define PLAIT_MISTAKE(name, Op, head, types, parameters, verdict, sentence)                \
  template <PLAIT_LIST head>                                                               \
    requires detail::Judged<detail::Verdict::verdict, detail::Op::takes, PLAIT_LIST types> \
  typename detail::Leader<PLAIT_LIST types>::Type name parameters PLAIT_REFUSE(sentence);

#define PLAIT_LIST(...) __VA_ARGS__
// NOLINTEND(bugprone-macro-parentheses)

#define PLAIT_TWO_DOMAINS "an elementwise body cannot use a tensor from outside: pass it as an argument"
#define PLAIT_TWO_TYPES "the operands have different element types: cast one of them"
#define PLAIT_FLOATING_SCALAR "a floating scalar cannot meet an integer or bool tensor: cast the tensor"
