"""The targets that the times of the workloads are held against."""

import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path

from .floor import ARITHMETIC, floor_of
from .report import Target, Times

COMPILERS = ("XLA", "Inductor")
TEMPLATES = ("Eigen", "xtensor")
AGAINST_EIGEN = ("softmax", "layer_norm", "log_sum_exp")


def is_avx2_machine() -> bool:
    """Whether AVX2 is the most that any contender can use."""
    flags = Path("/proc/cpuinfo").read_text().split()
    return "avx2" in flags and "avx512f" not in flags


def gains_over(peers: Sequence[str], times: Times) -> dict[str, float]:
    """Over the fastest of those that took part."""
    entered = {name: [row[peer] for peer in peers if peer in row] for name, row in times.items()}
    return {name: min(seconds) / times[name]["Plait"] for name, seconds in entered.items() if seconds}


def mean_and_worst(against: str, gains: Mapping[str, float], mean: float, worst: float | None = None) -> list[Target]:
    if not gains:
        return []
    targets = [
        Target(f"{against}: geometric mean of {len(gains)}", statistics.geometric_mean(gains.values()), mean, True)
    ]
    if worst is not None:
        name = min(gains, key=gains.__getitem__)
        targets.append(Target(f"{against}: the worst, {name}", gains[name], worst, at_least=True))
    return targets


def workload_targets(size: str, times: Times) -> list[Target]:
    """Those that `times` has the contenders for."""
    if size == "small":
        targets = mean_and_worst("Small, over the faster of Eigen and xtensor", gains_over(TEMPLATES, times), 2, 0.9)
    else:
        gains = gains_over(COMPILERS, times)
        against = "Large, over the faster of XLA and Inductor"
        shares = {name: floor_of(row) / row["Plait"] for name, row in times.items() if ARITHMETIC in row}
        targets = mean_and_worst(against, gains, 1.8, 1) + mean_and_worst("Large, share of the floor", shares, 0.85)
        if is_avx2_machine():
            targets += mean_and_worst(f"{against}, all on AVX2", gains, 1.5)
        targets += [Target(f"{against}: {name}", gains[name], 1.3, True) for name in gains if name.endswith("_grad")]
    over_eigen = gains_over(["Eigen"], times)
    named = [name for name in AGAINST_EIGEN if name in over_eigen]
    return targets + [Target(f"{size.capitalize()}, over Eigen: {name}", over_eigen[name], 2, True) for name in named]
