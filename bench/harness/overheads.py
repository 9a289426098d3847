"""The costs that are not a kernel's: a short statement, planning and compiling. Each prints a table."""

import os
import resource
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .catalogue import Workload
from .native import Native
from .problem import Problem, random_inputs
from .report import Target, print_head, print_race
from .timing import checked_jobs, race

SOURCES = Path(__file__).parents[1] / "compile_time"


def in_place_problem() -> Problem:
    return Problem("in_place", random_inputs([("real", [4096])] * 2))


def planning_problem(nodes: int = 50) -> Problem:
    return Problem("planning", [*random_inputs([("real", [7, 33]), ("real", [33])]), np.array([nodes], np.int64)])


def time_in_place(plait: Native, eigen: Native) -> Target:
    problem = in_place_problem()
    checked_jobs([plait, eigen], problem)
    # With x = -y the statement leaves y as it is, so the timed values never overflow.
    y, x = problem.inputs
    np.negative(y, out=x)
    seconds = race(checked_jobs([eigen, plait], Problem(problem.name, [y, x])), rounds=15)
    print_head("A short statement", ["Statement", *seconds])
    print_race("`y = 2*y + x`, 4,096 floats", seconds, list(seconds))
    return Target("Time of `y = 2*y + x` on 4,096 floats, to Eigen's", seconds["Plait"] / seconds["Eigen"], 1.3)


def time_call(plait: Native, workload: Workload) -> Target:
    """`workload` is elementwise, with one axis."""
    seconds = race(checked_jobs([plait], workload.problem({"n": 16})), rounds=15)
    print_head("A warm call", ["Function", *seconds])
    print_race(f"{workload.name}, 16 elements", seconds, list(seconds))
    return Target(f"Time of a call of {workload.name} on 16 elements, to 150 ns", seconds["Plait"] / 150e-9, 1)


def time_planning(plait: Native) -> Target:
    """The result is checked on a short chain of the same layers, since a long one magnifies every rounding."""
    checked_jobs([plait], planning_problem())
    jobs = {f"{nodes:,} nodes": plait.job(planning_problem(nodes)) for nodes in (1000, 10_000)}
    seconds = race({label: job for label, job in jobs.items() if job}, rounds=5)
    print_head("Planning", ["Step", *seconds])
    print_race("`compile`", seconds, list(seconds))
    few, many = seconds.values()
    return Target("Time of planning 10,000 nodes, to that of 1,000", many / few, 15)


def compile_seconds(command: Sequence[str | Path]) -> float:
    """Processor time, which other work on the machine disturbs less than the clock's."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(
            [*command, "-c", "-o", f"{scratch}/out.o"], env={**os.environ, "CCACHE_DISABLE": "1"}, check=True
        )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def time_compiling(compiler: Sequence[str]) -> list[Target]:
    eigen = compile_seconds([*compiler, SOURCES / "eigen.cpp"])
    header_only = compile_seconds([*compiler, SOURCES / "plait.cpp"])
    compiled = compile_seconds([*compiler, "-DPLAIT_COMPILED", SOURCES / "plait.cpp"])
    seconds = {"Eigen Tensor": eigen, "Plait, header-only": header_only, "Plait, PLAIT_COMPILED": compiled}
    print_head("Compiling", ["File", *seconds])
    print_race("softmax, layer_norm and bias_gelu", seconds, list(seconds))
    print(f"\nProcessor time of one run of `{' '.join(compiler)} -c`.")
    return [
        Target("Time of compiling header-only, to Eigen Tensor's", header_only / eigen, 1.5),
        Target("Time of compiling with PLAIT_COMPILED, to Eigen Tensor's", compiled / eigen, 0.5),
    ]
