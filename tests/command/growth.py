"""How the time and memory of `plait explain` grow when a program becomes ten times as large."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from large_programs import FAMILIES
from plait_command import BUILD

#: A few times the ops of a large transformer's export.
USUAL_OPS = 10_000
#: Linear growth is 10. Beyond the caches, each step also costs more.
MOST_GROWTH = 20


def cost(text: str) -> tuple[float, float]:
    """The least seconds of three runs, and megabytes. A process starts with its parent's peak, so `time` is between."""
    with tempfile.TemporaryDirectory() as scratch:
        model, figures = Path(scratch, "model.mlir"), Path(scratch, "figures")
        model.write_text(text)
        seconds = []
        for _ in range(3):
            command: list[str | Path] = ["time", "--format=%M", "-o", figures, BUILD / "plait", "explain", model]
            start = time.perf_counter()
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True, timeout=120)
            seconds.append(time.perf_counter() - start)
        return min(seconds), int(figures.read_text()) / 1000


def main(names: list[str]) -> int:
    failed = 0
    families = [family for family in FAMILIES if not names or family.__name__ in names]
    for family in families:
        (seconds, memory), (more_seconds, more_memory) = (cost(family(ops)) for ops in (USUAL_OPS, 10 * USUAL_OPS))
        growth = more_seconds / seconds, more_memory / memory
        failed += max(growth) > MOST_GROWTH
        print(
            f"{family.__name__:12} {seconds:6.3f} s and {memory:4.0f} MB, then {more_seconds:6.3f} s and "
            f"{more_memory:4.0f} MB: {growth[0]:4.1f}x and {growth[1]:4.1f}x",
            flush=True,
        )
    print(f"{len(families) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
