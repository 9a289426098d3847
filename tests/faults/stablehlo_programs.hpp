// A program with a step of each kind, for the tests of faults and load.
#pragma once

#include <plait/stablehlo.hpp>

namespace faults {

inline constexpr const char* every_step = R"(
  func.func @main(%x: tensor<?xf32>) -> (tensor<?xf32>, tensor<f32>) {
    %zero = stablehlo.constant dense<0> : tensor<i32>
    %one = stablehlo.constant dense<1> : tensor<i32>
    %end = stablehlo.constant dense<3> : tensor<i32>
    %y:2 = stablehlo.while(%i = %zero, %v = %x) : tensor<i32>, tensor<?xf32> cond {
      %goes_on = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %goes_on : tensor<i1>
    } do {
      %next = stablehlo.add %i, %one : tensor<i32>
      %twice = stablehlo.add %v, %v : tensor<?xf32>
      stablehlo.return %next, %twice : tensor<i32>, tensor<?xf32>
    }
    %sorted = "stablehlo.sort"(%y#1) <{dimension = 0 : i64}> ({^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %less = stablehlo.compare GT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
      stablehlo.return %less : tensor<i1>
    }) : (tensor<?xf32>) -> tensor<?xf32>
    %m = stablehlo.constant dense<[[4.0, 2.0], [2.0, 5.0]]> : tensor<2x2xf32>
    %root = stablehlo.cholesky %m, lower = true : tensor<2x2xf32>
    %waves = stablehlo.fft %root, type = RFFT, length = [2] : (tensor<2x2xf32>) -> tensor<2x2xcomplex<f32>>
    %real = stablehlo.real %waves : (tensor<2x2xcomplex<f32>>) -> tensor<2x2xf32>
    %row = stablehlo.constant dense<[[7.0, 8.0]]> : tensor<1x2xf32>
    %changed = stablehlo.dynamic_update_slice %real, %row, %y#0, %zero
      : (tensor<2x2xf32>, tensor<1x2xf32>, tensor<i32>, tensor<i32>) -> tensor<2x2xf32>
    %start = stablehlo.constant dense<0.0> : tensor<f32>
    %last = stablehlo.reduce(%changed init: %start) across dimensions = [0, 1] : (tensor<2x2xf32>, tensor<f32>) -> tensor<f32>
      reducer(%p: tensor<f32>, %q: tensor<f32>) { stablehlo.return %q : tensor<f32> }
    return %sorted, %last : tensor<?xf32>, tensor<f32>
  })";

/// Whether it sorts eight times 0, 1, 2, ... into falling order.
inline bool is_right(const plait::stablehlo::Program& program, std::int64_t size) {
  plait::Tensor<float> x({size});
  for (std::int64_t at = 0; at < size; ++at) x(at) = static_cast<float>(at);
  const std::vector<plait::AnyTensor> results = program({x});
  return results[0].as<float>()(0) == 8 * x(size - 1) && results[1].as<float>().item() == 8;
}

}  // namespace faults
