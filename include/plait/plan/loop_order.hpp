// How a kernel's loops must nest, so that no reduction is done twice.
#pragma once

#include <plait/core/axes.hpp>

namespace plait::detail {

struct LoopOrder {
  /// Asks for the loops over `outer` to enclose those over `inner`, and returns the axes of `inner` that cannot obey.
  Axes nest(Axes outer, Axes inner) {
    Axes enclosing = outer;
    for (const int axis : outer) enclosing |= outside[axis];
    const Axes obeying = inner - enclosing;
    for (int axis = 0; axis < Axes::capacity; ++axis) {
      if (obeying.has(axis) || outside[axis].meets(obeying)) outside[axis] |= enclosing;
    }
    return inner - obeying;
  }

  /// For each axis, those whose loops must enclose its own. It is transitive.
  Axes outside[Axes::capacity];
  /// Axes that must not be a loop at all: a tile holds them from end to end.
  Axes whole;
  /// Those of reductions that round, and that the plan computes more than once. Nothing else runs over them. A back end
  /// folds along one in an order that depends on its extent alone, so that every copy gets the same bits: otherwise
  /// `d == min(d)` might hold nowhere.
  Axes in_order;

  bool operator==(const LoopOrder&) const = default;
};

}  // namespace plait::detail
