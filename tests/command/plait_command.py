"""Runs the `plait` command that the build has made."""

import json
import os
import resource
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

BUILD = Path(os.environ.get("PLAIT_BUILD_DIR", Path(__file__).parents[2] / "build"))


def plait(*words: str | Path, status: int = 0, caps: Mapping[int, int] | None = None) -> str:
    """What it prints. A failure must print only to the standard error, except that `check` lists what failed."""

    def apply_caps() -> None:
        for kind, cap in (caps or {}).items():
            resource.setrlimit(kind, (cap, cap))

    finished = subprocess.run(
        [BUILD / "plait", *words], capture_output=True, text=True, check=False, timeout=300, preexec_fn=apply_caps
    )
    assert finished.returncode == status, finished.stdout + finished.stderr
    if status == 0 or (status == 1 and words[0] == "check"):
        return finished.stdout
    assert finished.stdout == ""
    return finished.stderr


def saved(path: Path, content: Any) -> Path:
    """A program's text, or an array."""
    if isinstance(content, str):
        path.write_text(content)
    else:
        np.save(path, content)
    return path


def on_text(command: str, text: str, *options: str | Path) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        return plait(command, saved(Path(scratch, "model.mlir"), text), *options)


def kernel_count(text: str) -> int:
    return int(json.loads(on_text("explain", text, "--json"))["kernels"])


def run(text: str, arguments: Sequence[Any], *options: str) -> list[Any]:
    with tempfile.TemporaryDirectory() as scratch:
        files = [saved(Path(scratch, f"{at}.npy"), array) for at, array in enumerate(arguments)]
        out = Path(scratch, "out")
        on_text("run", text, *files, "-o", out, *options)
        return [np.load(out / f"{at}.npy") for at in range(len(list(out.iterdir())))]
