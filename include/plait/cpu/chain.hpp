// A run of maps of one op each, as one map whose values stay in registers.
#pragma once

#include <plait/core/list.hpp>
#include <plait/ops/link.hpp>

namespace plait::detail::cpu {

/// The operands of its links are the inputs and the results of a call, and then strips for values that must wait.
struct Chain {
  static constexpr int max_operands = 64;

  /// Does what a map's block does.
  void run(const BlockCall& call) const;

  /// The elements of a strip.
  int64_t strip = 0;
  List<Link> links;
  /// The bytes of an element of each input and result.
  List<int> sizes;
  int inputs = 0, waiting = 0;
  /// Of all its ops.
  int cost = 0;
};

}  // namespace plait::detail::cpu
