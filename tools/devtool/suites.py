"""The suites of `tools/dev test`. Each takes names, and keeps the sources whose paths contain one."""

import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from devtool import command, compile_fail, install, stand_in, toolkit
from devtool.build import COMPILER, DOCTEST, EIGEN, PACKAGES, PLAIN_FLAGS, WARNINGS, Build, target_of
from devtool.shell import capture, say
from devtool.sources import ROOT, chosen, find, read, sources_of
from devtool.tally import Check, Tally, complaints, doctest_cases, pytest_cases, run_checks, verdict
from devtool.targets import DEPENDENT_TESTS, Target

# Checks that are calls, and not inline, halve the time to compile. No -Werror: instrumented code draws false warnings.
SANITIZER_FLAGS = "-fno-sanitize-recover=all --param=asan-instrumentation-with-call-threshold=0"
SANITIZED = Build(
    "build-sanitize",
    ("-Doptimization=1", "-Db_sanitize=address,undefined", f"-Dcpp_args={SANITIZER_FLAGS}"),
)
# Tests ask for absurd sizes on purpose, and expect an exception.
SANITIZER_SETTINGS = {"ASAN_OPTIONS": "allocator_may_return_null=1", "UBSAN_OPTIONS": "print_stacktrace=1"}

THREADED = Build("build-threads", ("-Doptimization=1", "-Db_sanitize=thread"))
#: The tests in which threads meet.
THREAD_TESTS = ("threads.cpp", "stablehlo_bounds", "tests/cpu/team", "tests/runtime/cache", "tests/custom/opaque")
LIBRARIES = "tests/header_only/libraries"

#: What the default suite takes from tests/cuda, unless it is given names.
CUDA_SAMPLE = ("tests/cuda/workloads.cpp", "tests/cuda/simulated/faults.cpp")


@dataclass(frozen=True)
class Runner:
    """How the programs of a suite are built and run."""

    build: Build = Build()
    doctest_options: tuple[str, ...] = ("--test-suite-exclude=slow",)
    emulator: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    compile_only: bool = False
    timeout: int = 900

    def prepare(self, sources: Sequence[str]) -> dict[str, Check]:
        """Builds the programs, and returns the check of each."""
        if not sources:
            return {}
        self.build.configure(DOCTEST)
        broken = self.build.compile([target_of(source) for source in sources])
        return {source: partial(self._check, source, target_of(source) not in broken) for source in sources}

    def _check(self, source: str, built: bool) -> Tally:
        if not built or self.compile_only:
            return complaints([] if built else [f"{source} did not build; the errors are above"])
        program = [*self.emulator, str(self.build.folder / target_of(source))]
        with tempfile.TemporaryDirectory() as scratch:
            env = {"PLAIT_CACHE_DIR": f"{scratch}/kernels", **self.env}
            if source.startswith("examples/"):
                return verdict(capture(program, env, Path(scratch)))
            finished = capture([*program, *self.doctest_options], env, Path(scratch), self.timeout)
        return doctest_cases(finished)


def check_header_only(compiler: Sequence[str] = COMPILER) -> Tally:
    """Two files make one program with the README's command, and no build system."""
    with tempfile.TemporaryDirectory() as scratch:
        program = f"{scratch}/program"
        built = capture([*compiler, *PLAIN_FLAGS, *WARNINGS, *find("tests/header_only/*.cpp"), "-o", program])
        return verdict(capture([program]) if built.ok else built)


def check_libraries(compiler: Sequence[str] = COMPILER) -> Tally:
    """A program and two shared libraries that each hold the engine. With no optimiser, to be quick."""
    command = [*compiler, *PLAIN_FLAGS, *WARNINGS, "-O0", "-fvisibility=hidden"]
    with tempfile.TemporaryDirectory() as scratch:
        program, *libraries = (f"{scratch}/{name}" for name in ("program", "first.so", "second.so"))
        steps = [
            [*command, "-shared", "-fPIC", f"-DNUMBER={number}", f"{LIBRARIES}/library.cpp", "-o", library]
            for number, library in enumerate(libraries, 1)
        ]
        for step in [*steps, [*command, f"{LIBRARIES}/main.cpp", "-o", program], [program, *libraries]]:
            if not (finished := capture(step)).ok:
                break
    return verdict(finished)


def cuda_pages() -> list[str]:
    """The pages of the docs with a snippet that uses a GPU."""
    return [page for page in sources_of("docs") if re.search(r"```cpp[^`]*Device::cuda", read(page))]


def cuda_sample(names: Sequence[str]) -> dict[str, Check]:
    sources = chosen([*(sources_of("cuda") if names else CUDA_SAMPLE), *cuda_pages()], names)
    if not sources:
        return {}
    if not toolkit.provide():
        say(toolkit.SKIPPED)
        return {}
    return Runner(env=stand_in.environment()).prepare(sources)


def default_suite(names: Sequence[str]) -> Tally:
    install.apt(*PACKAGES, DOCTEST, EIGEN)
    without_meson: dict[str, Check] = {
        "tests/header_only": check_header_only,
        LIBRARIES: check_libraries,
        **{source: partial(compile_fail.check_marks, ROOT / source) for source in find("tests/compile_fail/*.cpp")},
        "tests/compile_fail: fast-math": compile_fail.check_fast_math,
    }
    pages = [page for page in sources_of("docs") if page not in cuda_pages()]
    programs = Runner().prepare(
        chosen(sources_of("tests") + sources_of("fuzz") + sources_of("examples") + pages, names)
    )
    others = {name: without_meson[name] for name in chosen(without_meson, names)}
    return run_checks(cuda_sample(names) | others | programs | command.own_programs(names))


def cuda_suite(names: Sequence[str], seeds: int | None = None) -> Tally:
    """Every case of tests/cuda, on the stand-in. `seeds` is the number of random graphs, if not the usual one."""
    sources = chosen(sources_of("cuda"), names)
    if not sources:
        return Tally()
    env = stand_in.environment() | ({"PLAIT_SEED_COUNT": str(seeds)} if seeds else {})
    return run_checks(Runner(doctest_options=(), env=env, timeout=3600).prepare(sources))


def slow_suite(names: Sequence[str]) -> Tally:
    sources = [source for source in chosen(sources_of("tests"), names) if '("slow")' in read(source)]
    # One at a time, because some take gigabytes.
    return run_checks(Runner(doctest_options=("--test-suite=slow",)).prepare(sources), workers=1)


def numpy_suite(names: Sequence[str]) -> Tally:
    files = chosen(find("tests/python/test_*.py"), names)
    if not files:
        return Tally()
    python = install.venv("numpy", "tests/python/requirements.txt")
    build = Build()
    build.configure(DOCTEST)
    broken = build.compile([target_of(source) for source in sources_of("python") + sources_of("examples")])

    def check(file: str) -> Tally:
        if broken:
            return complaints([f"{target} did not build; the errors are above" for target in broken])
        return pytest_cases(capture([python, "-m", "pytest", "-q", file], {"PLAIT_BUILD_DIR": str(build.folder)}))

    return run_checks({file: partial(check, file) for file in files})


def sanitized_suite(names: Sequence[str]) -> Tally:
    sources = chosen(sources_of("tests") + sources_of("fuzz"), names)
    return run_checks(Runner(SANITIZED, env=SANITIZER_SETTINGS).prepare(sources))


def threads_suite(names: Sequence[str]) -> Tally:
    # TSan needs its own layout of memory. Some tests start threads after a fork, and some exit among them.
    settings = {"TSAN_OPTIONS": "die_after_fork=0 halt_on_error=1 atexit_sleep_ms=0"}
    # TSan itself dies if a child's new thread gets the id of one that the parent had. The other suites run that case.
    options = ("--test-suite-exclude=slow", "--test-case-exclude=a child of fork gets threads*")
    runner = Runner(THREADED, options, ("setarch", "--addr-no-randomize"), settings)
    return run_checks(runner.prepare(chosen(chosen(sources_of("tests"), THREAD_TESTS), names)))


def target_suite(target: Target, names: Sequence[str]) -> Tally:
    missing = target.missing_features()
    if missing:
        say(f"This CPU lacks {', '.join(missing)}: the tests for {target.name} are compiled and not run.")
    runner = Runner(target.build(), emulator=target.emulator(), compile_only=bool(missing))
    return run_checks(runner.prepare(chosen(chosen(sources_of("tests"), DEPENDENT_TESTS), names)))
