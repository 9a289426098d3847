"""Programs of any size, each large in one way. `tools/dev hunt growth` times them, and test_limits.py overdoes some."""

from collections.abc import Callable, Iterable

V = "tensor<?xf32>"
M = "tensor<?x?xf32>"
S = "tensor<i64>"
PRODUCT = "%v{j} = stablehlo.dot_general %v{i}, %v0, contracting_dims = [1] x [0] : ({T}, {T}) -> {T}"


def function(name: str, arguments: str, lines: Iterable[str], results: dict[str, str]) -> str:
    types = ", ".join(results.values())
    body = "\n".join(lines)
    return f"func.func @{name}({arguments}) -> ({types}) {{\n{body}\nreturn {', '.join(results)} : {types}\n}}\n"


def repeated(count: int, kind: str, step: str, first: str = "") -> str:
    """`step` makes %v{j} from %v{i}."""
    lines = [first, *(step.format(i=at, j=at + 1, T=kind) for at in range(count))]
    return function("main", f"%v0: {kind}", lines, {f"%v{count}": kind})


def chain(count: int) -> str:
    return repeated(count, V, "%v{j} = stablehlo.multiply %v{i}, %v0 : {T}")


def diamonds(count: int) -> str:
    step = "%r{i} = stablehlo.reverse %v{i}, dims = [0] : {T}\n%v{j} = stablehlo.add %v{i}, %r{i} : {T}"
    return repeated(count // 2, V, step)


def reductions(count: int) -> str:
    step = """%s{i} = stablehlo.reduce(%v{i} init: %zero) applies stablehlo.add across dimensions = [1]
      : ({T}, tensor<f32>) -> tensor<8xf32>
    %b{i} = stablehlo.broadcast_in_dim %s{i}, dims = [1] : (tensor<8xf32>) -> {T}
    %v{j} = stablehlo.subtract %v{i}, %b{i} : {T}"""
    return repeated(count // 3, "tensor<8x8xf32>", step, "%zero = stablehlo.constant dense<0.0> : tensor<f32>")


def products(count: int) -> str:
    return repeated(count, M, PRODUCT)


def reshapes(count: int) -> str:
    step = """%t{i} = stablehlo.transpose %v{i}, dims = [1, 0] : ({T}) -> tensor<10x6xf32>
    %v{j} = stablehlo.reshape %t{i} : (tensor<10x6xf32>) -> {T}"""
    return repeated(count // 2, "tensor<6x10xf32>", step)


def pads(count: int) -> str:
    step = "%v{j} = stablehlo.pad %v{i}, %zero, low = [1], high = [0], interior = [0] : ({T}, tensor<f32>) -> {T}"
    return repeated(count, V, step, "%zero = stablehlo.constant dense<0.0> : tensor<f32>")


def windows(count: int) -> str:
    step = """%v{j} = "stablehlo.reduce_window"(%v{i}, %zero) <{{window_dimensions = array<i64: 3>}}> ({{
    ^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %c = stablehlo.add %a, %b : tensor<f32>
      stablehlo.return %c : tensor<f32>
    }}) : ({T}, tensor<f32>) -> {T}"""
    return repeated(count // 3, V, step, "%zero = stablehlo.constant dense<0.0> : tensor<f32>")


def constants(count: int) -> str:
    step = "%c{i} = stablehlo.constant dense<[{i}.0, 1.0]> : {T}\n%v{j} = stablehlo.add %v{i}, %c{i} : {T}"
    return repeated(count // 2, "tensor<2xf32>", step)


def loops(count: int) -> str:
    step = """%v{j} = stablehlo.while(%w = %v{i}) : {T} cond {{
      %goes_on = stablehlo.compare LT, %w, %v0 : ({T}, {T}) -> tensor<i1>
      stablehlo.return %goes_on : tensor<i1>
    }} do {{
      %next = stablehlo.exponential %w : {T}
      stablehlo.return %next : {T}
    }}"""
    return repeated(count // 5, "tensor<f32>", step)


def arguments(count: int) -> str:
    """Each has a size of its own, until an addition makes it equal to the others."""
    lines = (f"%v{at + 1} = stablehlo.add %v{at}, %a{at} : {V}" for at in range(count))
    return function(
        "main", ", ".join([f"%v0: {V}", *(f"%a{at}: {V}" for at in range(count))]), lines, {f"%v{count}": V}
    )


def results(count: int) -> str:
    lines = (f"%v{at + 1} = stablehlo.sine %v{at} : {V}" for at in range(count))
    return function("main", f"%v0: {V}", lines, {f"%v{at + 1}": V for at in range(count)})


def pieces(count: int) -> str:
    lines = [f"%v{at + 1} = stablehlo.negate %v{at} : {V}" for at in range(count)]
    names = ", ".join(f"%v{at + 1}" for at in range(count))
    lines.append(f"%all = stablehlo.concatenate {names}, dim = 0 : ({', '.join([V] * count)}) -> {V}")
    return function("main", f"%v0: {V}", lines, {"%all": V})


def functions(count: int) -> str:
    each = (function(f"f{at}", f"%x: {V}", [f"%y = stablehlo.sine %x : {V}"], {"%y": V}) for at in range(count // 2))
    return "".join(each) + repeated(count // 2, V, "%v{j} = call @f{i}(%v{i}) : ({T}) -> {T}")


def elements(count: int) -> str:
    kind = f"tensor<{100 * count}xf32>"
    listed = ", ".join(f"{at}.5" for at in range(100 * count))
    lines = [f"%c = stablehlo.constant dense<[{listed}]> : {kind}", f"%y = stablehlo.add %x, %c : {kind}"]
    return function("main", f"%x: {kind}", lines, {"%y": kind})


FAMILIES: tuple[Callable[[int], str], ...] = (
    *(chain, diamonds, reductions, products, reshapes, pads, windows, constants),
    *(loops, arguments, results, pieces, functions, elements),
)


def doubling_calls(depth: int, op: str) -> str:
    """It holds 2^depth copies of the op, once its calls are inlined."""
    text = function("f0", f"%x: {V}", [f"%y = {op} : {V}"], {"%y": V})
    for at in range(1, depth + 1):
        lines = [f"%{to} = call @f{at - 1}(%{source}) : ({V}) -> {V}" for source, to in ("xy", "yz")]
        text += function("main" if at == depth else f"f{at}", f"%x: {V}", lines, {"%z": V})
    return text


def size_formula(count: int, step: str) -> str:
    """An iota whose size is %v{count}. %v0 and %other are the sizes of its arguments."""
    lines = [
        f"%{name}32 = stablehlo.get_dimension_size %{source}, dim = 0 : ({V}) -> tensor<i32>\n"
        f"%{name} = stablehlo.convert %{name}32 : (tensor<i32>) -> {S}"
        for name, source in (("v0", "x"), ("other", "y"))
    ]
    lines += [step.format(i=at, j=at + 1, T=S) for at in range(count)]
    lines.append(f"%size = stablehlo.reshape %v{count} : ({S}) -> tensor<1xi64>")
    lines.append(f"%z = stablehlo.dynamic_iota %size, dim = 0 : (tensor<1xi64>) -> {V}")
    return function("main", f"%x: {V}, %y: {V}", lines, {"%z": V})
