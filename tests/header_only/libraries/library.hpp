// What each of two shared libraries offers. Both hold the whole engine, and hide every other symbol.
#pragma once

#include <plait/plait.hpp>

struct Library {
  plait::Tensor<float> (*row_sums)(const plait::Tensor<float>& x);
  /// It adds the library's number to each element, by an opaque op.
  plait::Expr<float> (*marked)(const plait::Expr<float>& x);
  plait::Function<plait::Tensor<float>(plait::Tensor<float>)> (*doubling)();
};
