"""Plait, a device copy, XLA and TorchInductor on a GPU. The peers get static sizes: their best case."""

from collections.abc import Callable, Sequence
from ctypes import c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

from ..formulas import FORMULAS, Array, jax_library, torch_library
from ..native import Native
from ..problem import aligned, as_tuple, random_inputs
from ..timing import Job
from .driver import DEFAULT_STREAM, Driver
from .problem import DeviceProblem


class AbsentError(Exception):
    """A peer is installed, but cannot use the GPU."""


class Clocked:
    """A job timed between two events on the default stream, and not by the host."""

    def __init__(self, job: Job, driver: Driver) -> None:
        self._job = job
        self._driver = driver

    def run(self, calls: int) -> float:
        self._driver.start_clock()
        self._job.run(calls)
        return self._driver.stop_clock()

    def results(self) -> Sequence[Array]:
        return self._job.results()


class Queued:
    """Calls that return before the device has done their work. It keeps no time: see Clocked."""

    def __init__(
        self, call: Callable[[], Any], fetch: Callable[[Any], Array], wait: Callable[[Any], Any] = lambda _: None
    ) -> None:
        """`wait` is for work that is not on the default stream."""
        self._call, self._fetch, self._wait = call, fetch, wait

    def run(self, calls: int) -> float:
        for _ in range(calls - 1):
            self._call()
        self._wait(self._call())
        return 0

    def results(self) -> Sequence[Array]:
        return [self._fetch(result) for result in as_tuple(self._call())]


class Plait:
    name = "Plait"

    def __init__(self, folder: str) -> None:
        self._native = Native(self.name, Path(folder), threads=1)
        self.catalogue: dict[str, list[dict[str, Any]]] = self._native.description["workloads"]

    def job(self, problem: DeviceProblem) -> Job:
        problem.spoil_outputs()
        job = self._native.open(problem.label, problem.inputs, problem.outputs)
        assert job
        return job


def copy_job(problem: DeviceProblem, driver: Driver) -> Job:
    """It reads and writes as many bytes in all as the problem has. Its memory is held until the process ends."""
    (data,) = random_inputs([("integers", [problem.bytes // 512 * 256])])
    size = c_size_t(data.size)
    source, destination = (driver.allocate(data.size) for _ in range(2))
    driver.call("cuMemcpyHtoDAsync_v2", source, c_void_p(data.ctypes.data), size, DEFAULT_STREAM)

    def fetch(_: None) -> Array:
        copied = aligned(data.shape, np.uint8)
        driver.call("cuMemcpyDtoHAsync_v2", c_void_p(copied.ctypes.data), destination, size, DEFAULT_STREAM)
        driver.call("cuStreamSynchronize", DEFAULT_STREAM)
        return copied

    job = Queued(lambda: driver.call("cuMemcpyDtoDAsync_v2", destination, source, size, DEFAULT_STREAM), fetch)
    assert np.array_equal(job.results()[0], data)
    return job


class Xla:
    name = "XLA"

    def __init__(self, on_cpu: bool) -> None:
        import jax

        self._jax = jax
        self.version = f"JAX {jax.__version__}"
        try:
            self._device = jax.devices("cpu" if on_cpu else "gpu")[0]
        except RuntimeError as error:
            raise AbsentError(f"{self.version} finds no GPU") from error

    def job(self, problem: DeviceProblem) -> Job:
        jax, real = self._jax, problem.real.dtype
        formula, library = FORMULAS[problem.name], jax_library(jax, real)
        inputs = [x.astype(real) if x.dtype == np.float32 else x for x in jax.device_put(problem.inputs, self._device)]
        # By default it would round the factors of a product to TF32, which neither Plait nor PyTorch does.
        with jax.default_matmul_precision("highest"):
            compiled = jax.jit(lambda *arrays: formula(library, *arrays)).lower(*inputs).compile()

        def fetch(result: Any) -> Array:
            return np.asarray(result.astype("float32") if result.dtype == real else result)

        return Queued(lambda: compiled(*inputs), fetch, jax.block_until_ready)


class Inductor:
    name = "Inductor"

    def __init__(self, on_cpu: bool) -> None:
        import torch

        self._torch = torch
        self.version = f"PyTorch {torch.__version__}"
        self._device = "cpu" if on_cpu else "cuda"
        if not (on_cpu or torch.cuda.is_available()):
            raise AbsentError(f"{self.version} finds no GPU")

    def job(self, problem: DeviceProblem) -> Job:
        torch, real = self._torch, problem.real.dtype
        library = torch_library(torch, real)
        uploaded = [torch.from_numpy(array).to(self._device) for array in problem.inputs]
        inputs = [library.to_float(x) if x.is_floating_point() else x for x in uploaded]
        compiled = torch.compile(FORMULAS[problem.name], dynamic=False, fullgraph=True)

        def fetch(result: Any) -> Array:
            assert result.is_contiguous(), "a peer returned a view in place of a copy"
            return (result.float() if result.is_floating_point() else result).cpu().numpy()

        return Queued(lambda: compiled(library, *inputs), fetch)


PEERS = (Xla, Inductor)
