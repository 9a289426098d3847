"""The checks that go through the `plait` command, and the suite of `tools/dev test --stablehlo`."""

import tempfile
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from devtool import conformance, frameworks, install, stand_in, toolkit
from devtool.build import COMPILER, PLAIN_FLAGS, WARNINGS, Build, eigen_flags
from devtool.shell import capture, say
from devtool.sources import chosen, find, read
from devtool.tally import Check, Tally, counted, pytest_cases, run_checks, verdict

DEFAULT = Build()
#: What a test needs to have built besides the command.
TARGETS = {
    "test_xla.py": ("tests/stablehlo-write", "tests/stablehlo-write_graphs"),
    "test_exports.py": ("bench/bench_plait.so", "bench/bench_loaded.so"),
}
#: Each builds a standalone project, and one such build is all that CI has time for.
EXHAUSTIVE = ("test_standalone_programs.py", "test_standalone_cuda.py")


def built(*others: str, build: Build = DEFAULT) -> Path:
    """Builds the command and the other targets, and returns the command."""
    build.provide("plait", *others)
    return build.folder / "plait"


def own_programs(
    names: Sequence[str], build: Build = DEFAULT, env: Mapping[str, str] | None = None
) -> dict[str, Check]:
    """Each self-checking program of the tests, fused and by plain loops."""
    files = chosen(find("tests/stablehlo/programs/*.mlir"), names)
    if not files:
        return {}
    plait = built(build=build)

    def check(file: str) -> Tally:
        runs = (capture([plait, "check", *flags, file], env) for flags in ([], ["--reference"]))
        return sum((counted(run, r"^\d+ passed, \d+ failed$") for run in runs), Tally())

    return {file: partial(check, file) for file in files}


def python_tests(names: Sequence[str], exhaustive: bool) -> dict[str, Check]:
    checks: dict[str, Check] = {}

    def check(python: Path, file: str, env: dict[str, str]) -> Tally:
        return pytest_cases(capture([python, "-m", "pytest", "-q", file], env))

    for file in chosen(find("tests/command/test_*.py"), names):
        if Path(file).name in EXHAUSTIVE and not (exhaustive or names):
            continue
        needs_jax = any(line in read(file) for line in ("import jax", "from harness.exported import"))
        needs_cuda = "cuda" in Path(file).name
        if needs_jax and not frameworks.is_wanted():
            say(f"Skipped: {file} needs JAX, which `tools/dev test --frameworks` installs.")
            continue
        if needs_cuda and not toolkit.provide():
            say(f"Skipped: {file} needs the CUDA Toolkit, as `tools/dev test --cuda` does.")
            continue
        install.apt(*(["strace"] if "strace" in read(file) else []))
        plait = built(*TARGETS.get(Path(file).name, ()))
        env = {"PLAIT_BUILD_DIR": str(plait.parent), "PYTHONPATH": "bench", "JAX_PLATFORMS": "cpu"}
        if needs_cuda:
            env |= stand_in.environment() | {"CUDA_HOME": str(toolkit.find()), "PLAIT_CACHE_DIR": ""}
        python = frameworks.provide() if needs_jax else install.venv("numpy", "tests/python/requirements.txt")
        checks[file] = partial(check, python, file, env)
    return checks


def check_header_only(source: str) -> Tally:
    """With no optimiser, which would take minutes."""
    with tempfile.TemporaryDirectory() as scratch:
        program = f"{scratch}/program"
        compiled = capture([*COMPILER, *PLAIN_FLAGS, *eigen_flags(), *WARNINGS, "-O0", source, "-o", program])
        return verdict(capture([program]) if compiled.ok else compiled)


def suite(names: Sequence[str], exhaustive: bool = False) -> Tally:
    sources = chosen(find("tests/header_only/stablehlo/*.cpp"), names)
    header_only: dict[str, Check] = {source: partial(check_header_only, source) for source in sources}
    return run_checks(header_only | python_tests(names, exhaustive) | conformance.checks(built(), names))
