"""A formula's inputs, and the check of a contender's results against float64."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import applied, gradients  # noqa: F401 (they add to FORMULAS)
from .formulas import COSTS, FLOAT64, FORMULAS, Array

ALIGNMENT = 64
# Loose enough for a float32 sum of 65,536 terms in any order, and for the peers' faster math.
TOLERANCE = 1e-4
#: In its place, for results of these types.
TOLERANCES = {"float64": 1e-12, "bfloat16": 2**-8}
#: Where floats are rounded to integers, so few may fall on the other side of a tie.
SHARE_OF_TIES = 1e-4


class WrongResultError(Exception):
    """A contender failed, or disagrees with float64."""


def aligned(shape: Sequence[int], dtype: Any) -> Array:
    """An uninitialised array that starts on a cache line, as every contender's own would."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % ALIGNMENT
    return memory[start : start + size].view(dtype).reshape(shape)


def dtype_named(name: str) -> Any:
    if name == "bfloat16":
        import ml_dtypes

        return np.dtype(ml_dtypes.bfloat16)
    return np.dtype(name)


def is_floating(array: Array) -> bool:
    return "float" in array.dtype.name


def random_input(
    kind: str, shape: Sequence[int], rng: np.random.Generator, dtype: Any = None, below: int | None = None
) -> Array:
    """The kind is "real", "positive" or "integers": bytes, or all of `dtype`, or from 0 to `below`."""
    array = aligned(shape, (np.uint8 if kind == "integers" else np.float32) if dtype is None else dtype)
    if kind == "integers":
        limits = np.iinfo(array.dtype)
        array[...] = rng.integers(*((0, below) if below else (limits.min, limits.max + 1)), shape, dtype=array.dtype)
    elif kind == "positive":
        array[...] = rng.random(shape, np.float32) + np.float32(0.5)
    else:
        array[...] = rng.standard_normal(shape, np.float32)
    return array


def random_inputs(kinds_and_shapes: Sequence[tuple[str, Sequence[int]]]) -> list[Array]:
    rng = np.random.default_rng(0)
    return [random_input(kind, shape, rng) for kind, shape in kinds_and_shapes]


def as_tuple(results: Any) -> tuple[Array, ...]:
    return results if isinstance(results, tuple) else (results,)


class Problem:
    """One formula on one set of inputs, with output buffers for the contenders that take them."""

    def __init__(
        self, name: str, inputs: Sequence[Array], tolerance: float = TOLERANCE, expected: Array | None = None
    ) -> None:
        """Without `expected`, the results in float64 come from the formula of that name."""
        self.name = name
        self._tolerance = tolerance
        self.inputs = list(inputs)
        wide = [array.astype(np.float64) if is_floating(array) else array for array in inputs]
        self._costs = COSTS[name](*wide) if name in COSTS else None
        if expected is None:
            expected = FORMULAS[name](FLOAT64, *wide) if self._costs is None else self._costs.argmin(-1)
        self._expected = as_tuple(expected)
        self._real = next((array.dtype for array in inputs if is_floating(array)), None)
        self.outputs = [aligned(e.shape, self._real if is_floating(e) else e.dtype) for e in self._expected]

    @property
    def bytes(self) -> int:
        """The least that any contender must move."""
        return sum(array.nbytes for array in self.inputs + self.outputs)

    def spoil_outputs(self) -> None:
        """Keeps one contender from passing on the results of another."""
        for output in self.outputs:
            output.view(np.uint8).fill(0xFF)

    def check(self, results: Sequence[Array]) -> None:
        found = [(result.shape, result.dtype.kind) for result in results]
        wanted = [(output.shape, output.dtype.kind) for output in self.outputs]
        if found != wanted:
            raise WrongResultError(f"the results are {found}, not {wanted}")
        if self._costs is None:
            for result, expected in zip(results, self._expected, strict=True):
                if is_floating(result):
                    require_close(
                        result.astype(np.float64), expected, TOLERANCES.get(result.dtype.name, self._tolerance)
                    )
                else:
                    require_equal(result, expected, 0 if self._real is None else SHARE_OF_TIES)
            return
        choices = results[0][..., None]
        if choices.min() < 0 or choices.max() >= self._costs.shape[-1]:
            raise WrongResultError("an index is out of range")
        require_close(np.take_along_axis(self._costs, choices, -1)[..., 0], self._costs.min(-1), self._tolerance)


def require_equal(actual: Array, expected: Array, share_off_by_one: float) -> None:
    wrong = actual != expected
    gaps = np.abs(actual[wrong].astype(np.int64) - expected[wrong])
    if gaps.size > share_off_by_one * actual.size or (gaps > 1).any():
        raise WrongResultError(f"{gaps.size} integers differ, by up to {gaps.max()}")


def require_close(actual: Array, expected: Array, tolerance: float) -> None:
    """The error may be a share of the value plus that share of a typical one, so small results are checked too."""
    limit = np.abs(expected)
    limit += limit.mean()
    limit *= tolerance
    error = actual - expected
    close = np.abs(error, out=error) <= limit
    if not close.all():
        index = tuple(int(i) for i in np.unravel_index(close.argmin(), close.shape))
        wrong = close.size - np.count_nonzero(close)
        raise WrongResultError(f"{wrong} elements differ; {list(index)} is {actual[index]}, not {expected[index]}")
