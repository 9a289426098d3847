func.func @main(%0: tensor<?x72057594037927936xcomplex<f64>>, %22: tensor<?x?xcomplex<f64>>) {
  return
}
