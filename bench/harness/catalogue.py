"""The workloads as the C++ side lists them, and random inputs for them at any sizes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from .formulas import Array
from .native import Native
from .problem import Problem, dtype_named, random_input

#: A value for each symbol.
Sizes: TypeAlias = Mapping[str, int]


@dataclass(frozen=True)
class Workload:
    name: str
    #: As contenders/catalogue.hpp writes them.
    arguments: Sequence[Mapping[str, Any]]

    @property
    def is_backward(self) -> bool:
        return self.name.endswith("_grad")

    def sizes(self, which: str) -> Sizes:
        """The "small" or the "large" ones."""
        pairs = (pair for entry in self.arguments for pair in zip(axes_of(entry), entry[which], strict=True))
        return {axis: size for axis, size in pairs if not axis.isdigit()}

    def shapes(self, sizes: Sizes) -> list[list[int]]:
        return [[int(axis) if axis.isdigit() else sizes[axis] for axis in axes_of(entry)] for entry in self.arguments]

    def elements(self, sizes: Sizes) -> int:
        """Of its first argument."""
        return math.prod(self.shapes(sizes)[0])

    def inputs(self, sizes: Sizes) -> list[Array]:
        rng = np.random.default_rng(0)
        return [
            random_input(entry["kind"], shape, rng, dtype_named(entry["type"]), sizes.get(entry["below"]))
            for entry, shape in zip(self.arguments, self.shapes(sizes), strict=True)
        ]

    def problem(self, sizes: Sizes) -> Problem:
        return Problem(self.name, self.inputs(sizes))


def axes_of(argument: Mapping[str, Any]) -> list[str]:
    return str(argument["pattern"]).split(", ")


def workloads_of(plait: Native) -> dict[str, Workload]:
    return {name: Workload(name, arguments) for name, arguments in plait.description["workloads"].items()}
