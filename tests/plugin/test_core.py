"""plait.load, on NumPy arrays and on any DLPack tensor."""

import gc
import json
import signal
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest

import plait


def binary(op, type, shape="?x"):
    t = f"tensor<{shape}{type}>"
    return f"func.func @main(%x: {t}, %y: {t}) -> {t} {{\n  %0 = stablehlo.{op} %x, %y : {t}\n  return %0 : {t}\n}}"


ADD = binary("add", "f32")
COUNT = """func.func @main(%n: tensor<i64>) -> tensor<i64> {
  %zero = stablehlo.constant dense<0> : tensor<i64>
  %one = stablehlo.constant dense<1> : tensor<i64>
  %0 = stablehlo.while(%i = %zero) : tensor<i64>
  cond { %c = stablehlo.compare LT, %i, %n : (tensor<i64>, tensor<i64>) -> tensor<i1>
         stablehlo.return %c : tensor<i1> }
  do { %next = stablehlo.add %i, %one : tensor<i64>
       stablehlo.return %next : tensor<i64> }
  return %0 : tensor<i64>
}"""


class Foreign:
    """A tensor of an unknown library, from before DLPack 1."""

    def __init__(self, array):
        self._array = array

    def __dlpack__(self, stream=None):
        return self._array.__dlpack__()


def floats(*values):
    return np.array(values, np.float32)


def test_one_plan_serves_every_size():
    before = plait.stats()
    add = plait.load(ADD)
    for size in (0, 1, 7, 1000):
        x = np.arange(size, dtype=np.float32)
        np.testing.assert_array_equal(add(x, x), 2 * x, strict=True)
    assert plait.stats()["plans"] == before["plans"] + 1
    assert plait.stats()["kernels"] >= before["kernels"] + 3


def test_a_path_is_read_and_named_in_errors(tmp_path):
    path = tmp_path / "a {modèle}.mlir"
    path.write_text(ADD)
    assert plait.load(path)(floats(1), floats(2)) == plait.load(str(path))(floats(1), floats(2)) == 3
    path.write_text(ADD.replace("%y :", "%z :"))
    for read in (plait.load, plait.verify):
        with pytest.raises(plait.Error, match=r"modèle}\.mlir:2:\d+.*%z"):
            read(path)
    with pytest.raises(FileNotFoundError, match=r"missing\.mlir"):
        plait.load(str(tmp_path / "missing.mlir"))


def test_a_function_is_chosen_by_name():
    text = ADD + "\n" + binary("multiply", "f32").replace("@main", "@other")
    assert plait.load(text, function="other")(floats(3), floats(4)) == 12


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        *((f"{u}i{bits}", f"{u}int{bits}") for u in ("", "u") for bits in (8, 16, 32, 64)),
        *((f"f{bits}", f"float{bits}") for bits in (16, 32, 64)),
        ("i1", bool),
        ("complex<f32>", np.complex64),
        ("complex<f64>", np.complex128),
        ("bf16", ml_dtypes.bfloat16),
        ("f8E4M3FN", ml_dtypes.float8_e4m3fn),
        ("f4E2M1FN", ml_dtypes.float4_e2m1fn),
        ("i4", ml_dtypes.int4),
    ],
)
def test_every_element_type_crosses(name, dtype):
    x = np.array([[-2, 0, 1], [1, 2, -1]]).astype(dtype).T
    x = x * (1 + 2j) if "complex" in name else x
    np.testing.assert_array_equal(plait.load(binary("multiply", name, "?x?x"))(x, x), x * x, strict=True)


def test_any_layout_of_numpy_is_right():
    x = np.arange(12, dtype=np.float32)
    record = np.zeros(12, [("tag", "u1"), ("value", "f4")])
    record["value"] = x
    for given in (x[::-2], np.broadcast_to(x[3], 5), x.astype(">f4"), record["value"]):
        np.testing.assert_array_equal(plait.load(ADD)(given, given), 2 * given)


def test_nothing_is_copied_on_the_way_in_or_out():
    add, x = plait.load(ADD), np.ones(1 << 20, np.float32)
    add(x, x)
    before = plait.stats()["bytes_allocated"]
    (result,) = add.run([Foreign(x), x])
    assert plait.stats()["bytes_allocated"] - before == x.nbytes
    assert np.shares_memory(np.from_dlpack(result), result.numpy())
    assert (result.shape, result.type, result.device) == (x.shape, "f32", "cpu")


def test_arguments_are_let_go_and_results_outlive_the_program():
    x = np.ones(100, np.float32)
    watcher, result = weakref.ref(x), plait.load(ADD)(x, x)
    del x
    gc.collect()
    assert watcher() is None
    assert result.sum() == 200


def test_results_go_back_to_the_library_of_the_arguments():
    import jax.numpy as jnp
    import torch

    add = plait.load(binary("add", "bf16"))
    torch.testing.assert_close(add(*[torch.ones(3).bfloat16()] * 2), torch.full((3,), 2.0).bfloat16())
    result = add(*[jnp.ones(3, jnp.bfloat16)] * 2)
    assert isinstance(result, jnp.ndarray) and result.tolist() == [2, 2, 2]
    z = torch.tensor([1 + 2j])
    assert plait.load(binary("multiply", "complex<f32>"))(z, z.conj()).item() == 5
    assert plait.load(ADD)(z.conj().imag, z.real).item() == -1
    with pytest.raises(plait.Error, match="argument 0.*detach"):
        plait.load(ADD)(torch.ones(1, requires_grad=True), torch.ones(1))


def test_python_numbers_adopt_the_type_if_they_fit():
    assert plait.load(binary("add", "f16", ""))(1, 0.5) == 1.5
    add = plait.load(binary("add", "i8", ""))
    assert add(100, -3) == 97
    for number, words in ((300, "300 does not fit in i8"), (0.5, "0.5 cannot become i8")):
        with pytest.raises(plait.Error, match=f"argument 1: {words}"):
            add(1, number)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((floats(1),), "takes 2 arguments, but got 1"),
        ((floats(1), np.ones(1)), r"argument 1 holds float64, but must be tensor<\?xf32>: convert it to float32"),
        ((floats(1), floats(1, 2)), "1 and 2"),
        ((floats(1), floats([1])), r"argument 1 is f32\[1, 1\]"),
        ((np.ma.array(floats(1)), floats(1)), "argument 0: a masked array"),
        (([1.0], floats(1)), "argument 0: a list is not"),
        ((np.array(["a"]), floats(1)), "no element type for NumPy's <U1"),
    ],
)
def test_a_bad_argument_is_named(arguments, words):
    add = plait.load(ADD)
    for call in (add, add.verify, add.reference):
        with pytest.raises(plait.Error, match=words):
            call(*arguments)


def test_one_small_float_is_not_taken_for_another():
    x = np.ones(2, ml_dtypes.float8_e5m2)
    with pytest.raises(plait.Error, match="holds float8_e5m2"):
        plait.load(binary("add", "f8E4M3FN"))(x, x)


def test_explain_refine_bind_and_reference():
    add, x = plait.load(ADD), floats(1, 2)
    assert add.arguments == (plait.TensorType("tensor<?xf32>", "f32", (None,)),) * 2
    assert add.explain().kernel_count == 1 and "add(" in add.explain() and "schedule" in add.explain(x, x)
    assert json.loads(add.explain().json) and add.explain().dot.startswith("digraph")
    np.testing.assert_array_equal(add.reference(x, x), [2, 4])
    for refined in (add.refine((2,), (2,)), add.refine([[2], [2]])):
        assert refined.results[0].shape == (2,)
        with pytest.raises(plait.Error):
            refined(floats(1), floats(1))
    with pytest.raises(plait.Error, match=r"a sequence of integers, not \(None,\)"):
        add.refine((2,), (None,))
    bound = add.bind(x)
    x[:] = 0
    np.testing.assert_array_equal(bound(floats(10, 10)), [11, 12])


def test_threads_share_a_program():
    add = plait.load(ADD)
    with ThreadPoolExecutor(4) as pool:
        sums = pool.map(lambda size: add(*[np.ones(size, np.float32)] * 2).sum(), range(0, 200_000, 1000))
    assert list(sums) == list(range(0, 400_000, 2000))


def test_python_runs_while_kernels_do():
    """With no forced switches, this thread goes on during the call only if that has released the GIL."""
    count, results = plait.load(COUNT), []
    number = count.run([20_000_000])[0]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=lambda: results.append(count.run([number])))
        thread.start()
        assert not results
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert results[0][0].numpy() == 20_000_000


def test_a_signal_ends_an_endless_loop():
    program = plait.load(COUNT)
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    try:
        with pytest.raises(KeyboardInterrupt):
            program(np.int64(2**62))
    finally:
        signal.signal(signal.SIGALRM, before)
    assert program(np.int64(3)) == 3


def test_a_call_may_be_bounded_in_memory():
    program, x = plait.load(ADD, max_bytes=10_000), np.ones(5_000, np.float32)
    assert program(x[:100], x[:100])[0] == 2
    with pytest.raises(plait.Error, match="max_bytes is 10000"):
        program(x, x)
