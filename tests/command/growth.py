"""How time and memory grow when a program becomes ten times as large: to plan it, and to run it on an archive."""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from large_programs import FAMILIES
from plait_command import BUILD

#: A few times the ops of a large transformer's export.
USUAL_OPS = 10_000
#: Linear growth is 10. Beyond the caches, each step also costs more.
MOST_GROWTH = 20


def save_arguments(text: str, path: Path) -> None:
    signature = text[text.index("@main(") :].partition(")")[0]
    shapes = (sizes.replace("?", "8").split("x")[:-1] for sizes in re.findall(r"tensor<(\S*)f32>", signature))
    np.savez(path, *(np.zeros([int(size) for size in shape], np.float32) for shape in shapes))


def cost(text: str, runs: bool) -> tuple[float, float]:
    """The least seconds of two runs, and megabytes. A process starts with its parent's peak, so `time` is between."""
    with tempfile.TemporaryDirectory() as scratch:
        model, weights, figures = (Path(scratch, name) for name in ("model.mlir", "weights.npz", "figures"))
        model.write_text(text)
        command: list[str | Path] = ["time", "--format=%M", "-o", figures, BUILD / "plait", "explain", model]
        if runs:
            # With every argument bound, all of the program is scheduled and run, and no file is written.
            save_arguments(text, weights)
            command += ["--weights", weights]
        seconds = []
        for _ in range(2):
            start = time.perf_counter()
            # Python's own timeout polls, which would round the time up.
            subprocess.run(["timeout", "120", *command], stdout=subprocess.DEVNULL, check=True)
            seconds.append(time.perf_counter() - start)
        return min(seconds), int(figures.read_text()) / 1000


def main(names: list[str]) -> int:
    failed = 0
    families = [family for family in FAMILIES if not names or family.__name__ in names]
    for family in families:
        for runs in (False, True):
            usual, large = (cost(family(ops), runs) for ops in (USUAL_OPS, 10 * USUAL_OPS))
            growth = large[0] / usual[0], large[1] / usual[1]
            failed += max(growth) > MOST_GROWTH
            print(
                f"{family.__name__:12} {'run' if runs else 'plan':4} {usual[0]:6.3f} s and {usual[1]:4.0f} MB, "
                f"then {large[0]:6.3f} s and {large[1]:4.0f} MB: {growth[0]:4.1f}x and {growth[1]:4.1f}x",
                flush=True,
            )
    print(f"{2 * len(families) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
