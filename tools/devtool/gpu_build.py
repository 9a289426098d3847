"""Builds the CUDA tests and benchmark with nothing but a C++ compiler, and gathers the headers that this needs."""

import re
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from devtool.build import COMPILER
from devtool.gpu_budget import Deadline
from devtool.shell import Failure, capture, say
from devtool.sources import find, sources_of
from devtool.tally import Tally, run_checks, verdict

#: One header of each dependency. Its first folder holds the rest.
HEADERS = ("xsimd/xsimd.hpp", "fmt/format.h", "doctest/doctest.h")
FLAGS = ("-std=c++20", "-march=native", "-pthread", "-fPIC", "-fvisibility-inlines-hidden")
DEFINES = ("-DPLAIT_COMPILED", "-DFMT_HEADER_ONLY", "-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS")
INCLUDES = ("-Iinclude", "-Itests", "-Ibench")

BENCHMARK = "bench_plait.so"


def search_flags(folders: Sequence[Path]) -> list[str]:
    return [f"-isystem{folder}" for folder in folders]


def locate(header: str, folders: Sequence[Path]) -> Path | None:
    """Where the compiler finds a header."""
    finished = capture([*COMPILER, *FLAGS, *search_flags(folders), "-M", "-xc++", "/dev/null", "-include", header])
    found = re.search(rf"((?:\\ |\S)*/{re.escape(header)})\s", finished.output) if finished.ok else None
    return Path(found[1].replace("\\ ", " ")) if found else None


def dependencies(folders: Sequence[Path], headers: Sequence[str] = HEADERS) -> list[Path]:
    """The folder of each, or a failure that says what is missing."""
    if shutil.which(COMPILER[0]) is None:
        raise Failure(f"there is no {COMPILER[0]}; name a C++20 compiler in CXX")
    found = {header: locate(header, folders) for header in headers}
    if missing := [header for header, path in found.items() if path is None]:
        raise Failure(
            f"{COMPILER[0]} does not find {', '.join(missing)}. On a machine that has them, run "
            "`tools/dev gpu --pack DIR`; bring DIR here, and add `--headers DIR`."
        )
    return [path.parent for path in found.values() if path]


def pack(destination: Path, folders: Sequence[Path]) -> None:
    sources = dependencies(folders)
    try:
        for source in sources:
            shutil.copytree(source, destination / source.name, dirs_exist_ok=True)
    except OSError as error:
        raise Failure(f"cannot copy the headers to {destination}: {error.strerror or 'are they there?'}") from error
    size = sum(file.stat().st_size for source in sources for file in source.rglob("*"))
    say(f"Copied {', '.join(source.name for source in sources)} to {destination}: {size / 2**20:.1f} MiB")


class PlainBuild:
    """It keeps nothing from an earlier run, though it uses ccache where there is one."""

    def __init__(self, folder: Path, headers: Sequence[Path], optimization: int, tests: Sequence[str]) -> None:
        self.folder = folder
        self._optimization = optimization
        self._flags = [*FLAGS, *DEFINES, *INCLUDES, *search_flags(headers)]
        engine = find("src/*.cpp")
        self._products = {self.folder / BENCHMARK: [*engine, *find("bench/cuda/*.cpp"), "bench/contenders/job.cpp"]}
        for test in tests:
            helpers = ["tests/main.cpp", *(sources_of("trials") if "graphs" in test else [])]
            self._products[self.program(test)] = [*engine, test, *helpers]

    def program(self, source: str) -> Path:
        return self.folder / Path(source).with_suffix("").as_posix().replace("/", "-")

    def _object(self, source: str) -> Path:
        return self.program(source).with_suffix(".o")

    def compile(self, deadline: Deadline) -> Tally:
        launcher = ["ccache"] if shutil.which("ccache") and COMPILER[0] != "ccache" else []

        def compile_one(source: str) -> Tally:
            # Tests spend their time in NVRTC and in the engine.
            flags = [*self._flags, f"-O{0 if source.startswith('tests/') else self._optimization}"]
            return verdict(deadline.run([*launcher, *COMPILER, *flags, "-c", source, "-o", self._object(source)]))

        sources = [source for group in self._products.values() for source in group]
        return run_checks({f"compile {source}": partial(compile_one, source) for source in sources})

    def link(self, deadline: Deadline) -> Tally:
        """Leaves out what lacks an object: that failure is counted already."""

        def link_one(product: Path, objects: Sequence[Path]) -> Tally:
            kind = ["-shared", "-Wl,--no-undefined"] if product.name == BENCHMARK else []
            return verdict(deadline.run([*COMPILER, "-pthread", *kind, *objects, "-ldl", "-o", product]))

        objects = {product: [self._object(source) for source in group] for product, group in self._products.items()}
        ready = [product for product, group in objects.items() if all(file.exists() for file in group)]
        return run_checks({f"link {product.name}": partial(link_one, product, objects[product]) for product in ready})
