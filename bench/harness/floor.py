"""About the least time in which this machine can do a workload: that of its bytes, or else that of its arithmetic."""

from collections.abc import Mapping, Sequence

import numpy as np

from .formulas import Array
from .native import Native
from .problem import Problem, WrongResultError, aligned
from .settings import THREADS
from .timing import Job

STREAM, ARITHMETIC = "Stream", "Arithmetic"
MANNERS = ("plain", "streaming", "prefetching", "streaming and prefetching")
MATHS = ("", " with xsimd", " with Eigen")
LINE_BYTES = 64


def whole_lines(arrays: Sequence[Array]) -> list[Array]:
    """Their bytes. An empty array ends the list, so those of less than a line are left out."""
    as_bytes = [array.reshape(-1).view(np.uint8) for array in arrays]
    return [data[: data.size // LINE_BYTES * LINE_BYTES] for data in as_bytes if data.size >= LINE_BYTES]


def stream_jobs(stream: Native, problem: Problem) -> dict[str, Job]:
    """Raises unless each reads every input and writes every output."""
    inputs, outputs, end = whole_lines(problem.inputs), whole_lines(problem.outputs), aligned([0], np.uint8)
    digest = np.bitwise_xor.reduce([np.bitwise_xor.reduce(data.view(np.uint64)) for data in inputs])
    jobs: dict[str, Job] = {}
    for manner in MANNERS:
        problem.spoil_outputs()
        job = stream.open(manner, [*inputs, end], [aligned([THREADS], np.uint64), *outputs, end])
        assert job
        seen = np.bitwise_xor.reduce(job.results()[0])
        if seen != digest or not all((data.view(np.uint64) == 1).all() for data in outputs):
            raise WrongResultError(f"{STREAM}, {problem.name}: it left out some bytes")
        jobs[f"{STREAM}: {manner}"] = job
    return jobs


def arithmetic_jobs(arithmetic: Native, problem: Problem) -> dict[str, Job]:
    jobs = {math: arithmetic.open(problem.name + math, problem.inputs, problem.outputs) for math in MATHS}
    if jobs[""] is None:
        raise WrongResultError(f"{ARITHMETIC}, {problem.name}: add its loop to contenders/arithmetic.cpp")
    return {f"{ARITHMETIC}: ours{math}": job for math, job in jobs.items() if job}


def floor_of(seconds: Mapping[str, float]) -> float:
    return max(seconds[STREAM], seconds[ARITHMETIC])
