"""Finds the sources of each kind of program. Meson runs this file, so it imports nothing of the package."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

KINDS = ("tests", "examples", "docs", "python", "cuda", "fuzz", "trials", "stand_in", "stablehlo", "command", "binding")
STAND_IN = "tests/cuda/stand_in/"
NOT_PLAIN_TESTS = (
    "tests/main.cpp",
    "tests/compile_fail/",
    "tests/header_only/",
    "tests/install/",
    "tests/python/",
    "tests/cuda/",
    "tests/fuzz/",
    "tests/trials/",
)


def find(*patterns: str) -> list[str]:
    """The files that match, as paths from the root."""
    return sorted({path.relative_to(ROOT).as_posix() for pattern in patterns for path in ROOT.glob(pattern)})


def sources_of(kind: str) -> list[str]:
    if kind == "tests":
        return [source for source in find("tests/**/*.cpp") if not source.startswith(NOT_PLAIN_TESTS)]
    if kind == "cuda":
        return [source for source in find("tests/cuda/**/*.cpp") if not source.startswith(STAND_IN)]
    if kind in ("fuzz", "trials"):
        return find(f"tests/{kind}/*.cpp")
    if kind == "stablehlo":
        return find("src/stablehlo/*.cpp")
    if kind == "command":
        return find("tools/cli/*.cpp")
    if kind == "binding":
        return find("tools/python/native/*.cpp")
    if kind == "package":
        return find(*(f"tools/python/plait/**/{name}" for name in ("*.py", "*.pyi", "py.typed")))
    if kind == "docs":
        return [page for page in find("README.md", "docs/*.md") if "```cpp" in read(page)]
    return find({"examples": "examples/*.cpp", "python": "tests/python/*.cpp", "stand_in": f"{STAND_IN}*.cpp"}[kind])


def read(path: str) -> str:
    return (ROOT / path).read_text(encoding="utf-8")


def chosen(paths: Iterable[str], names: Sequence[str]) -> list[str]:
    """The paths that contain one of the names; all of them if there is no name."""
    return [path for path in paths if not names or any(name in path for name in names)]


if __name__ == "__main__":
    print("\n".join(sources_of(sys.argv[1])))
