"""Runs what the settings, a JSON object in the first argument, ask for."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from . import floor, overheads, twins
from .catalogue import workloads_of
from .native import Native
from .problem import Problem, WrongResultError
from .report import Target, Times, print_head, print_machine, print_race, print_targets
from .settings import THREADS, Settings
from .targets import workload_targets
from .timing import Contender, Job, checked_jobs, fastest_forms, race

OVERHEADS = ("in_place", "call", "planning", "compile_time", "twins", "exports")


class Bench:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.plait = self.load("Plait")
        self.catalogue = workloads_of(self.plait)
        known = [*self.catalogue, *OVERHEADS]
        if unknown := [name for name in settings.only if name not in known]:
            raise SystemExit(f"bench: there is no {unknown[0]}; the names are {', '.join(known)}")
        self.names = settings.only or (known if settings.peers or settings.check else list(self.catalogue))
        self.workloads = [self.catalogue[name] for name in self.names if name in self.catalogue]

    def load(self, name: str, library: str | None = None, threads: int = THREADS) -> Native:
        return Native(name, Path(self.settings.libraries), threads, library)

    def templates(self) -> list[Contender]:
        """At a small size, Eigen's pool may cost more than it gains."""
        alone = self.load("Eigen: one thread", "eigen_tensor", threads=1)
        return [self.load("Eigen", "eigen_tensor"), alone, self.load("xtensor")]

    def contenders(self, size: str) -> list[Contender]:
        if not self.settings.peers or not self.workloads:
            return [self.plait]
        # At a small size, a call from Python would mostly measure Python.
        if size == "small":
            return [self.plait, *self.templates()]
        from . import peers

        return [self.plait, peers.Xla(), peers.Inductor(THREADS), self.load("Eigen", "eigen_tensor")]

    def floor_jobs(self, problem: Problem) -> dict[str, Job]:
        stream, arithmetic = self.load(floor.STREAM), self.load(floor.ARITHMETIC)
        return floor.stream_jobs(stream, problem) | floor.arithmetic_jobs(arithmetic, problem)

    def time_workloads(self, size: str, contenders: Sequence[Contender]) -> Times:
        columns = [contender.name for contender in contenders if ":" not in contender.name]
        columns += [floor.STREAM, floor.ARITHMETIC] if size == "large" else []
        print_head(f"{size.capitalize()} sizes", ["Workload", *columns])
        times = {}
        for workload in self.workloads:
            problem = workload.problem(workload.sizes(size))
            jobs = checked_jobs(contenders, problem) | (self.floor_jobs(problem) if size == "large" else {})
            times[workload.name] = fastest_forms(race(jobs, rounds=5))
            print_race(workload.name, times[workload.name], columns)
        return times

    def time_overheads(self) -> list[Target]:
        targets = []
        if "in_place" in self.names:
            targets.append(overheads.time_in_place(self.plait, self.load("Eigen")))
        if "call" in self.names:
            targets.append(overheads.time_call(self.plait, self.catalogue["pcm_mix"]))
        if "planning" in self.names:
            targets.append(overheads.time_planning(self.plait))
        if "compile_time" in self.names:
            targets += overheads.time_compiling(self.settings.compiler)
        if "twins" in self.names:
            targets.append(twins.time_twins(self.load("Twins"), list(self.settings.sizes)))
        if "exports" in self.names:
            from . import exported

            command = Path(self.settings.libraries).parent / "plait"
            forward = [workload for workload in self.workloads or self.catalogue.values() if not workload.is_backward]
            targets += exported.time_exports(self.plait, self.load("Loaded"), command, forward)
        return targets

    def time(self) -> None:
        contenders = {size: self.contenders(size) for size in self.settings.sizes}
        versions = {one.name: one.version for group in contenders.values() for one in group if ":" not in one.name}
        print_machine(self.settings.compiler[0], versions)
        targets: list[Target] = []
        if self.settings.sweep:
            from . import sweep

            targets.append(sweep.sweep(self.plait, self.workloads, Path(self.settings.sweep)))
        for size in self.settings.sizes if self.workloads and not self.settings.sweep else []:
            targets += workload_targets(size, self.time_workloads(size, contenders[size]))
        print_targets(targets + self.time_overheads())

    def check(self) -> bool:
        problems = [one.problem(one.sizes(size)) for size in self.settings.sizes for one in self.workloads]
        for problem in problems:
            self.floor_jobs(problem)
        problems += [p for p in (overheads.in_place_problem(), overheads.planning_problem()) if p.name in self.names]
        contenders = [self.plait, self.load("Eigen"), *self.templates()]
        passed = failed = 0
        for problem in problems:
            for contender in contenders:
                try:
                    if checked_jobs([contender], problem):
                        print(f"ok   {contender.name}, {problem.name}", flush=True)
                        passed += 1
                except WrongResultError as error:
                    print(f"FAIL {error}", flush=True)
                    failed += 1
        if "twins" in self.names:
            passed += len(list(twins.checked_pairs(self.load("Twins"), "small")))
        print(f"{passed} passed, {failed} failed")
        return failed == 0


def main(settings: Settings) -> int:
    bench = Bench(settings)
    if settings.check:
        return 0 if bench.check() else 1
    try:
        bench.time()
    except WrongResultError as error:
        raise SystemExit(f"bench: {error}") from error
    return 0


if __name__ == "__main__":
    sys.exit(main(Settings(**json.loads(sys.argv[1]))))
