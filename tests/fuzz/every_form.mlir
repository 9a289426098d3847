// A seed for the fuzzer: the syntax that surrounds an export's ops, and that the self-checking programs lack.
#here = loc("f.py":1:2 to :9)
#axes = array<i64: 0>
!row = tensor<?xf32>
module @jit attributes {mhlo.num_replicas = 1 : i32, tf.x = #tf_type.shape<1x?>, names = ["a\22", @b, unit, {c = 1.5}]} {
  sdy.mesh @mesh = <["x"=2]> loc(#here)
  "func.func"() <{function_type = (tensor<2xi16>) -> tensor<2xi16>, sym_name = "twice", sym_visibility = "private"}> ({
  ^bb0(%x: tensor<2xi16>):
    %0 = "stablehlo.add"(%x, %x) : (tensor<2xi16>, tensor<2xi16>) -> tensor<2xi16>
    "func.return"(%0) : (tensor<2xi16>) -> ()
  }) : () -> ()
  func.func public @main(%x: !row {a.b = "}"} loc("x"(#here)), %b: tensor<?x3xbf16, #stablehlo.bounds<8, ?>>,
                         %t: tuple<tensor<i1>, !stablehlo.token>) -> (!row {jax.result_info = "out"}, tensor<2xi16>, tensor<3xi32>) {
    %0 = sdy.sharding_constraint %x <@mesh, [{"x"}]> : !row loc(#later)
    %1 = "stablehlo.reverse"(%0) {dimensions = #axes} : (!row) -> !row
    %2 = mhlo.erf %1 : !row
    %3 = mhlo.copy %2 : !row
    %4 = stablehlo.exponential %3 {result_accuracy = #stablehlo.result_accuracy<ulps = 2, mode = #stablehlo.result_accuracy_mode<TOLERANCE>>} : !row
    %w = stablehlo.constant dense_resource<w> : tensor<2xi16>
    %h = sdy.constant dense<"0x3412cdAB"> : tensor<2xi16>
    %5 = call @twice(%w) : (tensor<2xi16>) -> tensor<2xi16>
    %6 = stablehlo.xor %5, %h : tensor<2xi16>
    %first = shape.shape_of %x : !row -> tensor<1xindex>
    %second = shape.shape_of %b : tensor<?x3xbf16, #stablehlo.bounds<8, ?>> -> tensor<2xindex>
    %same = shape.cstr_eq %first, %first : tensor<1xindex>, tensor<1xindex>
    %all = shape.assuming_all %same, %same
    %both = shape.concat %first, %second : tensor<1xindex>, tensor<2xindex> -> tensor<3xindex>
    %7 = arith.index_cast %both : tensor<3xindex> to tensor<3xi32>
    return %4, %6, %7 : !row, tensor<2xi16>, tensor<3xi32> loc(callsite(#here at fused<"m">[#later]))
  } loc(unknown)
} loc(#here)
#later = loc(unknown)
{-# dialect_resources: {builtin: {w: "0x0200000001000200"}} #-}
