// What decides a random graph: a seed, and what the shrinker has taken away.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace trials {

enum class Style : std::uint8_t {
  exact,     ///< Any types and values. What is summed is first made small integers, so the order does not show.
  written,   ///< The same, with no opaque op, which StableHLO could not run.
  portable,  ///< Every float stays a small integer, for XLA: it flushes subnormals, and contracts and reorders ops.
  smooth,    ///< Fractions in double. The results are a loss and its gradients, and are compared with a tolerance.
};

struct Recipe {
  static constexpr int most_steps = 16, symbol_count = 4;
  enum class Step : std::uint8_t { whole, plain, skipped };

  std::uint64_t seed = 0;
  Style style = Style::exact;
  /// A plain step has no operand but its first.
  std::array<Step, most_steps> steps = {};
  /// The most that each symbol may be.
  std::array<std::int64_t, symbol_count> caps = {INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX};
  /// That result is then just what the last step made.
  bool has_one_result = false, has_dense_inputs = false;
};

}  // namespace trials
