"""Past a limit, the refusal is quick and names it. Each runs under caps of 4 GB and 10 seconds."""

import os
import resource
from collections.abc import Callable
from pathlib import Path

import large_programs as large
import numpy as np
import pytest
from large_programs import V
from plait_command import plait, saved

CAPS = {resource.RLIMIT_AS: 4_000_000_000, resource.RLIMIT_CPU: 10}
SQUARED = "%s{i} = stablehlo.add %v{i}, %other : {T}\n%v{j} = stablehlo.multiply %s{i}, %s{i} : {T}"
DIVIDED = "%s{i} = stablehlo.add %v{i}, %v0 : {T}\n%v{j} = stablehlo.divide %s{i}, %other : {T}"
BRANCHED = """%a{i} = stablehlo.divide %v{i}, %other : {T}
%b{i} = stablehlo.divide %other, %v{i} : {T}
%v{j} = stablehlo.add %a{i}, %b{i} : {T}"""
GROUPED = """%v1 = "stablehlo.collective_broadcast"(%v0)
  {{replica_groups = dense<0> : tensor<1000000x1000000xi64>}} : ({T}) -> {T}"""
RANK_13 = f"tensor<{'1x' * 13}f32>"

PAST_A_LIMIT = {
    "rank": (large.function("main", f"%x: {RANK_13}", [], {"%x": RANK_13}), "up to 12 axes"),
    "the rank of a type": (f"func.func @main(%x: tensor<{'1x' * 65}f32>)", "64"),
    "aliases": ("#a0 = [1]\n" + "".join(f"#a{at + 1} = [#a{at}, #a{at}]\n" for at in range(60)), "65536"),
    "settings": (large.repeated(1, V, GROUPED), "1048576"),
    "nesting": ("func.func @main() {" + '"a.b"() ({' * 1_000_000, "at most 100 levels"),
    "recursion": (large.repeated(1, V, "%v1 = call @main(%v0) : ({T}) -> {T}"), "more than 200 deep"),
    "ops": (large.doubling_calls(60, "stablehlo.negate %x"), "more than 1000000 ops"),
    "nodes": (large.doubling_calls(60, f"chlo.zeta %x, %x : {V}, {V} -> {V} //"), "more than 2000000 nodes"),
    "small products": (large.repeated(100_000, "tensor<4x4xf32>", large.PRODUCT), "more than 2000000 nodes"),
    "elements": ("func.func @main(%x: tensor<4294967296x4294967296xi8>)", "elements"),
    "a wide size": (large.size_formula(60, SQUARED), "too long"),
    "a deep size": (large.size_formula(100_000, DIVIDED), "too long"),
    "a doubling size": (large.size_formula(60, BRANCHED), "too long"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_program_past_a_limit(name: str, tmp_path: Path) -> None:
    text, words = PAST_A_LIMIT[name]
    assert words in plait("explain", saved(tmp_path / "model.mlir", text), status=1, caps=CAPS)


def test_a_file_that_is_too_large_or_has_no_end(tmp_path: Path) -> None:
    model = saved(tmp_path / "model.mlir", "// " * 1000)
    os.truncate(model, 2**35 + 1)
    assert "larger than 32 GiB" in plait("verify", model, status=1, caps=CAPS)
    assert "found a binary file" in plait("verify", "/dev/zero", status=1, caps=CAPS)


def test_a_result_that_is_too_large(tmp_path: Path) -> None:
    kind = "tensor<100000x100000xf32>"
    text = large.function("main", "", [f"%c = stablehlo.constant dense<1.0> : {kind}"], {"%c": kind})
    words = ("run", saved(tmp_path / "model.mlir", text), "-o", tmp_path / "out")
    assert "cannot allocate 40000000000 bytes" in plait(*words, status=1, caps=CAPS)
    assert "max_bytes is 2147483648" in plait(*words, "--max-bytes", "2GiB", status=1, caps=CAPS)
    assert "--max-bytes" in plait(*words, "--max-bytes", "-1", status=2)
    assert not (tmp_path / "out").exists()


def test_an_array_that_claims_more_than_it_holds(tmp_path: Path) -> None:
    with (tmp_path / "x.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (2**50,)})
    model = saved(tmp_path / "model.mlir", large.chain(1))
    assert "it is cut off" in plait("run", model, tmp_path / "x.npy", "-o", tmp_path, status=1, caps=CAPS)


def test_a_total_of_many_sizes_is_cut_short(tmp_path: Path) -> None:
    text = plait("explain", saved(tmp_path / "model.mlir", large.windows(30_000)), caps=CAPS)
    assert text.partition("\n")[0].endswith(" + ... bytes")


@pytest.mark.parametrize("family", large.FAMILIES, ids=lambda family: family.__name__)
def test_a_large_program_below_the_limits(family: Callable[[int], str], tmp_path: Path) -> None:
    assert " kernel" in plait("explain", saved(tmp_path / "model.mlir", family(10_000)), caps=CAPS)
