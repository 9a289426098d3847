// The pretty form of each op, as a pattern.
#pragma once

#include <algorithm>
#include <unordered_map>

#include <plait/core/ref.hpp>
#include <plait/stablehlo/read/op_clauses.hpp>
#include <plait/stablehlo/syntax/words.hpp>

namespace plait::detail::hlo::reading {

/// A pattern is a row of clauses. `%` is an operand, `%*` any number, and `&` an optional dictionary of attributes.
/// `$integer:dimension` is the clause `integer`, for the attribute `dimension`. What is between `(?` and `?)` is read
/// if the tokens at its start are there. Anything else is a token.
struct PrettyForm {
  std::string_view dialect;
  std::string_view ops;
  std::string_view pattern;
};

inline constexpr PrettyForm pretty_forms[] = {
    {"stablehlo",
     "abs add after_all and async_done atan2 bitcast_convert cbrt ceil clamp convert cosine count_leading_zeros "
     "create_token divide dynamic_pad dynamic_reshape dynamic_update_slice exponential exponential_minus_one floor "
     "imag is_finite log log_plus_one logistic maximum minimum multiply negate not or partition_id popcnt power real "
     "real_dynamic_slice remainder replica_id reshape round_nearest_afz round_nearest_even rsqrt shift_left "
     "shift_right_arithmetic shift_right_logical sign sine sqrt subtract tan tanh uniform_dequantize uniform_quantize "
     "xor",
     "%* & $same"},
    {"stablehlo", "broadcast", "% , sizes = $integers:broadcast_sizes & $signature"},
    {"stablehlo", "broadcast_in_dim dynamic_broadcast_in_dim",
     "%* , dims = $integers:broadcast_dimensions & $signature"},
    {"stablehlo", "cholesky", "% (? , lower = $attribute:lower ?) & $same"},
    {"stablehlo", "compare", "$keyword:comparison_direction , % , % (? , $keyword:compare_type ?) & $signature"},
    {"stablehlo", "complex", "%* & $complex"},
    {"stablehlo", "composite", "$attribute:name %* $regions & $signature"},
    {"stablehlo", "concatenate get_dimension_size set_dimension_size", "%* , dim = $integer:dimension & $signature"},
    {"stablehlo", "constant", "$constant"},
    {"stablehlo", "convolution dynamic_conv",
     "( %* ) dim_numbers = $convolution_axes:dimension_numbers , window = $window & $signature"},
    {"stablehlo", "custom_call", "$target:call_target_name ( %* ) & $signature"},
    {"stablehlo", "dot", "% , % (? , precision = $precisions:precision_config ?) & $signature"},
    {"stablehlo", "dot_general",
     "% , % , $dot_axes:dot_dimension_numbers (? , precision = $precisions:precision_config ?) "
     "(? , algorithm = $algorithm:algorithm ?) & $signature"},
    {"stablehlo", "dynamic_iota", "% , dim = $integer:iota_dimension & $signature"},
    {"stablehlo", "dynamic_slice", "%* , sizes = $integers:slice_sizes & $signature"},
    {"stablehlo", "einsum unary_einsum", "%* , config = $attribute:einsum_config & $signature"},
    {"stablehlo", "fft", "% , type = $keyword:fft_type , length = $integers:fft_length & $signature"},
    {"stablehlo", "get_tuple_element", "% [ $integer:index ] & $signature"},
    {"stablehlo", "iota", "dim = $integer:iota_dimension & $same"},
    {"stablehlo", "optimization_barrier", "& (? ( ) ?) %* $pairwise"},
    {"stablehlo", "pad",
     "% , % , low = $integers:edge_padding_low , high = $integers:edge_padding_high , "
     "interior = $integers:interior_padding & $signature"},
    {"stablehlo", "reduce", "$reduce"},
    {"stablehlo", "reduce_precision", "% , format = $float_format & $same"},
    {"stablehlo", "return", "%* & $each"},
    {"stablehlo", "reverse", "% , dims = $integers:dimensions & $same"},
    {"stablehlo", "rng", "%* , distribution = $keyword:rng_distribution & $signature"},
    {"stablehlo", "rng_bit_generator", "% , algorithm = $keyword:rng_algorithm & $signature"},
    {"stablehlo", "select", "%* & $select"},
    {"stablehlo", "slice", "% $ranges & $signature"},
    {"stablehlo", "transpose", "% , dims = $integers:permutation & $signature"},
    {"stablehlo", "tuple", "%* & $tuple"},
    {"stablehlo", "while", "$loop"},

    {"chlo",
     "_asin_acos_kernel acos acosh asin asinh atan atanh bessel_i1e conj cosh digamma erf erf_inv erfc is_inf "
     "is_neg_inf is_pos_inf lgamma mulhi next_after polygamma sinh square tan zeta "
     "broadcast_add broadcast_and broadcast_atan2 broadcast_compare broadcast_complex broadcast_divide "
     "broadcast_maximum broadcast_minimum broadcast_multiply broadcast_next_after broadcast_or broadcast_polygamma "
     "broadcast_power broadcast_remainder broadcast_select broadcast_shift_left broadcast_shift_right_arithmetic "
     "broadcast_shift_right_logical broadcast_subtract broadcast_xor broadcast_zeta",
     "%* & $arrow"},
    {"chlo", "constant", "$constant"},
    {"chlo", "scan", "$scanned dimension = $integer:dimension (? attributes ?) & $region $signature"},
    {"chlo", "top_k", "( % , k = $integer:k (? , is_stable = $attribute:is_stable ?) ) & $arrow"},

    {"func", "call", "$attribute:callee ( %* ) & $signature"},
    {"func", "return", "& %* $each"},

    {"check", "expect_eq expect_almost_eq", "% , % (? , tolerance = $real:tolerance ?) & $alike"},
    {"check", "expect_eq_const expect_almost_eq_const", "% , $attribute:value (? , tolerance = $real:tolerance ?) &"},
    {"check", "expect_close",
     "% , % (? , max_ulp_difference = $unsigned:max_ulp_difference ?) "
     "(? , min_ulp_difference = $unsigned:min_ulp_difference ?) & $each"},
    {"check", "expect_serialized_eq", "% , probe_id = $attribute:probe_id (? , iter = $integer:iteration ?) & $each"},
    {"interpreter", "print", "& % $each"},
    {"interpreter", "probe", "% , probe_id = $attribute:probe_id & $same"},

    {"arith", "constant", "$constant"},
    {"arith", "addi subi muli divsi divui floordivsi ceildivsi remsi remui maxsi minsi andi ori xori", "%* & $same"},
    {"arith", "index_cast index_castui extsi extui trunci", "% & $arrow:to"},
    {"arith", "cmpi", "$predicate:predicate , % , % & $implied:i1"},
    {"arith", "select", "%* & $result"},
    {"tensor", "cast", "% & $arrow:to"},
    {"tensor", "dim", "& % , % $implied:index"},
    {"tensor", "extract", "% [ %* ] & $implied:element"},
    {"tensor", "from_elements", "%* & $result"},
    {"shape", "shape_of broadcast concat num_elements get_extent dim to_extent_tensor", "%* & $arrow"},
    {"shape", "const_shape", "& $integers:shape $result"},
    {"shape", "cstr_broadcastable cstr_eq", "%* & $each $witness"},
    {"shape", "assuming_all", "%* & $witness"},
    {"shape", "assuming", "% (? -> $results ?) $region &"},
    {"shape", "assuming_yield", "& %* $each"},

    {"mhlo", "copy erf", "% & $same"},
    {"sdy", "constant", "$constant"},
    {"sdy", "sharding_constraint reshard", "% $skipped:sharding & $same"},
    {"sdy", "sharding_group", "% group_id = $integer:group_id & $each"},
    {"sdy", "manual_computation",
     "( %* ) in_shardings = $skipped:in_shardings out_shardings = $skipped:out_shardings "
     "manual_axes = $skipped:manual_axes $region & $signature"},
    {"sdy", "return", "& %* $each"},
};

struct Clause {
  std::string_view name;
  void (*read)(Draft&, clause::Name);
};

// clang-format off
inline constexpr Clause clauses[] = {
    {"%", clause::operand}, {"%*", clause::operands}, {"&", clause::attributes},
    {"$algorithm", clause::algorithm}, {"$alike", clause::alike}, {"$arrow", clause::arrow},
    {"$attribute", clause::attribute}, {"$complex", clause::complex}, {"$constant", clause::constant},
    {"$convolution_axes", clause::convolution_axes}, {"$dot_axes", clause::dot_axes}, {"$each", clause::each},
    {"$float_format", clause::float_format}, {"$implied", clause::implied}, {"$integer", clause::integer},
    {"$integers", clause::integers}, {"$keyword", clause::keyword}, {"$loop", clause::loop},
    {"$pairwise", clause::pairwise}, {"$precisions", clause::precisions}, {"$predicate", clause::predicate},
    {"$ranges", clause::ranges}, {"$real", clause::real}, {"$reduce", clause::reduce}, {"$region", clause::region},
    {"$regions", clause::regions}, {"$result", clause::result}, {"$results", clause::results},
    {"$same", clause::same}, {"$scanned", clause::scanned}, {"$select", clause::select}, {"$signature", clause::signature},
    {"$skipped", clause::skipped}, {"$target", clause::target}, {"$tuple", clause::tuple},
    {"$unsigned", clause::unsigned_integer}, {"$window", clause::window}, {"$witness", clause::witness},
};
// clang-format on

/// A clause of a pattern, or with no `read` the start or the end of an optional part.
struct Step {
  void (*read)(Draft&, clause::Name);
  std::string_view name;
};
using Steps = std::vector<Step>;

inline Steps steps_of(std::string_view pattern) {
  Steps steps;
  for (const std::string_view word : words_in(pattern)) {
    const std::size_t colon = std::min(word.find(':'), word.size());
    const Clause* found = std::ranges::find(clauses, word.substr(0, colon), &Clause::name);
    if (found != std::end(clauses)) {
      steps.push_back({found->read, word.substr(std::min(colon + 1, word.size()))});
    } else {
      steps.push_back({word == "(?" || word == "?)" ? nullptr : clause::token, word});
    }
  }
  return steps;
}

PLAIT_API bool Draft::read_pretty() {
  static const auto& steps_by_op = *forever([] {
    std::unordered_map<std::string, Steps> table;
    for (const PrettyForm& form : pretty_forms) {
      const Steps steps = steps_of(form.pattern);
      for (const std::string_view name : words_in(form.ops)) table[join({form.dialect, ".", name})] = steps;
    }
    return table;
  }());
  const auto found = steps_by_op.find(op.name);
  if (found == steps_by_op.end()) return false;

  for (auto step = found->second.begin(); step != found->second.end(); ++step) {
    if (step->read != nullptr) {
      step->read(*this, step->name);
    } else if (step->name == "(?") {
      Cursor ahead = in;
      auto next = step + 1;
      while (next->read == clause::token && ahead.accept(next->name)) ++next;
      if (next->read == clause::token) step = std::ranges::find(next, found->second.end(), "?)", &Step::name);
    }
  }
  return true;
}

}  // namespace plait::detail::hlo::reading
