"""The benchmark's results as Markdown and JSON. A simulated run goes through all of it, and keeps no figure."""

import io
import json
import re
import statistics
from collections import defaultdict
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path

from ..report import Target, duration, print_head, print_row, print_targets
from ..targets import COMPILERS
from .problem import REALS
from .settings import Settings
from .worker import Outcome

#: It does 1,024 multiplications for every 16 numbers that it reads, so a copy is no measure of it.
COMPUTE_BOUND = ("nearest_centroid",)
COPY_SHARE = 0.85
#: A table's cells that depend on a time.
FIGURE = re.compile(r"(?<=\| )([\d.,]+(%|x| s| GB/s| TFLOP/s)[^|]*|met |MISSED )(?=\|)")


def copy_share(outcome: Outcome) -> float:
    return outcome.seconds["Copy"] / outcome.seconds["Plait"]


def peer_cells(outcome: Outcome) -> list[str]:
    peers = [outcome.seconds.get(peer) for peer in COMPILERS]
    return [f"{duration(theirs)} ({theirs / outcome.seconds['Plait']:.2f}x)" if theirs else "" for theirs in peers]


def model_cells(outcome: Outcome) -> list[str]:
    ours = outcome.seconds["Plait"]
    label, rate = f"{outcome.workload} {outcome.real}", f"{outcome.flops / ours / 1e12:,.1f} TFLOP/s"
    return [label, str(outcome.shapes[0]), duration(ours), rate, *peer_cells(outcome)]


def cells(outcome: Outcome) -> list[str]:
    ours, copy = outcome.seconds["Plait"], outcome.seconds["Copy"]
    return [
        outcome.workload,
        f"{outcome.bytes / 1e6:.1f} MB",
        duration(ours),
        f"{outcome.bytes / copy / 1e9:,.0f} GB/s",
        f"{copy_share(outcome):.0%}",
        *peer_cells(outcome),
    ]


def targets_of(real: str, timed: Sequence[Outcome]) -> list[Target]:
    targets = []
    if shares := {o.workload: copy_share(o) for o in timed if o.workload not in COMPUTE_BOUND}:
        measure = f"Share of the copy's bandwidth, {real}"
        mean = statistics.geometric_mean(shares.values())
        worst = min(shares, key=lambda name: shares[name])
        targets.append(Target(f"{measure}: geometric mean of {len(shares)}", mean, COPY_SHARE, at_least=True))
        targets.append(Target(f"{measure}: the worst, {worst}", shares[worst], COPY_SHARE, at_least=True))
    for peer in COMPILERS:
        if gains := [o.seconds[peer] / o.seconds["Plait"] for o in timed if peer in o.seconds]:
            measure = f"Speed over {peer}, {real}: geometric mean of {len(gains)}"
            targets.append(Target(measure, statistics.geometric_mean(gains), 1, at_least=True))
    return targets


def print_notes(outcomes: Sequence[Outcome]) -> None:
    print("\nTimes are medians of interleaved rounds. A bracket gives a time as a multiple of Plait's.\n")
    for peer, version in {peer: version for o in outcomes for peer, version in o.peers.items()}.items():
        print(f"- {peer}: {version}")
    dropped = defaultdict(list)
    for outcome in outcomes:
        if outcome.failure:
            print(f"- FAILED: {outcome.workload} {outcome.real}: {outcome.failure}")
        for peer, reason in outcome.dropped.items():
            dropped[peer, reason].append(f"{outcome.workload} {outcome.real}")
    for (peer, reason), labels in dropped.items():
        which = "every workload" if len(labels) == len(outcomes) else ", ".join(labels)
        print(f"- {peer} is left out of {which}: {reason}")


def write_report(outcomes: Sequence[Outcome], settings: Settings) -> None:
    targets: list[Target] = []
    with redirect_stdout(io.StringIO()) as page:
        for real in REALS:
            if timed := [o for o in outcomes if o.real == real.name and o.seconds and not o.flops]:
                print_head(f"In {real.name}", ["Workload", "Moves", "Plait", "Copy", "Share of the copy", *COMPILERS])
            for outcome in timed:
                print_row(cells(outcome))
            targets += targets_of(real.name, timed)
        if models := [outcome for outcome in outcomes if outcome.seconds and outcome.flops]:
            print_head("Whole models", ["Model", "Input", "Plait", "Its products", *COMPILERS])
        for outcome in models:
            print_row(model_cells(outcome))
        print_targets(targets)
        print_notes(outcomes)
    text = page.getvalue()
    record = {"workloads": [asdict(outcome) for outcome in outcomes], "targets": [asdict(t) for t in targets]}
    if settings.simulated:
        text = FIGURE.sub("- ", text)
        record = {"workloads": [{**entry, "seconds": {}} for entry in record["workloads"]], "targets": []}
    Path(settings.folder, "benchmark.md").write_text(text, encoding="utf-8")
    Path(settings.folder, "benchmark.json").write_text(json.dumps(record), encoding="utf-8")
