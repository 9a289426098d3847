"""XLA, TorchInductor and eager PyTorch, each with static sizes: its best case."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np
import torch
from torch._inductor.cpu_vec_isa import pick_vec_isa

from .formulas import FORMULAS, Array, jax_library, torch_library
from .gradients import Autodiff
from .problem import Problem, dtype_named
from .timing import PythonJob

JAX = jax_library(jax)
TORCH = torch_library(torch)

JAX_FORMULAS = (
    FORMULAS
    | Autodiff(
        jax.vjp, jax.nn.softmax, jax.nn.log_softmax, lambda x, gain, bias: jax.nn.standardize(x) * gain + bias
    ).formulas()
)
TORCH_FORMULAS = (
    FORMULAS
    | Autodiff(
        torch.func.vjp,
        lambda x: torch.softmax(x, -1),
        lambda x: torch.log_softmax(x, -1),
        lambda x, gain, bias: torch.nn.functional.layer_norm(x, gain.shape, gain, bias),
    ).formulas()
)


class Xla:
    """It takes a thread for each CPU that the process may use."""

    name = "XLA"
    version = f"JAX {jax.__version__}"

    def job(self, problem: Problem) -> PythonJob:
        formula = JAX_FORMULAS[problem.name]
        with jax.enable_x64(problem.inputs[0].dtype == np.float64):
            inputs = jax.device_put(problem.inputs, jax.devices("cpu")[0])
            compiled = jax.jit(lambda *arrays: formula(JAX, *arrays)).lower(*inputs).compile()
        return PythonJob(lambda: jax.block_until_ready(compiled(*inputs)))


def to_torch(array: Array) -> torch.Tensor:
    if array.dtype.name != "bfloat16":
        return torch.from_numpy(array)
    return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)


def to_numpy(tensor: torch.Tensor) -> Array:
    if tensor.dtype != torch.bfloat16:
        return tensor.numpy()
    return tensor.view(torch.int16).numpy().view(dtype_named("bfloat16"))


class Eager:
    name = "Eager"

    def __init__(self, threads: int) -> None:
        torch.set_num_threads(threads)
        self.version = f"PyTorch {torch.__version__} with {torch.backends.cpu.get_cpu_capability()}"

    def prepare(self, formula: Callable[..., Any]) -> Callable[..., Any]:
        return formula

    def job(self, problem: Problem) -> PythonJob:
        function = self.prepare(TORCH_FORMULAS[problem.name])
        inputs = [to_torch(array) for array in problem.inputs]
        return PythonJob(lambda: function(TORCH, *inputs), to_numpy)


class Inductor(Eager):
    name = "Inductor"

    def __init__(self, threads: int) -> None:
        super().__init__(threads)
        # When its probe of the compiler fails, Inductor falls back to scalar code without a word.
        isa = pick_vec_isa()
        if not isa:
            raise SystemExit("bench: TorchInductor found no vector instruction set, so its times would mean nothing")
        self.version = f"PyTorch {torch.__version__} with {isa} ({isa.bit_width()} bits a vector)"

    def prepare(self, formula: Callable[..., Any]) -> Callable[..., Any]:
        compiled: Callable[..., Any] = torch.compile(formula, dynamic=False, fullgraph=True)
        return compiled
