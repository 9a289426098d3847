"""What the writer prints, run by the real XLA, against what Plait computed."""

import os
import subprocess
from pathlib import Path
from typing import Any

import jax.numpy as jnp
import numpy as np
import pytest
import xla
from plait_command import BUILD

FIRST, GRAPHS = int(os.environ.get("PLAIT_FIRST_SEED", "0")), int(os.environ.get("PLAIT_SEED_COUNT", "40"))
TYPES = ("bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "bf16", "f32", "f64")
FUNCTIONS = ("softmax", "static-softmax", "layout", "static-layout", "steered", "patterns", "custom")
#: In units of the type's epsilon. XLA has math functions of its own, sums in another order, and contracts a*b+c.
TOLERANCE = 16


@pytest.fixture(scope="module")
def written(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("written")
    env = {**os.environ, "PLAIT_WRITTEN": str(folder), "PLAIT_SEED_COUNT": str(GRAPHS)}
    for program in ("stablehlo-write", "stablehlo-write_graphs"):
        subprocess.run([BUILD / "tests" / program], env=env, check=True)
    return folder


def arrays(folder: Path, role: str) -> list[Any]:
    found = [np.load(folder / f"{role}-{at}.npy") for at in range(len(list(folder.glob(f"{role}-*.npy"))))]
    return [array.view(jnp.bfloat16) if array.dtype.kind == "V" else array for array in found]


def assert_same(found: Any, expected: Any, scale: float, place: str) -> None:
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape), place
    if not jnp.issubdtype(expected.dtype, jnp.floating):
        np.testing.assert_array_equal(found, expected, place)
        return
    limits = jnp.finfo(expected.dtype)
    error = float(limits.eps) * (TOLERANCE if limits.bits > 16 else 1)
    # XLA flushes subnormals.
    least = max(float(limits.tiny), error * scale)
    np.testing.assert_allclose(found.astype(float), expected.astype(float), error, least, err_msg=place)


def compare(folder: Path, forms: tuple[str, ...], scale: float) -> None:
    """`scale` is the size of the terms that a result may be the difference of."""
    for form in forms:
        results = xla.run((folder / f"{form}.mlir").read_text(), arrays(folder, "argument"))
        for at, (found, expected) in enumerate(zip(results, arrays(folder, "result"), strict=True)):
            assert_same(found, expected, scale, f"{form}, result {at}")


@pytest.mark.parametrize("name", TYPES)
def test_every_op(written: Path, name: str) -> None:
    compare(written / f"ops-{name}", ("plain",), 0)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions(written: Path, name: str) -> None:
    compare(written / name, ("plain", "simplified"), 1)


@pytest.mark.parametrize("seed", range(FIRST, FIRST + GRAPHS))
def test_random_graphs(written: Path, seed: int) -> None:
    """Their values are exact, and are those of the oracle."""
    folder = written / f"portable-{seed}"
    results = xla.run(
        (folder / ("simplified.mlir" if seed % 2 else "plain.mlir")).read_text(), arrays(folder, "argument")
    )
    for found, expected in zip(results, arrays(folder, "result"), strict=True):
        assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
        is_half = expected.dtype == jnp.bfloat16
        np.testing.assert_array_equal(*(array.astype(float) if is_half else array for array in (found, expected)))
