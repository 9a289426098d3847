"""The workloads as JAX exports them, against their C++ forms; and the time that loading takes."""

import json
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import jax
import numpy as np

from .catalogue import Workload
from .formulas import FORMULAS, Array, jax_library
from .native import Native
from .problem import Problem, aligned, dtype_named, random_inputs
from .report import Target, duration, print_head, print_row
from .timing import Job, checked_jobs, race

#: JAX must know that the slices of a stencil are not empty.
CONSTRAINTS = {
    "heat_step": ("n >= 3", "d >= 3"),
    "sobel": ("n >= 3", "d >= 3"),
    "wave_step": ("n >= 3", "d >= 3", "k >= 3"),
    "fir_filter": ("n >= 16",),
}
LOAD_SECONDS = 5e-3
TABLE_ELEMENTS = 250_000


def export(workload: Workload, wide_integers: bool = False) -> str:
    """The text of a forward workload, with a symbol for each size."""
    scope = jax.export.SymbolicScope(CONSTRAINTS.get(workload.name, ()))
    with jax.enable_x64(wide_integers or workload.arguments[0]["type"] == "float64"):
        types = [
            jax.ShapeDtypeStruct(jax.export.symbolic_shape(entry["pattern"], scope=scope), dtype_named(entry["type"]))
            for entry in workload.arguments
        ]
        function = jax.jit(partial(FORMULAS[workload.name], jax_library(jax)))
        return str(jax.export.export(function)(*types).mlir_module())


class Exported:
    name = "Exported"
    version = f"JAX {jax.__version__}"

    def __init__(self, library: Native, text: str) -> None:
        self._library = library
        self._text = text

    def job(self, problem: Problem) -> Job | None:
        # JAX counts positions in 32 bits.
        outputs = [aligned(out.shape, np.int32) if out.dtype == np.int64 else out for out in problem.outputs]
        return self._library.open(self._text, problem.inputs, outputs)


def load_seconds(command: Path, text: str, inputs: Sequence[Array]) -> float:
    """To read, verify, lower and plan a file, as the first thing that a new process does."""
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, "model.mlir"), *(Path(scratch, f"{at}.npy") for at in range(len(inputs)))]
        files[0].write_text(text)
        for file, array in zip(files[1:], inputs, strict=True):
            np.save(file, array)
        runs = [json.loads(subprocess.check_output([command, "bench", "--json", *files])) for _ in range(5)]
    return float(statistics.median(run["compile_ms"] for run in runs)) / 1e3


def program_of_constants(megabytes: int) -> str:
    """It adds tables of 2 MB of text each to its argument."""
    rng, kind, tables = np.random.default_rng(0), f"tensor<{TABLE_ELEMENTS}xf32>", megabytes // 2
    lines = [f"func.func @main(%s0: {kind}) -> {kind} {{"]
    for at in range(tables):
        digits = rng.random(TABLE_ELEMENTS, np.float32).tobytes().hex()
        lines.append(f'%c{at} = stablehlo.constant dense<"0x{digits}"> : {kind}')
        lines.append(f"%s{at + 1} = stablehlo.add %s{at}, %c{at} : {kind}")
    return "\n".join([*lines, f"return %s{tables} : {kind}", "}"])


def time_constants(command: Path) -> Target:
    print_head("Loading constants", ["Text", "Load and plan"])
    seconds = {}
    for megabytes in (10, 100):
        inputs = random_inputs([("real", [TABLE_ELEMENTS])])
        seconds[megabytes] = load_seconds(command, program_of_constants(megabytes), inputs)
        print_row([f"{megabytes} MB", duration(seconds[megabytes])])
    return Target("Time of loading 100 MB of constants, to that of 10 MB", seconds[100] / seconds[10], 15)


def time_exports(plait: Native, loaded: Native, command: Path, workloads: Sequence[Workload]) -> list[Target]:
    print_head("Exported by JAX, at the large sizes", ["Workload", "C++", "Exported", "Load and plan"])
    ratios, loads = {}, {}
    for workload in workloads:
        name, text, problem = workload.name, export(workload), workload.problem(workload.sizes("large"))
        seconds = race(checked_jobs([plait, Exported(loaded, text)], problem), rounds=9)
        ratios[name] = seconds[Exported.name] / seconds[plait.name]
        loads[name] = load_seconds(command, text, workload.inputs(workload.sizes("small")))
        exported = f"{duration(seconds[Exported.name])} ({ratios[name]:.2f}x)"
        print_row([name, duration(seconds[plait.name]), exported, duration(loads[name])])
    slowest, longest = max(ratios, key=ratios.__getitem__), max(loads, key=loads.__getitem__)
    return [
        Target(f"Time of an export, to its C++ form's: the worst, {slowest}", ratios[slowest], 1.15),
        Target(f"Time of loading and planning, to 5 ms: the worst, {longest}", loads[longest] / LOAD_SECONDS, 1),
        time_constants(command),
    ]
