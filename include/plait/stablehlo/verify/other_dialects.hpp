// The rules of the checks in test programs, and of the few ops of MLIR's own that exports hold.
#pragma once

#include <plait/stablehlo/verify/control.hpp>
#include <plait/stablehlo/verify/elementwise.hpp>
#include <plait/stablehlo/verify/layout.hpp>

namespace plait::detail::hlo::verifying {

inline void check_tolerance(const Check& c) {
  if (const Attribute& tolerance = c.attributes.find("tolerance")) tolerance.real();
}

inline TypeRow expect_alike(const Check& c) {
  check_tolerance(c);
  c.attributes.integer("min_ulp_difference", 0);
  c.attributes.integer("max_ulp_difference", 0);
  c.common_type(c.in);
  return {};
}

inline TypeRow expect_constant(const Check& c) {
  check_tolerance(c);
  const Type& type = c.attributes.at("value").dense().type;
  c.expect(compatible_shapes(type, c.in[0]) && type.primitive() == c.in[0].primitive(), {"a value of ", c.in[0]},
           {type});
  return {};
}

inline TypeRow typed_value(const Check& c) { return {c.attributes.at("value").type()}; }

/// These also take bare scalars.
inline TypeRow arithmetic(const Check& c) { return {c.common_type(c.in)}; }

inline TypeRow cast(const Check& c) {
  c.expect(c.in[0].kind() == c.out[0].kind() && compatible_shapes(c.in[0], c.out[0]), {"one shape"},
           {c.in[0], " and ", c.out[0]});
  return c.out;
}

inline TypeRow compare_integers(const Check& c) {
  c.attributes.integer("predicate");
  const Type operand = c.common_type(c.in);
  return {operand.is_tensor() ? operand.with_element(Primitive::i1) : Type::scalar(Primitive::i1)};
}

inline TypeRow select_value(const Check& c) {
  c.expect(c.in[0].element() == Primitive::i1, {"a condition of i1"}, {c.in[0]});
  return {with_scalar_or_alike(c, c.common_type(c.in.part(1, 3)), c.in[0])};
}

inline void check_scalars(const Check& c, const TypeRow& types, const ElementType& element) {
  for (const Type& type : types) c.expect(type == Type::scalar(element), {element}, {type});
}

inline TypeRow size_along(const Check& c) {
  check_scalars(c, {c.in[1]}, Primitive::index);
  return {Type::scalar(Primitive::index)};
}

inline TypeRow extract(const Check& c) {
  c.expect(c.in.count() == c.in[0].rank() + 1, {"an index for each axis of ", c.in[0]}, {c.in.count() - 1});
  check_scalars(c, c.in.part(1, c.in.count()), Primitive::index);
  return {Type::scalar(c.in[0].element())};
}

inline TypeRow from_elements(const Check& c) {
  c.expect(c.out[0].count() == c.in.count(), {"an operand for each element of ", c.out[0]}, {c.in.count()});
  check_scalars(c, c.in, c.out[0].element());
  return c.out;
}

inline TypeRow shape_of(const Check& c) { return {Type::tensor({c.in[0].rank()}, Primitive::index)}; }
inline TypeRow constant_shape(const Check& c) { return {Type::tensor({c.list("shape").count()}, Primitive::index)}; }
inline TypeRow assuming(const Check& c) { return c.returned(0); }

inline constexpr Rule other_dialect_rules[] = {
    {"check", "expect_eq expect_almost_eq expect_close", "any|per_axis same ->", expect_alike},
    {"check", "expect_eq_const expect_almost_eq_const", "any|per_axis ->", expect_constant},
    {"check", "expect_serialized_eq", "any ->", as_declared},
    {"interpreter", "print", "value ->", as_declared},
    {"interpreter", "probe", "any -> any", unchanged},
    {"interpreter", "run_parallel", "value* -> value*", as_declared},

    {"arith", "constant", "-> value", typed_value},
    {"arith", "addi subi muli divsi divui floordivsi ceildivsi remsi remui maxsi minsi andi ori xori",
     "value value -> value", arithmetic},
    {"arith", "index_cast index_castui extsi extui trunci", "value -> value", cast},
    {"arith", "cmpi", "value value -> value", compare_integers},
    {"arith", "select", "value value value -> value", select_value},
    {"tensor", "cast", "any|index -> same", unchanged},
    {"tensor", "dim", "any|index|per_axis value -> value", size_along},
    {"tensor", "extract", "any|index value* -> value", extract},
    {"tensor", "from_elements", "value* -> any|index", from_elements},
    {"shape", "shape_of", "any|index|per_axis -> index", shape_of},
    {"shape", "const_shape", "-> index", constant_shape},
    {"shape", "broadcast", "index+ -> index", as_declared},
    {"shape", "concat", "index index -> index", as_declared},
    {"shape", "to_extent_tensor", "index -> index", unchanged},
    {"shape", "num_elements", "index -> value", as_declared},
    {"shape", "get_extent dim", "any|index value -> value", size_along},
    {"shape", "cstr_broadcastable cstr_eq", "index+ -> value", as_declared},
    {"shape", "assuming_all", "value* -> value", as_declared},
    {"shape", "assuming", "value -> value*", assuming, 1},
    {"shape", "assuming_yield", "value* ->", as_declared},

    // TensorFlow leaves these in XLA's own dialect.
    {"mhlo", "copy", "value -> value", unchanged},
    {"mhlo", "erf", "float -> same", unchanged},

    {"sdy", "constant", "-> any", constant},
    {"sdy", "sharding_constraint reshard", "value -> value", unchanged},
    {"sdy", "sharding_group", "value ->", as_declared},
    {"sdy", "manual_computation", "value* -> value*", as_declared, 1},
    {"sdy", "return", "value* ->", as_declared},
};

}  // namespace plait::detail::hlo::verifying
