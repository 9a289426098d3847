"""`tools/dev hunt coverage`: which lines of include/ the C++ tests and the self-checking programs run, by llvm-cov."""

import re
import shutil
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from devtool import command, stand_in
from devtool.build import CLANG, Build, target_of
from devtool.shell import CORES, require, say
from devtool.sources import ROOT, find, sources_of
from devtool.suites import Runner
from devtool.tally import Tally, complaints, run_checks

FLAGS = "-fprofile-instr-generate -fcoverage-mapping"
COVERED = Build(
    "build-coverage",
    ("-Doptimization=1", f"-Dcpp_args={FLAGS}", f"-Dcpp_link_args={FLAGS}"),
    ("clang-19", "libclang-rt-19-dev", "llvm-19"),
    CLANG,
)
INCLUDE = ROOT / "include/plait"
TARGET = 0.9
Line = tuple[str, int]


def lines_of(program: Path, profile: Path) -> dict[Line, bool]:
    """Whether each line that has code ran."""
    lines, file = {}, ""
    export = ["llvm-cov-19", "export", "--format=lcov", "--skip-functions", "--skip-branches", "--num-threads=1"]
    for kind, value in re.findall(r"^(SF|DA):(.*)", require([*export, f"--instr-profile={profile}", program]), re.M):
        if kind == "SF":
            path = Path(value).resolve()
            file = path.relative_to(INCLUDE).as_posix() if path.is_relative_to(INCLUDE) else ""
        elif file:
            number, count = value.split(",")
            lines[file, int(number)] = count != "0"
    return lines


def union(programs: Iterable[Path], profile: Path) -> dict[Line, bool]:
    ran: dict[Line, bool] = {}
    with ThreadPoolExecutor(CORES) as pool:
        for lines in pool.map(partial(lines_of, profile=profile), programs):
            for line, did_run in lines.items():
                ran[line] = did_run or ran.get(line, False)
    return ran


def report(ran: dict[Line, bool]) -> float:
    """Prints a line for each folder, lists what did not run in the build folder, and returns the share that did."""
    missed = sorted(line for line, did_run in ran.items() if not did_run)
    (COVERED.folder / "missed.txt").write_text("".join(f"include/plait/{file}:{line}\n" for file, line in missed))
    every, lost = (Counter(file.split("/")[0] if "/" in file else "." for file, _ in lines) for lines in (ran, missed))
    for folder in sorted(every):
        say(f"{folder:12} {1 - lost[folder] / every[folder]:6.1%} of {every[folder]:6,} lines")
    measured = {file for file, _ in ran}
    unseen = [path for path in find("include/plait/**/*.ipp") if path.removeprefix("include/plait/") not in measured]
    say(f"Sources of the engine with no line in any program: {', '.join(unseen) or 'none'}")
    share = 1 - len(missed) / len(ran)
    say(f"{'all':12} {share:6.1%} of {len(ran):6,} lines. {COVERED.name}/missed.txt lists the others.")
    return share


def hunt() -> Tally:
    profiles = COVERED.folder / "profiles"
    shutil.rmtree(profiles, ignore_errors=True)
    env = stand_in.environment() | {"LLVM_PROFILE_FILE": f"{profiles}/%m.profraw"}
    sources = [source for kind in ("tests", "fuzz", "cuda") for source in sources_of(kind)]
    total = run_checks(Runner(COVERED, env=env).prepare(sources) | command.own_programs([], COVERED, env))
    profile = profiles / "all.profdata"
    require(["llvm-profdata-19", "merge", "--sparse", *profiles.glob("*.profraw"), "-o", profile])
    share = report(union((COVERED.folder / target for target in ("plait", *map(target_of, sources))), profile))
    return total + complaints([] if share >= TARGET else [f"The target is {TARGET:.0%}."])
