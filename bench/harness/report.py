"""Markdown tables, and the targets that the times are held against."""

import platform
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np

from .settings import THREADS

# Seconds by workload, then by contender.
Times: TypeAlias = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True)
class Target:
    measure: str
    ratio: float
    bound: float
    at_least: bool = False

    def cells(self) -> list[str]:
        met = self.ratio >= self.bound if self.at_least else self.ratio <= self.bound
        bound = f"at {'least' if self.at_least else 'most'} {self.bound:g}x"
        return [self.measure, f"{self.ratio:.2f}x", bound, "met" if met else "MISSED"]


def duration(seconds: float) -> str:
    scale, unit = next((pair for pair in ((1, "s"), (1e3, "ms"), (1e6, "µs")) if seconds * pair[0] >= 1), (1e9, "ns"))
    value = seconds * scale
    return f"{value:.{max(0, 3 - len(str(int(value))))}f} {unit}"


def print_machine(compiler: str, versions: Mapping[str, str]) -> None:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    cpu = next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), platform.machine())
    built_with = subprocess.check_output([compiler, "--version"], text=True).splitlines()[0]
    print(f"\n- {cpu}, {THREADS} threads\n- {built_with}; NumPy {np.__version__}")
    for name, version in versions.items():
        print(f"- {name}: {version}")
    print("\nTimes are medians of interleaved rounds. A bracket gives a time as a multiple of the first in its row.")


def print_row(cells: Sequence[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_head(title: str, columns: Sequence[str]) -> None:
    print(f"\n## {title}\n")
    print_row(columns)
    print("|---" + "|--:" * (len(columns) - 1) + "|")


def print_race(label: str, seconds: Mapping[str, float], columns: Sequence[str]) -> None:
    """One row. Each time after the first is also given as a multiple of the first."""
    first = seconds[columns[0]]
    others = [f"{duration(seconds[c])} ({seconds[c] / first:.2f}x)" if c in seconds else "" for c in columns[1:]]
    print_row([label, duration(first), *others])


def print_targets(targets: Sequence[Target]) -> None:
    if targets:
        print_head("Targets", ["Measure", "Ratio", "Target", "Result"])
    for target in targets:
        print_row(target.cells())
