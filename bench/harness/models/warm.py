"""The encoder's warm calls, against the peers and against the machine's peak of arithmetic."""

from collections.abc import Mapping, Sequence
from importlib import import_module

import numpy as np

from ..encoder import Encoder
from ..report import Target, print_head, print_race, print_row
from ..settings import THREADS
from ..timing import Contender, checked_jobs, race
from .forms import FORMS, chosen_forms
from .network import Network
from .settings import Settings

#: Each peer's module and class, by its name on the command line.
PEERS = {
    "xla": (".encoder_xla", "Xla"),
    "eager": (".encoder_torch", "Eager"),
    "inductor": (".encoder_torch", "Inductor"),
    "onnxruntime": (".encoder_ort", "OnnxRuntime"),
}
GAIN = 1.5
#: At this share of the peak, no gain over the peers is asked for.
ENOUGH_OF_PEAK = 0.85


class Peak:
    """The loop of contenders/peak.cpp. It takes its turn in every race, and its best median counts."""

    name = "Peak"

    def __init__(self, settings: Settings) -> None:
        job = settings.library(self.name).open("peak", [np.ones(1, np.float32)], [np.zeros(THREADS)])
        assert job
        self.job = job
        self._flops = 2 * float(job.results()[0].sum())
        self.flops_per_second = 0.0

    def record(self, seconds: float) -> None:
        self.flops_per_second = max(self.flops_per_second, self._flops / seconds)


def chosen_peers(settings: Settings, network: Network) -> list[Contender]:
    """Only their frameworks are imported, since each takes seconds."""
    chosen = [place for name, place in PEERS.items() if name in settings.contenders]
    return [getattr(import_module(module, __package__), kind)(network.weights) for module, kind in chosen]


def targets_of(totals: Mapping[str, float], shares: Mapping[str, float]) -> list[Target]:
    forms = [title for title, _ in FORMS.values() if title in totals]
    fastest = min((name for name in totals if name not in forms), key=totals.__getitem__, default=None)
    targets = []
    for form in forms:
        if fastest:
            measure = f"Encoder, {form}: speed over the fastest peer, {fastest}"
            targets.append(Target(measure, totals[fastest] / totals[form], GAIN, at_least=True))
        measure = f"Encoder, {form}: {'or else its ' if fastest else ''}share of the FMA peak"
        targets.append(Target(measure, shares[form], ENOUGH_OF_PEAK, at_least=True))
    return targets


def time_lengths(
    contenders: Sequence[Contender], peak: Peak, network: Network, shapes: Sequence[Sequence[int]], rounds: int
) -> dict[str, float]:
    """Prints a row for each shape, and returns each contender's sum."""
    totals = {contender.name: 0.0 for contender in contenders}
    for shape in shapes:
        seconds = race(checked_jobs(contenders, network.problem(*shape)) | {peak.name: peak.job}, rounds)
        peak.record(seconds[peak.name])
        print_race(str(shape[1]), seconds, list(totals))
        totals = {name: total + seconds[name] for name, total in totals.items()}
    return totals


def time_encoder(settings: Settings, sizes: Encoder, network: Network) -> list[Target]:
    contenders = [*chosen_forms(settings, network), *chosen_peers(settings, network)]
    if not contenders:
        return []
    peak, targets = Peak(settings), []
    for batch in sorted({batch for batch, _ in settings.shapes}):
        lengths = [length for own_batch, length in settings.shapes if own_batch == batch]
        print_head(f"The encoder at batch {batch}", ["Length", *(contender.name for contender in contenders)])
        shapes = [(batch, length, sizes.hidden) for length in lengths]
        totals = time_lengths(contenders, peak, network, shapes, 1 if settings.check else 5 if batch == 1 else 3)
        print_race("Sum", totals, list(totals))
        flops = sum(sizes.flops(batch, length) for length in lengths)
        shares = {name: flops / seconds / peak.flops_per_second for name, seconds in totals.items()}
        label = f"Share of the FMA peak, {peak.flops_per_second / 1e9:.0f} GFLOP/s"
        print_row([label, *(f"{share:.0%}" for share in shares.values())])
        if batch == 1:
            targets += targets_of(totals, shares)
    return targets
