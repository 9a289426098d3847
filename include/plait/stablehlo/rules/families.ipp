#pragma once

#include <plait/stablehlo/rules/families.hpp>

namespace plait::detail::hlo::lowering {

PLAIT_API const Rules& all_rules() {
  static const Rules& table = *forever([] {
    Rules rules;
    add_structure_rules(rules);
    add_extension_rules(rules);
    add_size_rules(rules);
    add_other_dialect_rules(rules);
    add_layout_rules(rules);
    add_reduction_rules(rules);
    add_scan_rules(rules);
    add_dot_rules(rules);
    add_ragged_dot_rules(rules);
    add_einsum_rules(rules);
    add_convolution_rules(rules);
    add_batch_norm_rules(rules);
    add_elementwise_rules(rules);
    add_bit_rules(rules);
    add_chlo_rules(rules);
    add_gather_rules(rules);
    add_scatter_rules(rules);
    add_sorting_rules(rules);
    add_control_rules(rules);
    add_fourier_rules(rules);
    add_triangular_rules(rules);
    add_random_rules(rules);
    add_collective_rules(rules);
    return rules;
  }());
  return table;
}

}  // namespace plait::detail::hlo::lowering
