"""A workload in one floating type, at a size that fills a GPU or at a small one."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..encoder import Encoder, encode
from ..formulas import FORMULAS, Array
from ..problem import TOLERANCE, Problem, random_inputs


@dataclass(frozen=True)
class Real:
    name: str
    #: As PyTorch and JAX spell it.
    dtype: str
    size: int
    #: Times the large `n`. Memory-bound workloads then move 380 to 680 MB, many times a GPU's cache.
    scale: int
    tolerance: float


FLOAT = Real("float", "float32", 4, 4, TOLERANCE)
# Each op rounds to 8 bits, and black_scholes then subtracts two terms that are several times its typical result.
BF16 = Real("bf16", "bfloat16", 2, 8, 1 / 8)
REALS = (FLOAT, BF16)

ENCODER = "encoder"
FORMULAS[ENCODER] = encode
#: The model, the batch and the length. The small one is still large enough for cuBLAS to get every product.
LARGE_ENCODER, SMALL_ENCODER = (Encoder(), 8, 128), (Encoder(layers=2, hidden=128), 2, 16)


def scaled_shape(entry: dict[str, Any], sizes: str, scale: int) -> list[int]:
    axes = entry["pattern"].split(", ")
    return [size * scale if axis == "n" else size for axis, size in zip(axes, entry[sizes], strict=True)]


class DeviceProblem(Problem):
    """NumPy has no bf16, so its arrays hold float32: in the inputs, only values that `real` holds exactly."""

    def __init__(self, name: str, catalogue: dict[str, list[dict[str, Any]]], real: Real, small: bool) -> None:
        self.label = f"{name} {real.name}"
        #: Of its products. If it has any, they bound it, and a copy is no measure of it.
        self.flops = 0
        if name == ENCODER:
            model, batch, length = SMALL_ENCODER if small else LARGE_ENCODER
            inputs = random_inputs([("real", [batch, length, model.hidden])]) + model.random_weights()
            self.label, self.flops = f"{name}:{model.layers} {real.name}", model.flops(batch, length)
        else:
            sizes, scale = ("small", 1) if small else ("large", real.scale)
            inputs = random_inputs([(entry["kind"], scaled_shape(entry, sizes, scale)) for entry in catalogue[name]])
        for array in inputs:
            if array.dtype == np.float32:
                array.view(np.uint32)[...] &= np.uint32(2**32 - 2 ** (32 - 8 * real.size))
        super().__init__(name, inputs, real.tolerance)
        self.real = real

    @property
    def bytes(self) -> int:
        return sum(self._bytes_on_device(array) for array in self.inputs + self.outputs)

    def _bytes_on_device(self, array: Array) -> int:
        return int(array.size * self.real.size if array.dtype == np.float32 else array.nbytes)
