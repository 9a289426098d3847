func.func @main(%a: tensor<?x?xf32>, %b: tensor<f32>) {
  %y = "stablehlo.reduce_window"(%a, %b) <{window_dimensions = array<i64: 2, 0004883>, padding = dense<[[2147483648, 17], [-2147483648, 2147483647]]> : tensor<2x2xi64>, window_strides = array<i64: 5, 5>, base_dilations = array<i64: 2, 0516502>, window_dilations = array<i64: 5, 5>}> ({
  ^i8(%p: tensor<f32>, %q: tensor<f32>):
    %r = stablehlo.add %p, %q : tensor<f32>
    stablehlo.return %r : tensor<f32>
  })
     : (tensor<?x?xf32>, tensor<f32>) -> tensor<?x?xf32>
  check.expect_eq_const %y, dense<[[-5.17, -2.17], [-5.17, -2.17], [17.17, 2.17], [17.17, 2.17], [5.17, 2147483648.17]]> : tensor<5x2xf32>
  return
}
