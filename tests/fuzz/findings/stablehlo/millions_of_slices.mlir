func.func @main(%a: tensor<?x448x?xf6E3M2FN>, %b: tensor<?x448x?xf6E3M2FN>, %c: tensor<1031567xi64>) {
  %y = "chlo.ragged_dot"(%b, %b, %c) {ragged_dot_dimension_numbers = #chlo.ragged_dot<
      lhs_batching_dimensions = [0], rhs_batching_dimensions = [0], lhs_contracting_dimensions = [2],
      rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [2], rhs_group_dimensions = []>}
     : (tensor<?x448x?xf6E3M2FN>, tensor<?x448x?xf6E3M2FN>, tensor<1031567xi64>) -> tensor<?x?x?x?xf6E3M2FN>
  check.expect_eq_const %y, dense<[[[[9.0], [-7276733451126774.0]], [[13.0], [20.0]]], [[[12.65536], [-6.3540251]], [[4.0], [3.0]]]]> : tensor<2x2x2x1xf6E3M2FN>
  return
}
