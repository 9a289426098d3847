"""The command line of `tools/dev`."""

import argparse
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from devtool import bench, command, consumers, embed, frameworks, gpu, hunt, lint, plugin, suites, toolkit
from devtool.build import DOCTEST, Build
from devtool.shell import Failure, call, say
from devtool.tally import Tally
from devtool.targets import TARGETS

DESCRIPTION = """Each command but `gpu` first installs what it needs and is missing, and says so: Debian packages with
apt (through sudo unless you are root), and Python packages into environments under ~/.cache/plait."""


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="tools/dev", description=DESCRIPTION)
    commands = top.add_subparsers(dest="command", required=True)
    commands.add_parser("build", help="build the engine, the command, the examples and the tests into build/")

    run = commands.add_parser("run", help="build and run the tour")
    run.add_argument("file", nargs="?", type=Path, help="a .npy file to run it on")

    test = commands.add_parser("test", help="build and run the tests, the examples and the snippets of the docs")
    test.add_argument("names", nargs="*", help="only what has one of these in its path")
    test.add_argument("--quick", action="store_true", help="with --python: leave out the tests marked slow")
    instead = test.add_argument_group("suites to run instead of the default one")
    instead.add_argument("--slow", action="store_true", help="the cases that take long or need gigabytes")
    instead.add_argument("--numpy", action="store_true", help="the comparisons with NumPy, on real input")
    instead.add_argument("--cuda", action="store_true", help="all of tests/cuda, compiled by NVRTC and run on the CPU")
    instead.add_argument("--stablehlo", action="store_true", help="the plait command, and StableHLO's public programs")
    instead.add_argument("--sanitize", action="store_true", help="the tests under ASan and UBSan")
    instead.add_argument("--threads", action="store_true", help="the tests in which threads meet, under TSan")
    instead.add_argument("--install", action="store_true", help="a program, built by each route of installation")
    instead.add_argument("--frameworks", action="store_true", help="an operator inside PyTorch and JAX; it takes 6 GB")
    instead.add_argument("--python", action="store_true", help="the Python package, in its frameworks; it takes 8 GB")
    instead.add_argument("--target", action="append", choices=TARGETS, help="the SIMD tests for an instruction set")
    instead.add_argument("--all", action="store_true", help="every suite, for every instruction set")

    linters = commands.add_parser("lint", help="check the format, the style and the layers")
    linters.add_argument("names", nargs="*", help=f"only these of {', '.join(lint.LINTERS)}; or parts of paths")

    commands.add_parser("embed", help="embed text or token ids with a BERT model; see `tools/dev embed --help`")
    commands.add_parser("python", help="run Python with the source tree's package and the frameworks; it takes 8 GB")
    commands.add_parser("bench", help="run the benchmarks; see `tools/dev bench --help`")
    commands.add_parser("hunt", help="search long for faults: fuzzing, sweeps and more; see `tools/dev hunt --help`")
    commands.add_parser("gpu", help="run the CUDA tests and benchmark on a GPU; see `tools/dev gpu --help`")
    return top


def build_all() -> int:
    toolkit.provide()
    build = Build()
    build.configure(DOCTEST)
    return 1 if build.compile() else 0


def run_tour(file: Path | None) -> int:
    if file and not file.is_file():
        raise Failure(f"{file}: no such file")
    build = Build()
    build.configure()
    if build.compile(["examples/tour"]):
        return 1
    return call([build.folder / "examples/tour", *([file] if file else [])], cwd=Path.cwd())


def run_tests(asked: argparse.Namespace) -> Tally:
    wanted: dict[str, Callable[[Sequence[str]], Tally]] = {}
    flagged: dict[str, Callable[[Sequence[str]], Tally]] = {
        "slow": suites.slow_suite,
        "numpy": suites.numpy_suite,
        "cuda": partial(suites.cuda_suite, seeds=500 if asked.all else None),
        "stablehlo": partial(command.suite, exhaustive=asked.all),
        "sanitize": suites.sanitized_suite,
        "threads": suites.threads_suite,
        "install": consumers.install_suite,
        "frameworks": frameworks.suite,
        "python": partial(plugin.suite, quick=asked.quick),
    }
    if asked.quick and not (asked.python or asked.all):
        raise Failure("--quick goes with --python")
    if asked.all or not (asked.target or any(getattr(asked, flag) for flag in flagged)):
        wanted["default"] = suites.default_suite
    wanted |= {flag: suite for flag, suite in flagged.items() if asked.all or getattr(asked, flag)}
    for name, target in TARGETS.items():
        if (asked.all and target.can_be_built) or name in (asked.target or []):
            wanted[name] = partial(suites.target_suite, target)

    total = Tally()
    for name, suite in wanted.items():
        say(f"Suite: {name}")
        total += suite(asked.names)
    return total


def close(total: Tally) -> int:
    if total.passed + total.failed == 0:
        raise Failure("nothing has one of those names in its path")
    say(f"{total.report}{total}")
    return 1 if total.failed else 0


def dispatch(argv: list[str]) -> int:
    if argv[:1] == ["bench"]:
        return bench.main(argv[1:])
    if argv[:1] == ["embed"]:
        return embed.main(argv[1:])
    if argv[:1] == ["python"]:
        return plugin.main(argv[1:])
    if argv[:1] == ["hunt"]:
        return close(hunt.run(argv[1:]))
    if argv[:1] == ["gpu"]:
        return gpu.main(argv[1:])
    asked = parser().parse_args(argv)
    if asked.command == "build":
        return build_all()
    if asked.command == "run":
        return run_tour(asked.file)
    return close(run_tests(asked) if asked.command == "test" else lint.lint(asked.names))


def main(argv: list[str]) -> int:
    try:
        return dispatch(argv)
    except Failure as failure:
        print(f"tools/dev: {failure}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
