func.func @main(%nine: tensor<f8E3M4>, %none: tensor<?xf8E3M4>) {
  %c = stablehlo.pad %none, %nine, low = [-4611686018427387904], high = [-4611686018427387904], interior = [0] : (tensor<?xf8E3M4>, tensor<f8E3M4>) -> tensor<0xf8E3M4>
  return
}
