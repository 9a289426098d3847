"""`tools/dev bench`: builds the C++ contenders, and starts bench/harness in an environment with what it imports."""

import argparse
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from devtool import bench_models, frameworks, install, plugin
from devtool.build import COMMAND, COMPILER, EIGEN, PLAIN_FLAGS, XTENSOR, Build
from devtool.shell import Command, Failure, call, capture, say
from devtool.sources import ROOT
from devtool.tally import Tally, counted

# Large arrays come from the heap and stay there, so a peer that allocates its results is not charged for page faults.
MALLOC_SETTINGS = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": "8000000000", "MALLOC_ARENA_MAX": "1"}
ENVIRONMENT = {**MALLOC_SETTINGS, "PYTHONPATH": str(ROOT / "bench"), "JAX_PLATFORMS": "cpu"}
COUNT = r"^\d+ passed, \d+ failed$"


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="tools/dev bench",
        description="Times the workloads of bench/ beside their floors, after checking their results. "
        "Every contender gets one thread for each CPU that the process may use; `taskset` changes that.",
    )
    mode = top.add_mutually_exclusive_group()
    mode.add_argument("--peers", action="store_true", help="add Eigen, xtensor, XLA, TorchInductor and their targets")
    mode.add_argument("--check", action="store_true", help="build it all, check the C++ forms, and time nothing")
    mode.add_argument("--sweep", type=Path, metavar="PLOT", help="time Plait at many sizes, list the cliffs, and plot")
    mode.add_argument("--standalone", type=Path, metavar="DIR", help="build the standalone encoder there, and time it")
    mode.add_argument("--plugin", action="store_true", help="BERT-base in PyTorch, against eager and TorchInductor")
    top.add_argument(
        "--only",
        nargs="+",
        default=[],
        metavar="NAMES",
        help="workloads, in_place, call, planning, compile_time, twins or exports, between commas or spaces; "
        f"with --models, {', '.join(bench_models.PARTS)}; with --plugin, inference, training or first-result",
    )
    top.add_argument("--size", choices=("small", "large"), help="the default is both, or small with --check")
    bench_models.add_arguments(top)
    return top


def compiler_command() -> list[str]:
    """The README's command, and where Eigen is."""
    eigen = capture(["pkg-config", "--cflags-only-I", "eigen3"])
    folders = [f"-isystem{flag.removeprefix('-I')}" for flag in eigen.output.split()] if eigen.ok else []
    return [*COMPILER, *PLAIN_FLAGS, *folders]


def built(targets: Sequence[str]) -> Path:
    """The folder of the contenders."""
    build = Build()
    build.configure(EIGEN, *(COMMAND if "plait" in targets else ()), *([XTENSOR] if "xtensor" in str(targets) else []))
    if broken := build.compile(targets):
        raise Failure(f"{', '.join(broken)} did not build; the errors are above")
    return build.folder / "bench"


def workloads_command(asked: argparse.Namespace, only: list[str]) -> Command:
    targets = ["bench/bench_plait.so", "bench/bench_stream.so", "bench/bench_arithmetic.so"]
    if asked.peers or asked.check:
        targets += ["bench/bench_eigen_tensor.so", "bench/bench_xtensor.so"]
    if asked.peers or asked.check or "in_place" in only:
        targets.append("bench/bench_eigen.so")
    if asked.peers or asked.check or "twins" in only:
        targets.append("bench/bench_twins.so")
    exports = "exports" in only or (asked.peers and not only)
    if exports or asked.check:
        targets += ["bench/bench_loaded.so", "plait"]
    if asked.check:
        targets.append("bench/libcompile_time.a")
    libraries = built(targets)

    if asked.peers or asked.sweep or exports:
        python = install.venv("peers", "bench/requirements.txt")
    else:
        python = install.venv("bench", "bench/requirements-base.txt")
    settings = {
        "libraries": str(libraries),
        "compiler": compiler_command(),
        "peers": asked.peers,
        "check": asked.check,
        "only": only,
        "sizes": [asked.size] if asked.size else ["small"] if asked.check else ["small", "large"],
        "sweep": asked.sweep and str(asked.sweep.resolve()),
    }
    return [python, "-m", "harness", json.dumps(settings)]


def time_plugin(parts: Sequence[str]) -> int:
    folders = os.pathsep.join([ENVIRONMENT["PYTHONPATH"], plugin.build_module()["PYTHONPATH"]])
    return call([plugin.provide_frameworks(), "-m", "harness.plugin", *parts], ENVIRONMENT | {"PYTHONPATH": folders})


def check(commands: Sequence[Command]) -> int:
    total = Tally()
    for command in commands:
        finished = capture(command, ENVIRONMENT)
        say(re.sub(COUNT, "", finished.output, flags=re.MULTILINE).strip())
        total += counted(finished, COUNT)
    say(str(total))
    return 1 if total.failed else 0


def main(argv: Sequence[str]) -> int:
    asked = parser().parse_args(argv)
    only = [name for names in asked.only for name in names.split(",") if name]
    if not asked.models and (asked.contenders or asked.layers or asked.shapes):
        raise Failure("--contenders, --layers and --shapes go with --models")
    if asked.models and asked.size:
        raise Failure("--size does not go with --models; use --layers and --shapes")

    if asked.plugin:
        if asked.models or asked.size:
            raise Failure("--plugin goes only with --only")
        return time_plugin(only)

    if asked.standalone:
        if asked.models or asked.size or only:
            raise Failure("--standalone goes with no other option")
        plait, folder = built(["plait"]).parent / "plait", asked.standalone.resolve()
        environment = {name: value for name, value in ENVIRONMENT.items() if name not in MALLOC_SETTINGS}
        return call([frameworks.provide(), "-m", "harness.standalone", plait, folder], environment)

    commands = [] if asked.models else [workloads_command(asked, only)]
    if asked.models or (asked.check and not only):
        commands.append(bench_models.command(asked, only, built))
    return check(commands) if asked.check else call(commands[0], ENVIRONMENT)
