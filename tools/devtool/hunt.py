"""`tools/dev hunt`: the long searches for Plait's own faults. docs/trust.md says what each has found."""

import argparse
from collections.abc import Sequence

from devtool import hunt_coverage, hunt_faults, hunt_fuzz, hunt_graphs, hunt_machines, install
from devtool.build import Build
from devtool.command import built
from devtool.shell import CORES, capture, say
from devtool.suites import Runner
from devtool.tally import Tally, counted, run_checks
from devtool.targets import TARGETS

ALLOCATION_TESTS = ("tests/faults/allocations.cpp", "tests/faults/stablehlo_allocations.cpp")


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="tools/dev hunt", description="Each ends with `N passed, N failed`.")
    hunts = top.add_subparsers(dest="hunt", required=True)
    for name, route in hunt_graphs.ROUTES.items():
        graphs = hunts.add_parser(name, help=f"{route.count:,} random graphs {route.what}")
        graphs.add_argument("--count", type=int, default=route.count, help="how many")
        graphs.add_argument("--first", type=int, default=0, help="the first seed")
    math = hunts.add_parser("math", help="every unary op on all 2^32 floats")
    math.add_argument("--target", choices=TARGETS, help="an instruction set other than this machine's")
    hunts.add_parser("allocations", help="fail every allocation and start of a thread in turn")
    hunts.add_parser("coverage", help="the share of the lines of include/ that the tests run")
    for name, what in {
        "fuzz": "the parsers under libFuzzer: StableHLO for an hour, and each other for ten minutes",
        "faults": "plant faults one at a time, which the quick tests must catch",
        "growth": "time and memory when a program is ten times as large",
        "machines": f"the tests with each of {', '.join(hunt_machines.MACHINES)}",
    }.items():
        named = hunts.add_parser(name, help=what)
        named.add_argument("names", nargs="*", help="only what has one of these in its name")
        if name == "fuzz":
            named.add_argument("--seconds", type=int, help="for each parser")
    return top


def sweep_math(target: str | None) -> Tally:
    build, emulator = (TARGETS[target].build(), TARGETS[target].emulator()) if target else (Build(), ())
    build.provide("tests/ops-every_input")
    settings = {"PLAIT_SWEEP_STEP": "1", "PLAIT_THREADS": str(CORES)}
    finished = capture([*emulator, build.folder / "tests/ops-every_input"], settings, timeout=7 * 24 * 3600)
    say(finished.output)
    return counted(finished, r"^\[doctest\] assertions:.*")


def growth(names: Sequence[str]) -> Tally:
    install.apt("time")
    python = install.venv("numpy", "tests/python/requirements.txt")
    finished = capture([python, "tests/command/growth.py", *names], {"PLAIT_BUILD_DIR": str(built().parent)})
    say(finished.output)
    return counted(finished, r"^\d+ passed, \d+ failed$")


def run(arguments: Sequence[str]) -> Tally:
    asked = parser().parse_args(arguments)
    match asked.hunt:
        case "math":
            return sweep_math(asked.target)
        case "allocations":
            return run_checks(Runner(env={"PLAIT_EVERY_REQUEST": "1"}, timeout=3600).prepare(ALLOCATION_TESTS))
        case "coverage":
            return hunt_coverage.hunt()
        case "fuzz":
            return hunt_fuzz.hunt(asked.names, asked.seconds)
        case "faults":
            return hunt_faults.hunt(asked.names)
        case "growth":
            return growth(asked.names)
        case "machines":
            return hunt_machines.hunt(asked.names)
        case _:
            return hunt_graphs.hunt(hunt_graphs.ROUTES[asked.hunt], range(asked.first, asked.first + asked.count))
