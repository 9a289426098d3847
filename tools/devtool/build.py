"""Build folders: configuring them with Meson, and building in them."""

import fcntl
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from devtool import install, toolkit
from devtool.shell import CORES, Failure, call, capture, require
from devtool.sources import KINDS, ROOT, sources_of

PACKAGES = ("g++", "meson", "ninja-build", "pkg-config", "ccache", "libxsimd-dev", "libfmt-dev")
DOCTEST = "doctest-dev"
EIGEN = "libeigen3-dev"
#: A peer in the benchmark.
XTENSOR = "libxtensor-dev"
#: What examples/bert needs.
JSON = "nlohmann-json3-dev"
#: What the `plait` command needs.
COMMAND = ("libcli11-dev", "zlib1g-dev")
#: The environment that the Python module is built with.
BINDING_VENV = "binding"
BINDING_REQUIREMENTS = "tools/python/requirements.txt"
#: For `Build.env`.
CLANG = (("CXX", "ccache clang++-19"),)

#: For the checks that call a compiler without Meson.
COMPILER = os.environ.get("CXX", "g++").split()
PLAIN_FLAGS = ("-std=c++20", "-O2", "-march=native", "-pthread", "-DFMT_HEADER_ONLY", "-Iinclude")
WARNINGS = ("-Wall", "-Wextra", "-Wconversion", "-Werror")


@dataclass(frozen=True)
class Build:
    """One configuration, in its own folder at the root."""

    name: str = "build"
    #: For `meson setup`.
    options: tuple[str, ...] = ("-Dwerror=true",)
    #: Debian packages that it needs besides the usual ones.
    packages: tuple[str, ...] = ()
    #: For Meson and Ninja, such as the compiler.
    env: tuple[tuple[str, str], ...] = ()
    meson: str = "meson"

    @property
    def folder(self) -> Path:
        return ROOT / self.name

    def configure(self, *packages: str) -> None:
        """Installs what it needs and `packages`. With Eigen, it configures benchmarks; with doctest too, tests."""
        install.apt(*PACKAGES, *self.packages, *packages, *([EIGEN, JSON, *COMMAND] if DOCTEST in packages else []))
        tests, bench = (str(all(map(install.is_installed, needed))).lower() for needed in ([DOCTEST, EIGEN], [EIGEN]))
        cuda = toolkit.find() if install.is_installed(toolkit.BOOST_CONTEXT) else None
        command = "auto" if all(map(install.is_installed, COMMAND)) else "disabled"
        binds = self == Build() and install.is_installed(EIGEN) and install.has_venv(BINDING_VENV)
        options = [
            f"-Dtests={tests}",
            f"-Dbench={bench}",
            f"-Dcommand={command}",
            f"-Dtoolkit={cuda or ''}",
            f"-Dpython={install.venv(BINDING_VENV, BINDING_REQUIREMENTS) if binds else ''}",
            *self.options,
        ]
        # Meson sees neither a new source nor a new package by itself.
        sources = [source for kind in KINDS for source in sources_of(kind)]
        state = "\n".join([*options, *sources, *filter(install.is_installed, [JSON, XTENSOR])])
        record = self.folder / "configured.txt"
        with self._lock():
            if record.exists() and record.read_text() == state:
                return
            again = ["--reconfigure"] if (self.folder / "meson-private/coredata.dat").exists() else []
            require([self.meson, "setup", *again, *options, self.folder], dict(self.env))
            record.write_text(state)

    def compile(self, targets: Sequence[str] = ()) -> list[str]:
        """Builds as much as it can, and returns the targets that failed. They are paths within the folder."""
        targets = targets or ["all"]
        ninja = ["ninja", "-C", self.name]
        with self._lock():
            if call([*ninja, "-j", str(CORES), "-k", "0", *targets], dict(self.env)) == 0:
                return []
            stale = [target for target in targets if "no work to do" not in capture([*ninja, "-n", target]).output]
            return stale or list(targets)

    def provide(self, *targets: str) -> None:
        """Configures with the tests and builds the targets, or ends the command."""
        self.configure(DOCTEST)
        if broken := self.compile(targets):
            raise Failure(f"{', '.join(broken)} did not build; the errors are above")

    @contextmanager
    def _lock(self) -> Iterator[None]:
        """Two builds in one folder would corrupt it, so the second waits."""
        self.folder.mkdir(exist_ok=True)
        with (self.folder / "dev.lock").open("w") as handle:
            fcntl.flock(handle, fcntl.LOCK_EX)
            yield


def eigen_flags() -> list[str]:
    """What those checks need besides PLAIN_FLAGS to include Eigen, which this installs."""
    install.apt(EIGEN)
    return [flag.replace("-I", "-isystem", 1) for flag in capture(["pkg-config", "--cflags", "eigen3"]).output.split()]


def target_of(source: str) -> str:
    """Where Meson puts the program of a test, an example or a page: tests/core/dim.cpp gives tests/core-dim."""
    path = Path(source).with_suffix("")
    if source.endswith(".md"):
        return f"docs/{path.name}"
    if source.startswith("tests/python/") and source.endswith("_module.cpp"):
        return f"{path}.so"
    if source.startswith(("tests/python/", "tests/cuda/", "tests/fuzz/")):
        return f"tests/{path.parts[1]}/{'-'.join(path.parts[2:])}"
    return f"{path.parts[0]}/{'-'.join(path.parts[1:])}"
