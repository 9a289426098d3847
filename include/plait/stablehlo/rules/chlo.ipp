// CHLO's elementwise ops, and the composites that stand for them.
#pragma once

#include <numbers>

#include <plait/stablehlo/rules/shared.hpp>
#include <plait/stablehlo/rules/special.hpp>

namespace plait::detail::hlo::lowering {
namespace chlo_rules {

inline Array at_least_float(const Array& x) { return x.type() == DType::f64 ? x : cast(x, DType::f32); }

/// exp(x) / 2 with the roundings of CHLO's definition of sinh and cosh, which adds log(1/2) first.
inline Value half_exp(const Value& x) {
  const Complex z = x.complex();
  const Complex moved = cast(Complex{z.re - std::numbers::ln2, z.im}, DType::f64);
  return x.is_complex() ? Value(cast(exp(moved), z.re.type())) : cast(exp(moved.re), z.re.type());
}

inline Values defined_cosh(const Op& op) {
  const Value x = op[0].is_complex() ? op[0] : at_least_float(op[0].real());
  const Value rising = half_exp(x), falling = half_exp(x.map([](const Array& part) { return -part; }));
  return {x.is_complex() ? Value(rising.complex() + falling.complex()) : rising.real() + falling.real()};
}

inline Values defined_sinh(const Op& op) {
  const Value x = op[0].is_complex() ? op[0] : at_least_float(op[0].real());
  const Value rising = half_exp(x), falling = half_exp(x.map([](const Array& part) { return -part; }));
  if (x.is_complex()) return {rising.complex() - falling.complex()};
  const Array growth = expm1(x.real());
  return {where(abs(x.real()) < 1, (growth + growth / (growth + 1)) * 0.5, rising.real() - falling.real())};
}

inline Values constant_like(const Op& op) {
  const Attribute& value = op.attributes.at("value");
  const DType type = carrier_of(op.result_type().primitive());
  const Array element = value.kind() == Attribute::Kind::boolean   ? scalar(type, value.boolean())
                        : value.kind() == Attribute::Kind::integer ? scalar(type, value.integer())
                                                                   : scalar(type, value.real());
  return {broadcast(element, op[0].shape())};
}

/// The op called `name`, after NumPy's broadcasting or that of `broadcast_dimensions`.
inline Rule broadcasting(std::string name) {
  return [name = std::move(name)](const Op& op) {
    int rank = 0;
    for (const Value& operand : op.operands) rank = std::max(rank, operand.rank());
    const auto axes_of = [&](const Value& operand) {
      Integers axes;
      for (int axis = rank - operand.rank(); axis < rank; ++axis) axes.push_back(axis);
      if (operand.rank() < rank && operand.rank() > 0) axes = op.attributes.integers("broadcast_dimensions", axes);
      const auto is_outside = [&](int64_t axis) { return axis < 0 || axis >= rank; };
      if (std::ssize(axes) != operand.rank() || std::ranges::any_of(axes, is_outside)) {
        fail({"expected ", operand.rank(), " axes below ", rank, ", found ", to_string(axes)});
      }
      return axes;
    };
    Dims shape(rank, 1);
    for (const Value& operand : op.operands) {
      const Dim* size = operand.shape().begin();
      for (const int64_t axis : axes_of(operand)) {
        Dim& common = shape[static_cast<int>(axis)];
        // Either may turn out to be 1.
        if (common == 1 || (size->is_constant() && *size != 1 && !common.is_constant())) common = *size;
        if (!common.is_constant() && *size != 1 && *size != common)
          common = max(common, *size) * min(min(common, *size), 1);
        ++size;
      }
    }
    Op inner = op;
    for (Value& operand : inner.operands) operand = broadcast_in_dim(op, operand, shape, axes_of(operand));
    return all_rules().find(name)->rule(inner);
  };
}

inline void add_functions(Rules& rules) {
  struct Function {
    const char* name;
    ComplexFunction complex = nullptr;
  };
  const Function functions[] = {
      {"asin", complex_math::asin},
      {"acos", complex_math::acos},
      {"atan", complex_math::atan},
      {"tan", complex_math::tan},
      {"sinh", complex_math::sinh},
      {"cosh", complex_math::cosh},
      {"asinh", complex_math::asinh},
      {"acosh", complex_math::acosh},
      {"atanh", complex_math::atanh},
      {"erf"},
      {"erfc"},
  };
  for (const Function& function : functions) {
    for (const char* prefix : {"chlo.", "composite chlo.", "@mhlo."}) {
      rules.add(join({prefix, function.name}), Sees::numbers, unary_rule(function.name, function.complex));
    }
  }
  rules.add("mhlo.erf", Sees::numbers, unary_rule("erf", nullptr));
  // Unlike a composite, the op itself is defined by its decomposition, which is a few ULP from the true function.
  rules.add("chlo.sinh", Sees::numbers, defined_sinh);
  rules.add("chlo.cosh", Sees::numbers, defined_cosh);
}

}  // namespace chlo_rules

PLAIT_API void add_chlo_rules(Rules& rules) {
  using namespace chlo_rules;
  add_functions(rules);
  const auto add = [&](std::string_view name, Rule rule) {
    rules.add(join({"chlo.", name}), Sees::numbers, std::move(rule));
  };
  const auto add_special = [&](const char* name, RealFunction function) {
    add(name, [=](const Op& op) { return Values{function(at_least_float(op[0].real()))}; });
  };
  add_special("lgamma", special::lgamma);
  add_special("digamma", special::digamma);
  add_special("erf_inv", special::erf_inv);
  add_special("bessel_i1e", special::bessel_i1e);
  for (const auto& [name, function] : {std::pair("zeta", &special::zeta), {"polygamma", &special::polygamma}}) {
    add(name, [function = function](const Op& op) {
      const Values both = op.aligned(op.operands);
      return Values{function(at_least_float(both[0].real()), at_least_float(both[1].real()))};
    });
  }
  add("square", unary_rule([](const Array& x) { return x * x; }, complex_math::square));
  add("conj", [](const Op& op) { return Values{op[0].is_complex() ? conj(op[0].complex()) : op[0]}; });
  add("is_inf", unary_rule("isinf", nullptr));
  add("is_pos_inf", unary_rule([](const Array& x) { return x == INFINITY; }, nullptr));
  add("is_neg_inf", unary_rule([](const Array& x) { return x == -INFINITY; }, nullptr));
  add("constant_like", constant_like);
  for (const char* name :
       {"add", "and", "atan2", "compare", "complex", "divide", "maximum", "minimum", "multiply", "or", "power",
        "remainder", "select", "shift_left", "shift_right_arithmetic", "shift_right_logical", "subtract", "xor"}) {
    add(join({"broadcast_", name}), broadcasting(join({"stablehlo.", name})));
  }
  for (const char* name : {"next_after", "polygamma", "zeta"}) {
    add(join({"broadcast_", name}), broadcasting(join({"chlo.", name})));
  }
}

}  // namespace plait::detail::hlo::lowering
