"""`tools/dev hunt faults`: plants each fault of tests/faults/planted.toml in a copy of the tree, and tests that."""

import shutil
import tempfile
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from queue import SimpleQueue

from devtool import install
from devtool.build import DOCTEST, EIGEN, PACKAGES, target_of
from devtool.shell import CORES, Failure, Finished, capture, require, say
from devtool.sources import ROOT, read
from devtool.tally import Tally, complaints, run_checks

FILES = ("meson.build", "meson_options.txt", "README.md")
FOLDERS = ("include", "src", "tests", "tools", "bench", "docs", "examples", "packaging")
#: A test that is stopped after this long has caught nothing: the machine may only be busy.
PATIENCE = 300


@dataclass(frozen=True)
class Fault:
    name: str
    file: str
    sound: str
    faulty: str
    tests: tuple[str, ...]


def planted() -> list[Fault]:
    table = tomllib.loads(read("tests/faults/planted.toml"))
    return [
        Fault(f"{area}: {name}", f"include/plait/{file}", sound, faulty, tuple(f"tests/{test}.cpp" for test in tests))
        for area, tests in table["tests"].items()
        for name, (file, sound, faulty) in table[area].items()
    ]


class Tree:
    """A copy of the sources, with a build folder. ccache makes going back to the sound ones quick."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._env = {"CCACHE_BASEDIR": str(root)}
        root.mkdir()
        for name in FILES:
            shutil.copy(ROOT / name, root)
        for name in FOLDERS:
            shutil.copytree(ROOT / name, root / name)
        require(["meson", "setup", "-Dtests=true", "-Doptimization=0", "-Dtoolkit=", root / "build", root], self._env)

    def run(self, test: str) -> Finished:
        require(["ninja", "-C", self._root / "build", target_of(test)], self._env)
        program = self._root / "build" / target_of(test)
        return capture([program, "--test-suite-exclude=slow", "--abort-after=1"], cwd=self._root, timeout=PATIENCE)

    @contextmanager
    def with_fault(self, fault: Fault) -> Iterator[None]:
        sound = (self._root / fault.file).read_text()
        if sound.count(fault.sound) != 1:
            raise Failure(f"{fault.name}: {fault.file} does not hold `{fault.sound}` just once")
        (self._root / fault.file).write_text(sound.replace(fault.sound, fault.faulty))
        try:
            yield
        finally:
            (self._root / fault.file).write_text(sound)


def has_failed(finished: Finished) -> bool:
    return not finished.ok and not finished.output.endswith(f"stopped after {PATIENCE} s\n")


def hunt(names: Sequence[str]) -> Tally:
    install.apt(*PACKAGES, DOCTEST, EIGEN)
    faults = [fault for fault in planted() if not names or any(name in fault.name for name in names)]
    idle: SimpleQueue[Tree] = SimpleQueue()
    catchers: set[str] = set()

    def check(fault: Fault) -> Tally:
        tree = idle.get()
        try:
            with tree.with_fault(fault):
                catcher = next((test for test in fault.tests if has_failed(tree.run(test))), None)
        finally:
            idle.put(tree)
        if catcher is None:
            return complaints([f"No test caught it: {fault.name}"])
        catchers.add(catcher)
        say(f"{catcher} caught the next:")
        return Tally(passed=1)

    with tempfile.TemporaryDirectory() as scratch:
        for number in range(min(CORES, len(faults))):
            idle.put(Tree(Path(scratch, str(number))))
        total = run_checks({fault.name: partial(check, fault) for fault in faults})
        # A test that fails anyway has caught nothing.
        tree = idle.get() if catchers else None
        for test in sorted(catchers):
            if tree and not (finished := tree.run(test)).ok:
                raise Failure(f"{test} fails with no fault planted:\n{finished.output}")
    return total
