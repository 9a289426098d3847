"""Plait alone, at sizes from 16 elements to 100 million and at rows from 2 to a million, in search of cliffs."""

import bisect
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from .catalogue import Sizes, Workload
from .formulas import Array
from .native import Native
from .problem import aligned, dtype_named, random_input
from .report import Target, print_head, print_row
from .timing import Job

ELEMENTS = [round(16 * (100e6 / 16) ** (step / 23)) for step in range(24)]
ROW_LENGTHS = sorted({*range(2, 10), 12, *(2**power + odd for power in range(4, 21) for odd in (-1, 0, 1))})
#: The sweep of rows keeps this many elements, which are more than the caches hold.
ROW_SWEEP_ELEMENTS = 12 << 20
#: A stencil has no result below this.
LEAST_SIZE = 3
#: All pairs of a million bodies would take an hour.
LONGEST_CALL_SECONDS = 0.5
CLIFF = 1.5
#: An empty result would stretch the plot below this, and all pairs above.
PLOTTED_NANOSECONDS = (0.04, 100.0)
#: Seconds an element, by elements or by the length of a row.
Curve = dict[int, float]


def sizes_near(workload: Workload, elements: int) -> Sizes:
    """Below its small sizes all symbols shrink alike. Above, they go the way to its large ones."""
    small, large = workload.sizes("small"), workload.sizes("large")

    def at(step: int) -> Sizes:
        growth = {axis: 4096 if step < 0 else large[axis] / small[axis] for axis in small}
        return {axis: max(LEAST_SIZE, round(small[axis] * growth[axis] ** (step / 1000))) for axis in small}

    steps = range(-1000, 3000)
    first = bisect.bisect_left(steps, elements, key=lambda step: workload.elements(at(step)))
    return at(steps[min(first, len(steps) - 1)])


@cache
def sample(kind: str, element_type: str, below: int | None) -> Array:
    return random_input(kind, [1_000_003], np.random.default_rng(0), dtype_named(element_type), below)


def repeating_inputs(workload: Workload, sizes: Sizes) -> Iterator[Array]:
    """Drawing 100 million numbers would take longer than all the calls."""
    for entry, shape in zip(workload.arguments, workload.shapes(sizes), strict=True):
        values = sample(entry["kind"], entry["type"], sizes.get(entry["below"]))
        array = aligned(shape, values.dtype)
        for part in np.split(array.reshape(-1), range(values.size, array.size, values.size)):
            part[...] = values[: part.size]
        yield array


def least_seconds(job: Job) -> float:
    """The best of a few batches, since another process can only make one slower."""
    job.run(1)
    calls = math.ceil(2e-3 / job.run(1))
    return min(job.run(calls) for _ in range(5 if calls > 1 else 3)) / calls


def curve(plait: Native, workload: Workload, points: Mapping[int, Sizes]) -> Curve:
    def cost(sizes: Sizes) -> float:
        job = plait.open(workload.name, list(repeating_inputs(workload, sizes)), None)
        assert job
        return least_seconds(job) / workload.elements(sizes)

    costs = {}
    for label, sizes in points.items():
        costs[label] = cost(sizes)
        if costs[label] * workload.elements(sizes) > LONGEST_CALL_SECONDS:
            break
    # A busy moment looks like a cliff, but does not come back.
    for label, ratio in steepness(costs).items():
        if ratio > CLIFF:
            costs[label] = min(costs[label], cost(points[label]))
    return costs


def by_elements(workload: Workload) -> dict[int, Sizes]:
    return {workload.elements(sizes): sizes for sizes in (sizes_near(workload, count) for count in ELEMENTS)}


def by_row_length(workload: Workload) -> dict[int, Sizes]:
    if workload.arguments[0]["pattern"] != "n, d":
        return {}
    return {length: {"n": ROW_SWEEP_ELEMENTS // length, "d": length} for length in ROW_LENGTHS}


def steepness(costs: Curve) -> dict[int, float]:
    """Each cost as a multiple of the dearer of its two neighbours."""
    labels = list(costs)
    trios = zip(labels, labels[1:], labels[2:], strict=False)
    return {label: costs[label] / max(costs[before], costs[after]) for before, label, after in trios}


def plot(sweeps: Mapping[str, Mapping[str, Curve]], file: Path) -> None:
    import matplotlib.figure

    figure = matplotlib.figure.Figure(figsize=(13, 8), layout="constrained")
    order = list(next(iter(sweeps.values())))
    for panel, (title, curves) in zip(figure.subplots(1, len(sweeps)), sweeps.items(), strict=True):
        for name, costs in curves.items():
            at = order.index(name)
            style = {"color": f"C{at % 10}", "linestyle": ("-", "--", ":", "-.")[at // 10 % 4], "linewidth": 1}
            panel.loglog(list(costs), [1e9 * cost for cost in costs.values()], label=name, **style)
        panel.set(xlabel=title, ylabel="ns for each element of the first argument")
        lowest, highest = panel.get_ylim()
        panel.set_ylim(max(lowest, PLOTTED_NANOSECONDS[0]), min(highest, PLOTTED_NANOSECONDS[1]))
        panel.grid(alpha=0.3)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=7, fontsize="small")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "plait"}):
        figure.savefig(file, metadata={"Date": None} if file.suffix == ".svg" else None)


def sweep(plait: Native, workloads: Sequence[Workload], file: Path) -> Target:
    sweeps = {
        title: {workload.name: curve(plait, workload, points(workload)) for workload in workloads}
        for title, points in {"Elements": by_elements, "Length of a row": by_row_length}.items()
    }
    plot(sweeps, file)
    print_head("Cliffs", ["Workload", "Where", "Cost, to the dearer neighbour's"])
    steepest = 0.0
    for title, curves in sweeps.items():
        for name, costs in curves.items():
            for label, ratio in steepness(costs).items():
                steepest = max(steepest, ratio)
                if ratio > CLIFF:
                    print_row([name, f"{title}: {label:,}", f"{ratio:.2f}x"])
    return Target("Cost of an element, to that at the dearer neighbouring size: the worst", steepest, CLIFF)
