"""The checks of `tools/dev lint`. Each linter takes names, and keeps the files whose paths contain one."""

from collections.abc import Callable, Sequence
from functools import partial

from devtool import frameworks, install, layers, plugin, toolkit
from devtool.build import DOCTEST, EIGEN, PACKAGES, PLAIN_FLAGS, WARNINGS, XTENSOR, Build, eigen_flags
from devtool.shell import Command, capture, say
from devtool.sources import ROOT, chosen, find
from devtool.tally import Check, Tally, complaints, pytest_cases, run_checks, verdict

CPP_FOLDERS = ("src", "tests", "examples", "bench", "tools/cli", "tools/standalone", "tools/python/native")
#: Debian 12's xtensor is ambiguous under clang 19's rule for template template arguments.
OLD_XTENSOR_FLAGS = ("-fno-relaxed-template-template-args", "-Wno-deprecated-no-relaxed-template-template-args")


def passes(*command: str) -> Check:
    return lambda: verdict(capture(command))


def on_files(name: str, command: Command, files: Sequence[str]) -> dict[str, Check]:
    return {name: passes(*map(str, command), *files)} if files else {}


def python_tool(*arguments: str) -> Command:
    return [install.venv("lint", "tools/requirements.txt"), "-m", *arguments]


def python_files(names: Sequence[str]) -> list[str]:
    patterns = (f"{folder}/**/*.py" for folder in ("tools", "bench", "examples", "tests"))
    return chosen(find("tools/dev", "tools/**/*.pyi", *patterns), names)


def tidy(names: Sequence[str]) -> dict[str, Check]:
    """Headers are checked through the files that include them. Clang's own warnings count too."""
    sources = chosen(find(*(f"{folder}/**/*.cpp" for folder in CPP_FOLDERS)), names)
    left_out: tuple[str, ...] = ("tests/compile_fail/",)
    if not toolkit.provide():
        say(toolkit.SKIPPED)
        left_out += ("tests/cuda/",)
    if any(source.startswith(plugin.FOLDER) for source in sources):
        plugin.provide_builder()
    build = Build()
    build.configure(DOCTEST, EIGEN, XTENSOR, "clang-tidy-19")
    # Meson does not build tests/header_only, so clang-tidy has to guess the flags of those files.
    flags = [f"--extra-arg=-I{ROOT / 'include'}", "--extra-arg=-DPLAIT_COMPILED"]
    if any(source.startswith(frameworks.FOLDER) for source in sources):
        if frameworks.is_wanted():
            flags += [f"--extra-arg={flag}" for flag in frameworks.include_flags()]
        else:
            say(frameworks.SKIPPED)
            left_out += (frameworks.FOLDER,)

    def check(source: str) -> Check:
        own = [f"--extra-arg={flag}" for flag in OLD_XTENSOR_FLAGS if "/xtensor/" in source]
        return passes("clang-tidy-19", "--quiet", "-p", build.name, *flags, *own, source)

    return {f"tidy {source}": check(source) for source in sources if not source.startswith(left_out)}


def doors(names: Sequence[str]) -> dict[str, Check]:
    install.apt(*PACKAGES, "clang-19")
    flags = [*PLAIN_FLAGS, *eigen_flags(), *WARNINGS, "-fsyntax-only", "-xc++", "/dev/null"]
    return {
        f"doors {door} with {compiler}": passes(compiler, *flags, "-include", door)
        for door in chosen(find("include/plait/*.hpp"), names)
        for compiler in ("g++", "clang++-19")
    }


def formatting(names: Sequence[str]) -> dict[str, Check]:
    install.apt("clang-format-19")
    files = chosen(find(*(f"{folder}/**/*.[chi]pp" for folder in ("include", *CPP_FOLDERS))), names)
    return on_files("format", ["clang-format-19", "--dry-run", "--Werror"], files)


def layering(_names: Sequence[str]) -> dict[str, Check]:
    return {"layers": lambda: complaints(layers.faults(ROOT / "include/plait"))}


def ruff(names: Sequence[str]) -> dict[str, Check]:
    files = python_files(names)
    style = on_files("ruff format", python_tool("ruff", "format", "--diff"), files)
    return on_files("ruff check", python_tool("ruff", "check"), files) | style


def mypy(names: Sequence[str]) -> dict[str, Check]:
    """The package is checked apart, with NumPy's types. A module that has a stub is too, or the stub would hide it."""
    files = [file for file in python_files(names) if not file.startswith(plugin.TESTS)]
    package = [file for file in files if file.startswith(plugin.FOLDER)]
    stubbed = [file for file in package if (ROOT / file).with_suffix(".pyi").exists() and file.endswith(".py")]
    checks = on_files("mypy", python_tool("mypy"), [file for file in files if file not in package])
    for name, group in {"package": [file for file in package if file not in stubbed], "stubbed": stubbed}.items():
        if group:
            options = (f"--python-executable={plugin.provide_builder()}", f"--cache-dir=.mypy_cache/{name}")
            checks |= on_files(f"mypy {name}", python_tool("mypy", "--follow-imports=silent", *options), group)
    return checks


def shellcheck(names: Sequence[str]) -> dict[str, Check]:
    install.apt("shellcheck")
    return on_files("shellcheck", ["shellcheck"], chosen(find(".ci/run", "tools/**/*.sh", "bench/**/*.sh"), names))


def checkers(names: Sequence[str]) -> dict[str, Check]:
    """The tests which prove that the checks of `tools/dev` can fail."""
    install.apt(*PACKAGES)

    def check(command: Command) -> Tally:
        return pytest_cases(capture(command))

    files = chosen(find("tests/tools/test_*.py"), names)
    return {f"checkers {file}": partial(check, python_tool("pytest", "-q", file)) for file in files}


LINTERS: dict[str, Callable[[Sequence[str]], dict[str, Check]]] = {
    "format": formatting,
    "layers": layering,
    "tidy": tidy,
    "doors": doors,
    "ruff": ruff,
    "mypy": mypy,
    "shellcheck": shellcheck,
    "checkers": checkers,
}


def lint(names: Sequence[str]) -> Tally:
    """A name is that of a linter, or a part of a path."""
    paths = [name for name in names if name not in LINTERS]
    checks: dict[str, Check] = {}
    for linter in [name for name in names if name in LINTERS] or LINTERS:
        checks |= LINTERS[linter](paths)
    return run_checks(checks)
