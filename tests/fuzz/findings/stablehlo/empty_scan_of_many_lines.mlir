func.func @main(%a: tensor<?x?x?xf6E3M2FN>, %b: tensor<?x?x?x28xf32>, %c: tensor<72057594037927936x?xui32>) {
  %y = "chlo.ragged_dot"(%a, %b, %c) {ragged_dot_dimension_numbers = #chlo.ragged_dot<
      lhs_batching_dimensions = [0], rhs_batching_dimensions = [1], lhs_contracting_dimensions = [2],
      rhs_contracting_dimensions = [2], lhs_ragged_dimensions = [1], rhs_group_dimensions = [0]>}
     : (tensor<?x?x?xf6E3M2FN>, tensor<?x?x?x28xf32>, tensor<72057594037927936x?xui32>) -> tensor<?x?x?xf6E3M2FN>
  check.expect_eq_const %y, dense<[[[-0516502.0, -8596838.0], [-2.0, 4.0], [-8.4, 17.0], [0.0, 0.0]], [[65.0, 3.1268074709786297], [0.2147483647, 3.0], [4.0, -8.0], [-2.0, 65.0]]]> : tensor<2x4x2xf6E3M2FN>
  return
}
