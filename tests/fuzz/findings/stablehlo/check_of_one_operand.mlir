func.func @main(%x: tensor<?xf64>) {
  %erf = stablehlo.custom_call @check.expect_almost_eq_const(%x) {mhlo.attributes = {}, mhlo.version = 0 : f64} : (tensor<?xf64>) -> tensor<?xf64>
  check.expect_almost_eq_const %erf, dense<[0.0, 0.0037640256415042484]> : tensor<2xf64>
  return
}
