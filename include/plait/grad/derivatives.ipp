#pragma once

#include <tuple>

#include <plait/core/ref.hpp>
#include <plait/grad/derivatives.hpp>
#include <plait/ops/ops.hpp>

namespace plait::detail::adjoint {
namespace derivatives {

struct Derivative {
  std::string_view op;
  Program program;
};

inline void add_results(Program& program, Flat /*zero*/) { program.results.push_back(no_register); }
template <class T>
void add_results(Program& program, Traced<T> value) {
  program.results.push_back(value.held.index);
}
template <class... Values>
void add_results(Program& program, const std::tuple<Values...>& values) {
  std::apply([&](auto... value) { (add_results(program, value), ...); }, values);
}

template <class Op, class T, class... Operands>
PLAIT_COLD void trace(List<Derivative>& table) {
  if constexpr (requires { Op::derivative(Traced<T>{}, Traced<T>{}, Traced<Operands>{}...); }) {
    Program program;
    for (const DType type : {dtype_of<T>, dtype_of<T>, dtype_of<Operands>...}) trace_input(program, type);
    [&]<int... K>(std::integer_sequence<int, K...>) {
      add_results(program, Op::derivative(Traced<T>{{&program, 0}}, Traced<T>{{&program, 1}},
                                          Traced<Operands>{{&program, 2 + K}}...));
    }(std::make_integer_sequence<int, sizeof...(Operands)>{});
    program.results.resize(sizeof...(Operands), no_register);
    table.push_back({Op::name, std::move(program)});
  }
}

template <class T, class Op, int Arity>
void trace_listed(List<Derivative>& table, Listed<Op, Arity> /*op*/) {
  if constexpr (Arity == 1) trace<Op, T, T>(table);
  if constexpr (Arity == 2) trace<Op, T, T, T>(table);
  if constexpr (Arity == 3) trace<Op, T, T, T, T>(table);
}

template <class T, class... Ops>
PLAIT_COLD List<Derivative> trace_all(OpList<Ops...> /*ops*/) {
  List<Derivative> table;
  (trace_listed<T>(table, Ops{}), ...);
  trace<Where, T, bool, T, T>(table);
  trace<Cast<T>, T, T>(table);
  return table;
}

}  // namespace derivatives

PLAIT_API const Program* find_derivative(std::string_view op, DType type) {
  static const auto& of_floats = *forever(derivatives::trace_all<float>(PLAIT_LISTED_OPS{}));
  static const auto& of_doubles = *forever(derivatives::trace_all<double>(PLAIT_LISTED_OPS{}));
  for (const derivatives::Derivative& derivative : type == DType::f64 ? of_doubles : of_floats) {
    if (derivative.op == op) return &derivative.program;
  }
  return nullptr;
}

}  // namespace plait::detail::adjoint
